"""Turn an API, spec or helper back into ordinary Lean: as it was written, if it has not changed since."""

from collections.abc import Iterator

from studio.authoring.file_slots import slot_offsets, without_idle_slots, without_markers
from studio.authoring.originals import offset_after, original_of, with_original
from studio.authoring.outline import Located
from studio.authoring.rerouting import by_name, impl_parameter
from studio.authoring.wiring import without_bundle_field, without_canonical_field
from studio.authoring.workbench import Near, Workbench
from studio.errors import InputError
from studio.lean.bindings import BoundApi
from studio.lean.job import Job
from studio.task.curation import read_record
from studio.task.edit import Edit, Splice, spliced
from studio.task.manifest import MANIFEST, Spec
from studio.task.markers import AUX_KEYS, Slot, slot_text
from studio.task.model import Task
from studio.task.source_text import removal, terminated
from studio.task.tokens import code_tokens


def unmark(task: Task, job: Job, *, name: str, near: Near = None) -> Edit:
    workbench = Workbench(task, job)
    target = workbench.locate(_marked_name(workbench, name), near)
    definition, file = target.definition, target.outline.file
    spec = next(
        (spec for module, spec in task.manifest.specs if module.spec == file and definition.is_called(spec.name)), None
    )
    slot = task.markup(file).slot_at(target.line)
    if spec:
        candidates = _without_spec(workbench, target, spec)
    elif slot and slot.key in AUX_KEYS:
        candidates = _outside_slot(workbench, target, slot)
    elif api := next(
        (bound for bound in workbench.apis if bound.declaration and bound.declaration.display_name == definition.name),
        None,
    ):
        candidates = _without_api(workbench, target, api)
    else:
        raise InputError(f"`{definition.name}` is not an API, a spec or in a slot", file, target.line)
    return task.edit_to(
        workbench.first_that_builds(candidates, f"unmark `{name}`", target), f"Unmark {definition.short_name}"
    )


def _marked_name(workbench: Workbench, name: str) -> str:
    """A spec also answers to the name that it had as a theorem, and an API to its name in the manifest."""
    apis = [api.name for _, api in workbench.manifest.apis]
    if apis.count(name) == 1:
        return next(
            (api.declaration.display_name for api in workbench.apis if api.api.name == name and api.declaration), name
        )
    as_spec = "spec_" + name.rpartition(".")[2].replace("'", "")
    is_helper = any(f".{key}".endswith(f".{name}") for key in read_record(workbench.task).get("originals", {}))
    return as_spec if not is_helper and any(spec.name == as_spec for _, spec in workbench.manifest.specs) else name


def _without_spec(workbench: Workbench, target: Located, spec: Spec) -> Iterator[Task]:
    text, file, definition = target.outline.text, target.outline.file, target.definition
    task = workbench.task.with_texts({MANIFEST: workbench.manifest.source.remove(spec.pointer).text})
    kept = original_of(task, spec.name)
    if kept and kept.marked == target.command.lines.of(text):
        restored = with_original(task, spec.name, None)
        if kept.file == file and kept.after is None:
            yield restored.with_texts({file: spliced(text, [Splice(*target.command.lines, kept.original)])})
        elif kept.file in workbench.build.units:
            home = workbench.outline(kept.file)
            offset = offset_after(task, home, kept.after) or len(home.text)
            taken, put = removal(text, *target.command.lines), Splice(offset, offset, "\n" + kept.original)
            same = kept.file == file
            yield restored.with_texts(
                {file: spliced(text, [taken, put] if same else [taken])}
                | ({} if same else {kept.file: spliced(home.text, [put])})
            )
    # It has changed since, so a proof kept in the curation folder stays there.
    parameter = impl_parameter(target.outline, definition)
    if parameter and definition.binders:
        constants = {route.removeprefix("impl."): constant for constant, route in workbench.routes.items()}
        rest = by_name(text[definition.binders.end : target.command.lines.end], constants)
        uses = [token for token in code_tokens(rest) if token.text.partition(".")[0] == parameter]
        rest = spliced(rest, [Splice(token.start, token.start + len(parameter), "canonical") for token in uses])
        plain = definition.short_name.removeprefix("spec_")
        for new_name in (plain, f"{plain}_holds"):
            yield task.with_texts(
                {file: spliced(text, [Splice(definition.identifier.start, target.command.lines.end, new_name + rest)])}
            )
    # Other specs use it, so it stays as their helper.
    helpers = (*spec.pointer[:-2], "spec_helpers")
    yield task.with_texts({MANIFEST: task.manifest.source.append(helpers, spec.name).text})


