"""The manifest against the files, without Lean."""

from collections.abc import Collection, Container, Iterator
from dataclasses import replace
from itertools import pairwise

from studio.checks.findings import Code, Finding, QuickFix, listed
from studio.errors import InputError
from studio.task.curation import read_record
from studio.task.json_text import path_label
from studio.task.leftovers import leftovers_note
from studio.task.manifest import MANIFEST, Manifest, Pointer
from studio.task.model import TOOLCHAIN, Task
from studio.task.scaffold import toolchain_text
from studio.task.skeletons import with_guards_released
from studio.task.tokens import Kind, code_tokens, is_name
from studio.task.vero_reading import gaps


def check_readable(task: Task) -> Iterator[Finding]:
    """After a `manifest.invalid` or `build.failed` from here, nothing else can be checked."""
    for error in task.unreadable:
        yield Finding(Code.MANIFEST_MISMATCH, error.file or "", error.cause, error.file)
    try:
        read_record(task)
    except InputError as error:
        yield Finding(Code.CURATION_INVALID, error.file or "", error.cause, error.file, error.line)
    for violation in task.manifest_violations:
        yield Finding(Code.MANIFEST_INVALID, violation.path, violation.message, MANIFEST, violation.line)
    if not task.manifest_violations:
        if line := task.documents[MANIFEST].undecodable_line:
            yield Finding(Code.MANIFEST_INVALID, "$", "not valid UTF-8; save the file as UTF-8", MANIFEST, line)
        try:
            _ = task.lakefile
        except InputError as error:
            yield Finding(Code.BUILD_FAILED, error.file or "", error.cause, error.file, error.line)


def mismatch_at(manifest: Manifest, pointer: Pointer, subject: str, message: str) -> Finding:
    return Finding(Code.MANIFEST_MISMATCH, subject, message, MANIFEST, manifest.line_of(pointer))


def check_layout(task: Task) -> Iterator[Finding]:
    yield from _missing_files(task)
    yield from _read_by_vero(task.manifest)
    yield from _repeated_names(task.manifest)
    yield from _unlisted_files(task)
    yield from _build_settings(task)
    yield from _guards(task)
    if task.leftovers:
        yield Finding(Code.LAYOUT_REMARK, "leftover files", leftovers_note(task.leftovers))
    for _, spec in task.manifest.specs:
        if not spec.name.startswith("spec_"):
            message = "Vero's validator only finds specs whose names start with `spec_`"
            yield Finding(Code.LAYOUT_REMARK, spec.name, message, MANIFEST, task.manifest.line_of(spec.pointer))


def check_names_by_text(task: Task, elaborated: Container[str]) -> Iterator[Finding]:
    """For files that Lean has not read: the disagreements that their words alone give away."""
    manifest = task.manifest
    known = {spec.name.rpartition(".")[2] for _, spec in manifest.specs}
    for module in manifest.modules:
        specs = [(spec.name, spec.pointer) for spec in module.specs]
        signatures = [(api.sig, api.pointer) for api in module.apis if api.sig and api.has_slot]
        for file, names in ((module.spec, specs), (module.impl, signatures)):
            if file is None or file in elaborated or file not in task.documents:
                continue
            tokens = code_tokens(task.text(file))
            words = {token.text.rpartition(".")[2] for token in tokens if token.kind is Kind.WORD}
            for name, pointer in names:
                if name.rpartition(".")[2] not in words:
                    yield mismatch_at(manifest, pointer, name, f"listed, but not defined in {file}")
            for keyword, word in pairwise(tokens) if file == module.spec else ():
                if (
                    keyword.text == "def"
                    and word.text.startswith("spec_")
                    and word.text not in {*known, *module.spec_helpers}
                ):
                    yield unlisted_spec(word.text, file, word.line)


def unlisted_spec(name: str, file: str, line: int) -> Finding:
    return Finding(
        Code.MANIFEST_MISMATCH, name, "not in the manifest, so it is never graded; mark it as a spec", file, line
    )


def unlisted_lean_files(task: Task) -> list[str]:
    """The solver is shown these as they are."""
    manifest = task.manifest
    known = {*manifest.lean_files, manifest.lakefile}
    dropped = f"{manifest.root_package}/Proof_mode"
    return [
        path for path in task.files if path.endswith(".lean") and path not in known and not path.startswith(dropped)
    ]


def _missing_files(task: Task) -> Iterator[Finding]:
    manifest = task.manifest
    named: list[tuple[str | None, Pointer]] = [
        (manifest.hub, ("files", "root_hub")),
        (manifest.harness, ("files", "harness")),
        (manifest.test, ("files", "test")),
        *((package.bundle, (*package.pointer, "bundle")) for package in manifest.packages),
    ]
    for module in manifest.modules:
        named += [(module.impl, (*module.pointer, "impl")), (module.spec, (*module.pointer, "spec"))]
        if module.impl is None and any(api.has_slot for api in module.apis):
            yield mismatch_at(manifest, module.pointer, module.name, "the module has APIs but no `impl` file")
        if module.spec is None and module.specs:
            yield mismatch_at(manifest, module.pointer, module.name, "the module has specs but no `spec` file")
    for path, pointer in named:
        if path and path not in task.documents:
            yield mismatch_at(manifest, pointer, path, "listed, but there is no such file")


