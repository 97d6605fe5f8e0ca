"""Values that the worker gives, and that reports keep as they are."""

from dataclasses import dataclass
from textwrap import indent

# Variables with the Lean text of their values.
Assignment = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Fact:
    """A comparison inside a spec, as it came out on a counterexample."""

    text: str
    holds: bool
    values: Assignment


@dataclass(frozen=True)
class Lemma:
    """A theorem that a found proof rests on, as Lean text."""

    name: str
    statement: str
    script: str

    @property
    def text(self) -> str:
        is_short = len(self.name + self.statement) < 100 and "\n" not in self.statement
        statement = f" {self.statement}" if is_short else f"\n{indent(self.statement, '    ')}"
        return f"theorem {self.name} :{statement} := by\n{indent(self.script, '  ')}"


@dataclass(frozen=True)
class Type:
    text: str
    head: str | None = None
    arguments: tuple["Type", ...] = ()


@dataclass(frozen=True)
class Parameter:
    name: str  # may be empty
    type: Type
    fixed: str = ""  # what is given for a type parameter


@dataclass(frozen=True)
class Signature:
    parameters: tuple[Parameter, ...]
    result: Type

    @property
    def inputs(self) -> list[Parameter]:
        return [parameter for parameter in self.parameters if not parameter.fixed]

    def applied(self, function: str, arguments: list[str]) -> str:
        """The text of a call. Each argument must be able to stand as one."""
        given = iter(arguments)
        return " ".join([function, *(parameter.fixed or next(given) for parameter in self.parameters)])
