"""What many test files need: the real data, when it is there, and the command line."""

import os
import sys
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

from mcgurk.cli import main

ROOT = Path(__file__).resolve().parents[1]
REAL_DATA = ROOT.parent / "shared" / "data"
needs_real_data = pytest.mark.skipif(not REAL_DATA.is_dir(), reason="the real data sets are not here")
UNDER_WINE = sys.platform == "win32" and "WINEPREFIX" in os.environ


def run(*arguments):
    """Runs a command; an unexpected exception fails the test."""
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def listening_addresses(process):
    started = psutil.Process(process.pid)
    # On Windows, a virtual environment's python.exe starts the real one.
    sockets = [each for member in (started, *started.children()) for each in member.net_connections()]
    return [each.laddr.ip for each in sockets if each.status == "LISTEN"]
