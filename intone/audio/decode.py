"""Any common audio or video file to mono samples."""

import io
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
import soxr

from intone.audio import SAMPLE_RATE, Samples
from intone.errors import AudioError

AudioSource = str | os.PathLike[str] | bytes
"""A file's path, or its content."""

MAX_FILE_BYTES = 2_000_000_000

# Without these FFmpeg follows playlists to other files and to URLs.
_ONLY_THE_GIVEN_BYTES = {
    "protocol_whitelist": "none",
    "format_whitelist": "wav,w64,aiff,caf,mp3,mov,matroska,avi,ogg,flac,amr,asf,aac",
}
# Left alone, FFmpeg reads WAV in tiny packets and searches dozens for other codecs: 3/4 of its time.
_OPTIONS = {**_ONLY_THE_GIVEN_BYTES, "max_size": "65536", "max_probe_packets": "1"}
_BLOCK_SECONDS = 4
_FULL_SCALE = 0.985
_DAMAGED_SHARE = 0.1


@dataclass(frozen=True)
class Decoded:
    samples: Samples
    clipped_share: float
    """The share of the file's own samples that sit at full scale."""


def decode(source: AudioSource, *, max_seconds: float) -> Decoded:
    """Decode the first sound track of `source`.

    Raises:
        AudioError: the file is missing, empty, damaged, not audio, or past a limit.
    """
    # A bytearray grows in place, so a long recording is never held twice.
    sound = bytearray()
    clipped = total = 0
    with _open(source) as file:
        try:
            for rate, blocks in groupby(_blocks(file, max_seconds), key=lambda block: block[0]):
                resampler = soxr.ResampleStream(rate, SAMPLE_RATE, 1)
                for _, channels in blocks:
                    clipped += int(np.count_nonzero(np.abs(channels) >= _FULL_SCALE))
                    total += channels.size
                    sound += resampler.resample_chunk(_mix_down(channels)).tobytes()
                sound += resampler.resample_chunk(np.zeros(0, np.float32), last=True).tobytes()
        except (av.FFmpegError, OSError, ValueError) as error:
            raise _damaged() from error
    samples = np.frombuffer(sound, np.float32)
    if not total:
        raise AudioError("The file holds no sound.", "文件中没有声音。")
    if not np.isfinite(samples.sum()):
        raise _damaged()
    return Decoded(samples, clipped / total)


def _open(source: AudioSource) -> BinaryIO:
    try:
        size = len(source) if isinstance(source, bytes) else Path(source).stat().st_size
        if size == 0:
            raise AudioError("The file is empty.", "文件是空的。")
        if size > MAX_FILE_BYTES:
            gigabytes = MAX_FILE_BYTES / 1e9
            raise AudioError(
                f"The file is larger than the limit of {gigabytes:g} GB.",
                f"文件超过 {gigabytes:g} GB 的大小上限。",
            )
        return io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb")
    except OSError as error:
        raise AudioError(
            f"The file cannot be opened: {error.strerror}.", f"无法打开文件：{error.strerror}。"
        ) from error


def _blocks(file: BinaryIO, max_seconds: float) -> Iterator[tuple[int, Samples]]:
    """Yield (sample rate, channels x samples) a few seconds at a time."""
    with av.open(file, "r", metadata_errors="ignore", options=_OPTIONS) as container:
        if not container.streams.audio:
            raise AudioError("The file has no sound track.", "文件中没有音轨。")
        stream = container.streams.audio[0]
        # A header's length can be a poor estimate, so it only refuses what is far past the limit.
        if container.format.name not in {"mp3", "aac", "wav"} and (
            (container.duration or 0) / av.time_base > 2 * max_seconds
        ):
            raise _too_long(max_seconds)
        seconds = 0.0
        # Joined files can change their rate or layout midway.
        for (rate, _, _), frames in groupby(_frames(container.demux(stream)), key=_frame_format):
            planar = av.AudioResampler("fltp", frame_size=rate * _BLOCK_SECONDS)
            for frame in chain(frames, [None]):
                for block in planar.resample(frame):
                    seconds += block.samples / rate
                    if seconds > max_seconds:
                        raise _too_long(max_seconds)
                    yield (
                        rate,
                        np.stack(
                            [np.frombuffer(bytes(plane), np.float32, block.samples) for plane in block.planes]
                        ),
                    )


def _frames(packets: Iterator["av.Packet[av.AudioStream]"]) -> Iterator[av.AudioFrame]:
    """A stray bad packet, or a tag after the sound, is passed over. Many mean a damaged file."""
    good = bad = 0
    for packet in packets:
        try:
            yield from packet.decode()
            good += packet.size > 0
        except av.FFmpegError:
            bad += 1
    if bad > _DAMAGED_SHARE * (good + bad):
        raise _damaged()


def _frame_format(frame: av.AudioFrame) -> tuple[int, str, str]:
    return frame.sample_rate, frame.layout.name, frame.format.name


def _mix_down(channels: Samples) -> Samples:
    """Average the channels, turning over any that would cancel the loudest."""
    if len(channels) == 1:
        return channels[0]
    products = channels @ channels.T
    loudest = products.diagonal().argmax()
    opposed = products[loudest] < -0.3 * products[loudest, loudest]
    return (np.where(opposed, -1, 1) / len(channels)).astype(np.float32) @ channels


def _damaged() -> AudioError:
    return AudioError(
        "The file is damaged, or is not a recording in a supported format.",
        "文件已损坏，或不是受支持的录音格式。",
    )


def _too_long(max_seconds: float) -> AudioError:
    minutes = max_seconds / 60
    return AudioError(
        f"The recording is longer than the limit of {minutes:g} minutes.",
        f"录音超过 {minutes:g} 分钟的时长上限。",
    )
