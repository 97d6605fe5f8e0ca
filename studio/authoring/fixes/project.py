"""Fixes to the Lake project and the harness."""

import textwrap
from contextlib import suppress

import tomlkit

from studio.authoring.rename import move_files
from studio.authoring.workbench import Workbench
from studio.errors import InputError
from studio.lean.bindings import bind_spec
from studio.task.json_text import JsonText
from studio.task.manifest import MANIFEST
from studio.task.model import Task
from studio.task.scaffold import is_device_name
from studio.task.source_text import terminated, with_import
from studio.task.templates import template
from studio.task.vero_reading import gaps

_LAKE_MANIFEST = "lake-manifest.json"


def _usable(name: str, separator: str) -> str:
    parts = name.split(separator)
    return separator.join(
        ("Auxiliary" if part == "Aux" else f"{part}Module") if is_device_name(part) else part for part in parts
    )


def rename_reserved_modules(workbench: Workbench) -> Task:
    task = workbench.task
    sources = [path for path in task.files if path.endswith(".lean")]
    moves = {path: new for path in sources if (new := _usable(path.removesuffix(".lean"), "/") + ".lean") != path}
    if not moves:
        return task
    source = workbench.manifest.source
    for module in workbench.manifest.modules:
        source = source.set((*module.pointer, "name"), _usable(_usable(module.name, "/"), "."))
        for key, old in (("impl", module.impl), ("spec", module.spec)):
            if old in moves and old:
                source = source.set((*module.pointer, key), moves[old])
    return move_files(task, moves).with_texts({MANIFEST: source.text})


def drop_unused_requires(workbench: Workbench) -> Task:
    """Remove the packages that nothing imports, since Lake downloads every required one."""
    task = workbench.task
    if not task.lakefile.requires or task.imports_packages:
        return task
    settings = tomlkit.parse(task.text(workbench.manifest.lakefile))
    del settings["require"]
    texts = {workbench.manifest.lakefile: tomlkit.dumps(settings)}
    with suppress(InputError):
        texts[_LAKE_MANIFEST] = JsonText(task.text(_LAKE_MANIFEST), _LAKE_MANIFEST).set(["packages"], []).text
    return task.with_texts(texts)


def complete_manifest(workbench: Workbench) -> Task:
    source = workbench.manifest.source
    for gap in (found := list(gaps(workbench.manifest))):
        source = source.set(gap.pointer, gap.filling)
    return workbench.task.with_texts({MANIFEST: source.text}) if found else workbench.task


def copy_signature_types(workbench: Workbench) -> Task:
    """The manifest's `type` only repeats the signature, which is what solvers are held to."""
    task, source = workbench.task, workbench.manifest.source
    signatures = [
        (api, found)
        for module, api in workbench.manifest.apis
        if api.sig and api.type and workbench.build.is_built(module.impl)
        for found in [it for it in workbench.environment.in_file(module.impl) if it.is_called(api.sig)][:1]
    ]
    differing = workbench.differing_types((found.name, api.type or "") for api, found in signatures)
    for api, signature in (pair for pair in signatures if pair[1].name in differing):
        outline = workbench.outline(signature.file)
        for definition in (found for command in outline.commands for found in command.definitions):
            if definition.name == signature.name and definition.value:
                written = definition.value.of(outline.text).removeprefix(":=")
                source = source.set((*api.pointer, "type"), " ".join(written.split()))
    return task.with_texts({MANIFEST: source.text}) if differing else task


def complete_hub(workbench: Workbench) -> Task:
    task, hub = workbench.task, workbench.manifest.hub
    if hub not in task.documents:
        return task
    text, imported = task.text(hub), task.imported_files([hub])
    for file in workbench.manifest.lean_files:
        if file not in imported and workbench.build.is_built(file) and hub not in task.imported_files([file]):
            text = with_import(text, workbench.build.units[file].module)
    return task.with_texts({hub: text})


def add_joint_command(workbench: Workbench) -> Task:
    task, file, harness = workbench.task, workbench.manifest.harness, workbench.environment.harness
    if harness is None or harness.has_joint_command:
        return task
    text = terminated(task.text(file)) + template("JointUnsat.lean")
    return workbench.first_that_builds([task.with_texts({file: text})], "add the `joint_unsat` command")


def export_hidden_names(workbench: Workbench) -> Task:
    """Add an `export` for the names that the theorem stubs cannot see, since they open no namespace."""
    task, environment = workbench.task, workbench.environment
    hidden = [
        (module.spec, found.name)
        for module, spec in workbench.manifest.specs
        if (found := bind_spec(environment, module, spec)) and found.name != spec.name
    ]
    if harness := environment.harness:
        hidden += [(workbench.manifest.harness, name) for name in (harness.repo_impl, harness.canonical) if "." in name]
    texts = {}
    for file in filter(None, dict.fromkeys(file for file, _ in hidden)):
        names = [name.rpartition(".") for where, name in hidden if where == file]
        lines = "".join(
            textwrap.fill(
                f"export {space} ({' '.join(last for own, _, last in names if own == space)})",
                100,
                subsequent_indent="  ",
            )
            + "\n"
            for space in dict.fromkeys(own for own, _, _ in names)
        )
        if lines not in task.text(file):
            texts[file] = workbench.appended_at_root(
                file,
                task.text(file),
                f"-- The generated theorem stubs use these names without their namespace.\n{lines}",
            )
    return workbench.first_that_builds([task.with_texts(texts)], "export the names") if texts else task
