"""Mark a theorem or proposition as a spec."""

from collections.abc import Iterator

from studio.authoring.originals import Original, anchor_before, with_original
from studio.authoring.outline import Located, Span
from studio.authoring.rerouting import impl_parameter, through_impl
from studio.authoring.workbench import Near, Workbench
from studio.errors import InputError
from studio.lean.job import Job
from studio.task.edit import Edit, Splice, spliced
from studio.task.manifest import MANIFEST, Module
from studio.task.model import Task
from studio.task.source_text import indented, removal, terminated, unused_name, with_import
from studio.task.tokens import join_name, name_parts

_LINE_WIDTH = 100


def mark_spec(task: Task, job: Job, *, name: str, near: Near = None) -> Edit:
    return spec_edit(Workbench(task, job), name, near)


def spec_edit(workbench: Workbench, name: str, near: Near) -> Edit:
    task, target = workbench.task, workbench.locate(name, near, workbench.routes)
    _require_statement(workbench, target)
    prepared, module = with_spec_file(task, target.outline.file)
    spec_name = _spec_name(workbench, target)
    listed = prepared.with_texts(
        {MANIFEST: prepared.manifest.source.append((*module.pointer, "specs"), spec_name).text}
    )
    candidates = _candidates(workbench, listed, module.spec or "", target, spec_name)
    marked = workbench.first_that_builds(candidates, f"mark `{name}` as a spec", target)
    return task.edit_to(marked, f"Mark {spec_name} as a spec")


def _require_statement(workbench: Workbench, target: Located) -> None:
    definition, outline = target.definition, target.outline

    if not (definition.is_proof or (definition.is_proposition and definition.keyword in ("def", "abbrev"))):
        raise target.refusal("is neither a theorem nor a proposition")
    if any(definition.is_called(spec.name) for module, spec in workbench.manifest.specs if module.spec == outline.file):
        raise target.refusal("is a spec already")
    if len(target.command.definitions) > 1 or definition.name in workbench.routes:
        raise target.refusal("is an API, or part of a `mutual` block; state the spec as a theorem of its own")
    # A proof that fails is no obstacle: the statement may well be false.
    end = definition.value.start if definition.is_proof and definition.value else definition.span.end
    lines = range(outline.line(definition.span.start), outline.line(end) + definition.is_proposition)
    for problem in outline.problems:
        if problem.line in lines:
            raise InputError(f"mend this first: {problem.message}", outline.file, problem.line)
    if target.meaning.obstacle and not definition.takes_impl:
        raise target.refusal(f"cannot be stated through `impl`: {target.meaning.obstacle}")
    for command in outline.commands:
        if (
            command is not target.command
            and command.definitions
            and any(reference.constant == definition.name for reference in command.references)
        ):
            raise target.refusal(f"is used by `{command.definitions[0].name}`; mark or change that first")


def with_spec_file(task: Task, file: str) -> tuple[Task, Module]:
    manifest = task.manifest
    modules = [module for module in manifest.modules if file in (module.impl, module.spec)] or manifest.modules
    if not modules:
        raise InputError("the task has no module to hold a spec; add one first", MANIFEST)
    module = modules[0]
    if module.spec in task.documents:
        return task, module
    path = module.spec or f"{module.spec_import.replace('.', '/')}.lean"
    task = task.with_texts(
        {
            path: task.text(path) if path in task.documents else f"import {module.package}.Harness\n",
            MANIFEST: manifest.source.set((*module.pointer, "spec"), path).text,
            manifest.hub: with_import(task.text(manifest.hub), module.spec_import),
        }
    )
    return task, task.manifest.modules[manifest.modules.index(module)]


def _spec_name(workbench: Workbench, target: Located) -> str:
    parts = [part.replace("'", "").replace(" ", "_") for part in name_parts(target.definition.name)]
    taken = {spec.name for _, spec in workbench.manifest.specs} | workbench.taken_names - {target.definition.name}
    name = "spec_" + parts[-1].removeprefix("spec_")
    if name in taken and len(parts) > 1:
        name = f"spec_{parts[-2].lower()}_{parts[-1].removeprefix('spec_')}"
    return join_name([unused_name(name, taken)])


