"""One file for each question that the data can answer."""
