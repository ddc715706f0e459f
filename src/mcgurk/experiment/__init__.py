"""Running a test: the study that is built from clips and collected, fixed schedules, and the adaptive test."""
