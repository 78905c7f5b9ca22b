"""Runs scorers on a study's stored audio, and keeps their figures."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import isfinite

from sqlalchemy import select
from sqlalchemy.orm import Session

from intone.db.base import NotFoundError
from intone.db.panel import Item, ItemScore
from intone.db.store import Store, get_row
from intone.errors import AudioError, PassageError, WrongPassageError
from intone.panel.snapshot import ItemRow
from intone.registry.contracts import ReadingPlugin

Progress = Callable[[int, int], None]
"""Told how many recordings are done, and of how many."""


@dataclass(frozen=True)
class Coverage:
    """A scorer's standing with some recordings. Each is in exactly one of these."""

    scored: list[tuple[ItemRow, ItemScore]]
    pending: list[ItemRow]
    learned_from: int
    refused: int
    unusable: int
    """Without audio, or in a language that the scorer lacks."""


def coverage(db: Session, study_id: str, items: Sequence[ItemRow], plugin: ReadingPlugin) -> Coverage:
    query = select(ItemScore).filter_by(scorer=plugin.name, weights_hash=plugin.weights_hash)
    scores = {score.item_id: score for score in db.scalars(query.join(Item).where(Item.study_id == study_id))}
    seen = plugin.trained_on()
    usable = [item for item in items if item.recording_id and item.language in plugin.languages]
    unseen = [item for item in usable if item.fingerprint not in seen]
    tried = [(item, scores[item.id]) for item in unseen if item.id in scores]
    scored = [(item, score) for item, score in tried if score.fluency is not None]
    return Coverage(
        scored=scored,
        pending=[item for item in unseen if item.id not in scores],
        learned_from=len(usable) - len(unseen),
        refused=len(tried) - len(scored),
        unusable=len(items) - len(usable),
    )


def score_pending(
    store: Store, study_id: str, items: Sequence[ItemRow], plugin: ReadingPlugin, progress: Progress
) -> None:
    """Each figure is saved as it comes, so stopping loses nothing."""
    with store.reading() as db:
        pending = coverage(db, study_id, items, plugin).pending
    for done, item in enumerate(pending):
        progress(done, len(pending))
        with suppress(NotFoundError):  # Deleted meanwhile.
            score = _score(store.audio(str(item.recording_id)), item, plugin)
            with store.transaction() as db:
                get_row(db, Item, item.id)
                db.merge(score)
        progress(done + 1, len(pending))


def _score(audio: bytes, item: ItemRow, plugin: ReadingPlugin) -> ItemScore:
    from intone.analysis.reading import score_reading

    score = ItemScore(item_id=item.id, scorer=plugin.name, weights_hash=plugin.weights_hash, measures={})
    score.fluency = score.accuracy = None
    with suppress(AudioError, PassageError, WrongPassageError):
        result = score_reading(audio, item.passage, scorer=plugin.name)
        score.fluency, score.accuracy = result.fluency, result.accuracy
        score.measures = {name: float(value) for name, value in result.measures.items() if isfinite(value)}
    return score
