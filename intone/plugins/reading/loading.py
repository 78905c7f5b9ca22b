"""A scorer's networks and fitted models, from its weights files."""

from collections.abc import Mapping
from typing import TypeVar

from torch import Tensor, nn

from intone.messages import Language
from intone.plugins.reading.networks import DeepSpeech, EncoderHead, Recogniser
from intone.plugins.reading.paper import FluencyNetwork, PaperRater
from intone.plugins.reading.raters import Calibration, ExpertRater, Rater, TimingRater
from intone.plugins.reading.regression import Linear
from intone.plugins.reading.retroflex import RetroflexProbe
from intone.plugins.reading.scorer import LanguageModel
from intone.registry.weights import WeightsFile

NETWORKS: dict[str, type[Recogniser]] = {"encoder": EncoderHead, "spectrogram": DeepSpeech}

_Network = TypeVar("_Network", bound=nn.Module)


def load_model(files: Mapping[str, WeightsFile], language: Language) -> LanguageModel:
    card, tensors = files[language].card, files[language].tensors()
    rater: Rater
    if "fluency" in files:
        rater = PaperRater(_filled(FluencyNetwork(), files["fluency"].tensors()))
    elif "word.weights" in tensors:
        rater = ExpertRater.from_tensors(tensors)
    else:
        rater = TimingRater(Linear.from_tensors(tensors, "fluency"))
    return LanguageModel(
        _filled(NETWORKS[card["features"]](card["phones"]), tensors),
        Calibration(**card["calibration"]),
        rater,
        RetroflexProbe.from_tensors(tensors, "probe") if "probe.limits" in tensors else None,
    )


def _filled(network: _Network, tensors: Mapping[str, Tensor]) -> _Network:
    network.load_state_dict({name: tensors[name] for name in network.state_dict()})
    return network.eval()
