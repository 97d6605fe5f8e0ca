"""The reference builds, and passes its guards."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from studio.checks.findings import Code, Finding, QuickFix, TextRange, listed
from studio.lean.build import Build
from studio.lean.build_plan import Diagnostic
from studio.lean.lake import lakefile_name
from studio.lean.process import Ending, Interrupted
from studio.task.model import Task
from studio.task.scaffold import is_device_name
from studio.task.tokens import code_tokens

_MOST_PER_FILE = 20


def check_reference(build: Build) -> Iterator[Finding]:
    for unit in build.units.values():
        if unit.interruption:
            yield interruption_finding(unit.file, "building it", unit.interruption)
        else:
            yield from (_finding(build, error) for error in unit.errors[:_MOST_PER_FILE])
    needy = [unit for unit in build.units.values() if unit.missing_packages]
    if needy:
        roots = sorted({token.text.partition(".")[0] for unit in needy for token in unit.missing_packages})
        skipped = [unit.file for unit in build.units.values() if not unit.built]
        message = (
            f"{listed(roots)} is not built for Lean {build.toolchain.version}, so the build, solver's view and specs "
            f"were not checked for {listed(skipped, 3)}. Get it with `studio packages`, or Fetch Packages in the window"
        )
        yield Finding(Code.LEAN_UNAVAILABLE, "", message, needy[0].file, needy[0].missing_packages[0].line)


def missing_targets(task: Task, built_by_default: Iterable[str]) -> Iterator[Finding]:
    for file in built_by_default:
        if file not in task.documents and file not in task.manifest.lean_files:
            lakefile = lakefile_name(task)
            yield Finding(Code.BUILD_FAILED, lakefile, f"`lake build` needs {file}, which is missing", lakefile, 1)


def interruption_finding(subject: str, doing: str, interruption: Interrupted) -> Finding:
    """Work was lost, so a fault may have been missed."""
    code = Code.CHECK_CLOCK if interruption.ending is Ending.TIMED_OUT else Code.CHECK_INTERRUPTED
    message = f"{interruption} while {doing}, so a fault may have been missed; check again, or waive this to export"
    return Finding(code, subject, message)


def headline(error: Diagnostic) -> str:
    return error.message.partition("\n")[0]


def _finding(build: Build, error: Diagnostic) -> Finding:
    place = (error.line, error.column)
    token = next(
        (found for found in code_tokens(build.task.text(error.file)) if (found.line, found.column) == place), None
    )
    evidence = error.message if "\n" in error.message else ""
    finding = Finding(Code.BUILD_FAILED, error.file, headline(error), error.file, error.line, evidence)
    # A guard that cannot be run because it rests on `sorry` has not passed either.
    if token and token.text.startswith("#guard"):
        finding = replace(
            finding, code=Code.GUARD_FAILED, message="the reference fails this guard", evidence=error.message
        )
    if error.end:
        finding = replace(finding, range=TextRange(*place, *error.end))
    is_reserved = any(map(is_device_name, error.file.removesuffix(".lean").split("/")))
    return finding.fixed_by(QuickFix.RENAME_MODULES if is_reserved else None)
