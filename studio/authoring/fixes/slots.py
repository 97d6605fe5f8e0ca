"""Fixes to the slots of Impl files."""

from studio.authoring.file_slots import slot_offsets, without_markers
from studio.authoring.outline import Definition, LeanCommand, Outline
from studio.authoring.wiring import bundle_fields, with_bundle_field, with_canonical_field
from studio.authoring.workbench import Workbench
from studio.task.edit import Splice, spliced
from studio.task.manifest import MANIFEST, Module
from studio.task.markers import Slot, read_markup, slot_text
from studio.task.model import Task
from studio.task.render import scheduled_slots
from studio.task.source_text import line_start, terminated, unused_name
from studio.task.tokens import declared_names


def list_unlisted_slots(workbench: Workbench) -> Task:
    wired = _with_slots_listed(workbench, wire=True)
    if wired.documents == workbench.task.documents:
        return workbench.task
    return workbench.first_that_builds([wired, _with_slots_listed(workbench, wire=False)], "list the slots")


def _with_slots_listed(workbench: Workbench, *, wire: bool) -> Task:
    task = workbench.task
    for module in workbench.manifest.modules:
        if module.impl is None or module.impl not in task.documents:
            continue
        scheduled = scheduled_slots(task.manifest, module.impl)
        for slot in workbench.task.markup(module.impl).slots:
            if slot.key == "code" and slot.name and (slot.key, slot.name) not in scheduled:
                task = _listed(workbench, task, module, workbench.outline(module.impl), slot, wire)
        task = task.with_texts({module.impl: _with_strays_gathered(task, module.impl)})
    return task


def _listed(workbench: Workbench, task: Task, module: Module, outline: Outline, slot: Slot, wire: bool) -> Task:
    """A slot that has no place in the bundle gets one with `wire`, and is otherwise listed as a helper."""
    start = slot_offsets(outline.text, slot)[0]
    definitions = [(command, declared) for command in outline.commands for declared in command.definitions]
    command, definition = next(
        ((command, declared) for command, declared in definitions if declared.span.end > start), (None, None)
    )
    if command is None or definition is None:
        return task
    signature = next((use.constant for use in command.references if use.span == definition.type), None)
    values = (declared.value for _, declared in definitions if declared.name == signature)
    meaning = next((value.of(outline.text) for value in values if value), None)
    if definition.type:
        written = (meaning or definition.type.of(outline.text)).removeprefix(":=")
    else:
        written = workbench.locate(definition.name, (outline.file, 0)).meaning.type
    entry = {
        "name": slot.name,
        "sig": signature.rpartition(".")[2] if signature else None,
        "type": " ".join(written.split()),
    }
    package, harness = workbench.manifest.package_of(module), workbench.environment.harness
    is_outside = harness is not None and all(definition.name not in field.references for field in harness.fields)
    if is_outside and not wire:
        entry = {"name": slot.name, "sig": None, "kind": "api_helper"}  # Vero's loader needs the key
    texts = {MANIFEST: task.manifest.source.append((*module.pointer, "apis"), entry).text}
    if is_outside and wire:
        field = unused_name((slot.name or "").replace(".", "_"), bundle_fields(task, package))
        texts[package.bundle] = with_bundle_field(task, package, field, signature or str(entry["type"]))
        texts[workbench.manifest.harness] = with_canonical_field(task, package, field, definition.name)
    if task.markup(outline.file).find("code_aux", slot.name) is None:
        header = outline.text[command.lines.start : start]
        texts[outline.file] = task.text(outline.file).replace(
            header, f"{slot_text('code_aux', slot.name)}\n{header}", 1
        )
    return task.with_texts(texts)


def _with_strays_gathered(task: Task, file: str) -> str:
    """A `code_aux` slot of no API gives its helpers to the next slot that the grader does paste."""
    text, scheduled = task.text(file), scheduled_slots(task.manifest, file)
    for stray in [
        slot for slot in task.markup(file).slots if slot.key == "code_aux" and (slot.key, slot.name) not in scheduled
    ]:
        markup = read_markup(text)
        slot = markup.find(stray.key, stray.name) or stray
        heirs = [
            other
            for other in markup.slots
            if other.key == "code_aux" and (other.key, other.name) in scheduled and other.start_line > slot.start_line
        ]
        if heirs:
            gathered = slot_text("code_aux", heirs[0].name, slot.body(text) + heirs[0].body(text))
            text = spliced(
                text, [Splice(*slot_offsets(text, slot), ""), Splice(*slot_offsets(text, heirs[0]), gathered)]
            )
        elif not slot.body(text).strip():
            text = without_markers(text, slot.key, slot.name)
    return text


def freeze_headers(workbench: Workbench) -> Task:
    """Move each `def` line out of its `code` slot, which codeproof mode turns into `sorry`."""
    task = workbench.task
    texts = {}
    for file in (file for file in workbench.manifest.impl_files if file in task.documents):
        text = task.text(file)
        suspects = [slot for slot in task.markup(file).slots if slot.key == "code" and declared_names(slot.body(text))]
        splices = [splice for slot in suspects for splice in _header_outside(workbench.outline(file), slot)]
        if splices:
            texts[file] = spliced(text, splices)
    return workbench.first_that_builds([task.with_texts(texts)], "move the headers out of the slots") if texts else task


def _header_outside(outline: Outline, slot: Slot) -> list[Splice]:
    text = outline.text
    start, end = slot_offsets(text, slot)
    inside: list[tuple[LeanCommand, Definition]] = [
        (command, definition)
        for command in outline.commands
        for definition in command.definitions
        if start < definition.identifier.start < end
    ]
    if not inside or (value := inside[-1][1].value) is None:
        return []
    first, helpers_start = inside[-1][0].lines.start, text.index("\n", start) + 1
    header, rest = text[first : value.start].rstrip(), text[value.start : line_start(text, end - 1)]
    if rest.startswith("|"):
        body = (
            "  fun\n"
            + text[line_start(text, value.start) : value.start].replace(header.rpartition("\n")[2], " ")
            + rest
        )
    elif rest.startswith(":="):
        body = (
            rest.removeprefix(":=").lstrip("\n") if rest.startswith(":=\n") else f"  {rest.removeprefix(':=').lstrip()}"
        )
    else:
        return []
    helpers, aux = text[helpers_start:first], read_markup(text).find("code_aux", slot.name)
    splices = [Splice(start, end, f"{header} :=\n{slot_text('code', slot.name, terminated(body))}")]
    if aux and helpers.strip():
        return [*splices, Splice(*slot_offsets(text, aux), slot_text("code_aux", slot.name, aux.body(text) + helpers))]
    return [Splice(start, start, helpers if aux else slot_text("code_aux", slot.name, helpers)), *splices]
