"""An expert's side of a study. What leaves here names no reader or file, and no one else's score."""

from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from intone.db.base import NotFoundError, now
from intone.db.panel import Expert, Item, Study, Task
from intone.db.recordings import StoredRecording
from intone.db.store import get_row
from intone.errors import InputError

# Recordings often end in silence, which nobody should have to sit through.
HEARD_SHARE = 0.9
_FASTEST_PLAYBACK = 2


@dataclass(frozen=True)
class Answer:
    fluency: float | None
    """None for "cannot rate"."""
    accuracy: float | None = None
    note: str = ""


@dataclass(frozen=True)
class Card:
    id: str
    """The task's, so a hidden repeat has another."""
    passage: str
    language: str
    practice: bool
    answer: Answer | None
    reference: float | None
    """The lead's rating of a practice recording, once the expert has given theirs."""


@dataclass(frozen=True)
class Queue:
    round: int
    done: int = 0
    total: int = 0
    last: Card | None = None
    current: Card | None = None
    next: Card | None = None


def study_of(db: Session, expert_id: str) -> Study:
    return get_row(db, Study, get_row(db, Expert, expert_id).study_id)


def open_queue(db: Session, expert_id: str) -> Queue:
    """Where the expert has got to. This notes when the current recording was first shown."""
    study = study_of(db, expert_id)
    if study.finished:
        return Queue(study.round)
    mine = Task.expert_id == expert_id, Task.round == study.round
    total, done = db.execute(select(func.count(), func.count(Task.answered_at)).where(*mine)).one()
    waiting = list(
        db.scalars(select(Task).where(*mine, Task.answered_at.is_(None)).order_by(Task.position).limit(2))
    )
    if waiting and waiting[0].shown_at is None:
        waiting[0].shown_at = now()
    shown = [_last_answered(db, expert_id, study), *waiting]
    return Queue(study.round, done, total, *(_card(db, task) if task else None for task in shown))


def save_answer(
    db: Session, expert_id: str, task_id: str, answer: Answer, *, correction: bool = False
) -> None:
    """Sending the same answer again changes nothing, so a browser may safely retry."""
    study = study_of(db, expert_id)
    task = _own_task(db, expert_id, task_id)
    if task.answered_at and _answer(task) == answer:
        return
    if study.finished or task.round != study.round:
        raise InputError(
            "This round has been closed, so the rating was not saved.", "本轮已结束，这个评分没有保存。"
        )
    if (answer.accuracy is not None) != (study.rates_accuracy and answer.fluency is not None):
        raise InputError("Give one rating on each of the study's scales.", "请为每个评分项各打一个分数。")
    if task.answered_at is None:
        _require_listening(db, task, study, answer)
        task.answered_at = now()
    elif not correction or task is not _last_answered(db, expert_id, study):
        raise InputError(
            "You have already rated that recording, perhaps in another window.",
            "这段录音已经评过分了，可能是在另一个窗口中评的。",
        )
    task.fluency, task.accuracy, task.note = answer.fluency, answer.accuracy, answer.note


def anchors(db: Session, study_id: str) -> list[Item]:
    query = select(Item).where(Item.study_id == study_id, Item.purpose == "anchor")
    return list(db.scalars(query.order_by(Item.reference.desc())))


def audible_recording(db: Session, expert_id: str, card_id: str) -> str:
    """The id of the recording behind an anchor, or behind one of the expert's tasks in the open round."""
    study = study_of(db, expert_id)
    item = next((anchor for anchor in anchors(db, study.id) if anchor.id == card_id), None)
    if item is None and (task := _own_task(db, expert_id, card_id)).round == study.round:
        item = get_row(db, Item, task.item_id)
    if study.finished or item is None or item.recording_id is None:
        raise NotFoundError
    return item.recording_id


def _own_task(db: Session, expert_id: str, task_id: str) -> Task:
    task = get_row(db, Task, task_id)
    if task.expert_id != expert_id:
        raise NotFoundError
    return task


def _last_answered(db: Session, expert_id: str, study: Study) -> Task | None:
    # An imported rating was never shown, and is not the expert's to correct here.
    answered = Task.answered_at.is_not(None), Task.shown_at.is_not(None)
    query = select(Task).where(Task.expert_id == expert_id, Task.round == study.round, *answered)
    return db.scalar(query.order_by(Task.position.desc()).limit(1))


def _require_listening(db: Session, task: Task, study: Study, answer: Answer) -> None:
    """The page measures what was played. The server can tell only that there was time for it."""
    seconds = db.scalar(select(StoredRecording.seconds).join(Item).where(Item.id == task.item_id)) or 0
    needed = 0 if answer.fluency is None else min(study.listen_seconds, HEARD_SHARE * seconds)
    if task.shown_at is None or (now() - task.shown_at).total_seconds() < needed / _FASTEST_PLAYBACK:
        raise InputError("Listen to the recording before you rate it.", "请先听录音，再评分。")


def _answer(task: Task) -> Answer:
    return Answer(task.fluency, task.accuracy, task.note)


def _card(db: Session, task: Task) -> Card:
    item = get_row(db, Item, task.item_id)
    practice, answer = task.kind == "practice", _answer(task) if task.answered_at else None
    reference = item.reference if practice and answer else None
    return Card(task.id, item.passage, item.language, practice, answer, reference)
