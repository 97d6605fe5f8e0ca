"""Elaborate a caller's text where the task's specs stand, or say what is wrong with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from textwrap import dedent, indent

from msgspec import structs

from studio.checks.elaborated import ElaboratedTask
from studio.errors import InputError
from studio.lean.environment import Environment
from studio.lean.protocol import DescribeText, Problem
from studio.lean.worker import reply_of
from studio.repairs.syntax import Scope
from studio.repairs.trials import Trials
from studio.task.document import digest
from studio.task.tokens import DECLARING_KEYWORDS, code_tokens

LONGEST_TEXT = 50_000


@dataclass(frozen=True)
class Definition:
    """A definition whose value the caller wrote, after any helpers that it needs."""

    name: str
    signature: str  # between the name and `:=`
    value: str
    helpers: str
    value_is: str  # the caller's word for the value, under which its errors are placed

    def __post_init__(self) -> None:
        if max(len(self.value), len(self.helpers)) > LONGEST_TEXT:
            raise InputError(f"it is longer than the limit of {LONGEST_TEXT:,} characters", self.value_is)
        words = [token.text for token in code_tokens(self.value)]
        if not words:
            raise InputError("it is empty", self.value_is)
        if words[0] in DECLARING_KEYWORDS:
            raise InputError("give only a term: what would follow the `:=` of its definition", self.value_is)

    @property
    def header(self) -> str:
        return f"def {self.name} {self.signature}"

    @property
    def helper_lines(self) -> list[str]:
        return dedent(self.helpers).rstrip().splitlines()

    @property
    def own_text(self) -> str:
        value = "\n".join(self.value.rstrip().splitlines())
        return f"{self.header} :=\n{indent(dedent(value), '  ')}\n"

    def error(self, problem: Problem, first_line: int) -> InputError:
        """Place a problem in the caller's own text, which begins at `first_line` of what was elaborated."""
        line, helpers = problem.line - first_line + 1, len(self.helper_lines)
        has_own_end = any(token.text == "end" for token in code_tokens(f"{self.helpers}\n{self.value}"))
        # Lean meets the `end` of the section that the text is put in.
        message = problem.message if has_own_end else problem.message.replace("token 'end'", "end of the text")
        if 0 < line <= helpers:
            return InputError(message, "helpers", line)
        return InputError(message, self.value_is, min(max(line - helpers - 1, 1), self.own_text.count("\n") - 1))


@dataclass(frozen=True)
class Stated:
    text: str  # to be elaborated after the task
    opens: tuple[str, ...]  # the `open` commands that it was read under
    environment: Environment  # the task's, with what the text declares


async def state(trials: Trials, definition: Definition, files: Sequence[str]) -> Stated:
    """Elaborate a definition with the names that one of some files can use: the first under which it has no error."""
    require_elaborated(trials.elaborated)
    errors: dict[tuple[str, ...], list[InputError]] = {}
    for file in files or [""]:
        opens = await _opens(trials, file) if file else ()
        if opens in errors:
            continue
        text = Scope(opens, ()).around("\n".join([*definition.helper_lines, definition.own_text]))
        described = reply_of(await trials.elaborated.ask(DescribeText(text), subject=definition.value_is))
        if not described.problems:
            if all(declared.name != definition.name for declared in described.declarations):
                raise InputError("they must close each namespace that they open", "helpers")
            own = {it.name: structs.replace(it, spelling=digest(it.spelling)) for it in described.declarations}
            declarations = {**trials.environment.declarations, **own}
            return Stated(text, opens, replace(trials.environment, declarations=declarations))
        errors[opens] = [definition.error(problem, len(opens) + 2) for problem in described.problems]
    # The wrong scope adds unknown names to the real errors.
    raise min(errors.values(), key=len)[0]


def require_elaborated(elaborated: ElaboratedTask) -> None:
    manifest = elaborated.task.manifest
    for error in elaborated.build.errors:
        if error.file not in (manifest.test, manifest.hub):
            raise InputError(f"mend this first: {error.message}", error.file, error.line)
    if elaborated.environment.harness is None:
        raise InputError(f"mend this first: {elaborated.environment.harness_problem}", manifest.harness)


async def _opens(trials: Trials, file: str) -> tuple[str, ...]:
    """The `open` commands that give the names which a file's last declaration could use."""
    last = next(reversed(trials.environment.in_file(file)), None)
    parsed = await trials.parsed(file)
    opens, namespace = [], list[str]()
    for command in parsed.scope_at(parsed.command_at(last.line).start if last else len(parsed.text)).opening:
        keyword, *rest = command.split()
        if keyword == "open":
            opens.append(" ".join([keyword, *rest]))
        for part in rest[0].split(".") if keyword == "namespace" else ():
            namespace.append(part)
            opens.append(f"open {'.'.join(namespace)}")
    return tuple(opens)
