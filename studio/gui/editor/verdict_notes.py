"""What the check has to say about a file's lines."""

from collections.abc import Iterator
from dataclasses import replace

from studio.checks.findings import Code, Severity
from studio.checks.report import Report
from studio.checks.verdicts import KEPT, THEOREM_KINDS, SpecResult, show_assignment
from studio.gui.editor.code_view import CodeView
from studio.gui.editor.notes import Note, NoteLayer
from studio.gui.theme import Mark, finding_mark, verdict_mark
from studio.task.curation import PROOFS
from studio.task.manifest import Spec

# The language server shows these where they are, and sooner.
_LEANS_OWN = (Code.BUILD_FAILED, Code.GUARD_FAILED, Code.PROOF_BROKEN)


def show_verdicts(view: CodeView, report: Report | None, *, stale: bool) -> None:
    """Put the verdicts in the gutter. One not known for this text stays, in grey, until the check comes to it."""
    fresh = [] if report is None or stale else list(_notes(view, report))
    known = {note.subject for note in fresh}
    is_settled = report is None or (report.complete and not stale)
    earlier = []
    for line, note in view.notes.of(NoteLayer.CHECK):
        if not is_settled and note.subject and note.subject not in known:
            earlier.append(replace(note, line=line, mark=Mark(note.mark.shape, "muted")))
    view.set_notes(NoteLayer.CHECK, [*fresh, *earlier])


def _notes(view: CodeView, report: Report) -> Iterator[Note]:
    specs = [spec for spec in report.specs if spec.file == view.path and spec.line]
    yield from (_about(spec) for spec in specs if spec.finding())
    for finding in report.findings:
        if finding.file == view.path and finding.line and finding.severity is not Severity.INFO and not finding.waiver:
            inline = "" if finding.code in _LEANS_OWN else finding.message.partition("\n")[0]
            yield Note(finding.line, finding_mark(finding), inline, finding.message)
    yield from (_about(spec) for spec in specs if not spec.finding())
    for spec in report.specs if view.path == PROOFS else ():
        header = f"theorem {Spec(spec.name, ()).theorem(THEOREM_KINDS.get(spec.verdict, 'prove'))} "
        for line, text in enumerate(view.text.lines, 1):
            if text.startswith(header) and spec.proof == KEPT:
                yield Note(line, verdict_mark(spec.verdict), spec.summary, spec.summary, spec.name)


def _about(spec: SpecResult) -> Note:
    example = spec.counterexample
    values = show_assignment(example.assignment) if example else ""
    inline = f"{spec.verdict} at {values}" if values else spec.verdict.value if spec.finding() else ""
    detail = "\n".join(filter(None, [spec.summary, spec.reason, example.describe() if example else ""]))
    return Note(spec.line or 0, verdict_mark(spec.verdict), inline, detail, spec.name)
