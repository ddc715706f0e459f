"""Before the data: simulation, power, schedules and adaptive testing."""
