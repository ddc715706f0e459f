"""Keeps other web pages away from a local server, and its own page away from other hosts."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK = "127.0.0.1"

# Shiny's own upload route stores any amount. The app's is in app/uploads.py.
_SHINY_UPLOAD = re.compile(r"/session/[^/]+/upload/")


def guarded(app: ASGIApp, port: int) -> ASGIApp:
    """A foreign Host is a name that was pointed at this machine; a foreign Origin is another page's script."""
    hosts = [f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")]
    sockets = " ".join(f"ws://{host}" for host in hosts)
    protections = {
        "Content-Security-Policy": f"default-src 'self'; connect-src 'self' {sockets}; img-src 'self' data:; "
        "media-src blob:; font-src 'self' data:; style-src 'self' 'unsafe-inline'; "
        "form-action 'none'; frame-ancestors 'self'",
        "Cross-Origin-Resource-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "same-origin",
        "Cache-Control": "no-store",
    }

    def admits(scope: Scope) -> bool:
        headers = Headers(scope=scope)
        own = f"http://{headers.get('host')}"
        return (
            headers.get("host") in hosts
            and headers.get("origin", own) == own
            and not _SHINY_UPLOAD.match(scope["path"])
        )

    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        async def protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in protections.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] == "lifespan" or admits(scope):
            await app(scope, receive, protected)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await PlainTextResponse("This server answers only its own page.", 403)(scope, receive, send)

    return checked
