"""Scores a recording against the passage that was to be read."""

from collections.abc import Callable

from intone.analysis.reading_totals import with_totals
from intone.audio.decode import AudioSource
from intone.audio.quality import require_clear
from intone.audio.recording import load_recording
from intone.errors import ModelError
from intone.registry.discovery import installed_registry
from intone.registry.reading_results import DEFAULT_SCORER, ReadingOptions, ReadingResult
from intone.text.parse import parse_passage

MAX_SECONDS = 20 * 60


def score_reading(
    audio: AudioSource,
    text: str,
    *,
    scorer: str = DEFAULT_SCORER,
    options: ReadingOptions | None = None,
    progress: Callable[[float], object] | None = None,
) -> ReadingResult:
    """Mark a reading of `text`, word by word.

    Args:
        audio: A recording's path, or the file's content.
        text: The passage, in Mandarin or English.
        scorer: A name from `intone models`.
        options: The marking rule, strictness and the like.
        progress: Called with the share of the recording heard.

    Raises:
        IntoneError: the recording, passage or scorer cannot be used, or another text was read.
    """
    options = options or ReadingOptions()
    passage = parse_passage(text)
    recording = load_recording(audio, max_seconds=MAX_SECONDS)
    require_clear(recording)
    plugin, model = installed_registry().reading_scorer(scorer)
    if passage.language not in plugin.languages:
        raise ModelError(
            f"The scorer “{scorer}” does not know the passage's language.",
            f"评分器“{scorer}”不支持这篇文章的语言。",
        )
    assessment = model.assess(recording, passage, options, progress)
    return with_totals(
        ReadingResult(
            **vars(assessment),
            total=0,
            correct_per_minute=0,
            completeness=0,
            language=passage.language,
            passage=passage.text,
            before=passage.before,
            seconds=round(recording.seconds, 2),
            scorer=plugin.name,
            weights_hash=plugin.weights_hash,
            options=options,
        )
    )


def score_job(
    job: tuple[AudioSource, str], *, scorer: str, options: ReadingOptions | None = None
) -> ReadingResult:
    """`score_reading` for one (recording, text) of a batch."""
    return score_reading(*job, scorer=scorer, options=options)
