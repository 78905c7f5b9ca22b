import io
from contextlib import suppress
from functools import cache

import av
import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st

from intone.audio import SAMPLE_RATE
from intone.audio.decode import decode
from intone.audio.recording import frame_levels, load_recording
from intone.errors import AudioError
from intone.examples import EMOTION_EXAMPLES

FORMATS = [
    ("wav", "pcm_s16le", 44100),
    ("wav", "pcm_s24le", 96000),
    ("mp3", "libmp3lame", 22050),
    ("ipod", "aac", 44100),
    ("adts", "aac", 32000),
    ("ogg", "libopus", 48000),
    ("webm", "libopus", 48000),
    ("flac", "flac", 8000),
    ("asf", "wmav2", 44100),
]


@cache
def speech():
    return decode(EMOTION_EXAMPLES[0].path, max_seconds=60).samples[: 3 * SAMPLE_RATE]


def encoded(samples, container="wav", codec="pcm_f32le", rate=SAMPLE_RATE, gains=(1,), picture=False):
    file = io.BytesIO()
    layout = {1: "mono", 2: "stereo", 6: "5.1"}[len(gains)]
    channels = np.outer(gains, soxr.resample(samples, SAMPLE_RATE, rate)).astype(np.float32)
    with av.open(file, "w", container) as output:
        video = output.add_stream("mpeg4", 1) if picture else None
        stream = output.add_stream(codec, rate, layout=layout)
        stream.bit_rate = 64000
        if video:
            output.mux([*video.encode(av.VideoFrame(640, 480, "yuv420p")), *video.encode(None)])
        frame = av.AudioFrame.from_ndarray(channels, "fltp", layout)
        frame.sample_rate, frame.pts = rate, 0
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def assert_same_speech(content):
    heard, clean = (
        frame_levels(load_recording(source, max_seconds=60).samples, 160)
        for source in (content, encoded(speech()))
    )
    # Codecs shift the sound by some hundredths of a second.
    match = np.correlate(heard, clean, "full").max() / (clean @ clean)
    assert match == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("kind", FORMATS, ids=str)
def test_every_format_gives_the_same_speech(kind):
    assert_same_speech(encoded(speech(), *kind))


@pytest.mark.parametrize("gains", [(0.01,), (1, 1), (1, -1), (0, 1), (0, 0, 1, 0, 0, 0)], ids=str)
def test_level_and_channels_do_not_matter(gains):
    assert_same_speech(encoded(speech(), gains=gains))


def test_amr_frames_decode():
    # PyAV has no AMR encoder, so these are fifty made-up frames of 20 ms.
    content = b"#!AMR\n" + (b"\x3c" + bytes(range(31))) * 50
    assert len(decode(content, max_seconds=60).samples) == SAMPLE_RATE


def test_a_phone_video():
    assert_same_speech(encoded(speech(), "mp4", "aac", 48000, (1, 1), picture=True))


def test_a_trailing_junk_tag_is_passed_over():
    assert_same_speech(encoded(speech(), "mp3", "libmp3lame") + b"APETAGEX" + bytes(range(200)) * 3)


@pytest.mark.parametrize(("step", "refused"), [(1000, False), (2, True)])
def test_one_bad_packet_is_borne_but_many_are_not(step, refused):
    content = bytearray(encoded(speech(), "ipod", "aac", 44100))
    with av.open(io.BytesIO(content)) as container:
        packets = [(packet.pos, packet.size) for packet in container.demux() if packet.size]
    for start, size in packets[20::step]:
        content[start : start + size] = bytes(size)
    if refused:
        with pytest.raises(AudioError, match="damaged"):
            decode(bytes(content), max_seconds=60)
    else:
        assert len(decode(bytes(content), max_seconds=60).samples) > 0.98 * len(speech())


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (bytes, "empty"),
        (lambda: b"name,class\n" * 50, "not a recording"),
        (lambda: encoded(speech()[:1600]), "too short"),
        (lambda: encoded(np.zeros(32000)), "silent"),
        (lambda: encoded(np.random.default_rng(0).normal(0, 0.1, 48000)), "only noise"),
        (lambda: encoded(np.zeros(600 * SAMPLE_RATE, np.float32), "flac", "flac"), "longer than"),
        (lambda: encoded(np.zeros(61 * SAMPLE_RATE)), "longer than"),
    ],
)
def test_refusals_name_the_cause(make, cause):
    with pytest.raises(AudioError, match=cause):
        load_recording(make(), max_seconds=60)


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile a.wav\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\na.wav\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_is_not_followed(playlist, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.wav").write_bytes(encoded(speech()))
    with pytest.raises(AudioError, match="not a recording"):
        decode(playlist.encode(), max_seconds=60)


@cache
def sample_file(kind):
    return encoded(speech()[:SAMPLE_RATE], *kind)


@given(st.sampled_from(FORMATS), st.integers(0, 2**32), st.floats(0.01, 1))
def test_a_cut_and_altered_file_gives_sound_or_a_clear_refusal(kind, seed, kept):
    content = np.frombuffer(sample_file(kind), np.uint8).copy()
    random = np.random.default_rng(seed)
    content[random.integers(0, len(content), 20)] = random.integers(0, 256, 20)
    with suppress(AudioError):
        assert np.isfinite(
            decode(content[: int(kept * len(content))].tobytes(), max_seconds=60).samples
        ).all()