def _read_by_vero(manifest: Manifest) -> Iterator[Finding]:
    for pointer, _, message, stops_loading in gaps(manifest):
        code = Code.MANIFEST_INVALID if stops_loading else Code.LAYOUT_REMARK
        line = manifest.line_of(pointer if len(pointer) == 1 else pointer[:-1])
        yield Finding(code, path_label(pointer), message, MANIFEST, line).fixed_by(QuickFix.COMPLETE_MANIFEST)
    for module in manifest.modules:
        if module.specs and module.spec_import != module.spec_import_by_name:
            message = f"only a later Vero than ef1757d can grade it: that one imports `{module.spec_import_by_name}`"
            line = manifest.line_of((*module.pointer, "spec"))
            yield Finding(Code.LAYOUT_REMARK, module.name, message, MANIFEST, line)


def _repeated_names(manifest: Manifest) -> Iterator[Finding]:
    entries = [(("package", package.name), package.name, package.pointer) for package in manifest.packages]
    entries += [(("module", module.proof_file), module.name, module.pointer) for module in manifest.modules]
    entries += [(("API", f"{module.impl} {api.name}"), api.name, api.pointer) for module, api in manifest.apis]
    entries += [(("spec", spec.theorem("prove")), spec.name, spec.pointer) for _, spec in manifest.specs]
    seen = set()
    for identity, name, pointer in entries:
        if identity in seen:
            yield mismatch_at(manifest, pointer, name, f"this {identity[0]} is listed twice")
        seen.add(identity)


def _unlisted_files(task: Task) -> Iterator[Finding]:
    manifest = task.manifest
    used = task.imported_files([file for file in manifest.lean_files if file != manifest.hub])
    for path in unlisted_lean_files(task):
        if path not in used:
            code = Code.MANIFEST_MISMATCH if {"Impl", "Spec", "Proof"} & set(path.split("/")) else Code.LAYOUT_REMARK
            yield Finding(code, path, "the manifest does not list this file, yet solvers will see it", path, 1)
    by_hub = task.imported_files([manifest.hub])
    left_out = [file for file in manifest.lean_files if file in task.documents and file not in by_hub]
    if left_out and manifest.hub in task.documents:
        message = f"the hub does not import {listed(left_out)}, so a plain `lake build` skips them"
        finding = Finding(Code.LAYOUT_REMARK, manifest.hub, message, manifest.hub, 1)
        yield finding.fixed_by(QuickFix.COMPLETE_HUB if _importable_by_hub(task) else None)


def without_idle_hub_fix(findings: Collection[Finding], task: Task) -> Iterator[Finding]:
    """The hub is given only files that build, which its own check cannot know."""
    failures = (finding for finding in findings if finding.code in (Code.BUILD_FAILED, Code.GUARD_FAILED))
    broken = {finding.file for finding in failures if finding.file}
    for finding in findings:
        is_idle = QuickFix.COMPLETE_HUB in finding.fixes and broken and not _importable_by_hub(task, broken)
        yield replace(finding, fixes=()) if is_idle else finding


def _importable_by_hub(task: Task, broken: Collection[str] = ()) -> list[str]:
    """The listed files that the hub lacks, but for those that rest on the hub itself or on a broken file."""
    hub = task.manifest.hub
    by_hub = task.imported_files([hub])
    left_out = (file for file in task.manifest.lean_files if file in task.documents and file not in by_hub)
    return [file for file in left_out if task.imported_files([file]).isdisjoint([hub, *broken])]


def _build_settings(task: Task) -> Iterator[Finding]:
    manifest = task.manifest
    expected = toolchain_text(manifest.lean_version).strip()
    if TOOLCHAIN not in task.documents:
        yield mismatch_at(manifest, ("lean_version",), TOOLCHAIN, f"the file is missing; it should say `{expected}`")
    elif task.text(TOOLCHAIN).strip() != expected:
        yield Finding(Code.MANIFEST_MISMATCH, TOOLCHAIN, f"the manifest asks for `{expected}`", TOOLCHAIN, 1)
    if task.lakefile.requires and not task.imports_packages:
        required = listed(list(task.lakefile.requires))
        message = f"nothing imports {required}; keep the `require` if solvers may, since Lake downloads it for each"
        yield Finding(Code.LAYOUT_REMARK, manifest.lakefile, message, manifest.lakefile, 1)
    for entry in (entry for entry in task.lakefile.dependencies if str(entry.get("path")).startswith(("..", "/"))):
        message = f"`{entry['name']}` lies outside the task, so neither a release nor a solver's copy has it"
        yield Finding(Code.LAYOUT_REMARK, str(entry["name"]), message, manifest.lakefile, 1)
    for target in task.lakefile.default_targets:
        if is_name(target) and target not in task.lakefile.targets:
            message = f"the default target `{target}` is not defined, so `lake build` fails"
            yield Finding(Code.BUILD_FAILED, manifest.lakefile, message, manifest.lakefile, 1)


def _guards(task: Task) -> Iterator[Finding]:
    test = task.manifest.test
    if test not in task.documents:
        return
    words = {part for token in code_tokens(with_guards_released(task).text(test)) for part in token.text.split(".")}
    if "#guard" not in words:
        yield Finding(Code.GUARD_MISSING, test, "there is no `#guard`, and Vero's validator asks for one", test, 1)
    elif untried := [api.name for _, api in task.manifest.apis if api.name.rpartition(".")[2] not in words]:
        yield Finding(Code.LAYOUT_REMARK, test, f"no `#guard` mentions {listed(untried)}", test, 1)
