"""The reference's algorithm, left where a solver in codeproof mode can read it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from studio.checks.elaborated import ElaboratedTask
from studio.checks.findings import Code, Finding, QuickFix
from studio.checks.hiding import hideable, is_hidden
from studio.checks.vacuity import about_api
from studio.lean.bindings import BoundApi, api_definitions
from studio.lean.environment import Declaration, Environment
from studio.lean.protocol import FindResemblances, Resemblance
from studio.task.manifest import Mode
from studio.task.model import Task
from studio.task.render import graded_copy
from studio.task.tokens import Kind, code_tokens

_FEWEST_TELLING_TOKENS = 14


@dataclass(frozen=True)
class Leak:
    api: BoundApi
    source: Declaration
    is_called: bool  # and not just repeated


def find_leaks(
    task: Task, environment: Environment, apis: Sequence[BoundApi], resemblance: Mapping[str, Resemblance]
) -> Iterator[Leak]:
    api_names = api_definitions(apis)
    visible = {
        name: found
        for name, found in environment.declarations.items()
        if name not in api_names
        and found.kind in ("def", "partial")
        and not found.is_spec
        and not is_hidden(task, found)
    }
    codes = {name: found.code for name, found in resemblance.items() if found.code}
    by_code = {codes[name]: declaration for name, declaration in visible.items() if name in codes}
    for bound in apis:
        for name in _working_chain(bound, api_names, resemblance):
            if source := visible.get(name) or by_code.get(codes.get(name, "")):
                yield Leak(bound, source, is_called=name in visible)
                break


def _working_chain(bound: BoundApi, api_names: set[str], resemblance: Mapping[str, Resemblance]) -> list[str]:
    """The API's definition, the one that it hands its work to, and so on. Another API's code is not given away."""
    chain = [bound.declaration.name] if bound.declaration else []
    for name in chain:
        following = resemblance.get(name, Resemblance()).hands_to
        if following and following not in {*chain, *api_names}:
            chain.append(following)
    return chain


async def check_leaks(elaborated: ElaboratedTask) -> list[Finding]:
    if Mode.CODEPROOF not in elaborated.task.manifest.modes or not elaborated.environment.declarations:
        return []
    resemblance = await elaborated.reply(FindResemblances(), elaborated.keys.of_all_code()) or {}
    return list(_leak_findings(elaborated.task, elaborated.environment, elaborated.apis, resemblance))


def _leak_findings(
    task: Task, environment: Environment, apis: Sequence[BoundApi], resemblance: Mapping[str, Resemblance]
) -> Iterator[Finding]:
    leaks = list(find_leaks(task, environment, apis, resemblance))
    movable = hideable([leak.source for leak in leaks if leak.is_called], task, environment, apis) if leaks else []
    for leak in leaks:
        how = "hands its work to" if leak.is_called else "repeats"
        message = f"its code {how} `{leak.source.display_name}`, which the solver can read in {leak.source.file}"
        can_hide = leak.is_called and leak.source in movable
        yield about_api(Code.LEAK_REFERENCE, leak.api, message).fixed_by(QuickFix.HIDE_HELPERS if can_hide else None)
    elaborated = {found.file for found in environment.declarations.values()}
    shown = {
        path: _wording(file.text)
        for path, file in graded_copy(task, Mode.CODEPROOF).files.items()
        if file.is_text and path not in elaborated
    }
    api_names = api_definitions(apis)
    for bound in apis:
        if all(leak.api is not bound for leak in leaks):
            chain = [
                environment.declarations[name]
                for name in _working_chain(bound, api_names, resemblance)
                if name in environment.declarations
            ]
            bodies = [
                body for found in chain if (body := _wording(_body(task, found))).count(" ") > _FEWEST_TELLING_TOKENS
            ]
            if path := next((path for path, text in shown.items() if any(body in text for body in bodies)), None):
                yield about_api(
                    Code.LEAK_REFERENCE, bound, f"its code is repeated in {path}, which the solver can read"
                )


def _body(task: Task, declaration: Declaration) -> str:
    """What follows the header, less a leading `fun`, since a copy may have its binders in the header instead."""
    tokens = code_tokens(task.text(declaration.file))
    words = [token.text for token in tokens if declaration.line <= token.line <= declaration.last_line]
    start = next((index + 1 for index, word in enumerate(words) if word in (":=", "|")), len(words))
    if words[start : start + 1] == ["fun"] and "=>" in words[start:]:
        start = words.index("=>", start) + 1
    return " ".join(words[start:])


def _wording(text: str) -> str:
    """Tokens between single spaces, with each name replaced by its last part."""
    words = (token.text.rpartition(".")[2] if token.kind is Kind.WORD else token.text for token in code_tokens(text))
    return f" {' '.join(words)} "
