"""Files to a Dataset: tables, column roles and layouts."""
