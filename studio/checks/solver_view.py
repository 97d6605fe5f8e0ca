"""The solver's copy builds in each mode, and the reference passes through its slots."""

import difflib
import re
from collections.abc import Iterator
from typing import NamedTuple

from studio.checks.findings import Code, Finding, QuickFix, counted, listed
from studio.checks.reference import headline, interruption_finding
from studio.lean.bindings import bind_apis, bind_spec
from studio.lean.build import Build
from studio.lean.build_plan import Diagnostic
from studio.lean.environment import Environment
from studio.lean.session import Lean
from studio.task.manifest import MANIFEST, Mode, Module
from studio.task.model import Task
from studio.task.render import (
    graded_copy,
    joint_file,
    proof_files,
    scheduled_slots,
    unlisted_code_slots,
    with_reference_pasted,
)
from studio.task.tokens import Kind, code_tokens


def check_solver_view(lean: Lean, reference: Build, environment: Environment, mode: Mode) -> Iterator[Finding]:
    task, manifest = reference.task, reference.task.manifest
    # What the reference itself cannot build is reported already.
    unbuilt = [module for module in manifest.modules if module.specs and not reference.is_built(module.spec)]
    unbuilt += [module for module in manifest.modules if _is_out_of_reach(task, module)]
    skipped = {module.proof_file for module in unbuilt} | ({joint_file(manifest)} if unbuilt else set())
    targets = [manifest.harness, *(file for file in proof_files(manifest, mode) if file not in skipped)]
    if not reference.is_built(manifest.harness):
        return
    copy = lean.build(graded_copy(task, mode), targets, f"Building the solver's copy ({mode})")
    yield from _build_errors(task, environment, copy, mode, "the solver's copy does not build")
    if mode is Mode.CODEPROOF and not copy.errors:
        pasted = lean.build(with_reference_pasted(task), [manifest.harness], "Passing the reference through the slots")
        yield from _build_errors(
            task, environment, pasted, mode, "the reference does not build once pasted into the slots"
        )


def check_gradable(task: Task, mode: Mode) -> Iterator[Finding]:
    """What keeps the grader from passing an honest solution, and shows without Lean."""
    manifest = task.manifest
    for file in (file for file in manifest.impl_files if file in task.documents):
        markup, scheduled = task.markup(file), scheduled_slots(manifest, file)
        stranded = [slot for slot in markup.slots if slot.key == "code" and (slot.key, slot.name) not in scheduled]
        if stranded and mode is Mode.CODEPROOF:
            names = listed([slot.name or "" for slot in stranded])
            message = f"the code of {names} stays `sorry` when grading, because the manifest does not list it"
            finding = Finding(Code.RENDER_BROKEN, mode, message, file, stranded[0].start_line)
            yield finding.fixed_by(QuickFix.LIST_SLOTS if unlisted_code_slots(task, file) else None)
        for token in code_tokens(task.text(file)):
            # The grader looks for the words inside strings too.
            found = token.kind in (Kind.WORD, Kind.STRING) and re.search(r"\b(unsafe|implemented_by)\b", token.text)
            if found:
                message = f"the grader voids every run whose Impl files have the word `{found[0]}`"
                yield Finding(Code.RENDER_BROKEN, mode, message, file, token.line)
                break
    for module, spec in manifest.specs:
        if "'" in spec.name or module.package != manifest.root_package:
            cause = "whose name has a prime" if "'" in spec.name else "outside the root package"
            message = f"the grader cannot score `{spec.name}`, a spec {cause}"
            yield Finding(Code.RENDER_BROKEN, mode, message, MANIFEST, manifest.line_of(spec.pointer))
    for module in manifest.modules:
        if _is_out_of_reach(task, module):
            message = f"the stubs import `{module.spec_import}`, but the specs are in {module.spec}"
            yield Finding(Code.RENDER_BROKEN, mode, message, MANIFEST, manifest.line_of((*module.pointer, "spec")))
    for module in manifest.modules if mode is Mode.CODEPROOF else ():
        if module.specs and module.proof_file == joint_file(manifest):
            message = "the joint claim's file overwrites the theorems of a module named `Joint`"
            yield Finding(Code.RENDER_BROKEN, mode, message, MANIFEST, manifest.line_of(module.pointer))


def _is_out_of_reach(task: Task, module: Module) -> bool:
    """The generated imports take the `spec` path for a module's name, whatever the lakefile's `srcDir` says."""
    has_specs = bool(module.specs) and module.spec in task.documents
    return has_specs and task.lakefile.file_of(module.spec_import) not in task.documents


