from pathlib import Path

import pytest
import torch

from intone.audio import SAMPLE_RATE
from intone.audio.encoder import shared_encoder
from intone.audio.front_ends import FrontEnd, tuned_acoustic
from intone.audio.int8 import Int8Linear
from intone.audio.tuned_encoder import apply_tuning, top_states
from intone.plugins.emotion.backend import tuned_front_end
from intone.training.emotion.corpora import Clip
from intone.training.emotion.examples import make_examples
from intone.training.emotion.stem import FRAMES, train_stem
from intone.training.emotion.tune import SPECTROGRAM, mean_tuning, tune_encoder

needs_int8 = pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="8 bits need AVX2")


LABELS = ("angry", "sad")


@pytest.fixture
def clips(corpus_rows, own_home):
    return [
        Clip(Path(row["path"]), label, "08", "EmoDB")
        for label in LABELS
        for row in corpus_rows("emodb", speaker="08", emotion=label)[:3]
    ]


def assert_told_apart(examples, states, tuning):
    leaning = (states.mean(1).cpu() @ tuning["slopes"]).diff().ravel()
    sad = torch.tensor([example.clip.label == "sad" for example in examples])
    assert leaning[sad].min() > leaning[~sad].max()


def test_tuning_learns_its_clips_and_leaves_the_shared_encoder_as_it_was(clips):
    examples = make_examples(clips, SPECTROGRAM, disguises=0, seed=0)
    examples = [example._replace(features=example.features[40:100]) for example in examples]
    mel = torch.stack([example.features.T for example in examples])
    frozen = top_states(shared_encoder(), mel)

    tuning = tune_encoder(examples, torch.ones(len(examples)), LABELS, {}, steps=15, seed=0)

    assert_told_apart(examples, top_states(apply_tuning(shared_encoder(), tuning), mel), tuning)
    assert all(tuning[name].any() for name in tuning)
    assert torch.equal(top_states(shared_encoder(), mel), frozen)


def test_the_stem_learns_its_clips_and_its_teacher_shapes_it(clips):
    cut = FrontEnd(lambda samples: samples[:, :SAMPLE_RATE], "the first second")
    seconds = torch.stack([each.features for each in make_examples(clips, cut, disguises=0, seed=0)]).float()
    examples, teacher = (
        [
            example._replace(features=example.features[:length])
            for example in make_examples(clips, front_end, disguises=0, seed=0)
        ]
        for front_end, length in ((FRAMES, 48), (tuned_front_end("whisper"), 12))
    )

    def train(teacher):
        return train_stem(examples, teacher, torch.ones(len(examples)), LABELS, {}, steps=30)

    tuning = train(teacher)
    assert_told_apart(examples, tuned_acoustic(tuning, "new").compute(seconds), tuning)
    backwards = [example._replace(features=example.features.flip(0)) for example in teacher]
    assert not torch.allclose(train(backwards)["slopes"], tuning["slopes"], rtol=0.1)


def test_the_mean_of_tunings_makes_the_mean_change():
    torch.manual_seed(0)
    shapes = {"map.up": (6, 2), "map.down": (2, 5), "slopes": (5, 3), "bias": (3,)}
    runs = [{name: torch.randn(shape) for name, shape in shapes.items()} for _ in range(3)]
    mean = mean_tuning(runs)
    changes = torch.stack([run["map.up"] @ run["map.down"] for run in runs])
    assert torch.allclose(mean["map.up"] @ mean["map.down"], changes.mean(0), atol=1e-6)


@needs_int8
def test_eight_bits_stay_close_to_floats_however_loud_the_other_frames_are():
    torch.manual_seed(0)
    weight, bias = torch.randn(64, 512), torch.randn(64)
    frames = torch.randn(2, 5, 512) * torch.tensor([0, 0.01, 1, 100, 10_000])[:, None]
    expected = frames @ weight.T
    errors = (Int8Linear(weight, bias)(frames) - bias - expected).norm(dim=2)
    assert (errors <= 0.03 * expected.norm(dim=2)).all()


@needs_int8
def test_eight_bits_do_not_overflow_at_full_scale():
    assert Int8Linear(torch.ones(16, 512), None)(torch.ones(1, 512)).numpy() == pytest.approx(512, rel=0.001)
