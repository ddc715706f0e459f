"""Running a built study in the lab."""
