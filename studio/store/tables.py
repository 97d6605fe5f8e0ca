"""The tables. A change here needs a migration in `migrations/versions`."""

from sqlmodel import Field, SQLModel


class CheckRun(SQLModel, table=True):
    __tablename__ = "check_run"

    id: int | None = Field(default=None, primary_key=True)
    folder: str = Field(index=True)
    task_id: str
    finished_at: float  # seconds since the epoch
    seconds: float
    ok: bool
    complete: bool
    summary: str
    report: str  # the task's entry of `studio check --json`


class ExportRun(SQLModel, table=True):
    __tablename__ = "export_run"

    id: int | None = Field(default=None, primary_key=True)
    folder: str = Field(index=True)
    finished_at: float
    version: str
    destination: str
    content_hash: str