def _outside_slot(workbench: Workbench, target: Located, slot: Slot) -> Iterator[Task]:
    task, outline, lines = workbench.task, target.outline, target.command.lines
    text = outline.text
    kept = original_of(task, target.definition.name)
    if kept and text.endswith(kept.marked, 0, lines.end):
        lines = lines._replace(start=lines.end - len(kept.marked))
    start, end = slot_offsets(text, slot)
    body_start = text.index("\n", start) + 1
    earlier, later = text[body_start : lines.start], text[lines.end : body_start + len(slot.body(text))]
    block = terminated(lines.of(text))
    if target.command.namespace != outline.namespace_at(start):
        inner = target.command.namespace.removeprefix(outline.namespace_at(start)).lstrip(".")
        block = f"namespace {inner}\n\n{block}\nend {inner}\n"
    rest = "\n".join(terminated(part.strip("\n")) for part in (earlier, later) if part.strip())
    emptied = slot_text(slot.key, slot.name, rest)
    versions = [[Splice(start, end, f"{block}\n{emptied}")], [Splice(start, end, f"{emptied}\n{block}")]]
    home = offset_after(task, outline, kept.after) if kept and kept.after else None
    if home is not None and not start < home <= end and outline.namespace_at(home) == target.command.namespace:
        versions.insert(0, [Splice(start, end, emptied), Splice(home, home, "\n" + terminated(lines.of(text)))])
    for splices in versions:
        changed = task.with_texts({outline.file: without_idle_slots(spliced(text, splices))})
        yield with_original(changed, target.definition.name, None)


def _without_api(workbench: Workbench, target: Located, bound: BoundApi) -> Iterator[Task]:
    task, manifest, file = workbench.task, workbench.manifest, target.outline.file
    texts = {MANIFEST: manifest.source.remove(bound.api.pointer).text}
    if bound.field:
        package = manifest.package_of(bound.module)
        texts[package.bundle] = without_bundle_field(task, package, bound.field.name)
        texts[manifest.harness] = without_canonical_field(task, package, bound.field.name)
        direct = {bound.field.route.removeprefix("impl."): target.definition.name}
        texts |= {
            path: by_name(task.text(path), direct)
            for path in [*manifest.spec_files, manifest.test]
            if path in task.documents
        }
    unwired = with_original(task.with_texts(texts), target.definition.name, None)
    for text in _plain_definitions(task, target, bound):
        yield unwired.with_texts({file: without_idle_slots(text)})


def _plain_definitions(task: Task, target: Located, bound: BoundApi) -> Iterator[str]:
    outline, api = target.outline, bound.api
    text = outline.text
    kept = original_of(task, target.definition.name)
    if kept and kept.marked in text:
        yield text.replace(kept.marked, kept.original, 1)
    signature = next(
        (
            Located(outline, command, definition)
            for command in outline.commands
            for definition in command.definitions
            if definition.is_called(api.sig or "")
        ),
        None,
    )
    versions = [text]
    if signature and signature.definition.value and target.definition.type:
        written = signature.definition.value.of(text).removeprefix(":=").strip()
        dropped = removal(text, *signature.command.lines)
        versions.insert(0, spliced(text, [dropped, Splice(*target.definition.type, written)]))
        # Helpers have joined it since, but the definition itself may be as it was.
        block = kept and kept.marked.partition(slot_text("code_aux", api.name) + "\n")[2]
        if kept and block and block in text:
            versions.insert(0, spliced(text, [dropped]).replace(block, kept.original, 1))
    for version in versions:
        yield without_markers(without_markers(version, "code", api.name), "code_aux", api.name)
