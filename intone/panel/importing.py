"""Ratings from a table into a study: all of them, or none."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import insert, update
from sqlalchemy.orm import Session

from intone.db.base import new_id, now
from intone.db.panel import Item, Study, Task
from intone.errors import InputError
from intone.panel.matching import NameIndex
from intone.panel.rating_table import TableRating, refuse_if_any
from intone.panel.rounds import fill_queues
from intone.panel.snapshot import Snapshot
from intone.panel.studies import expert_named


def import_ratings(
    db: Session, study_id: str, ratings: Sequence[TableRating], faults: Sequence[InputError]
) -> int:
    """Store what `read_ratings_and_faults` gave, and return how many of the ratings were new.

    A study without audio takes its recordings' names from the table. Experts who are new get no link.
    """
    snapshot = Snapshot.read(db, study_id)
    study = snapshot.study
    if study.finished:
        raise InputError("The study has finished, and takes no more ratings.", "评审已结束，不能再导入评分。")
    if not study.round:
        _start_from(snapshot, ratings)
    items = _item_ids(db, snapshot, {rating.recording for rating in ratings})
    experts = {name: expert_named(db, study_id, name).id for name in {rating.expert for rating in ratings}}
    stored = {
        (task.item_id, task.expert_id, task.round): task for task in snapshot.tasks if task.kind == "rating"
    }
    taken: dict[tuple[str, str, int], TableRating] = {}
    faults, new, added = list(faults), [], 0
    for rating in ratings:
        try:
            key = _checked_item(rating, items[rating.recording], study), experts[rating.expert], rating.round
            if taken.setdefault(key, rating) is not rating:
                line = taken[key].row.line
                raise rating.row.error(
                    f"“{rating.recording}” is the recording that the same expert rates on line {line}.",
                    f"“{rating.recording}”与同一位专家在第 {line} 行评的是同一段录音。",
                )
            task = stored.get(key)
            if task and task.answered and (task.fluency, task.accuracy) != (rating.fluency, rating.accuracy):
                raise rating.row.error(
                    f"the study already has another rating of “{rating.recording}” by “{rating.expert}”.",
                    f"评审中已有“{rating.expert}”给“{rating.recording}”的另一个评分。",
                )
        except InputError as fault:
            faults.append(fault)
            continue
        place = {"item_id": key[0], "expert_id": key[1], "round": rating.round, "kind": "rating"}
        answer = {
            "fluency": rating.fluency,
            "accuracy": rating.accuracy,
            "note": rating.note,
            "answered_at": now(),
        }
        if task is None:
            new.append(place | answer)
        elif not task.answered:
            db.execute(update(Task).filter_by(**place).values(**answer, shown_at=None))
        added += not (task and task.answered)
    refuse_if_any(faults)
    if new:
        db.execute(insert(Task).execution_options(render_nulls=True), new)
    fill_queues(db, study_id)
    return added


def _start_from(snapshot: Snapshot, ratings: Sequence[TableRating]) -> None:
    study = snapshot.study
    study.round = max((rating.round for rating in ratings), default=1)
    study.rates_accuracy |= any(rating.accuracy is not None for rating in ratings)
    if not snapshot.invited:
        study.raters_each = max(
            Counter((rating.recording, rating.round) for rating in ratings).values(), default=1
        )


def _item_ids(db: Session, snapshot: Snapshot, names: set[str]) -> dict[str, list[str]]:
    by_name = NameIndex((item.name, item.id) for item in snapshot.rated)
    by_file = NameIndex((item.file_name, item.id) for item in snapshot.rated if item.file_name)
    found = {name: by_name.find(name) or by_file.find(name) for name in names}
    if not any(item.recording_id for item in snapshot.items):
        for name in (name for name in names if not found[name]):
            found[name] = [new_id()]
            db.add(Item(id=found[name][0], study_id=snapshot.study.id, name=name))
    return found


def _checked_item(rating: TableRating, found: list[str], study: Study) -> str:
    row, name = rating.row, rating.recording
    if not found:
        raise row.error(f"the study has no recording “{name}” to rate.", f"评审中没有待评的录音“{name}”。")
    if len(found) > 1:
        raise row.error(f"“{name}” could be more than one recording.", f"“{name}”对应多段录音。")
    if rating.round > study.round:
        raise row.error(f"round {rating.round} has not started.", f"第 {rating.round} 轮还没有开始。")
    if rating.accuracy is not None and not study.rates_accuracy:
        raise row.error(
            "this study does not rate accuracy. Remove that column.", "本评审不评准确度，请删除该列。"
        )
    return found[0]
