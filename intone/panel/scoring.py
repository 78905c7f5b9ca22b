"""Runs scorers on a study's stored audio, and keeps their figures."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import isfinite

from sqlalchemy import select
from sqlalchemy.orm import Session

import intone
from intone.db.base import NotFoundError
from intone.db.panel import Item, ItemScore
from intone.db.store import Store, get_row
from intone.errors import AudioError, ModelError, PassageError, WrongPassageError
from intone.panel.snapshot import ItemRow, Snapshot
from intone.registry.contracts import ReadingPlugin
from intone.registry.discovery import installed_registry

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


def score_study(
    store: Store, study_id: str, progress: Progress, plugins: Iterable[ReadingPlugin] | None = None
) -> None:
    """Run `plugins`, by default every scorer, on the agreed recordings that they have yet to score.

    Each figure is saved as it comes, so stopping loses nothing.

    Raises:
        ModelError: a scorer failed. The others have been run.
    """
    with store.reading() as db:
        agreed = Snapshot.read(db, study_id).agreed
        pending = [
            (plugin, item)
            for plugin in plugins or installed_registry().reading_plugins.values()
            for item in coverage(db, study_id, agreed, plugin).pending
        ]
    failures: dict[str, ModelError] = {}
    for done, (plugin, item) in enumerate(pending, 1):
        try:
            if plugin.name not in failures:
                score = _score(store.audio(str(item.recording_id)), item, plugin)
                with store.transaction() as db:
                    get_row(db, Item, item.id)
                    db.merge(score)
        except NotFoundError:
            pass  # It was deleted meanwhile.
        except ModelError as error:
            failures[plugin.name] = error
        progress(done, len(pending))
    if failures:
        raise next(iter(failures.values()))


def _score(audio: bytes, item: ItemRow, plugin: ReadingPlugin) -> ItemScore:
    score = ItemScore(item_id=item.id, scorer=plugin.name, weights_hash=plugin.weights_hash, measures={})
    score.fluency = score.accuracy = None
    with suppress(AudioError, PassageError, WrongPassageError):
        result = intone.score_reading(audio, item.passage, scorer=plugin.name)
        score.fluency, score.accuracy = result.fluency, result.accuracy
        score.measures = {name: float(value) for name, value in result.measures.items() if isfinite(value)}
    return score
