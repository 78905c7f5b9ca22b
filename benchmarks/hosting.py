"""Hosting checks that are too slow for the tests. Run from the checkout, with nginx installed.

python -m benchmarks.hosting load    twenty visitors for five minutes, on a stand-in for a Space
python -m benchmarks.hosting fresh   the stand-in's tests, in an environment installed as a Space's is
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
import venv
from base64 import b64decode
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import httpx
import numpy as np
import psutil

from intone.audio import SAMPLE_RATE
from intone.audio.decode import decode
from intone.evaluation.splicing import wav_bytes
from intone.examples import READING_EXAMPLES
from intone.registry.reading_results import DEFAULT_SCORER, ReadingOptions
from tests.hosting.space import ROOT, Space, behind_proxy

VISITORS = 20
EXAMPLE = READING_EXAMPLES[0]
OPTIONS = (DEFAULT_SCORER, ReadingOptions.rule, ReadingOptions.strictness, 0.4, False)
BURST = 6
"""The first visitor sends this many at once, which is more than their share."""


def fresh(folder: Path) -> int:
    venv.create(folder, with_pip=True)
    python = folder / "bin" / "python"
    # A Space's builder adds these extras, which hold pydantic back.
    install = [python, "-m", "pip", "install", "-q", "-r", ROOT / "requirements.txt", "gradio[oauth,mcp]"]
    subprocess.run(install, check=True)
    tests = [sys.executable, "-m", "pytest", "-q", ROOT / "tests/hosting/test_space.py"]
    return subprocess.call(tests, env={**os.environ, "INTONE_SPACE_PYTHON": str(python)})


class Visitor:
    """Has an address and a length of recording of their own, by which their results are known."""

    def __init__(self, space: Space, number: int, samples: np.ndarray) -> None:
        self.client, self.chance, self.burst = space.client(), random.Random(number), 1 if number else BURST
        self.client.headers["x-forwarded-for"] = f"192.0.2.{number + 1}"
        samples = np.pad(samples, (0, number * SAMPLE_RATE // 10))
        self.seconds, self.audio = len(samples) / SAMPLE_RATE, wav_bytes(samples)
        events = self.client.get("/config").json()["dependencies"]
        self.events = {event["api_name"]: event["id"] for event in events}

    def visit(self, until: float, pause: float) -> list[tuple[str, float]]:
        outcomes: list[tuple[str, float]] = []
        with ThreadPoolExecutor(self.burst) as pool:
            while time.monotonic() < until:
                outcomes += pool.map(
                    self.ask, self.chance.choices(["emotion", "read", "score"], k=self.burst)
                )
                time.sleep(max(0, min(self.chance.uniform(0, 2 * pause), until - time.monotonic())))
        return outcomes

    def ask(self, event: str) -> tuple[str, float]:
        start = time.monotonic()
        try:
            answer = self._call(event)
        except (httpx.HTTPError, LookupError) as error:
            answer = {"error": repr(error)}
        if isinstance(answer, str):  # The Reading page's HTML, with the result as a file to download.
            exports = re.findall(r"octet-stream;base64,(e[wy][^\"]+)", answer)
            answer = json.loads(b64decode(exports[0])) if exports else {"error": answer[:200]}
        if "error" in answer:
            return "busy" if "is busy" in answer["error"] else answer["error"], 0
        own = abs(answer["seconds"] - self.seconds) < 0.02
        return "own result" if own else "another's result", time.monotonic() - start

    def _call(self, event: str) -> dict | str:
        [path] = self.client.post("/gradio_api/upload", files={"files": self.audio}).raise_for_status().json()
        file, session = {"path": path, "meta": {"_type": "gradio.FileData"}}, uuid4().hex
        data = {
            "emotion": [file, "ensemble", "whisper", "soft"],
            "read": [file, EXAMPLE.text, *OPTIONS],
            "score": [json.dumps(file), EXAMPLE.text, *OPTIONS, False],
        }[event]
        call = {"data": data, "fn_index": self.events[event], "session_hash": session}
        self.client.post("/gradio_api/queue/join", json=call).raise_for_status()
        stream = self.client.get("/gradio_api/queue/data", params={"session_hash": session}).text
        messages = [json.loads(line[5:]) for line in stream.splitlines() if line]
        return [message for message in messages if "output" in message][-1]["output"]["data"][0]


def load(folder: Path, minutes: float, pause: float) -> int:
    samples = decode(EXAMPLE.path, max_seconds=60).samples
    with behind_proxy(folder, sys.executable) as space, space.running() as server:
        visitors = [Visitor(space, number, samples) for number in range(VISITORS)]
        print("Warming up:", [visitors[1].ask(event)[0] for event in ("emotion", "read", "score")])
        process, start = psutil.Process(server.pid), time.monotonic()
        with ThreadPoolExecutor(VISITORS) as pool:
            visits = [pool.submit(visitor.visit, start + minutes * 60, pause) for visitor in visitors]
            print("seconds  memory MB  disk MB  CPU seconds")
            while not all(visit.done() for visit in visits):
                memory, disk = [], []
                for _ in range(30):
                    memory.append(process.memory_info().rss / 1e6)
                    disk.append(_size(space.disk) / 1e6)
                    time.sleep(1)
                used = sum(process.cpu_times()[:2])
                print(
                    f"{time.monotonic() - start:7.0f}{max(memory):11.0f}{max(disk):9.1f}{used:13.0f}",
                    flush=True,
                )
        outcomes = [outcome for visit in visits for outcome in visit.result()]
        counts = Counter(kind for kind, _ in outcomes)
        median, worst = np.percentile([wait for kind, wait in outcomes if kind == "own result"], [50, 100])
        print(f"{dict(counts)}; waits: median {median:.1f} s, longest {worst:.1f} s")
        print(f"Uploads left: {len(list(space.disk.glob('gradio/*/*')))}\nThe log:\n{space.log.read_text()}")
    return int(not counts.keys() <= {"own result", "busy"})


def _size(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):
            total += path.stat().st_size
    return total


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("check", choices=("load", "fresh"))
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--pause", type=float, default=15, help="a visitor's mean seconds between analyses")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.check == "fresh":
            sys.exit(fresh(Path(scratch)))
        sys.exit(load(Path(scratch), options.minutes, options.pause))
