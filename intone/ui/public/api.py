"""`/emotion` and `/read`, for `gradio_client`. Each answers with the CLI's JSON, and keeps nothing.

The answer has no `path`, which the client would take for a file to download.
"""

from typing import Any

import gradio as gr
from gradio.events import api

from intone.analysis.emotion import recognise_emotion
from intone.analysis.reading import score_reading
from intone.db.recordings import as_plain
from intone.registry.emotion_names import DEFAULT_FEATURES, DEFAULT_MODEL
from intone.registry.emotion_results import Voting
from intone.registry.reading_results import DEFAULT_SCORER, MarkingRule, ReadingOptions, Strictness
from intone.ui.public.handlers import MODEL_QUEUE, handler
from intone.ui.public.uploads import take

_endpoint = handler("anyone", on_error=lambda text: {"error": text})


def add_api() -> None:
    api(emotion, api_name="emotion", **MODEL_QUEUE)
    api(read, api_name="read", **MODEL_QUEUE)


@_endpoint
def emotion(
    audio: gr.FileData,
    model: str = DEFAULT_MODEL,
    features: str = DEFAULT_FEATURES,
    voting: Voting = "soft",
    request: gr.Request | None = None,
) -> dict[str, Any]:
    """Judge how the voice in a recording sounds."""
    with take(dict(audio), request) as upload:
        result = recognise_emotion(upload.path, model=model, features=features, voting=voting)
    return as_plain(result)


@_endpoint
def read(
    audio: gr.FileData,
    text: str,
    scorer: str = DEFAULT_SCORER,
    rule: MarkingRule = ReadingOptions.rule,
    strictness: Strictness = ReadingOptions.strictness,
    fluency_weight: float = ReadingOptions.fluency_weight,
    count_tones: bool = ReadingOptions.count_tones,
    request: gr.Request | None = None,
) -> dict[str, Any]:
    """Mark a reading of `text`, word by word."""
    with take(dict(audio), request) as upload:
        options = ReadingOptions(
            fluency_weight=fluency_weight, rule=rule, strictness=strictness, count_tones=count_tones
        )
        result = score_reading(upload.path, text, scorer=scorer, options=options)
    return as_plain(result)
