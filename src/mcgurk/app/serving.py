"""Starting the server on the loopback address, and leaving nothing behind when it stops."""

import os
import signal
import socket
import tempfile
from collections.abc import Callable
from pathlib import Path

import uvicorn

from mcgurk.app.application import application
from mcgurk.app.guard import LOOPBACK, guarded
from mcgurk.app.processes import stop_all
from mcgurk.support.errors import OptionError
from mcgurk.support.remedies import option

# Closing the terminal sends SIGHUP, and Ctrl-Break on Windows sends SIGBREAK.
_STOPPING = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]


def serve(*, port: int | None, announce: Callable[[str], None]) -> None:
    """Runs until a signal stops it. `announce` gets the address once it can be opened."""
    with (
        _listen(port) as listener,
        tempfile.TemporaryDirectory(prefix="mcgurk-app-", ignore_cleanup_errors=True) as root,
    ):
        port = listener.getsockname()[1]
        server = uvicorn.Server(
            uvicorn.Config(
                guarded(application(Path(root)), port),
                log_level="warning",
                proxy_headers=False,
                timeout_graceful_shutdown=2,
                ws_ping_interval=None,  # a missed ping, as when a laptop sleeps, would end the tab's work
                ws_per_message_deflate=False,
            )
        )
        # uvicorn raises a signal again once it has stopped, and the default handlers would skip the cleaning.
        for number in _STOPPING:
            signal.signal(number, server.handle_exit)
        announce(f"http://{LOOPBACK}:{port}/")
        try:
            server.run([listener])
        finally:
            stop_all()


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port or 0))
    except OSError as error:
        raise OptionError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Another program, or another copy of "
            f"the app, may be using it. Choose another with {option('port')}, or leave that out to take a free one.",
            "port",
        ) from None
