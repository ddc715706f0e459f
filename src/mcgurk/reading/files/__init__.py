"""From bytes to a table of text: finding the files, their encodings and formats, and the header."""
