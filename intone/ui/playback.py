"""A recording in a form that every browser plays and seeks in, holding nothing but its sound."""

import io

import av
import numpy as np
from fastapi.responses import FileResponse

from intone.audio import SAMPLE_RATE
from intone.audio.decode import AudioSource, decode
from intone.db.base import NotFoundError, new_id
from intone.db.recordings import StoredRecording
from intone.db.store import Store

_MAX_SECONDS = 4 * 3600
_BLOCK = 30 * SAMPLE_RATE
_PEAK = 0.9
_MAX_GAIN = 30


def audio_response(store: Store, recording_id: str) -> FileResponse:
    """For a route that has already checked who may hear the recording."""
    path = store.playable_path(recording_id)
    if not path.exists():
        unfinished = path.with_name(new_id())
        try:
            unfinished.write_bytes(playable(store.audio(recording_id)))
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
    with store.reading() as db:
        if db.get(StoredRecording, recording_id) is None:  # It was deleted while the copy was made.
            path.unlink(missing_ok=True)
            raise NotFoundError
    # The file's own date and tag would let an expert tell a hidden repeat from a new recording.
    return FileResponse(path, media_type="audio/mpeg", headers={"etag": '""', "last-modified": ""})


def playable(source: AudioSource) -> bytes:
    """MP3 at a constant bit rate, in which a browser can seek to a word exactly."""
    samples = decode(source, max_seconds=_MAX_SECONDS).samples
    peak = max(samples.max(initial=0), -samples.min(initial=0), _PEAK / _MAX_GAIN)
    file = io.BytesIO()
    with av.open(file, "w", format="mp3", options={"id3v2_version": "0"}) as container:
        stream = container.add_stream("libmp3lame", SAMPLE_RATE, {"compression_level": "7"}, layout="mono")
        stream.bit_rate = 48_000
        for start in range(0, len(samples), _BLOCK):
            block = samples[None, start : start + _BLOCK] * np.float32(_PEAK / peak)
            frame = av.AudioFrame.from_ndarray(block, format="fltp", layout="mono")
            frame.sample_rate = SAMPLE_RATE
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return file.getvalue()
