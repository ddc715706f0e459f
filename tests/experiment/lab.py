"""Generated clips, `collect` as a user starts it, and simulated participants. The benchmark uses these too."""

import json
import shutil
import socket
import subprocess
import sys
import urllib.request
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil
import pytest
from browser import launch_type

PATIENCE = 60_000  # milliseconds, for a busy machine
# Each clip has a width of its own, by which a participant knows it without asking the page.
CLIPS = {
    32: "AbaVga_1.mp4",
    48: "AbaVga_2.webm",
    64: "AbaVga_3.mov",
    80: "AbaVba.mp4",
    96: "AdaVda.mp4",
}
NAMES = {width: Path(file).stem for width, file in CLIPS.items()}
DISPARITIES = {"AbaVga_1": 0.2, "AbaVga_2": 0.7, "AbaVga_3": 1.2}
SPELLINGS = {"ba": ["ば", "ba", "バ", "ＢＡ"], "da": ["だ", "ダ", "da", "ﾀﾞ"], "ga": ["が", "ga"]}


def make_clip(path, *options, size="64x48", seconds=0.08):
    if shutil.which("ffmpeg") is None:
        pytest.skip("ffmpeg is not on PATH")
    path.parent.mkdir(parents=True, exist_ok=True)
    sources = ["-f", "lavfi", "-i", f"testsrc=s={size}:d={seconds}", "-f", "lavfi", "-i", f"sine=d={seconds}"]
    subprocess.run(["ffmpeg", "-v", "error", *sources, "-pix_fmt", "yuv420p", *options, path], check=True)


def make_clips(folder):
    for width, file in CLIPS.items():
        make_clip(folder / file, size=f"{width}x32")
    return folder


class Collector:
    """`mcgurk collect` in a process of its own, which can be killed and started again on its port."""

    def __init__(self, folder):
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.address = f"http://127.0.0.1:{self.port}/"
        self.log = folder.with_name(f"{folder.name}.log")

    def start(self):
        command = ["-m", "mcgurk", "collect", self.folder, "--no-browser", "--port", str(self.port)]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [sys.executable, *command], stdout=subprocess.PIPE, stderr=log, encoding="utf-8"
            )
        assert self.address in self.process.stdout.readline(), self.log.read_text(encoding="utf-8")

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def stop(self):
        """Returns what it prints on stopping."""
        self.process.terminate()
        return self.process.communicate()[0]

    def post(self, route, content, **headers):
        request = urllib.request.Request(self.address + route, json.dumps(content).encode(), headers)
        with urllib.request.urlopen(request, timeout=20) as response:  # under Wine a kill may never show
            return json.load(response)


@contextmanager
def collecting(folder):
    server = Collector(folder)
    server.start()
    try:
        yield server
    finally:
        if server.process.poll() is None:
            server.kill()


@contextmanager
def doomed(browser_type):
    """A browser whose processes are killed at the end."""
    before = set(psutil.Process().children(recursive=True))
    other = launch_type(browser_type)
    (root,) = {each for driver in psutil.Process().children() for each in driver.children()} - before
    try:
        yield other
    finally:
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


# Notes what can be seen and heard while the clip plays.
NOTICE_PLAYING = """() => {
  const video = document.querySelector("video");
  window.noticed = null;
  video.addEventListener("play", () => {
    window.noticed = { seen: getComputedStyle(video).visibility === "visible", heard: !video.muted };
  });
  return [video.videoWidth, /Practice|練習/.test(document.querySelector("#progress").textContent)];
}"""


@dataclass
class Person:
    """Fuses when a clip's disparity, with noise, is below the threshold. `given` has each answer after practice."""

    name: str
    threshold: float
    given: list = field(default_factory=list)

    def __post_init__(self):
        self.rng = np.random.default_rng(list(self.name.encode()))
        self.spellings = {syllable: cycle(each) for syllable, each in SPELLINGS.items()}

    def percept(self, clip, modality):
        if modality == "visual":
            return clip[4:6]
        if modality == "auditory" or clip not in DISPARITIES:
            return clip[1:3]
        return "da" if self.rng.normal(DISPARITIES[clip], 0.1) < self.threshold else "ba"

    def arrive(self, page):
        page.set_default_timeout(PATIENCE)
        page.fill("#typed", self.name)
        page.keyboard.press("Enter")

    def watch(self, page):
        """Returns the clip, its modality and whether it is practice, once it has played."""
        page.bring_to_front()  # or Firefox gives the keys to another window
        reach(page, "#screen-trial #play")
        width, is_practice = page.evaluate(NOTICE_PLAYING)
        page.keyboard.press("Enter")
        wait_for(page, ".answer button")
        noticed = page.evaluate("window.noticed")
        modality = "auditory" if not noticed["seen"] else "audiovisual" if noticed["heard"] else "visual"
        return NAMES[width], modality, is_practice

    def answer(self, page, trials=1):
        for _ in range(trials):
            clip, modality, is_practice = self.watch(page)
            percept = self.percept(clip, modality)
            if page.evaluate("Boolean(document.querySelector('#typed'))"):
                page.keyboard.insert_text(next(self.spellings[percept]))
                page.keyboard.press("Enter")
            else:
                page.click(f"button[value={percept}]")
            if not is_practice:
                self.given.append((clip, modality, percept))

    def counts(self):
        """For each McGurk clip: fusions and trials."""
        tested = [each for each in self.given if each[0] in DISPARITIES and each[1] == "audiovisual"]
        trials = Counter(clip for clip, *_ in tested)
        fused = Counter(clip for clip, _, percept in tested if percept == "da")
        return {(self.name, clip): (fused[clip], trials[clip]) for clip in trials}


# The buttons that lead on, from the consent to a trial.
ONWARD = (
    "#agree, #continue, #sound_ok:enabled, #screen-sound_check:has(#sound_ok:disabled) #play:not([hidden])"
)
# Playwright's own waits are slow to poll, and those that run a function are forbidden by the server's guard.
FIRST_TO_APPEAR = """async ([selectors, patience]) => {
  for (const began = Date.now(); Date.now() - began < patience; await new Promise((go) => setTimeout(go, 5))) {
    const place = selectors.findIndex((selector) => document.querySelector(selector));
    if (place >= 0) return place;
  }
  throw new Error(`None of ${selectors} is on this screen: ${document.body.innerText}`);
}"""


def wait_for(page, *selectors):
    return selectors[page.evaluate(FIRST_TO_APPEAR, [selectors, PATIENCE])]


def reach(page, goal):
    """Goes through any screens that come before this one."""
    while wait_for(page, goal, ONWARD) != goal:
        page.click(ONWARD)


def counts_in(table):
    return {(row.participant, row.stimulus): (row.fused, row.trials) for row in table.itertuples()}
