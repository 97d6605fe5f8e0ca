"""One finding: its spec, the reference, a counterexample, the proof and the history."""

from collections.abc import Iterator

from PySide6.QtCore import QEvent, QUrl, Signal

from studio.grading.counterproofs import Fault, Standing
from studio.gui.lean_html import lean
from studio.gui.rich_text import box, code, link, muted, prose, section, status, title
from studio.gui.theme import FAILED, PASSED, PENDING, Mark
from studio.gui.widgets import HtmlView
from studio.operations.audit.inbox import Entry, Excerpt, FindingDetails, State, Triage

_LONGEST_PROOF = 20_000
_MARKS = {
    State.OPEN: FAILED,
    State.UNSETTLED: Mark("?", "caution"),
    State.UNCHECKED: PENDING,
    State.INTENDED: Mark("⊘", "muted"),
    State.REJECTED: Mark("⊘", "muted"),
    State.OUTDATED: Mark("↺", "muted"),
    State.BOGUS: Mark("≠", "muted"),
    State.FIXED: PASSED,
}
_CLAIMS = {
    Fault.DISPROVE: "The claim: the reference breaks this spec.",
    Fault.UNSAT: "The claim: no implementation meets this spec.",
    Fault.JOINT: "The claim: each of these specs can be met, but not all together.",
}
_PLANS = {Triage.FIX_SPEC: "The spec is to be fixed.", Triage.FIX_REFERENCE: "The reference is to be fixed."}


def state_mark(state: State) -> Mark:
    return _MARKS[state]


class FindingView(HtmlView):
    excerpt_wanted = Signal(str, int)

    def __init__(self) -> None:
        super().__init__("The chosen finding")
        self._shown: tuple[Entry, FindingDetails] | None = None
        self.anchorClicked.connect(self._follow)
        self.show_details(None)

    @property
    def excerpts(self) -> tuple[Excerpt, ...]:
        return self._shown[1].evidence.excerpts if self._shown else ()

    def show_details(self, shown: tuple[Entry, FindingDetails] | None) -> None:
        is_same = shown is not None and self._shown is not None and shown[0].id == self._shown[0].id
        self._shown = shown
        scrolled = self.verticalScrollBar().value() if is_same else 0
        self.show_html("".join(_sections(*shown)) if shown else muted("Choose a finding to see its evidence."))
        self.verticalScrollBar().setValue(scrolled)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "_shown"):
            self.show_details(self._shown)

    def _follow(self, link: QUrl) -> None:
        excerpt = self.excerpts[int(link.fragment())]
        self.excerpt_wanted.emit(excerpt.file, excerpt.line)


def _sections(entry: Entry, details: FindingDetails) -> Iterator[str]:
    evidence = details.evidence
    yield title(", ".join(entry.specs)) + status(state_mark(entry.state), entry.state)
    unchecked = "it has not been rechecked: its task is not in this workspace, or is not trusted yet"
    yield prose(f"{entry.detail or unchecked}. {_PLANS.get(entry.triage, '')}") + muted(_CLAIMS[entry.kind])
    if evidence.counterexample:
        yield section("Counterexample") + box(lean(evidence.counterexample))
    for index, excerpt in enumerate(evidence.excerpts):
        place = link(f"#{index}", f"{excerpt.file}:{excerpt.line}")
        yield f"{section(excerpt.role.title())}<p>{place}</p>{box(lean(excerpt.text))}"
    for proof in details.proofs:
        yield section(f"Counter-proof: {proof.standing or 'not tried'}")
        yield box(lean(proof.text[:_LONGEST_PROOF].rstrip()))
        if proof.reason:
            yield muted(proof.reason) if proof.standing == Standing.HOLDS else code(proof.reason)
    if details.proof_count > len(details.proofs):
        yield muted(f"And {details.proof_count - len(details.proofs):,} more counter-proofs.")
    if evidence.own_proof:
        yield section("The studio's proof") + box(lean(evidence.own_proof))
    yield section("History")
    for event in details.history:
        yield muted(f"{event.when:%Y-%m-%d %H:%M} · {event.author} · {event.action}")
        yield prose(event.text) if event.text else ""
