"""The reference builds, and passes its guards."""

from collections.abc import Iterator

from studio.checks.findings import Code, Finding, listed
from studio.lean.build import Build
from studio.lean.build_plan import Diagnostic
from studio.task.tokens import code_tokens

_MOST_PER_FILE = 20


def check_reference(build: Build) -> Iterator[Finding]:
    for unit in build.units.values():
        for error in unit.errors[:_MOST_PER_FILE]:
            yield _finding(build, error)
    needy = [unit for unit in build.units.values() if unit.missing_packages]
    if needy:
        roots = sorted({token.text.partition(".")[0] for unit in needy for token in unit.missing_packages})
        skipped = [unit.file for unit in build.units.values() if not unit.built]
        message = (
            f"{listed(roots)} is not built for Lean {build.toolchain.version}, so the build, solver's view and specs "
            f"were not checked for {listed(skipped, 3)}. Install Lean {build.task.pinned_lean} with elan, "
            "and run `lake build` in the task once"
        )
        yield Finding(Code.LEAN_UNAVAILABLE, "", message, needy[0].file, needy[0].missing_packages[0].line)


def headline(error: Diagnostic) -> str:
    return error.message.partition("\n")[0]


def _finding(build: Build, error: Diagnostic) -> Finding:
    at_error = [token for token in code_tokens(build.task.text(error.file)) if token.line == error.line]
    is_guard = any(token.column == error.column and token.text.startswith("#guard") for token in at_error)
    # A guard that cannot be run because it rests on `sorry` has not passed either.
    if is_guard:
        return Finding(
            Code.GUARD_FAILED, error.file, "the reference fails this guard", error.file, error.line, error.message
        )
    evidence = error.message if "\n" in error.message else ""
    return Finding(Code.BUILD_FAILED, error.file, headline(error), error.file, error.line, evidence)
