import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import torch

from intone.errors import ModelError
from intone.examples import EMOTION_EXAMPLES
from intone.messages import Message
from intone.registry.contracts import EmotionPlugin
from intone.registry.discovery import Registry
from intone.registry.weights import WeightsFile

PLUGIN = EmotionPlugin(name="mine", summary=Message("a", "甲"), licence="MIT", labels=("a",), load=object)


def provider(function):
    return SimpleNamespace(name="outside", value="outside:plugins", load=lambda: function)


def test_a_broken_plugin_is_listed_and_stops_nothing():
    registry = Registry([provider(Mock(side_effect=ImportError("no kaldi"))), provider(lambda: [PLUGIN])])
    assert list(registry.emotion_plugins) == ["mine"]
    with pytest.raises(ModelError, match="no kaldi"):
        registry.emotion_backend("outside")


def test_a_duplicate_name_is_reported_and_replaces_nothing():
    registry = Registry([provider(lambda: [PLUGIN]), provider(lambda: [replace(PLUGIN, licence="other")])])
    assert registry.emotion_plugins["mine"] is PLUGIN
    assert "Duplicate" in registry.broken[0].reason


def test_a_model_loads_once_and_only_when_used():
    load = Mock()
    registry = Registry([provider(lambda: [replace(PLUGIN, load=load)])])
    load.assert_not_called()
    registry.emotion_backend("mine")
    registry.emotion_backend("mine")
    load.assert_called_once()


def test_a_weights_file_carries_its_description(tmp_path):
    saved = WeightsFile.save(tmp_path / "a.safetensors", {"w": torch.ones(2)}, {"licence": "MIT"}, ["clip"])
    measured = saved.with_quality({"recall": 0.5})
    assert (measured.hash, measured.trained_on()) == (saved.hash, {"clip"})
    assert measured.card == {"licence": "MIT", "quality": {"recall": 0.5}}
    assert measured.tensors()["w"].tolist() == [1, 1]
    saved.path.write_bytes(b"junk")
    with pytest.raises(ModelError, match="not an Intone weights file"):
        WeightsFile.open(saved.path)


def test_recording_the_same_figures_leaves_a_weights_file_alone(tmp_path):
    saved = WeightsFile.save(tmp_path / "a.safetensors", {"w": torch.ones(2)}, {"quality": {"r": 0.5}}, [])
    os.utime(saved.path, (0, 0))
    saved.with_quality({"r": 0.5})
    assert saved.path.stat().st_mtime == 0
    assert saved.with_quality({"r": 0.6}).card == {"quality": {"r": 0.6}}


def test_the_installed_example_is_listed_and_usable(tmp_path):
    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.check_output(
            [sys.executable, "-m", *arguments], env=environment, cwd=root, text=True
        )

    root = Path(__file__).parents[2]
    source = shutil.copytree(root / "examples" / "intone-example-plugin", tmp_path / "source")
    python("pip", "install", "--no-index", "--no-build-isolation", "--target", tmp_path / "site", source)
    assert "example-liveliness" in python("intone", "models")
    result = python("intone", "emotion", EMOTION_EXAMPLES[0].path, "--model", "example-liveliness", "--json")
    assert '"lively"' in result
