"""The installed release, as saved fits and reports record it."""

from importlib.metadata import version

VERSION = version("mcgurk")
