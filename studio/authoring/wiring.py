"""An API's field in the bundle and in `canonical`. Other fields keep their text."""

from studio.errors import InputError
from studio.task.edit import Splice, spliced
from studio.task.manifest import Package
from studio.task.model import Task
from studio.task.source_text import line_end, line_start, terminated
from studio.task.tokens import Token, code_tokens

_OPENERS, _CLOSERS = "([{⟨", ")]}⟩"


def with_bundle_field(task: Task, package: Package, field: str, signature: str) -> str:
    text = terminated(task.text(package.bundle))
    header, body = _structure(task, package)
    column = body[0].column if body else header.column + 2
    end = line_end(text, body[-1].end if body else header.end)
    return f"{text[:end]}{' ' * column}{field} : {signature}\n{text[end:]}"


def without_bundle_field(task: Task, package: Package, field: str) -> str:
    text = task.text(package.bundle)
    header, body = _structure(task, package)
    starts = [index for index, token in enumerate(body) if token.column == body[0].column]
    for start, end in zip(starts, [*starts[1:], len(body)], strict=False):
        if body[start].text == field:
            # From the end of the field before, so that its doc comment goes too.
            first = line_end(text, body[start - 1].end if start else header.end)
            return text[:first] + text[line_end(text, body[end - 1].end) :]
    return text


def bundle_fields(task: Task, package: Package) -> list[str]:
    _, body = _structure(task, package)
    return [token.text for token in body if token.column == body[0].column]


def with_canonical_field(task: Task, package: Package, field: str, constant: str) -> str:
    file = task.manifest.harness
    text, tokens = task.text(file), code_tokens(task.text(file))
    assignment = f"{field} := {constant}"
    existing = [found for name in bundle_fields(task, package) if (found := _assignment(tokens, name, package))]
    if existing:
        first, last = max(existing)
        name, end = tokens[first], tokens[last].end
        if text[line_start(text, name.start) : name.start].strip():
            return spliced(text, [Splice(end, end, f", {assignment}")])
        comma = "," if any(tokens[index + 1].text == "," for _, index in existing if index + 1 < len(tokens)) else ""
        return spliced(text, [Splice(end, end, f"{comma}\n{' ' * name.column}{assignment}")])
    for index, token in enumerate(tokens):
        if [ahead.text for ahead in tokens[index : index + 4]] == [package.repo_impl_field, ":=", "{", "}"]:
            opener, closer = tokens[index + 2 : index + 4]
            entry = f" {assignment} " if opener.line == closer.line else f"\n{' ' * (token.column + 2)}{assignment}"
            return spliced(text, [Splice(opener.end, opener.end, entry)])
    raise InputError(
        f"cannot add to `canonical`: write its `{package.repo_impl_field}` with named fields, in braces", file
    )


def without_canonical_field(task: Task, package: Package, field: str) -> str:
    text = task.text(task.manifest.harness)
    tokens = code_tokens(text)
    found = _assignment(tokens, field, package)
    if found is None:
        return text
    first, last = found
    before, after = tokens[first - 1], tokens[last + 1 : last + 3]
    if before.text != "," and after and after[0].text == ",":
        return text[: tokens[first].start] + text[after[-1].start :]
    if before.text == "{" and before.line == tokens[first].line and after[0].text != "}":
        return text[: tokens[first].start] + text[after[0].start :]
    start = before.start if before.text == "," else max(before.end, line_start(text, tokens[first].start) - 1)
    return text[:start] + text[tokens[last].end :]


def _structure(task: Task, package: Package) -> tuple[Token, list[Token]]:
    """The bundle's `structure` keyword, and the tokens of its fields."""
    tokens = code_tokens(task.text(package.bundle))
    for index, keyword in enumerate(tokens[:-1]):
        if keyword.text == "structure" and f".{package.bundle_type}".endswith(f".{tokens[index + 1].text}"):
            body = []
            for token in tokens[index + 1 :]:
                if token.line > keyword.line and (token.column <= keyword.column or token.text == "deriving"):
                    break
                if token.line > keyword.line:
                    body.append(token)
            return keyword, body
    raise InputError(f"there is no `structure {package.bundle_type}`", package.bundle)


def _assignment(tokens: list[Token], field: str, package: Package) -> tuple[int, int] | None:
    """The first and last token of `field := value`, in this package's part of the harness if it has one."""
    starts = [index for index, token in enumerate(tokens[:-2]) if tokens[index + 1].text == ":="]
    section = next((index for index in starts if tokens[index].text == package.repo_impl_field), -1)
    matching = [index for index in starts if tokens[index].text == field and index != section]
    if not matching:
        return None
    first = next((index for index in matching if index > section), matching[0])
    last, depth = first + 1, 0
    for token in tokens[first + 2 :]:
        if depth == 0 and (
            token.text in (",", "}") or (token.line > tokens[first].line and token.column <= tokens[first].column)
        ):
            break
        depth += (token.text in _OPENERS) - (token.text in _CLOSERS)
        last += 1
    return first, last
