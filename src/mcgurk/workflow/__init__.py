"""`analyze`: every analysis, and the report, in one call."""
