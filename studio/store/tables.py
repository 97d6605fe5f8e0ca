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


class GradedRun(SQLModel, table=True):
    __tablename__ = "graded_run"

    id: int | None = Field(default=None, primary_key=True)
    folder: str = Field(index=True)  # its task's, or the workspace's if that had no tasks
    task_id: str
    path: str  # of its report
    identity: str
    name: str
    solver: str
    mode: str
    counts_for_scores: bool
    statuses: str  # a JSON object, by spec
    proofs: bytes  # compressed JSON: the slots, the theorems that passed, and what each uses


class AuditFinding(SQLModel, table=True):
    __tablename__ = "audit_finding"

    id: int = Field(default=None, primary_key=True)
    folder: str = Field(index=True)
    task_id: str
    kind: str
    specs: str  # a sorted JSON list
    state: str = "unchecked"
    detail: str = ""
    triage: str = "undecided"
    confirmed: bool = False  # the fault has been shown, at some time
    tests_missed_it: bool = False
    basis: str = ""  # a hash of what its specs rested on when it was last rechecked
    checked_revision: str = ""
    evidence: str = "{}"  # JSON: excerpts, the counterexample, and the studio's own proof


class AuditProof(SQLModel, table=True):
    __tablename__ = "audit_proof"

    id: int | None = Field(default=None, primary_key=True)
    finding_id: int = Field(foreign_key="audit_finding.id", index=True)
    identity: str
    specs: str  # a JSON list, in the order of its claim
    slots: str  # JSON
    made_for: str  # the task's content hash, or empty if that may have been another version
    has_held: bool = False
    standing: str = ""
    reason: str = ""
    checked_hash: str = ""


class AuditSource(SQLModel, table=True):
    """Who reported a finding: a solver in one run, or the studio."""

    __tablename__ = "audit_source"

    finding_id: int = Field(foreign_key="audit_finding.id", primary_key=True)
    run: str = Field(primary_key=True)
    solver: str


class AuditEvent(SQLModel, table=True):
    __tablename__ = "audit_event"

    id: int | None = Field(default=None, primary_key=True)
    finding_id: int = Field(foreign_key="audit_finding.id", index=True)
    at: float
    author: str
    action: str
    text: str = ""
