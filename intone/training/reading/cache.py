"""Each clip's frames, plain and in altered voices and rooms, computed once and kept on disk."""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from intone.audio import Samples, effects
from intone.audio.recording import load_recording, prepare_recording
from intone.errors import AudioError
from intone.folders import cache_folder
from intone.messages import Language
from intone.plugins.reading.frames import Frames, FrontEnd, extract_frames
from intone.registry.weights import fingerprint

MAX_CLIP_SECONDS = 120


def cache_frames(path: Path, language: Language, front_end: FrontEnd, variant: int) -> Path:
    """The file that holds a clip's frames. Variant 0 is the clip as it is."""
    if not path.is_file():
        raise AudioError("The file does not exist.", "文件不存在。")
    name = fingerprint(path.read_bytes())
    file = cache_folder() / "reading" / front_end.__name__ / f"{name}-{language}{variant}.safetensors"
    if file.exists():
        return file
    recording = load_recording(path, max_seconds=MAX_CLIP_SECONDS)
    if variant:
        random = np.random.default_rng([int(name, 16), variant])
        try:
            recording = prepare_recording(_altered(recording.samples, language, variant, random))
        except AudioError:
            return cache_frames(path, language, front_end, 0)
    frames = extract_frames(recording, front_end)
    tensors = {key: torch.as_tensor(value) for key, value in vars(frames).items()}
    file.parent.mkdir(parents=True, exist_ok=True)
    save_file({**tensors, "features": frames.features.bfloat16().contiguous()}, file.with_suffix(".part"))
    return file.with_suffix(".part").replace(file)


def read_frames(file: Path) -> Frames:
    tensors = load_file(file)
    return Frames(tensors.pop("features"), **{key: value.numpy() for key, value in tensors.items()})


def _altered(samples: Samples, language: Language, variant: int, random: np.random.Generator) -> Samples:
    # The open Mandarin speech is nearly all men's, so every other variant is made child-like.
    childlike = language == "zh" and variant % 2 == 1
    pitch = random.uniform(1.12, 1.42) if childlike else random.uniform(0.87, 1.22)
    speed = random.uniform(0.72, 1.0) if childlike else random.uniform(0.88, 1.2)
    samples = effects.change_voice(samples, pitch=pitch, speed=speed)
    chance = 0.35 if childlike else 0.6
    if random.random() < chance:
        samples = effects.add_echo(samples, random)
    if random.random() < chance:
        samples = effects.add_noise(samples, random, snr_db=random.uniform(10, 35))
    return effects.equalise(samples, random) if random.random() < chance else samples
