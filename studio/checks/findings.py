"""What a check can find."""

from dataclasses import dataclass, replace
from enum import StrEnum

from studio.lean.environment import Meaning
from studio.task.document import digest


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFO = "info"


class Code(StrEnum):
    MANIFEST_INVALID = "manifest.invalid"
    MANIFEST_MISMATCH = "manifest.mismatch"
    CURATION_INVALID = "curation.invalid"
    MARKER_INVALID = "marker.invalid"
    BUILD_FAILED = "build.failed"
    GUARD_FAILED = "guard.failed"
    GUARD_MISSING = "guard.missing"
    LEAN_UNAVAILABLE = "lean.unavailable"
    LEAN_VERSION = "lean.version"
    RENDER_BROKEN = "render.broken"
    RENDER_JOINT = "render.joint"
    AXIOM_UNTRUSTED = "axiom.untrusted"
    AXIOM_INCONSISTENT = "axiom.inconsistent"
    SPEC_REFUTED = "spec.refuted"
    SPEC_UNSATISFIABLE = "spec.unsatisfiable"
    SPEC_VACUOUS = "spec.vacuous"
    SPEC_UNKNOWN = "spec.unknown"
    SPEC_CONFLICT = "spec.conflict"
    SPEC_BYPASS = "spec.bypass"
    SPEC_TRIVIAL = "spec.trivial"
    SPEC_OPAQUE = "spec.opaque"
    SPEC_PARTLY_VACUOUS = "spec.partly_vacuous"
    SPEC_DUPLICATE = "spec.duplicate"
    SPEC_DEFAULT_VALUE = "spec.default_value"
    SPEC_GIVES_CODE = "spec.gives_code"
    API_UNCONSTRAINED = "api.unconstrained"
    API_WEAK = "api.weak"
    SOURCE_PENDING = "source.pending"
    SOURCE_MISMATCH = "source.mismatch"
    SOURCE_UNCOMPARED = "source.uncompared"
    SOURCE_CHANGED = "source.changed"
    MODEL_DRAFTED = "model.unreviewed"
    AUDIT_OPEN = "audit.open"
    THREAD_OPEN = "thread.open"
    LEAK_REFERENCE = "leak.reference"
    PROOF_BROKEN = "proof.broken"
    LAYOUT_REMARK = "layout.remark"
    CHECK_INCOMPLETE = "check.incomplete"
    CHECK_CLOCK = "check.clock"
    CHECK_INTERRUPTED = "check.interrupted"
    POLICY_UNMET = "policy.unmet"
    WAIVER_LAPSED = "waiver.lapsed"

    @property
    def severity(self) -> Severity:
        return Severity.WARNING if self in _WARNINGS else Severity.INFO if self in _REMARKS else Severity.ERROR


_WARNINGS = {
    Code.GUARD_MISSING,
    Code.RENDER_JOINT,
    Code.SPEC_UNKNOWN,
    Code.SPEC_TRIVIAL,
    Code.SPEC_OPAQUE,
    Code.SPEC_PARTLY_VACUOUS,
    Code.SPEC_DUPLICATE,
    Code.SPEC_DEFAULT_VALUE,
    Code.API_UNCONSTRAINED,
    Code.API_WEAK,
    Code.LEAK_REFERENCE,
    Code.PROOF_BROKEN,
    Code.SOURCE_UNCOMPARED,
    Code.SOURCE_CHANGED,
    Code.MODEL_DRAFTED,
    Code.THREAD_OPEN,
    Code.CHECK_INTERRUPTED,
}
_REMARKS = {
    Code.SPEC_GIVES_CODE,
    Code.LEAN_VERSION,
    Code.LAYOUT_REMARK,
    Code.CHECK_INCOMPLETE,
    Code.CHECK_CLOCK,
    Code.WAIVER_LAPSED,
}
# Some work was lost, so a fault may have been missed.
INTERRUPTIONS = (Code.CHECK_CLOCK, Code.CHECK_INTERRUPTED)


class QuickFix(StrEnum):
    """The fixes that need no judgement, by their titles."""

    RENAME_MODULES = "Rename modules that Lean refuses"
    DROP_REQUIRES = "Drop a `require` that nothing imports"
    FREEZE_HEADERS = "Move `def` headers out of `code` slots"
    LIST_SLOTS = "List the unlisted slots"
    COMPLETE_MANIFEST = "Add the keys that Vero reads to the manifest"
    COPY_TYPES = "Copy each signature's type into the manifest"
    EXPORT_NAMES = "Let the stubs see names in namespaces"
    ADD_JOINT_COMMAND = "Add the `joint_unsat` command"
    FREEZE_HELPERS = "Freeze helpers that specs need"
    HIDE_HELPERS = "Hide helpers that give the reference away"
    COMPLETE_HUB = "Import every listed file in the hub"


@dataclass(frozen=True)
class TextRange:
    """Lines count from 1, and columns from 0, in code points."""

    line: int
    column: int
    end_line: int
    end_column: int


@dataclass(frozen=True)
class Finding:
    code: Code
    subject: str
    message: str
    file: str | None = None
    line: int | None = None
    evidence: str = ""  # Lean text or output, to be shown in a fixed-width font
    rests_on: str = ""  # a digest of what the finding is about, where its words do not say it all
    waiver: str | None = None  # the reason, if it is waived
    members: tuple[str, ...] = ()  # the specs of a conflict
    range: TextRange | None = None
    fixes: tuple[QuickFix, ...] = ()
    weak_basis: str = ""  # what `basis` was in format 1, where that differs
    is_remark: bool = False  # a milder case than its code usually stands for

    def about(self, meaning: Meaning) -> "Finding":
        """The same, with a waiver that holds while this meaning does."""
        return replace(self, rests_on=meaning.digest, weak_basis=meaning.weak_hash[:12])

    def fixed_by(self, fix: QuickFix | None) -> "Finding":
        return replace(self, fixes=(fix,)) if fix else self

    @property
    def severity(self) -> Severity:
        return Severity.INFO if self.is_remark else self.code.severity

    @property
    def basis(self) -> str:
        """A waiver holds while this stays the same."""
        return (self.rests_on or digest(self.message, self.evidence))[:12]

    @property
    def blocks_export(self) -> bool:
        return self.waiver is None and (
            self.severity is Severity.ERROR or self.code in (Code.SPEC_UNKNOWN, Code.THREAD_OPEN, *INTERRUPTIONS)
        )

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file and self.line else self.file or ""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: list[str], most: int = 5) -> str:
    shown = ", ".join(f"`{name}`" for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"
