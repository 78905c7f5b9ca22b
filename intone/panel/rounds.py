"""Starting and closing rounds, and keeping each expert's queue filled."""

from random import Random

from sqlalchemy import delete, insert
from sqlalchemy.orm import Session

from intone.db.panel import Expert, Study, Task, TaskKind
from intone.db.store import get_row
from intone.errors import InputError
from intone.panel.queues import share_out, shuffled_queue
from intone.panel.rating_table import LAST_ROUND
from intone.panel.snapshot import Snapshot


def start_study(db: Session, study_id: str) -> None:
    snapshot = Snapshot.read(db, study_id)
    study, invited = snapshot.study, len(snapshot.invited)
    if study.round:
        return
    if not any(item.recording_id for item in snapshot.rated):
        raise InputError("Add the recordings to be rated first.", "请先添加要评分的录音。")
    if invited < study.raters_each:
        raise InputError(
            f"Each recording needs {study.raters_each} experts, and you have invited {invited}. "
            "Invite more, or lower the number in Settings.",
            f"每段录音需要 {study.raters_each} 位专家评分，目前只邀请了 {invited} 位。"
            "请继续邀请，或在“设置”中调低人数。",
        )
    study.round = 1
    fill_queues(db, study_id)


def close_round(db: Session, study_id: str, round_: int, *, finish: bool = False) -> None:
    """Send what is unsettled to another round, or drop it after the last one or if told to `finish`.

    Naming the round means that a second click cannot close the next one too.
    """
    snapshot = Snapshot.read(db, study_id)
    study = snapshot.study
    if study.finished or not study.round or study.round != round_:
        return
    if finish or study.round == LAST_ROUND or not snapshot.unsettled_if_closed():
        study.finished = True
    else:
        study.round += 1
        fill_queues(db, study_id)


def hand_over(db: Session, expert: Expert) -> None:
    """Share what an expert without a link has left to rate among the others."""
    study = get_row(db, Study, expert.study_id)
    if not study.finished:
        db.execute(delete(Task).filter_by(expert_id=expert.id, round=study.round, answered_at=None))
        fill_queues(db, study.id)


def fill_queues(db: Session, study_id: str) -> None:
    """Give out whatever in the open round has too few raters. Call it after any change to the study."""
    snapshot = Snapshot.read(db, study_id)
    study = snapshot.study
    if study.finished or not study.round:
        return
    raters, earlier = {}, {}
    for item in snapshot.rated:
        tasks = snapshot.ratings[item.id]
        before = [task for task in tasks if task.round < study.round]
        if item.recording_id and not snapshot.rules.verdict(before).settled:
            raters[item.id] = {task.expert_id for task in tasks if task.round == study.round}
            earlier[item.id] = {task.expert_id for task in before if task.answered}
    random = Random()
    shares = share_out(raters, snapshot.invited, study.raters_each, earlier=earlier, random=random)
    for expert_id, item_ids in shares.items():
        if item_ids:
            _extend_queue(db, snapshot, expert_id, item_ids, random)


def _extend_queue(
    db: Session, snapshot: Snapshot, expert_id: str, item_ids: list[str], random: Random
) -> None:
    study = snapshot.study
    had = [task for task in snapshot.tasks if task.expert_id == expert_id]
    queue: list[tuple[str, TaskKind]] = []
    if not had:
        queue += [(item.id, "practice") for item in snapshot.items if item.purpose == "practice"]
    repeats = max(study.repeats - sum(task.kind == "repeat" for task in had), 0) if study.round == 1 else 0
    for item_id, repeat in shuffled_queue(item_ids, repeats, random):
        queue.append((item_id, "repeat" if repeat else "rating"))
    first = max((task.position for task in had), default=0) + 1
    rows = [
        {"item_id": item_id, "expert_id": expert_id, "round": study.round, "kind": kind, "position": position}
        for position, (item_id, kind) in enumerate(queue, first)
    ]
    db.execute(insert(Task), rows)
