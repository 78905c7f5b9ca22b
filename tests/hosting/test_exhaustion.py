"""A real full disk and a real memory cap, each in a process of its own."""

import json
import subprocess
import sys

import av
import numpy as np
import pytest

from intone.examples import READING_EXAMPLES

FILL_THE_DISK = """
import os, sys
from pathlib import Path
from sqlalchemy import select, text
from intone.db.faults import StorageError
from intone.db.recordings import StoredRecording
from intone.db.storage import Storage
from intone.db.store import Store

small, roomy, kind = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
storage = {
    "folder": Storage(small), "bucket": Storage(roomy, small), "working copy": Storage(small, roomy)
}[kind]
store, acknowledged, ballast = Store.open(storage), {}, small / "ballast"

def add(content, name):
    with store.transaction() as db:
        recording = store.add_recording(db, content, name)
    acknowledged[recording.id] = content

ballast.write_bytes(bytes(2_600_000))
for audio_bytes, name_bytes in ((300_000, 30_000), (10, 30_000), (10, 10)):
    try:
        while True:
            add(os.urandom(audio_bytes), os.urandom(name_bytes).hex())
    except StorageError as error:
        assert "disk is full" in str(error), error
ballast.unlink()
add(b"there is room again", "last")
store.close()
store = Store.open(storage)
with store.reading() as db:
    assert db.scalar(text("PRAGMA integrity_check")) == "ok"
    kept = {key: store.audio(key) for key in db.scalars(select(StoredRecording.id))}
assert len(acknowledged) > 2 and kept.items() >= acknowledged.items()
assert set(kept) == {path.name for path in (storage.files / "audio").iterdir()}
"""


@pytest.mark.parametrize("kind", ["folder", "bucket", "working copy"])
def test_a_full_disk_is_named_and_leaves_the_store_whole(tmp_path, kind):
    small, roomy = tmp_path / "small", tmp_path / "roomy"
    small.mkdir()
    roomy.mkdir()
    mounted = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=4m tmpfs "$0" && "$@"', small]
    if sys.platform != "linux" or subprocess.run([*mounted, "true"], check=False).returncode:
        pytest.skip("needs to mount a small disk of its own, with unshare")
    subprocess.run([*mounted, sys.executable, "-c", FILL_THE_DISK, small, roomy, kind], check=True)


def write_hours_of_silence(path, hours):
    """FLAC that does not state its length, so that only decoding can find it out."""
    with path.open("wb") as file, av.open(file, "w", format="flac") as container:
        stream = container.add_stream("flac", 1000, {"frame_size": "60000"}, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 60_000), np.int16), format="s16", layout="mono")
        frame.sample_rate = 1000
        for minute in range(hours * 60):
            frame.pts = minute * 60_000
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    content = bytearray(path.read_bytes())
    content[22:26] = bytes(4)
    path.write_bytes(content)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's memory cap")
def test_hours_in_a_tiny_file_and_an_oversized_passage_are_refused_within_3_gb(tmp_path):
    write_hours_of_silence(hours := tmp_path / "hours.flac", 30)
    assert hours.stat().st_size < 100_000
    (passage := tmp_path / "passage.txt").write_text("The little fox ran home. " * 100_000)
    commands = [
        ["emotion", str(hours), "--json"],
        ["read", str(hours), "--text", "A fox.", "--json"],
        ["read", str(READING_EXAMPLES[0].path), "--text-file", str(passage), "--json"],
    ]
    capped = (
        "import resource; resource.setrlimit(resource.RLIMIT_DATA, (3_000_000_000,) * 2)\n"
        f"from intone.cli import main\nfor command in {commands}: assert main(command) == 1"
    )
    printed = subprocess.check_output([sys.executable, "-c", capped])
    emotion, reading, oversized = (json.loads(line)["error"] for line in printed.splitlines())
    assert "longer than the limit" in emotion and "longer than the limit" in reading
    assert "passage" in oversized and "limit" in oversized
