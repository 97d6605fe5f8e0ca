"""What the check has to say about a file's lines."""

from collections.abc import Callable, Iterator

from studio.checks.findings import Code, Severity
from studio.checks.report import Report
from studio.checks.verdicts import KEPT, THEOREM_KINDS, SpecResult, show_assignment
from studio.gui.editor.code_view import CodeView
from studio.gui.editor.notes import Note, NoteLayer
from studio.gui.theme import finding_mark, verdict_mark
from studio.task.curation import PROOFS
from studio.task.manifest import Spec

# The language server shows these where they are, and sooner.
_LEANS_OWN = (Code.BUILD_FAILED, Code.GUARD_FAILED, Code.PROOF_BROKEN)


def show_verdicts(view: CodeView, report: Report | None, is_outdated: Callable[[object], bool]) -> None:
    """Put the verdicts in the gutter. One that an edit may have changed is grey, until the check comes to it."""
    view.set_notes(NoteLayer.CHECK, list(_notes(view, report, is_outdated)) if report else [])


def _notes(view: CodeView, report: Report, is_outdated: Callable[[object], bool]) -> Iterator[Note]:
    specs = [spec for spec in report.specs if spec.file == view.path and spec.line]
    yield from (_about(spec, stale=is_outdated(spec)) for spec in specs if spec.finding())
    for finding in report.findings:
        is_shown = finding.severity is not Severity.INFO and not finding.waiver and not is_outdated(finding)
        if finding.file == view.path and finding.line and is_shown:
            inline = "" if finding.code in _LEANS_OWN else finding.message.partition("\n")[0]
            yield Note(finding.line, finding_mark(finding), inline, finding.message)
    yield from (_about(spec, stale=is_outdated(spec)) for spec in specs if not spec.finding())
    for spec in report.specs if view.path == PROOFS else ():
        header = f"theorem {Spec(spec.name, ()).theorem(THEOREM_KINDS.get(spec.verdict, 'prove'))} "
        for line, text in enumerate(view.text.lines, 1):
            if text.startswith(header) and spec.proof == KEPT and not is_outdated(spec):
                yield Note(line, verdict_mark(spec.verdict), spec.summary, spec.summary, spec.name)


def _about(spec: SpecResult, *, stale: bool) -> Note:
    example = spec.counterexample
    values = show_assignment(example.assignment) if example else ""
    inline = f"{spec.verdict} at {values}" if values else spec.verdict.value if spec.finding() else ""
    detail = "\n".join(filter(None, [spec.summary, spec.reason, example.describe() if example else ""]))
    return Note(spec.line or 0, verdict_mark(spec.verdict, stale=stale), "" if stale else inline, detail, spec.name)
