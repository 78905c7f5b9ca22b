"""Recordings, results, links, and files that live in the database."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "recordings",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("fingerprint", sa.String, nullable=False, index=True),
        sa.Column("seconds", sa.Double),
        sa.Column("created", sa.DateTime, nullable=False),
    )
    op.create_table(
        "results",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column(
            "recording_id",
            sa.String,
            sa.ForeignKey("recordings.id", ondelete="CASCADE"),
            nullable=False,
            index=True,
        ),
        sa.Column("origin", sa.String, nullable=False),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("model", sa.String, nullable=False),
        sa.Column("weights_hash", sa.String, nullable=False),
        sa.Column("options", sa.JSON, nullable=False),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.Column("label", sa.String),
        sa.Column("doubtful", sa.Boolean, nullable=False),
        sa.Column("accuracy", sa.Double),
        sa.Column("fluency", sa.Double),
        sa.Column("total", sa.Double),
        sa.Column("correct_per_minute", sa.Double),
        sa.Column("content", sa.JSON, nullable=False),
        sa.Index("ix_results_origin_created", "origin", "created"),
    )
    op.create_table(
        "links",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("role", sa.String, nullable=False),
        sa.Column("holder_id", sa.String, nullable=False, index=True),
        sa.Column("secret_hash", sa.String, nullable=False, unique=True),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.Column("revoked", sa.Boolean, nullable=False),
    )
    op.create_table(
        "audio_parts",
        sa.Column(
            "recording_id", sa.String, sa.ForeignKey("recordings.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("start", sa.Integer, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "kept_models",
        sa.Column("path", sa.String, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
