"""The Dataset, its audit, its variables and the design of a study."""
