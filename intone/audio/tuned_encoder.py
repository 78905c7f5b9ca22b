"""The shared encoder as it was tuned for emotion: small changes to its weights, and fewer frames on top."""

from collections.abc import Mapping

from torch import Tensor

from intone.audio.device import fastest_linear
from intone.audio.encoder import Encoder

DEPTH = 5

_HALVED_AFTER = (1, 3)
# Rounding these to 8 bits moves the logits the most. The tuning leaves their layer alone.
_DELICATE = {"layers.0.self_attn.v_proj", "layers.0.self_attn.out_proj", "layers.0.fc2"}


def apply_tuning(encoder: Encoder, tuning: Mapping[str, Tensor]) -> Encoder:
    """A copy of `encoder` in which each weight has moved by `<name>.up @ <name>.down`, where those exist."""
    linears = {}
    for name, (weight, bias) in encoder.matrices(range(1, DEPTH + 1)).items():
        if f"{name}.up" in tuning:
            weight = weight + (tuning[f"{name}.up"] @ tuning[f"{name}.down"]).to(weight)
        if name not in _DELICATE:
            linears[name] = fastest_linear(weight, bias)
    return encoder.with_linears(linears)


def top_states(encoder: Encoder, mel: Tensor) -> Tensor:
    """(batch, 80, mel frames) to the last two layers' states every 80 ms: (batch, steps, width)."""
    return encoder.hidden_states(mel, (DEPTH - 1, DEPTH), halved_after=_HALVED_AFTER).flatten(2).float()
