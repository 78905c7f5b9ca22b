"""Making, setting up and deleting a study, and inviting its experts."""

from dataclasses import asdict

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from intone.db.base import NotFoundError
from intone.db.links import issue_link, revoke_links
from intone.db.panel import Expert, Item, Study
from intone.db.store import Store, get_row
from intone.errors import InputError
from intone.files.names import name_key, tidy_name
from intone.panel.rubrics import ACCURACY, FLUENCY


def create_study(db: Session, name: str) -> Study:
    study = Study(rubrics={"fluency": asdict(FLUENCY), "accuracy": asdict(ACCURACY)})
    rename_study(db, study, name)
    db.add(study)
    db.flush()
    return study


def rename_study(db: Session, study: Study, name: str) -> None:
    name = tidy_name(name)
    if name != study.name and db.scalar(select(Study.id).where(Study.name == name)):
        raise InputError(f"There is already a study named “{name}”.", f"已有名为“{name}”的评审。")
    study.name = name


def all_studies(db: Session) -> list[Study]:
    return list(db.scalars(select(Study).order_by(Study.created.desc())))


def takes_recordings(study: Study) -> bool:
    """Agreement rests on the first round, so none may join after it."""
    return study.round <= 1 and not study.finished


def studies_taking_recordings(db: Session) -> list[Study]:
    return list(filter(takes_recordings, all_studies(db)))


def study_named(db: Session, name: str, *, create: bool = False) -> Study:
    studies = all_studies(db)
    if found := [study for study in studies if study.name == tidy_name(name)]:
        return found[0]
    if create:
        return create_study(db, name)
    names = ", ".join(study.name for study in studies) or "-"
    raise NotFoundError(
        f"There is no study named “{name}”. The studies are: {names}.",
        f"没有名为“{name}”的评审。现有：{names}。",
    )


def delete_study(store: Store, study_id: str) -> None:
    """Audio that came from a class stays there."""
    with store.transaction() as db:
        for expert in experts_of(db, study_id):
            revoke_links(db, "expert", expert.id)
        owned = db.scalars(select(Item.recording_id).where(Item.study_id == study_id, Item.owns_recording))
        store.delete_recordings(db, filter(None, owned))
        db.execute(delete(Study).where(Study.id == study_id))


def experts_of(db: Session, study_id: str) -> list[Expert]:
    return list(db.scalars(select(Expert).where(Expert.study_id == study_id).order_by(Expert.name)))


def expert_named(db: Session, study_id: str, name: str) -> Expert:
    """The study's expert of this name, who is added if new."""
    name = tidy_name(name)
    for expert in experts_of(db, study_id):
        if name_key(expert.name) == name_key(name):
            return expert
    expert = Expert(study_id=get_row(db, Study, study_id).id, name=name)
    db.add(expert)
    db.flush()
    return expert


def invite(db: Session, expert: Expert) -> str:
    """The secret of a new link, which replaces any that the expert had."""
    secret = issue_link(db, "expert", expert.id)
    db.flush()
    return secret
