"""The figures of the report. Each function draws on `ax`, or on a new figure, and returns the Axes."""

import lazy_loader

# The names are in __init__.pyi. Each loads on first use, so that a report does not wait for the planning code.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
