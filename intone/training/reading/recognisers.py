"""From clips to a trained recogniser. Each finished one is cached, so an interrupted run resumes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import torch
from safetensors.torch import load_file, save, save_file
from tqdm import tqdm

from intone.errors import AudioError, InputError
from intone.folders import cache_folder
from intone.messages import Language
from intone.plugins.reading.hearing import Hearing, hear
from intone.plugins.reading.networks import EncoderHead, Recogniser
from intone.registry.weights import fingerprint
from intone.text.distance import edit_distance
from intone.text.phones import PHONES
from intone.training.reading.cache import cache_frames, read_frames
from intone.training.reading.clips import Clip
from intone.training.reading.ctc import Example, train_recogniser
from intone.training.reading.labels import clip_labels, label_masks


@dataclass(frozen=True)
class Recipe:
    network: type[Recogniser]
    language: Language
    epochs: int
    variants: int
    """How many voices and rooms each clip is heard in, its own included."""
    rate: float = 3e-3


def fit_recogniser(recipe: Recipe, clips: Sequence[Clip], start: Recogniser | None = None) -> Recogniser:
    """Train from scratch, or on from `start`, which may be another language's."""
    examples = _examples(recipe, clips)
    torch.manual_seed(0)
    network = recipe.network(PHONES[recipe.language])
    if start is not None:
        inherited = start.state_dict()
        if start.phones != network.phones:
            inherited = {name: weight for name, weight in inherited.items() if "phone_output" not in name}
        network.load_state_dict(inherited, strict=False)
    labels = {str(example.variants[0].name): example.phones for example in examples}
    key = fingerprint(repr(recipe).encode() + save(network.state_dict()) + save(labels))
    checkpoint = cache_folder() / "reading" / f"recogniser-{key}.safetensors"
    if not checkpoint.exists():
        if start is None and isinstance(network, EncoderHead):
            _standardise_input(network, examples)
        train_recogniser(network, examples, epochs=recipe.epochs, rate=recipe.rate)
        # Rounded as a weights file is, so that what is calibrated next is what ships.
        save_file({name: weight.half() for name, weight in network.state_dict().items()}, checkpoint)
    network.load_state_dict(load_file(checkpoint))
    return network.eval()


def hear_clip(recogniser: Recogniser, clip: Clip, variant: int = 0) -> Hearing:
    file = cache_frames(clip.path, clip.passage.language, recogniser.front_end, variant)
    return hear(recogniser, read_frames(file))


def phone_error(recogniser: Recogniser, clips: Sequence[Clip]) -> float:
    """Edits from the sounds decoded with no passage to each text's likeliest, over the number of those."""
    edits = sounds = 0.0
    for clip in clips:
        if all(word.pronunciations for word in clip.passage.words):
            expected = [phone for word in clip.passage.words for phone in word.pronunciations[0].phones]
            with suppress(AudioError):
                edits += edit_distance(expected, hear_clip(recogniser, clip).decoded())
                sounds += len(expected)
    return edits / max(sounds, 1)


def _examples(recipe: Recipe, clips: Sequence[Clip]) -> list[Example]:
    examples = []
    for clip in tqdm(clips, desc="Features", unit="clip", mininterval=5):
        if not (labels := clip_labels(clip)):
            continue
        try:
            files = [
                cache_frames(clip.path, recipe.language, recipe.network.front_end, variant)
                for variant in range(recipe.variants)
            ]
        except AudioError as error:
            tqdm.write(f"Left out {clip.path}: {error}")
            continue
        examples.append(Example(files, *label_masks(labels, PHONES[recipe.language])))
    if not examples:
        raise InputError("No recording in the manifest can be trained on.", "清单中没有可用于训练的录音。")
    return examples


def _standardise_input(network: EncoderHead, examples: Sequence[Example]) -> None:
    sample = examples[:: max(1, len(examples) // 200)]
    features = torch.cat([read_frames(example.variants[0]).features for example in sample]).float()
    network.input_mean.copy_(features.mean(0))
    network.input_scale.copy_(1 / (features.std(0) + 0.05))
