"""Starting the app, and leaving nothing behind when it stops."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from mcgurk.app.application import application
from mcgurk.app.processes import stop_all
from mcgurk.support.loopback import serve_locally


def serve(*, port: int | None, announce: Callable[[str], None]) -> None:
    """Runs until a signal stops it. `announce` gets the address once it can be opened."""
    with tempfile.TemporaryDirectory(prefix="mcgurk-app-", ignore_cleanup_errors=True) as root:
        try:
            serve_locally(application(Path(root)), port=port, announce=announce)
        finally:
            stop_all()
