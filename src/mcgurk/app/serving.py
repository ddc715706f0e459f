"""Starting the app, and leaving nothing behind when it stops."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from mcgurk.app.processes import Worker, stop_all
from mcgurk.support.loopback import serve_locally


def serve(*, port: int | None, announce: Callable[[str], None]) -> None:
    """Runs until a signal stops it. `announce` gets the address once it can be opened."""
    with tempfile.TemporaryDirectory(prefix="mcgurk-app-", ignore_cleanup_errors=True) as root:
        try:
            # It imports the library on another core while this process imports the page.
            first_worker = Worker(Path(root))
            first_worker.preload()
            from mcgurk.app.application import application

            serve_locally(application(Path(root), first_worker), port=port, announce=announce)
        finally:
            stop_all()
