"""The four layouts (trials, counts, matrix and survey), each turned into records, and their values."""
