"""Mark a `def` as an API."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from studio.authoring.file_slots import slot_offsets, with_imports_slot
from studio.authoring.originals import Original, with_original
from studio.authoring.outline import Located, Span
from studio.authoring.rerouting import specs_through_impl
from studio.authoring.wiring import bundle_fields, with_bundle_field, with_canonical_field
from studio.authoring.workbench import Near, Workbench
from studio.errors import InputError
from studio.lean.job import Job
from studio.task.edit import Edit, Splice, spliced
from studio.task.manifest import MANIFEST, Module
from studio.task.markers import slot_text
from studio.task.model import Task
from studio.task.source_text import indented, terminated, unused_name, with_import
from studio.task.tokens import code_tokens, join_name, name_parts


@dataclass(frozen=True)
class _Names:
    api: str  # in the manifest and the markers
    field: str
    signature: str
    helper: str  # for the definition itself, when it has to move to `code_aux`


def mark_api(task: Task, job: Job, *, name: str, near: Near = None) -> Edit:
    return api_edit(Workbench(task, job), name, near)


def api_edit(workbench: Workbench, name: str, near: Near) -> Edit:
    task, target = workbench.task, workbench.locate(name, near)
    module = _module_for(task, target)
    names = _choose_names(task, module, target)
    candidates = _candidates(workbench, module, target, names)
    marked = workbench.first_that_builds(candidates, f"mark `{name}` as an API", target)
    return task.edit_to(marked, f"Mark {names.api} as an API")


def _module_for(task: Task, target: Located) -> Module:
    definition, outline = target.definition, target.outline

    module = next((module for module in task.manifest.modules if module.impl == outline.file), None)
    if definition.keyword not in ("def", "abbrev") or definition.is_proof or definition.value is None:
        raise target.refusal(f"is declared with `{definition.keyword}`; only a `def` can be an API")
    if module is None:
        raise target.refusal("is not in an Impl file; move it to one first")
    first, last = (outline.line(offset) for offset in target.command.span)
    if any(
        slot.key == "code" and slot.start_line <= last and first < slot.end_line
        for slot in task.markup(outline.file).slots
    ):
        raise target.refusal("already has a `code` slot")
    for problem in outline.problems:
        if first <= problem.line <= last:
            raise InputError(f"mend this first: {problem.message}", outline.file, problem.line)
    if outline.text[target.command.lines.start : target.command.span.start].strip():
        raise target.refusal("shares its first line with something else; give it a line of its own")
    return module


def _choose_names(task: Task, module: Module, target: Located) -> _Names:
    parts = name_parts(target.definition.name)
    fields = bundle_fields(task, task.manifest.package_of(module))
    qualified = parts[-2:] if parts[-1] in fields else parts[-1:]
    field = "".join(qualified[:1]) if len(qualified) == 1 else _lowered(qualified[0]) + _capitalised(qualified[1])
    words = {part for token in code_tokens(target.outline.text) for part in name_parts(token.text)}
    stem = "".join(_capitalised(piece) for piece in re.findall(r"[^\W_]+", field))
    return _Names(
        api=join_name(qualified),
        field=join_name([unused_name(field, fields)]),
        signature=unused_name(f"{stem}Sig", words | {api.sig for _, api in task.manifest.apis if api.sig}),
        helper=unused_name(f"{_lowered(stem)}Impl", words),
    )


def _capitalised(word: str) -> str:
    return word[:1].upper() + word[1:] if word[:1].isascii() else word


def _lowered(word: str) -> str:
    return word[:1].lower() + word[1:]


def _candidates(workbench: Workbench, module: Module, target: Located, names: _Names) -> Iterator[Task]:
    """The body goes into the `code` slot if it can; otherwise the definition moves to `code_aux`, renamed."""
    task, text, command = workbench.task, target.outline.text, target.command
    markup = task.markup(target.outline.file)
    slot = markup.slot_at(target.line)
    lead = "" if markup.find("global_aux") else slot_text("global_aux") + "\n"
    original = command.lines.of(text)
    versions: list[tuple[list[Splice], Original | None]] = []
    if slot is None:
        forms = [_in_place(target, names), _segment(target, names, _renamed(target, names, command.lines))]
        for marked in filter(None, forms):
            versions.append(([Splice(*command.lines, lead + marked)], Original(target.outline.file, original, marked)))
    else:
        # Its neighbours in the slot keep calling the definition; what follows the slot calls the new API.
        owner = markup.find("code", slot.name) if slot.key == "code_aux" else None
        start, end = slot_offsets(text, slot)[0], slot_offsets(text, owner or slot)[1]
        renamed = _renamed(target, names, Span(start, end))
        versions.append(([Splice(start, end, f"{renamed}\n{_segment(target, names, '')}")], None))
    route = f"{task.manifest.package_of(module).repo_impl_field}.{names.field}"
    rerouted = specs_through_impl(workbench, target.definition.name, route)
    for splices, kept in versions:
        wired = _wired(task, module, target, names).with_texts(
            {target.outline.file: with_imports_slot(spliced(text, splices))}
        )
        wired = with_original(wired, target.definition.name, kept)
        if rerouted:
            yield wired.with_texts(rerouted)
        yield wired


def _levels(target: Located) -> tuple[str, str]:
    """The universe levels that a new declaration must introduce, and those that the signature is used at."""
    text = target.outline.text
    declared = {
        word for other in target.outline.commands if other.kind == "universe" for word in other.span.of(text).split()
    }
    own = [level for level in target.meaning.universes if level not in declared]
    return _level_list(own), _level_list(target.meaning.universes)


def _level_list(levels: list[str]) -> str:
    return f".{{{', '.join(levels)}}}" if levels else ""


def _assembled(target: Located, names: _Names, helpers: str, head: str, body: str) -> str:
    introduced, used = _levels(target)
    signature = f"abbrev {names.signature}{introduced} := {target.meaning.type}\n"
    header = f"{head}{introduced} : {names.signature}{used} :=\n"
    code = slot_text("code", names.api, terminated(body))
    return "\n".join([signature, slot_text("code_aux", names.api, helpers), header + code])


def _in_place(target: Located, names: _Names) -> str | None:
    text, command, definition = target.outline.text, target.command, target.definition
    modifiers = [
        token for token in code_tokens(text) if command.span.start <= token.start < definition.identifier.start
    ]
    if definition.value is None or command.kind == "mutual" or any(token.text == "partial" for token in modifiers):
        return None
    tidying = [Splice(token.start, token.end + 1, "") for token in modifiers if token.text == "private"]
    head = _excerpt(
        text, Span(command.lines.start, definition.identifier.end), [*tidying, Splice(*definition.keyword_span, "def")]
    )
    binders = [*target.meaning.unwritten_binders, *target.meaning.written_binders]
    value = _excerpt(text, Span(definition.value.start, command.lines.end), _measure_with_binders(target, binders))
    lead = f"fun {' '.join(binders)} =>" if binders else ""
    if value.startswith("|"):
        body = f"  {lead} fun".replace("   ", "  ") + f"\n    {indented(value, 2)}"
    elif value.startswith(":="):
        rest = value.removeprefix(":=")
        body = f"  {lead}{indented(rest, 2)}" if lead else rest.lstrip("\n") if rest.startswith("\n") else f" {rest}"
    else:
        return None
    return _assembled(target, names, "", head, body)


def _measure_with_binders(target: Located, binders: list[str]) -> list[Splice]:
    """The binders leave the header, so `termination_by` has to bind them itself."""
    measure = target.definition.measure
    if measure is None or not binders:
        return []
    tokens = [token for token in code_tokens(target.outline.text) if measure.start <= token.start < measure.end]
    keyword = tokens[1] if tokens[1].text == "structural" else tokens[0]
    arrow = next((index for index, token in enumerate(tokens) if token.text == "=>"), None)
    binds_already = arrow is not None and all(token.text not in ("fun", "match") for token in tokens[:arrow])
    names = " ".join("_" if binder.startswith("[") else binder.strip("{}⦃⦄") for binder in binders)
    return [Splice(keyword.end, keyword.end, f" {names}" if binds_already else f" {names} =>")]


def _renamed(target: Located, names: _Names, within: Span) -> str:
    text, definition = target.outline.text, target.definition
    uses = [
        reference.span
        for command in target.outline.commands
        for reference in command.references
        if reference.constant == definition.name
    ]
    written = join_name([definition.short_name])
    ends = {
        span.end for span in [definition.identifier, *uses] if within.holds(span) and span.of(text).endswith(written)
    }
    splices = [Splice(end - len(written), end, names.helper) for end in ends]
    if definition.doc:
        # The description belongs to the API, where the solver can read it.
        following = len(text) - len(text[definition.doc.end :].lstrip())
        splices.append(Splice(definition.doc.start, following, ""))
    return terminated(_excerpt(text, within, splices))


def _segment(target: Located, names: _Names, helpers: str) -> str:
    text, definition = target.outline.text, target.definition
    doc = f"{definition.doc.of(text)}\n" if definition.doc else ""
    words = [token.text for token in code_tokens(text[definition.span.start : definition.keyword_span.start])]
    modifiers = "".join(f"{word} " for word in words if word in ("protected", "noncomputable"))
    identifier = definition.identifier.of(text)
    helper = identifier.removesuffix(join_name([definition.short_name])) + names.helper
    call = f"@{helper}" if re.search(r"[{\[⦃]", target.meaning.type) else helper
    return _assembled(target, names, helpers, f"{doc}{modifiers}def {identifier}", f"  {call}")


def _excerpt(text: str, span: Span, splices: list[Splice]) -> str:
    return spliced(span.of(text), [Splice(start - span.start, end - span.start, new) for start, end, new in splices])


def _wired(task: Task, module: Module, target: Located, names: _Names) -> Task:
    manifest, package = task.manifest, task.manifest.package_of(module)
    signature = ".".join(filter(None, [target.command.namespace, names.signature]))
    bundle = with_bundle_field(
        task, package, names.field, signature + _level_list(["0"] * len(target.meaning.universes))
    )
    harness = with_canonical_field(task, package, names.field, target.definition.name)
    if "noncomputable" in (token.text for token in code_tokens(target.definition.span.of(target.outline.text))):
        harness = re.sub(r"^def canonical\b", "noncomputable def canonical", harness, flags=re.MULTILINE)
    entry = {"name": names.api, "sig": names.signature, "type": target.meaning.type}
    return task.with_texts(
        {
            MANIFEST: manifest.source.append((*module.pointer, "apis"), entry).text,
            package.bundle: with_import(bundle, task.lakefile.module_of(target.outline.file) or ""),
            manifest.harness: harness,
        }
    )
