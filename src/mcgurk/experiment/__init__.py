"""Running a short test: fixed schedules and the adaptive test."""
