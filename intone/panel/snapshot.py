"""A whole study, read at one moment."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from sqlalchemy import select
from sqlalchemy.orm import Session

from intone.db.links import holders_with_links
from intone.db.panel import Expert, Item, Purpose, Study, Task, TaskKind
from intone.db.recordings import StoredRecording
from intone.db.store import get_row
from intone.panel.studies import experts_of
from intone.panel.verdicts import Rules, Verdict


class ItemRow(NamedTuple):
    id: str
    name: str
    recording_id: str | None
    passage: str
    language: str
    reader: str
    age: float | None
    purpose: Purpose
    reference: float | None
    file_name: str | None
    fingerprint: str

    @property
    def speaker(self) -> str:
        """A recording whose reader is not given stands for a reader of its own."""
        return self.reader or self.id


class TaskRow(NamedTuple):
    item_id: str
    expert_id: str
    round: int
    kind: TaskKind
    position: int
    fluency: float | None
    accuracy: float | None
    note: str
    answered: bool


@dataclass(frozen=True)
class Snapshot:
    study: Study
    experts: list[Expert]
    invited: list[str]
    """The ids of the experts whose links work."""
    items: list[ItemRow]
    tasks: list[TaskRow]

    @classmethod
    def read(cls, db: Session, study_id: str) -> Self:
        study, experts = get_row(db, Study, study_id), experts_of(db, study_id)
        linked = holders_with_links(db, "expert")
        # Plain rows, which are several times faster to read than mapped objects.
        items = (
            select(*(getattr(Item, name) for name in ItemRow._fields[:-2]))
            .add_columns(StoredRecording.name, StoredRecording.fingerprint)
            .outerjoin(StoredRecording)
            .where(Item.study_id == study_id)
            .order_by(Item.name)
        )
        tasks = (
            select(*(getattr(Task, name) for name in TaskRow._fields[:-1]), Task.answered_at.is_not(None))
            .join(Expert)
            .where(Expert.study_id == study_id)
            .order_by(Expert.name)
        )
        return cls(
            study,
            experts,
            [expert.id for expert in experts if expert.id in linked],
            list(map(ItemRow._make, db.execute(items))),
            list(map(TaskRow._make, db.execute(tasks))),
        )

    @cached_property
    def rated(self) -> list[ItemRow]:
        """The recordings that count, which anchors and practice do not."""
        return [item for item in self.items if item.purpose == "rated"]

    @cached_property
    def ratings(self) -> dict[str, list[TaskRow]]:
        """Each recording's tasks in every round, without hidden repeats."""
        by_item = defaultdict(list)
        for task in self.tasks:
            if task.kind == "rating":
                by_item[task.item_id].append(task)
        return by_item

    @cached_property
    def repeats(self) -> dict[tuple[str, str], float]:
        """The fluency given to each hidden repeat, by recording and expert."""
        return {
            (task.item_id, task.expert_id): task.fluency
            for task in self.tasks
            if task.kind == "repeat" and task.fluency is not None
        }

    @cached_property
    def rules(self) -> Rules:
        study = self.study
        return Rules(study.max_spread, min(2, study.raters_each), None if study.finished else study.round)

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        return {item.id: self.rules.verdict(self.ratings[item.id]) for item in self.rated}

    @cached_property
    def agreed(self) -> list[ItemRow]:
        return [item for item in self.rated if self.verdicts[item.id].status == "agreed"]

    def unsettled_if_closed(self) -> list[ItemRow]:
        """The recordings that closing the open round would leave without a verdict."""
        rules = replace(self.rules, open_round=None)
        return [item for item in self.rated if not rules.verdict(self.ratings[item.id]).settled]
