"""Markers: each slot that the grader expects is there once and in its place, and there are no others."""

from collections.abc import Iterator

from studio.checks.findings import Code, Finding, QuickFix, listed
from studio.task.manifest import MANIFEST
from studio.task.markers import AUX_KEYS, FILE_KEYS, NAMED_KEYS, Marker, Slot, slot_label
from studio.task.model import Task
from studio.task.render import sample_folders, scheduled_slots, unlisted_code_slots
from studio.task.source_text import header_end, offset_of_line
from studio.task.tokens import Kind, code_tokens, tokenize


def check_slots(task: Task) -> Iterator[Finding]:
    manifest = task.manifest
    for file in manifest.lean_files:
        markers = task.markup(file).markers
        if file in manifest.impl_files and file in task.documents:
            yield from _grammar(task, file)
            yield from _schedule(task, file)
        elif markers:
            yield _invalid(markers[0], file, "only Impl files have slots; the grader never applies this one")
    for file in task.files:
        if file in manifest.lean_files or file.startswith(sample_folders(manifest)):
            continue
        if shown := [slot for slot in task.markup(file).slots if _shows_code(task, file, slot)]:
            # Waivers name a finding by its subject, which is the first `code` slot if there is one.
            shown = [slot for slot in shown if slot.key == "code"] or shown
            names = listed([slot.name or slot.key for slot in shown])
            message = f"the manifest does not list this file, so solvers are shown the code of {names}"
            yield _invalid(shown[0], file, message)


def _shows_code(task: Task, file: str, slot: Slot) -> bool:
    if slot.key == "code" and file.endswith(".lean"):
        return True
    words = {token.text for token in code_tokens(slot.body(task.text(file)))}
    return slot.key in ("code", *AUX_KEYS) and bool(words - {"by", "sorry"})


def _invalid(place: Marker | Slot, file: str, message: str) -> Finding:
    line = place.line if isinstance(place, Marker) else place.start_line
    return Finding(Code.MARKER_INVALID, place.label, message, file, line)


def _grammar(task: Task, file: str) -> Iterator[Finding]:
    text, markup = task.text(file), task.markup(file)
    for problem in markup.problems:
        yield _invalid(problem.marker, file, problem.message)
    comment_lines = {
        token.line for token in tokenize(text) if token.kind is Kind.COMMENT and token.text.startswith("--")
    }
    code_lines = {token.line for token in code_tokens(text)}
    for marker in markup.markers:
        if marker.line not in comment_lines:
            yield _invalid(
                marker, file, "inside a string or block comment, where the grader still takes it for a marker"
            )
        elif marker.line in code_lines:
            yield _invalid(marker, file, "shares its line with code; a slot is only the lines between its markers")


def _schedule(task: Task, file: str) -> Iterator[Finding]:
    manifest, markup = task.manifest, task.markup(file)
    scheduled = scheduled_slots(manifest, file)
    seen = set()
    for slot in markup.slots:
        if slot.label in seen:
            yield _invalid(slot, file, "repeated; the grader keeps only the last")
        elif slot.key not in (*FILE_KEYS, *NAMED_KEYS, "solution"):
            yield _invalid(slot, file, f"`{slot.key}` is not a kind of slot")
        elif slot.key in NAMED_KEYS and slot.name is None:
            yield _invalid(slot, file, "needs `def=NAME`")
        elif (slot.key, slot.name) not in scheduled:
            finding = _invalid(slot, file, "not in the manifest, so the grader drops what a solver writes here")
            can_list = slot.key in ("code", "code_aux") and slot.name in unlisted_code_slots(task, file)
            yield finding.fixed_by(QuickFix.LIST_SLOTS if can_list else None)
        seen.add(slot.label)
    apis = [api for module, api in manifest.apis if module.impl == file]
    present = {marker.label for marker in markup.markers}
    for key in FILE_KEYS if apis else ():
        if key not in present:
            yield Finding(Code.MARKER_INVALID, key, "an Impl file with APIs needs this slot", file, 1)
    for api in apis:
        for label in (slot_label(key, api.name) for key in ("code_aux", "code")):
            if label not in present:
                message = f"`{api.name}` is listed, but {file} has no such slot"
                yield Finding(Code.MARKER_INVALID, label, message, MANIFEST, manifest.line_of(api.pointer))
        helpers, code = markup.find("code_aux", api.name), markup.find("code", api.name)
        if helpers and code and helpers.start_line > code.start_line:
            yield _invalid(helpers, file, "comes after the `code` slot, which therefore cannot use it")
    if imports_slot := markup.find("imports"):
        text = task.text(file)
        start, end = header_end(text), offset_of_line(text, imports_slot.start_line)
        if start > end or text[start:end].strip():
            yield _invalid(imports_slot, file, "must come right after the file's last import")
