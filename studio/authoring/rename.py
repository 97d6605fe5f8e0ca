"""Rename an API, a spec or a module: in the code, the markers, the manifest and the curation folder."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from studio.authoring.workbench import Workbench
from studio.errors import InputError
from studio.lean.bindings import BoundApi, bind_spec
from studio.lean.job import Job
from studio.lean.references import mentions
from studio.task.curation import RECORD, read_record, with_entry
from studio.task.edit import Edit, Splice, spliced
from studio.task.links import with_links_renamed
from studio.task.manifest import MANIFEST, Module, Spec, signature_name
from studio.task.model import CURATION, Task
from studio.task.render import KINDS
from studio.task.scaffold import require_free_module_name
from studio.task.templates import template
from studio.task.tokens import Kind, imports, is_name, name_parts, tokenize

_AIDS = ("precondition", "wrong", "generator")


def rename(task: Task, job: Job, *, name: str, new: str, file: str | None = None) -> Edit:
    """Rename what the manifest calls `name`. `file` tells apart two APIs of one name."""
    manifest, workbench = task.manifest, Workbench(task, job)
    if new == name:
        raise InputError(f"it is called `{name}` already")
    specs = [(module, spec) for module, spec in manifest.specs if spec.name == name]
    modules = [module for module in manifest.modules if module.name == name]
    if any(api.name == name and file in (None, module.impl) for module, api in manifest.apis):
        renamed = _rename_api(workbench, _only_api(workbench, name, file), new)
    elif specs:
        renamed = _rename_spec(workbench, *specs[0], new)
    elif modules:
        renamed = _rename_module(task, modules[0], new)
    else:
        raise InputError(f"the task has no API, spec or module named `{name}`")
    if specs or not modules:
        renamed = workbench.first_that_builds([renamed], f"rename `{name}` to `{new}`")
    return task.edit_to(renamed, f"Rename {name} to {new}")


def _only_api(workbench: Workbench, name: str, file: str | None) -> BoundApi:
    found = [bound for bound in workbench.apis if bound.api.name == name and file in (None, bound.module.impl)]
    if len(found) > 1:
        raise InputError(f"`{name}` is an API of {' and '.join(bound.module.name for bound in found)}; name its file")
    return found[0]


def _rename_api(workbench: Workbench, bound: BoundApi, new: str) -> Task:
    api, file = bound.api, bound.module.impl or ""
    _require_new_name(new, [other.name for other in bound.module.apis])
    if bound.declaration is None:
        raise InputError(f"`{api.name}` has no definition", file)
    constants = {bound.declaration.name: new} | ({bound.field.projection: new} if bound.field else {})
    source = workbench.manifest.source.set((*api.pointer, "name"), new)
    signature = bound.field.signature if bound.field else None
    if signature and api.sig and name_parts(signature)[-1] == signature_name(api.name):
        constants[signature] = signature_name(new)
        source = source.set((*api.pointer, "sig"), api.sig.removesuffix(signature_name(api.name)) + signature_name(new))
    task = _with_constants_renamed(workbench, constants)
    marker = re.compile(rf"(--\s*!benchmark\s+@(?:start|end)\s+code(?:_aux)?\b.*\bdef=){re.escape(api.name)}(?!\S)")
    task = task.with_texts({file: marker.sub(lambda found: found[1] + new, task.text(file)), MANIFEST: source.text})
    owners = [*_AIDS, bound.field.package if bound.field else ""]
    names = {api.name: new, f"api {bound.declaration.name}": f"api {_with_last_part(bound.declaration.name, new)}"}
    names[bound.declaration.display_name] = _with_last_part(bound.declaration.display_name, new)
    return _with_curation_renamed(task, lambda text: _words_renamed(text, constants, owners), names)


def _rename_spec(workbench: Workbench, module: Module, spec: Spec, new: str) -> Task:
    _require_new_name(new, [other.name for _, other in workbench.manifest.specs])
    workbench.require_built([module.spec or ""])
    declaration = bind_spec(workbench.environment, module, spec)
    if declaration is None:
        raise InputError(f"`{spec.name}` has no definition", module.spec)
    source = workbench.manifest.source
    entry: Any = source.value
    for step in spec.pointer:
        entry = entry[step]
    source = source.set(spec.pointer if isinstance(entry, str) else (*spec.pointer, "name"), new)
    task = _with_constants_renamed(workbench, {declaration.name: new}).with_texts({MANIFEST: source.text})
    theorems = {spec.theorem(kind): Spec(new, ()).theorem(kind) for kinds in KINDS.values() for kind in kinds}
    names = {spec.name: new, f"spec {declaration.name}": f"spec {_with_last_part(declaration.name, new)}"}
    return _with_curation_renamed(
        task, lambda text: _words_renamed(text, theorems | {declaration.name: new}, _AIDS), names
    )


def _rename_module(task: Task, module: Module, new: str) -> Task:
    """Its files move, and every import follows. No declaration changes its name."""
    new = require_free_module_name(task.manifest, new)
    source, moves = task.manifest.source.set((*module.pointer, "name"), new), {}
    for key, old in (("impl", module.impl), ("spec", module.spec)):
        if old:
            moves[old] = f"{module.package}/{key.title()}/{new.replace('.', '/')}.lean"
            source = source.set((*module.pointer, key), moves[old])
    task = move_files(task, moves).with_texts({MANIFEST: source.text})
    return _with_curation_renamed(task, lambda text: text, moves)


def move_files(task: Task, moves: Mapping[str, str]) -> Task:
    if taken := next((new for new in moves.values() if new in task.documents), None):
        raise InputError("this file is in the way of the renamed module", taken)
    lakefile = task.lakefile
    moved = {new: task.documents[old] for old, new in moves.items() if old in task.documents}
    task = task.with_documents(dict.fromkeys(moves) | moved)
    texts = {}
    for path in (path for path in task.documents if path.endswith(".lean")):
        targets = ((token, moves.get(lakefile.file_of(token.text) or "")) for token in imports(task.text(path)))
        splices = [
            Splice(token.start, token.end, lakefile.module_of(new) or token.text) for token, new in targets if new
        ]
        texts[path] = spliced(task.text(path), splices)
    return task.with_texts(texts)


def _require_new_name(new: str, taken: list[str]) -> None:
    if not is_name(new) or len(name_parts(new)) > 1 or new in template("keywords.txt").split():
        raise InputError(f"`{new}` cannot be used as a name")
    if new in taken:
        raise InputError(f"the name `{new}` is taken")


def _with_last_part(name: str, new: str) -> str:
    return ".".join([*name.split(".")[:-1], new])


def _with_constants_renamed(workbench: Workbench, constants: Mapping[str, str]) -> Task:
    """Lean says which words mean these constants, or what is declared under them, such as `sort.go`."""
    files = [file for file in workbench.manifest.lean_files if file != workbench.manifest.hub]
    workbench.require_built(files)

    def owner(name: str) -> str | None:
        return next((prefix for prefix in constants if name == prefix or name.startswith(prefix + ".")), None)

    texts = {}
    for unit in workbench.build.units.values():
        text, splices = workbench.task.text(unit.file), set()
        for name, start, end in mentions(workbench.build, unit, lambda name: owner(name) is not None):
            constant = owner(name) or ""
            parts, below = text[start:end].split("."), name[len(constant) :].count(".")
            if len(parts) > below and parts[-1 - below] == constant.rpartition(".")[2]:
                at = start + sum(len(part) + 1 for part in parts[: len(parts) - 1 - below])
                splices.add(Splice(at, at + len(parts[-1 - below]), constants[constant]))
        texts[unit.file] = spliced(text, splices)
    return workbench.task.with_texts(texts)


def _words_renamed(text: str, constants: Mapping[str, str], owners: list[str] | tuple[str, ...]) -> str:
    """For text that need not compile. A name counts after its own namespace, or after one of `owners`."""

    def splices() -> Iterator[Splice]:
        for token in tokenize(text):
            parts, at = token.text.split("."), token.start
            is_field = text[token.start - 1 : token.start] == "."
            for index, part in enumerate(parts) if token.kind is Kind.WORD else ():
                for constant, new in constants.items():
                    is_qualified = f".{constant}".endswith("." + ".".join(parts[: index + 1])) and not is_field
                    if constant.rpartition(".")[2] == part and (is_qualified or (index and parts[index - 1] in owners)):
                        yield Splice(at, at + len(part), new)
                at += len(part) + 1

    return spliced(text, set(splices()))


def _with_curation_renamed(task: Task, in_text: Callable[[str], str], names: Mapping[str, str]) -> Task:
    """`names` covers the record's keys, subjects and files."""
    task = with_links_renamed(task, names)
    lean_files = [path for path in task.documents if path.startswith(CURATION) and path.endswith(".lean")]
    task = task.with_texts({path: in_text(task.text(path)) for path in lean_files})
    record = read_record(task) if RECORD in task.documents else {}

    def rekeyed(entries: Mapping[str, Any]) -> dict[str, Any]:
        return {names.get(key, key): value for key, value in entries.items()}

    def original(entry: dict[str, Any]) -> dict[str, Any]:
        texts = {key: in_text(entry[key]) for key in ("original", "marked", "after") if entry.get(key)}
        return entry | texts | {"file": names.get(entry["file"], entry["file"])}

    changed = {
        "waivers": [
            waiver | {"subject": names.get(waiver["subject"], waiver["subject"])}
            for waiver in record.get("waivers", ())
        ],
        "model_drafted": rekeyed(record.get("model_drafted", {})),
        "pins": rekeyed(record.get("pins", {})),
        "reviewed": rekeyed(record.get("reviewed", {})),
        "originals": {key: original(entry) for key, entry in rekeyed(record.get("originals", {})).items()},
    }
    for key, value in changed.items():
        if value and value != record[key]:
            task = with_entry(task, key, value)
    return task
