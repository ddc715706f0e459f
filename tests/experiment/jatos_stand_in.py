"""A stand-in for a JATOS server, written from JATOS's documentation and source. It has only what a study uses.

As in JATOS: the assets are served beside the component's page, each load of that page starts a new component
result, results are appended as they come, the study session outlives a reload, and jatos.js retries a failed call.
"""

import json
import mimetypes
import threading
import zipfile
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

JATOS_JS = """
var jatos = { studySessionData: {} };
{
  const ready = fetch("initData").then(async (response) => Object.assign(jatos, await response.json()));
  async function send(address, body, retries = 1) {
    const response = await fetch(address, { method: "POST", body }).catch(() => null);
    if (response?.ok) return;
    if (!retries) throw new Error(`POST to ${address} failed`);
    return send(address, body, retries - 1);
  }
  jatos.onLoad = (callback) => ready.then(() => callback());
  jatos.appendResultData = (data) => send("resultData", typeof data === "string" ? data : JSON.stringify(data));
  jatos.setStudySessionData = (data) => send("../studySessionData", JSON.stringify((jatos.studySessionData = data)));
  jatos.endStudy = () => (location.href = "../end");
}
"""


@dataclass
class Run:
    query: dict
    session: str = "{}"
    results: dict = field(default_factory=dict)  # the text of each component result, by its id
    finished: bool = False


class StandIn(ThreadingHTTPServer):
    """`fault` is None, "down" to refuse every result, or "reply lost" to store one and yet report a failure."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}/"
        self.link = f"{self.address}publix/code"
        self.runs = []
        self.result_ids = count(1)
        self.fault = None

    def import_study(self, path):
        with zipfile.ZipFile(path) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        (properties,) = [name for name in files if "/" not in name and name.endswith(".jas")]
        (folder,) = {name.partition("/")[0] for name in files if "/" in name}
        described = json.loads(files.pop(properties))
        assert described["version"] == "3"
        self.study = described["data"]
        assert self.study.keys() >= {"uuid", "title", "dirName", "componentList", "batchList"}
        assert all(batch.keys() >= {"uuid", "title"} for batch in self.study["batchList"])
        (self.component,) = self.study["componentList"]
        assert self.component.keys() >= {"uuid", "title", "htmlFilePath"} and self.component["reloadable"]
        self.assets = {name.removeprefix(f"{folder}/"): content for name, content in files.items()}

    def export_archive(self, path):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("metadata.json", json.dumps({"data": [{"studyUuid": self.study["uuid"]}]}))
            for number, run in enumerate(self.runs, start=1):
                for result, text in run.results.items():
                    archive.writestr(f"study_result_{number}/comp-result_{result}/data.txt", text)
        return path

    def export_text(self, path):
        path.write_text("".join(f"{text}\n" for run in self.runs for text in run.results.values()), "utf-8")
        return path


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, content=b"", kind="text/html; charset=utf-8", location=None):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(content)))
        if location:
            self.send_header("Location", location)
        self.end_headers()
        self.wfile.write(content)

    def do_GET(self):
        server = self.server
        address = urlsplit(self.path)
        if address.path == "/publix/code":
            server.runs.append(Run(dict(parse_qsl(address.query))))
            return self.reply(303, location=f"/publix/{len(server.runs)}/{server.component['uuid']}/start")
        if not address.path.startswith("/publix/"):
            return self.reply(200, b"<p id=elsewhere>Another site</p>")
        _, _, number, *rest = address.path.split("/")
        run = server.runs[int(number) - 1]
        if rest == ["end"]:
            run.finished = True
            if server.study["endRedirectUrl"]:
                return self.reply(303, location=server.study["endRedirectUrl"])
            return self.reply(200, server.assets["endPage.html"])
        name = "/".join(rest[1:])
        if name == "start":
            run.results[next(server.result_ids)] = ""
            return self.reply(200, server.assets[server.component["htmlFilePath"]])
        if name == "jatos.js":
            return self.reply(200, JATOS_JS.encode(), "text/javascript")
        if name == "initData":
            start = {"studyResultId": number, "urlQueryParameters": run.query}
            return self.reply(200, json.dumps(start | {"studySessionData": json.loads(run.session)}).encode())
        if name not in server.assets:
            return self.reply(404)
        return self.reply(200, server.assets[name], mimetypes.guess_type(name)[0])

    def do_POST(self):
        server = self.server
        _, _, number, *rest = self.path.split("/")
        run = server.runs[int(number) - 1]
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if server.fault == "down" or run.finished:
            return self.reply(503)
        if rest == ["studySessionData"]:
            run.session = body
            return self.reply(200)
        run.results[max(run.results)] += body
        fault, server.fault = server.fault, None
        return self.reply(504 if fault == "reply lost" else 200)


@contextmanager
def jatos_server():
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
