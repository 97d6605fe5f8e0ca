"""The next step, in terms of the tools."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from studio.checks.findings import Code, Finding
from studio.checks.next_steps import next_steps
from studio.checks.report import Report
from studio.checks.verdicts import Verdict
from studio.operations.release.readiness import Readiness
from studio.operations.trying.implementations import TriedImplementation
from studio.operations.trying.specs import TriedSpec
from studio.repairs.search import is_repairable

if TYPE_CHECKING:
    from studio.translate.python.comparing import Comparison

_STRENGTHEN = "see `survivors`, then use `suggest` or `try_spec`, and `add_spec`; `repairs` may find the specs for you"
_TELL = "this needs a person, so tell the curator"
_BY_CODE = {
    Code.API_WEAK: _STRENGTHEN,
    Code.API_UNCONSTRAINED: "state what the API is for with `try_spec`, then `add_spec`; `suggest` has ideas",
    Code.SOURCE_MISMATCH: "`compare` shows the inputs; edit the reference",
    Code.SOURCE_PENDING: "write the body in place of its `sorry`, or use `draft` to give types or to drop the item",
    Code.SPEC_UNKNOWN: "restate it so that it can be run, using `try_spec`; if it cannot be, tell the curator",
    Code.CHECK_INTERRUPTED: "run `check` again",
    Code.CHECK_CLOCK: "run `check` again",
    **dict.fromkeys(
        (Code.LEAN_UNAVAILABLE, Code.THREAD_OPEN, Code.MODEL_DRAFTED, Code.SOURCE_CHANGED, Code.POLICY_UNMET), _TELL
    ),
}
_AFTER_VERDICT = {
    Verdict.REFUTED: "The reference breaks it. Look at the counterexample: add the premise that it lacks, or, if the "
    "statement is what is meant, mend the reference.",
    Verdict.UNSATISFIABLE: "No implementation can meet it. Restate it.",
    Verdict.VACUOUS: "No input meets its premises, so it says nothing. Loosen them.",
    Verdict.UNKNOWN: "It could not be tested; see `reason`. Bound its inner quantifiers, loosen rare premises, or pass "
    "`prove`.",
}


def after_check(report: Report) -> str:
    if steps := next_steps(report.findings):
        return f"{steps[0].title}: {_how(steps[0].findings[0])}."
    if not report.complete:
        return "Nothing was found so far. Run a full `check`."
    if not report.specs:
        return "The task has no spec yet. `mark` its APIs, then use `try_spec` and `add_spec`."
    return "No fault was found. Tell the curator what you changed: reviewing and exporting are theirs to do."


def _how(finding: Finding) -> str:
    if finding.fixes:
        return "run `fix`"
    if finding.code in _BY_CODE:
        return _BY_CODE[finding.code]
    if is_repairable(finding):
        return "`repairs` lists checked edits; or edit the file, and `check` again"
    return f"edit {finding.place or 'the task'}, and `check` again"


def after_trying_spec(tried: TriedSpec) -> str:
    if tried.result.verdict in _AFTER_VERDICT:
        return _AFTER_VERDICT[tried.result.verdict]
    if tried.findings:
        return f"It holds, but {tried.findings[0].message}. Restate it."
    killed = sum(survivor.is_killed for survivor in tried.survivors)
    if not tried.survivors:
        return "It holds. No known wrong implementation is left to kill, so add it only if it says something new."
    if not killed:
        return "It holds, but every survivor meets it too. Look at what they get wrong, and say that."
    return f"It holds, and kills {killed} of {len(tried.survivors)} survivors. If it is what is meant, use `add_spec`."


def after_trying_implementation(tried: TriedImplementation) -> str:
    if tried.survives:
        return (
            "Every spec accepts it. If it is wrong, the specs are too weak: use `try_spec`. "
            "If it is right and the reference is not, put it in the API's `code` slot."
        )
    if tried.rejections:
        return "The specs reject it, as they should if it is wrong. If it is right, they ask for too much."
    if tried.is_within_room:
        return "It differs only outside the API's precondition, or in a state's layout, where the specs may allow that."
    if tried.difference:
        return "No spec that could be run rejects it. Those in `untested` might."
    return "It gave the reference's result on every input that was tried."


def after_comparing(results: "Sequence[Comparison]") -> str:
    if any(result.mismatches for result in results):
        return "Edit the reference until it does what the source does, and `compare` again."
    if not results:
        return "No API stands for a Python function. Read the Lean against its source."
    if not all(result.agrees for result in results):
        return "See each `reason`. Write what is missing, and tell the curator of what cannot be compared."
    if any(result.gaps for result in results):
        return "They agree where they were run. Read the lines in `gaps` against the Lean, then go on with `check`."
    return "They agree. Go on to the specs, with `check`."


def after_survey(tasks: Sequence[Readiness]) -> str:
    if waiting := next((task for task in tasks if task.state != "ready"), None):
        return f"`check` a task that is not ready, such as {waiting.id}."
    return "No task is blocked. `check` shows warnings too." if tasks else "There is no task yet. `draft` one."


def after_readiness(report: Report) -> str:
    return after_check(report) if report.blockers else f"Nothing blocks its export. {after_check(report)}"


def after_survivors(are_any: bool, is_any_api_free: bool) -> str:
    if are_any:
        return "Say what they get wrong with `try_spec`, or ask `suggest`; then `add_spec`."
    if is_any_api_free:
        return f"For each of `unconstrained`, {_BY_CODE[Code.API_UNCONSTRAINED]}."
    return "No wrong implementation that was run survives. Test a doubt of your own with `try_implementation`."
