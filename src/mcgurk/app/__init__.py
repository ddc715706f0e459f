"""The browser app: a thin front over the library, on Shiny for Python."""
