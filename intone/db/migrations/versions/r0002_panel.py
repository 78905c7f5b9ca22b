"""Expert panels."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _child_of(table: str, column: str, *, nullable: bool = False, **options: Any) -> sa.Column[str]:
    key = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(column, sa.String, key, nullable=nullable, **options)


def upgrade() -> None:
    op.create_table(
        "studies",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("name", sa.String, nullable=False, unique=True),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.Column("rubrics", sa.JSON, nullable=False),
        sa.Column("rates_accuracy", sa.Boolean, nullable=False),
        sa.Column("raters_each", sa.Integer, nullable=False),
        sa.Column("max_spread", sa.Double, nullable=False),
        sa.Column("repeats", sa.Integer, nullable=False),
        sa.Column("listen_seconds", sa.Integer, nullable=False),
        sa.Column("round", sa.Integer, nullable=False),
        sa.Column("finished", sa.Boolean, nullable=False),
        sa.Column("learned", sa.JSON),
    )
    op.create_table(
        "experts",
        sa.Column("id", sa.String, primary_key=True),
        _child_of("studies", "study_id"),
        sa.Column("name", sa.String, nullable=False),
        sa.UniqueConstraint("study_id", "name"),
    )
    op.create_table(
        "study_items",
        sa.Column("id", sa.String, primary_key=True),
        _child_of("studies", "study_id"),
        sa.Column("name", sa.String, nullable=False),
        _child_of("recordings", "recording_id", nullable=True, index=True),
        sa.Column("owns_recording", sa.Boolean, nullable=False),
        sa.Column("passage", sa.String, nullable=False),
        sa.Column("language", sa.String, nullable=False),
        sa.Column("reader", sa.String, nullable=False),
        sa.Column("age", sa.Double),
        sa.Column("purpose", sa.String, nullable=False),
        sa.Column("reference", sa.Double),
        sa.UniqueConstraint("study_id", "name"),
    )
    op.create_table(
        "rating_tasks",
        sa.Column("id", sa.String, primary_key=True),
        _child_of("study_items", "item_id"),
        _child_of("experts", "expert_id"),
        sa.Column("round", sa.Integer, nullable=False),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("shown_at", sa.DateTime),
        sa.Column("answered_at", sa.DateTime),
        sa.Column("fluency", sa.Double),
        sa.Column("accuracy", sa.Double),
        sa.Column("note", sa.String, nullable=False),
        sa.UniqueConstraint("item_id", "expert_id", "round", "kind"),
        sa.Index("ix_rating_tasks_expert_id_round_position", "expert_id", "round", "position"),
    )
    op.create_table(
        "study_scores",
        _child_of("study_items", "item_id", primary_key=True),
        sa.Column("scorer", sa.String, primary_key=True),
        sa.Column("weights_hash", sa.String, nullable=False),
        sa.Column("fluency", sa.Double),
        sa.Column("accuracy", sa.Double),
        sa.Column("measures", sa.JSON, nullable=False),
    )
