"""Before the data: simulation, power and recovery."""
