"""Graded runs, and the audit inbox."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _columns(kind: Any, names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False, index=name == "folder") for name in names.split()]


def _finding(**options: Any) -> sa.Column[Any]:
    return sa.Column("finding_id", sa.Integer, sa.ForeignKey("audit_finding.id"), nullable=False, **options)


def upgrade() -> None:
    op.create_table(
        "graded_run",
        sa.Column("id", sa.Integer, primary_key=True),
        *_columns(sa.String, "folder task_id path identity name solver mode statuses"),
        *_columns(sa.Boolean, "counts_for_scores"),
        *_columns(sa.LargeBinary, "proofs"),
    )
    op.create_table(
        "audit_finding",
        sa.Column("id", sa.Integer, primary_key=True),
        *_columns(sa.String, "folder task_id kind specs state detail triage basis checked_revision evidence"),
        *_columns(sa.Boolean, "confirmed tests_missed_it"),
    )
    op.create_table(
        "audit_proof",
        sa.Column("id", sa.Integer, primary_key=True),
        _finding(index=True),
        *_columns(sa.String, "identity specs slots made_for standing reason checked_hash"),
        *_columns(sa.Boolean, "has_held"),
    )
    op.create_table(
        "audit_source",
        _finding(primary_key=True),
        sa.Column("run", sa.String, primary_key=True),
        *_columns(sa.String, "solver"),
    )
    op.create_table(
        "audit_event",
        sa.Column("id", sa.Integer, primary_key=True),
        _finding(index=True),
        *_columns(sa.Float, "at"),
        *_columns(sa.String, "author action text"),
    )
