"""Classes."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _parent(table: str) -> sa.ForeignKey:
    return sa.ForeignKey(f"{table}.id", ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "classes",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("grade", sa.Integer),
        sa.Column("created", sa.DateTime, nullable=False),
    )
    op.create_table(
        "pupils",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("class_id", sa.String, _parent("classes"), nullable=False, index=True),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("number", sa.String, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
    )
    op.create_table(
        "passages",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("title", sa.String, nullable=False),
        sa.Column("text", sa.String, nullable=False),
        sa.Column("language", sa.String, nullable=False),
        sa.Column("created", sa.DateTime, nullable=False),
    )
    op.create_table(
        "assignments",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("class_id", sa.String, _parent("classes"), nullable=False, index=True),
        sa.Column("passage_id", sa.String, sa.ForeignKey("passages.id"), nullable=False, index=True),
        sa.Column("day", sa.Date, nullable=False),
        sa.Column("scorer", sa.String, nullable=False),
        sa.Column("options", sa.JSON, nullable=False),
        sa.Column("open_to_pupils", sa.Boolean, nullable=False),
        sa.Column("created", sa.DateTime, nullable=False),
    )
    op.create_table(
        "class_readings",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("assignment_id", sa.String, _parent("assignments"), nullable=False),
        sa.Column("pupil_id", sa.String, _parent("pupils"), index=True),
        sa.Column("recording_id", sa.String, _parent("recordings"), nullable=False, unique=True),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.Column("practice", sa.Boolean, nullable=False),
        sa.Column("chosen", sa.Boolean, nullable=False),
        sa.Column("checked", sa.Boolean, nullable=False),
        sa.Column("state", sa.String, nullable=False),
        sa.Column("worker", sa.String),
        sa.Column("lease_until", sa.DateTime),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("error", sa.JSON),
        sa.Column("overrules", sa.JSON, nullable=False),
        sa.Column("doubtful", sa.Boolean, nullable=False),
        sa.Column("accuracy", sa.Double),
        sa.Column("fluency", sa.Double),
        sa.Column("total", sa.Double),
        sa.Column("correct_per_minute", sa.Double),
        sa.Column("completeness", sa.Double),
        sa.Column("misses", sa.JSON, nullable=False),
        sa.Index("ix_class_readings_assignment_id_pupil_id_total", "assignment_id", "pupil_id", "total"),
        sa.Index("ix_class_readings_state_created", "state", "created"),
    )
