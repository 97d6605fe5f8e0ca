"""How near each task is to a release, and what the curator's policy asks of it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from studio.checks.findings import Code, Finding, Severity, counted, listed
from studio.checks.pending import NOT_RECORDED, fidelity_of
from studio.checks.report import Report, with_waivers
from studio.checks.verdicts import Verdict
from studio.errors import StudioError
from studio.lean.job import Job
from studio.operations.audit.inbox import NEEDS_ATTENTION, Entry, State, entries
from studio.operations.author.reviews import Review, review_of, reviews
from studio.operations.validate.history import last_report
from studio.task.curation import readable_waivers
from studio.task.json_text import dump
from studio.task.links import read_links
from studio.task.model import Task
from studio.task.reading import read_task
from studio.task.saving import write_atomically
from studio.task.schema import read_json_file

POLICY_FILE = "release-policy.json"
RULES = {
    "proved": "Every spec proved",
    "pinned": "Checked on the pinned Lean",
    "reviewed": "Every item reviewed",
    "no-warnings": "No warnings",
    "no-waivers": "No waivers",
}
Policy = frozenset[str]
_SAME_FAULT = (Code.SPEC_REFUTED, Code.SPEC_UNSATISFIABLE, Code.SPEC_CONFLICT)


@dataclass(frozen=True)
class Readiness:
    folder: Path
    id: str
    state: str  # ready, blocked, stale, unchecked or unreadable
    errors: int = 0
    waivers: int = 0
    open_findings: int = 0
    unreviewed: int = 0
    proved: int = 0
    tested: int = 0
    unknown: int = 0
    unmet: tuple[str, ...] = ()

    def to_json(self) -> dict[str, object]:
        return asdict(self) | {"folder": str(self.folder)}


def read_policy(workspace: Path, *, within: Path | None = None) -> Policy:
    """Read the nearest policy, in this folder or one above it, but none above `within`."""
    folders = (workspace.resolve(), *workspace.resolve().parents)
    files = (folder / POLICY_FILE for folder in folders if within is None or folder.is_relative_to(within))
    file = next((candidate for candidate in files if candidate.exists()), None)
    return frozenset(read_json_file("policy", file)["require"] if file else ())


def save_policy(workspace: Path, policy: Policy) -> None:
    file = policy_folder(workspace) / POLICY_FILE
    try:
        write_atomically(file, dump({"format": 1, "require": sorted(policy)}).encode())
    except OSError as error:
        raise StudioError(f"{file}: {error.strerror}; the policy was not saved") from error


def policy_folder(path: Path) -> Path:
    """Say where a path's policy is kept: never in a task's own folder, which solvers see."""
    return path.resolve().parent if (path / "manifest.json").exists() or path.is_file() else path


def gather_policy(paths: Iterable[Path], required: Iterable[str] = ()) -> Policy:
    """Join the rules that are saved for these paths with those `required`, which may have commas between."""
    rules = frozenset(rule.strip() for listing in required for rule in listing.split(","))
    if unknown := sorted(rules - RULES.keys()):
        raise StudioError(f"there is no rule `{unknown[0]}`; there are {', '.join(RULES)}")
    return rules.union(*(read_policy(policy_folder(path)) for path in paths))


def unreviewed_items(task: Task, report: Report) -> list[str]:
    marks = reviews(task)
    names = [item.name for item in report.items if review_of(marks, item) is not Review.CURRENT]
    drafted = (link for link in read_links(task).items if link.is_wanted and link.statement)
    return list(dict.fromkeys([*names, *(link.lean for link in drafted if fidelity_of(link, task) == NOT_RECORDED)]))


def unmet_rules(task: Task, report: Report, policy: Policy) -> Iterator[Finding]:
    unproved = [spec.name for spec in report.specs if spec.verdict is not Verdict.PROVED]
    unreviewed = unreviewed_items(task, report) if "reviewed" in policy else []
    warnings, waived = report.standing(Severity.WARNING), [finding for finding in report.findings if finding.waiver]
    is_other = report.lean != task.pinned_lean or any(finding.code is Code.LEAN_VERSION for finding in report.findings)
    complaints = {
        "proved": unproved and f"not proved: {listed(unproved)}",
        "pinned": is_other and f"it pins Lean {task.pinned_lean}, and was not checked on that alone",
        "reviewed": unreviewed and f"not reviewed: {listed(unreviewed)}",
        "no-warnings": warnings and f"it has {counted(len(warnings), 'warning')}",
        "no-waivers": waived and f"it has {counted(len(waived), 'waiver')}",
    }
    broken = [rule for rule in RULES if rule in policy and complaints[rule]]
    return (Finding(Code.POLICY_UNMET, rule, str(complaints[rule])) for rule in broken)


def audit_blockers(entries: Iterable[Entry], report: Report) -> Iterator[Finding]:
    """Turn open audit findings into blockers, except those that the check reports too."""
    for entry in entries:
        covering = _SAME_FAULT if entry.state is State.OPEN else (*_SAME_FAULT, Code.SPEC_UNKNOWN, Code.SPEC_VACUOUS)
        is_reported = any(finding.code in covering and finding.subject in entry.specs for finding in report.findings)
        if entry.state in NEEDS_ATTENTION and not is_reported:
            spec = report.spec(entry.specs[0])
            message = (
                f"audit finding {entry.id} ({entry.kind}) is {entry.state}: {entry.detail or 'it was not rechecked'};"
                " fix it, or triage it as intended or rejected"
            )
            yield Finding(Code.AUDIT_OPEN, entry.specs[0], message, *((spec.file, spec.line) if spec else (None, None)))


def with_obstacles(task: Task, report: Report, policy: Policy, inbox: Iterable[Entry]) -> Report:
    """Add what else is known to stop an export: open audit findings, and rules of the policy that are not met."""
    # What was found of an earlier text is rechecked by the export.
    current = (entry for entry in inbox if (entry.folder, entry.checked_revision) == (task.folder, task.revision))
    findings = [*report.findings, *audit_blockers(current, report)]
    is_readable = not task.manifest_violations and all(found.code is not Code.CURATION_INVALID for found in findings)
    if report.complete and is_readable and report.content_hash == task.content_hash:
        findings += unmet_rules(task, report, policy)
    return replace(report, findings=tuple(findings))


def readiness_of(task: Task, report: Report | None, policy: Policy, open_findings: int) -> Readiness:
    if report is None:
        return Readiness(task.folder, task.id, "unchecked", open_findings=open_findings)
    report, counts = with_waivers(report, readable_waivers(task)), Counter(spec.verdict for spec in report.specs)
    unmet = tuple(finding.subject for finding in unmet_rules(task, report, policy))
    state = "blocked" if report.blockers or unmet or open_findings else "ready"
    if report.revision != task.revision:
        state = "stale"
    elif report.ok and not report.complete:
        state = "unchecked"
    return Readiness(
        task.folder,
        task.id,
        state,
        errors=len(report.standing(Severity.ERROR)),
        waivers=sum(finding.waiver is not None for finding in report.findings),
        open_findings=open_findings,
        unreviewed=len(unreviewed_items(task, report)),
        proved=counts[Verdict.PROVED],
        tested=counts[Verdict.TESTED],
        unknown=counts[Verdict.UNKNOWN],
        unmet=unmet,
    )


def survey(workspace: Path, folders: Sequence[Path], policy: Policy, job: Job) -> list[Readiness]:
    """Judge each task by its last check. This starts no Lean."""
    open_findings = Counter(entry.folder for entry in entries(workspace.resolve()) if entry.state in NEEDS_ATTENTION)
    rows = []
    for done, folder in enumerate(folder.resolve() for folder in folders):
        if done % 20 == 0:
            job.report("Reading the last checks", done, len(folders))
        try:
            rows.append(readiness_of(read_task(folder), last_report(folder), policy, open_findings[folder]))
        except StudioError:
            rows.append(Readiness(folder, folder.name, "unreadable"))
    return rows
