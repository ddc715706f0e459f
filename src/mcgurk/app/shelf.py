"""Each report's files under one address, as in a results folder, so that the links between them work."""

import secrets
from collections.abc import Mapping
from pathlib import PurePosixPath

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

# A report sorts its tables, and links to documents. Without allow-same-origin it cannot reach the app.
SANDBOX = "allow-scripts allow-downloads"
# The header keeps a page in its sandbox in a tab of its own too. Each page adds a policy of its own.
_SANDBOXED = {"Content-Security-Policy": f"sandbox {SANDBOX}; frame-ancestors 'self'"}
_FOLDER = "results"
_GONE = """<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>mcgurk</title>
<link rel="icon" href="data:,">
<body style="max-width: 34rem; margin: 15vh auto; padding: 1rem; font: 1rem/1.5 system-ui, sans-serif">
<h1>This report is no longer in the app</h1>
<p>It was replaced by a newer one, or the app's page was closed, reloaded or started over.</p>
<p>If you downloaded the zip, unpack it and open report.html. Otherwise, run the analysis again in the app.</p>
"""


class Shelf:
    """The reports that are open in some tab. Each has a new address, so no page links to another run's files."""

    def __init__(self) -> None:
        self._reports: dict[str, Mapping[str, bytes]] = {}
        self.route = Route(f"/{_FOLDER}/{{report}}/{{name:path}}", self._serve)

    def add(self, files: Mapping[str, bytes]) -> str:
        """Returns the address to which a file's name is added."""
        address = _address(secrets.token_urlsafe())
        self._reports[address] = files
        return address

    def remove(self, address: str) -> None:
        self._reports.pop(address, None)

    async def _serve(self, request: Request) -> Response:
        name = request.path_params["name"]
        content = self._reports.get(_address(request.path_params["report"]), {}).get(name)
        if content is None:
            return HTMLResponse(_GONE, 404, _SANDBOXED)
        if name.endswith(".html"):
            return HTMLResponse(content, headers=_SANDBOXED)
        saving = {"Content-Disposition": f'attachment; filename="{PurePosixPath(name).name}"'}
        return Response(content, headers=_SANDBOXED | saving, media_type="application/octet-stream")


def _address(token: str) -> str:
    return f"/{_FOLDER}/{token}/"
