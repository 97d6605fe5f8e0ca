"""Read graded runs, and other curators' findings, into the inbox. Importing twice changes nothing."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path

from sqlmodel import Session

from studio.checks.findings import counted
from studio.errors import InputError
from studio.grading.counterproofs import Fault, cut_out
from studio.grading.runs import RunFiles, read_runs
from studio.grading.schedule import SlotId
from studio.lean.job import Job
from studio.operations.audit.catalogue import TaskIndex
from studio.operations.audit.exchange import import_findings, is_findings_file
from studio.store import findings, history, runs
from studio.store.database import open_database
from studio.store.findings import FindingSource
from studio.task.document import digest
from studio.task.manifest import Mode
from studio.task.model import Task
from studio.task.render import graded_copy

_BATCH = 100  # runs to a transaction: what is imported before a cancel stays, and others get their turn


@dataclass
class Imported:
    new_runs: int = 0
    known_runs: int = 0
    shared_findings: int = 0
    skipped: list[InputError] = field(default_factory=list)

    @property
    def summary(self) -> str:
        parts = [f"Imported {counted(self.new_runs, 'run')}"]
        parts += [f"{self.known_runs:,} already there"] if self.known_runs else []
        parts += [f"{counted(self.shared_findings, 'finding')} from text"] if self.shared_findings else []
        parts += [f"skipped {counted(len(self.skipped), 'file')}"] if self.skipped else []
        return "; ".join(parts)


def import_runs(workspace: Path, paths: Iterable[Path], job: Job, solver: str | None = None) -> Imported:
    """Read graded runs into the inbox. This starts no Lean: their findings wait for a recheck."""
    importer = _Importer(TaskIndex(workspace))
    run_paths = []
    for path in paths:
        if is_findings_file(path):
            importer.add_findings(path)
        else:
            run_paths.append(path)
    found = read_runs(run_paths, job, solver)
    while batch := list(islice(found, _BATCH)):
        importer.add_runs(batch)
    return importer.outcome


class _Importer:
    def __init__(self, index: TaskIndex) -> None:
        self.outcome = Imported()
        self._index = index
        self._by_path = runs.known_runs(index.root)
        self._identities = {identity for _, identity in self._by_path.values()}
        self._version_of = cache(self._version)
        self._findings: dict[tuple[Path, str, Fault, tuple[str, ...]], int] = {}
        self._proofs: set[tuple[int, str]] = set()
        self._sources: list[FindingSource] = []
        with open_database() as session:
            index.rehome(session)

    def add_findings(self, file: Path) -> None:
        count, skipped = import_findings(self._index, file)
        self.outcome.shared_findings += count
        self.outcome.skipped += skipped

    def add_runs(self, batch: Iterable[RunFiles | InputError]) -> None:
        with open_database() as session:
            for files in batch:
                self._add(session, files)
            findings.add_sources(session, self._sources)
        self._sources = []

    def _add(self, session: Session, files: RunFiles | InputError) -> None:
        try:
            if isinstance(files, InputError):
                raise files
            folder = self._index.folder_for(files.run.task_id, files.run.path)
        except InputError as error:
            self.outcome.skipped.append(error)
            return
        if files.identity in self._identities:
            self.outcome.known_runs += 1
            return
        self._identities.add(files.identity)
        self.outcome.new_runs += 1
        path = runs.stored_path(files.run.path)
        runs.save_run(session, folder, files, self._by_path.get(path, (None, ""))[0])
        for kind, specs in files.faults:
            assert files.submission
            key = (folder, files.run.task_id, kind, specs)
            if key not in self._findings:
                self._findings[key] = findings.find_or_add(session, *key, files.run.solver).id
            finding_id, proof = self._findings[key], cut_out(files.submission, kind, specs)
            # A hash stands for the run, since findings are passed on and paths are private.
            self._sources.append(FindingSource(finding_id, digest(path)[:16], files.run.solver))
            if (finding_id, proof.identity) not in self._proofs:
                self._proofs.add((finding_id, proof.identity))
                version = self._version_of(folder)
                guess = version.content_hash if version and version.may_be_that_of(files) else ""
                row = findings.finding_by_id(session, finding_id)
                findings.add_proof(session, row, proof, files.content_hash or guess)

    def _version(self, folder: Path) -> "_Version | None":
        task = self._index.task(folder)
        return _Version(task) if task else None


class _Version:
    """The signs of whether a run was of this version of its task, which a report does not name."""

    def __init__(self, task: Task) -> None:
        self.content_hash = task.content_hash
        self._specs = {spec.name for _, spec in task.manifest.specs}
        self._reference = dict(_reference_slots(task))
        self._edited = max(_edit_times(task), default=0)
        self._had_others = bool(history.content_hashes(task.folder) - {task.content_hash})

    def may_be_that_of(self, files: RunFiles) -> bool:
        bodies = files.submission.bodies if files.submission and files.run.mode is Mode.PROOF else {}
        same_reference = all(bodies.get(slot, body) == body for slot, body in self._reference.items())
        same_specs = self._specs == files.run.statuses.keys()
        return same_reference and same_specs and self._edited <= files.started and not self._had_others


def _reference_slots(task: Task) -> Iterator[tuple[SlotId, str]]:
    copy = graded_copy(task, Mode.PROOF)
    for file in task.manifest.impl_files:
        for slot in copy.markup(file).slots:
            yield SlotId(file, slot.key, slot.name), slot.body(copy.text(file))


def _edit_times(task: Task) -> Iterator[float]:
    for path in task.files:
        with suppress(OSError):
            yield (task.folder / path).stat().st_mtime
