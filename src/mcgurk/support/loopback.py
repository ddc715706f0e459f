"""A guarded web server that only this computer can reach. The app and `collect` both run in it."""

import asyncio
import signal
import socket
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp

from mcgurk.support.errors import OptionError
from mcgurk.support.guard import LOOPBACK, guarded
from mcgurk.support.remedies import option

# Closing the terminal sends SIGHUP, and Ctrl-Break on Windows sends SIGBREAK.
_STOPPING = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]


def serve_locally(app: ASGIApp, *, port: int | None, announce: Callable[[str], None]) -> None:
    """Runs until a signal stops it. `announce` gets the address once it can be opened."""
    with _listen(port) as listener:
        port = listener.getsockname()[1]
        server = uvicorn.Server(
            uvicorn.Config(
                guarded(app, port),
                log_level="warning",
                proxy_headers=False,
                timeout_graceful_shutdown=2,
                ws_ping_interval=None,  # a missed ping, as when a laptop sleeps, would end the tab's work
                ws_per_message_deflate=False,
            )
        )
        # uvicorn raises a signal again once it has stopped, and the default handlers would skip any cleaning.
        for number in _STOPPING:
            signal.signal(number, server.handle_exit)
        announce(f"http://{LOOPBACK}:{port}/")
        # Windows' usual loop stops listening when a browser drops a connection that it has only just begun.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(server.serve([listener]))


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port or 0))
    except OSError as error:
        reason = str(error.strerror).partition(" (while attempting")[0]
        raise OptionError(
            f"Cannot listen on port {port}: {reason}. Another program, or another copy of "
            f"this one, may be using it. Stop that, or choose another port with {option('port')}.",
            "port",
        ) from None
