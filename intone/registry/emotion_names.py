"""The built-in choices of emotion model. A model is named `<family>-<cell>`, as in `whisper-bi-gru`."""

CELLS = {"lstm": "LSTM", "bi-lstm": "Bi-LSTM", "gru": "GRU", "bi-gru": "Bi-GRU"}
ENSEMBLE = "ensemble"
MODELS = (*CELLS, ENSEMBLE)
FEATURES = ("whisper", "acoustic", "opensmile")
DEFAULT_MODEL, DEFAULT_FEATURES = "gru", "whisper"


def split_name(name: str) -> tuple[str, str]:
    """A model's family and its cell or "ensemble". A name of another form is a family of its own."""
    for model in sorted(MODELS, key=len, reverse=True):
        if name.endswith(f"-{model}"):
            return name.removesuffix(f"-{model}"), model
    return name, ""