def check_joint_claims(task: Task, environment: Environment) -> Iterator[Finding]:
    manifest = task.manifest
    if Mode.CODEPROOF not in manifest.modes or environment.harness is None:
        return
    if not environment.harness.has_joint_command:
        message = "there is no `joint_unsat` command, so a solver cannot report specs that conflict"
        yield Finding(Code.RENDER_JOINT, manifest.harness, message, manifest.harness, 1).fixed_by(
            QuickFix.ADD_JOINT_COMMAND
        )
    if nested := [module for module in manifest.modules if module.specs and "/" in module.name]:
        names = listed([module.name for module in nested], 3)
        message = f"the grader cannot build a joint claim over {names}: use `.` for `/`"
        yield Finding(Code.RENDER_JOINT, nested[0].name, message, MANIFEST, manifest.line_of(nested[0].pointer))


def _build_errors(task: Task, environment: Environment, copy: Build, mode: Mode, what: str) -> Iterator[Finding]:
    for unit in copy.units.values():
        if unit.interruption:
            yield interruption_finding(mode, "building the solver's copy", unit.interruption)
        if not unit.errors or unit.interruption:
            continue
        error = unit.errors[0]
        file, line, cause, fix = _origin(task, environment, copy.task, error)
        more = f" ({counted(len(unit.errors), 'error')} in {unit.file})" if len(unit.errors) > 1 else ""
        evidence = f"{unit.file} of the copy:\n{error.message}"
        yield Finding(
            Code.RENDER_BROKEN, mode, f"{what}: {cause or headline(error)}{more}", file, line, evidence
        ).fixed_by(fix)


class _Origin(NamedTuple):
    """Where in the task an error in the copy comes from, with its cause and its fix if they are known."""

    file: str
    line: int
    cause: str | None = None
    fix: QuickFix | None = None


def _origin(task: Task, environment: Environment, copy: Task, error: Diagnostic) -> _Origin:
    manifest = task.manifest
    for module in manifest.modules:
        if module.specs and module.proof_file == error.file:
            if task.lakefile.file_of(module.spec_import) != module.spec:
                cause = f"the stubs import `{module.spec_import}`, which is not {module.spec}"
                return _Origin(MANIFEST, manifest.line_of((*module.pointer, "spec")), cause)
            words = {token.text for token in code_tokens(copy.text(error.file)) if token.line == error.line}
            spec = next((spec for spec in module.specs if spec.name in words), module.specs[0])
            declaration = bind_spec(environment, module, spec)
            if declaration is None:
                return _Origin(MANIFEST, manifest.line_of(spec.pointer))
            names = [(spec.name, declaration.name, declaration.file)]
            names += [("canonical", environment.harness.canonical, manifest.harness)] if environment.harness else []
            for short, full, file in names:
                if short != full and not _is_exported(task.text(file), short):
                    cause = f"the stubs say `{short}`, but its name is `{full}`"
                    fix = None if full.startswith("_private.") else QuickFix.EXPORT_NAMES
                    return _Origin(declaration.file, declaration.line, cause, fix)
            return _Origin(declaration.file, declaration.line)
    if error.file not in task.documents:
        return _Origin(MANIFEST, 1)
    line = _original_line(task.text(error.file), copy.text(error.file), error.line)
    apis = [bound.declaration for bound in bind_apis(task, environment) if bound.declaration]
    # Only a header that the failing file can see may be what it misses.
    seen = task.imported_files([error.file])
    holders = (task.markup(api.file).slot_at(api.line) for api in apis if api.file in seen)
    header_fix = QuickFix.FREEZE_HEADERS if any(slot and slot.key == "code" for slot in holders) else None
    users = [user for user in environment.in_file(error.file) if user.first_line <= line <= user.last_line]
    for used in (
        environment.declarations[name] for user in users for name in user.uses if name in environment.declarations
    ):
        if used not in users and (slot := task.markup(used.file).slot_at(used.line)):
            cause = f"`{users[0].display_name}` needs `{used.display_name}` from `{slot.label}`, which is emptied"
            if slot.key == "code":
                return _Origin(error.file, line, cause, header_fix)
            return _Origin(error.file, line, cause, None if used in apis else QuickFix.FREEZE_HELPERS)
    return _Origin(error.file, line, fix=header_fix)


def _is_exported(text: str, name: str) -> bool:
    """Whether it is among the bracketed names of an `export`."""
    is_in_export = False
    for token in code_tokens(text):
        is_in_export = token.text == "export" or (is_in_export and token.text != ")")
        if is_in_export and token.text == name:
            return True
    return False


def _original_line(original: str, rendered: str, line: int) -> int:
    matcher = difflib.SequenceMatcher(None, rendered.split("\n"), original.split("\n"))
    for tag, first, last, source, _ in matcher.get_opcodes():
        if first < line <= last:
            return source + (line - first if tag == "equal" else 1)
    return line