def _candidates(workbench: Workbench, listed: Task, spec_file: str, target: Located, name: str) -> Iterator[Task]:
    outline, command = target.outline, target.command
    original = command.lines.of(outline.text)
    # The generated theorem stubs open nothing, so a spec must stand outside all namespaces.
    stays = outline.file == spec_file and not command.namespace
    for marked in _texts(workbench, spec_file, target, name, stays):
        if stays:
            texts = {spec_file: spliced(outline.text, [Splice(*command.lines, marked)])}
        else:
            texts = {outline.file: spliced(outline.text, [removal(outline.text, *command.lines)])}
            spec_text = texts.get(spec_file, listed.text(spec_file))
            texts[spec_file] = workbench.appended_at_root(spec_file, spec_text, marked)
        kept = Original(outline.file, original, marked, None if stays else anchor_before(outline, command))
        yield with_original(listed.with_texts(texts), name, kept)


def _texts(workbench: Workbench, spec_file: str, target: Located, name: str, stays: bool) -> Iterator[str]:
    """The curator's own words if they can be kept, and otherwise the statement as Lean prints it."""
    text, command, definition = target.outline.text, target.command, target.definition
    doc = f"{definition.doc.of(text)}\n" if definition.doc else ""
    parts = name_parts(command.namespace)
    namespaces = dict.fromkeys([*(join_name(parts[: count + 1]) for count in range(len(parts))), *command.opened])
    wrappers = text[command.span.start : definition.span.start]
    openings = [wrappers] if stays or not namespaces else [wrappers, f"open {' '.join(namespaces)} in\n{wrappers}"]
    if openings[1:] and _namespaces_relied_on(workbench, target) - workbench.opened_at_root(spec_file):
        openings.reverse()
    if definition.takes_impl:
        own = _renamed_spec(workbench, target, name)
        yield from (opening + own for opening in openings)
        return
    header = f"{doc}def {name} (impl : RepoImpl) : Prop :=\n"
    if written := _written_statement(workbench, target):
        yield from (f"{opening}{header}  {written}\n" for opening in openings)
    if target.meaning.restated:
        yield f"{header}  {indented(target.meaning.restated, 2)}\n"


def _namespaces_relied_on(workbench: Workbench, target: Located) -> set[str]:
    """Those without which the statement's names would be unknown, or would mean something else."""
    text, routes = target.outline.text, workbench.routes
    written = [
        (use.constant, use.span.of(text))
        for use in target.stated_references
        if use.constant not in routes and "." not in text[use.span.start - 1 : use.span.start + 1]
    ]
    return {constant.removesuffix(f".{word}") for constant, word in written if constant.endswith(f".{word}")}


def _renamed_spec(workbench: Workbench, target: Located, name: str) -> str:
    """For a definition that has the form of a spec already."""
    outline, definition = target.outline, target.definition
    parameter = impl_parameter(outline, definition)
    if parameter:
        routes = {constant: parameter + route.removeprefix("impl") for constant, route in workbench.routes.items()}
    else:
        routes = {}
    splices = [
        Splice(*definition.identifier, name),
        *(through_impl(outline, target.command, definition.span, routes) or []),
    ]
    return terminated(spliced(outline.text[: target.command.lines.end], splices)[definition.span.start :])


def _written_statement(workbench: Workbench, target: Located) -> str | None:
    outline, definition, meaning = target.outline, target.definition, target.meaning
    statement = definition.type if definition.is_proof else definition.value
    if statement is None or meaning.unwritten_binders or meaning.universes or meaning.through_helper:
        return None

    def rewritten(span: Span) -> str | None:
        splices = through_impl(outline, target.command, span, workbench.routes)
        return None if splices is None else spliced(outline.text[: span.end], splices)[span.start :]

    binders, claim = rewritten(definition.binders) if definition.binders else "", rewritten(statement)
    if binders is None or claim is None or not (definition.is_proof or claim.startswith(":=")):
        return None
    claim = claim.removeprefix(":=").strip()
    if not binders:
        return claim
    fits = "\n" not in binders + claim and len(binders + claim) < _LINE_WIDTH
    return f"∀ {binders}, {claim}" if fits else f"∀ {binders},\n    {claim}"
