"""Change how specs reach an API: through `impl`, or by its name."""

from collections.abc import Mapping

from studio.authoring.outline import Definition, LeanCommand, Outline, Span
from studio.authoring.workbench import Workbench
from studio.task.edit import Splice, spliced
from studio.task.tokens import Kind, code_tokens, name_parts


def through_impl(
    outline: Outline, command: LeanCommand, within: Span, routes: Mapping[str, str]
) -> list[Splice] | None:
    """Replace each API's name by its route. None if one is called with dot notation, which no route can stand in."""
    uses = {
        reference.span: routes[reference.constant]
        for reference in command.references
        if reference.constant in routes and within.holds(reference.span)
    }
    words = {token.start for token in code_tokens(outline.text) if token.kind is Kind.WORD}
    if any(span.start not in words or outline.text[span.start - 1] == "." for span in uses):
        return None
    return [Splice(*span, route) for span, route in uses.items()]


def impl_parameter(outline: Outline, definition: Definition) -> str | None:
    words = [token.text for token in code_tokens(definition.binders.of(outline.text))] if definition.binders else []
    return words[1] if definition.takes_impl and words[:1] == ["("] and words[1] != "_" else None


def specs_through_impl(workbench: Workbench, constant: str, path: str) -> dict[str, str]:
    """New texts for the Spec files in which a definition that has an `impl` names the constant directly."""
    texts = {}
    short = name_parts(constant)[-1]
    for file in workbench.manifest.spec_files:
        if not workbench.build.is_built(workbench.manifest.harness) or file not in workbench.task.documents:
            continue
        words = {part for token in code_tokens(workbench.task.text(file)) for part in name_parts(token.text)}
        if not {short, "RepoImpl"} <= words:
            continue
        outline = workbench.outline(file)
        splices = [
            splice
            for command in outline.commands
            for definition in command.definitions
            if (parameter := impl_parameter(outline, definition))
            for splice in through_impl(outline, command, definition.span, {constant: f"{parameter}.{path}"}) or []
        ]
        if splices:
            texts[file] = spliced(outline.text, splices)
    return texts


def by_name(text: str, constants: Mapping[str, str]) -> str:
    """Replace each `anything.package.field` by the constant that `constants` gives for `package.field`."""
    splices = []
    for token in code_tokens(text):
        parts = token.text.split(".") if token.kind is Kind.WORD else []
        if constant := constants.get(".".join(parts[1:3])):
            splices.append(Splice(token.start, token.end, ".".join([constant, *parts[3:]])))
    return spliced(text, splices)
