"""Check runs and exports."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "check_run",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("folder", sa.String, nullable=False, index=True),
        sa.Column("task_id", sa.String, nullable=False),
        sa.Column("finished_at", sa.Float, nullable=False),
        sa.Column("seconds", sa.Float, nullable=False),
        sa.Column("ok", sa.Boolean, nullable=False),
        sa.Column("complete", sa.Boolean, nullable=False),
        sa.Column("summary", sa.String, nullable=False),
        sa.Column("report", sa.String, nullable=False),
    )
    op.create_table(
        "export_run",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("folder", sa.String, nullable=False, index=True),
        sa.Column("finished_at", sa.Float, nullable=False),
        sa.Column("version", sa.String, nullable=False),
        sa.Column("destination", sa.String, nullable=False),
        sa.Column("content_hash", sa.String, nullable=False),
    )
