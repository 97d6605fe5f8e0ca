"""What surrounds each declaration of a Coq file: its sections' variables, its implicit arguments, and its scope."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from studio.sources.coq import SYNTAX, command_at, sentences
from studio.sources.scanning import Scanner, SourceToken
from studio.translate.coq.parser import CoqParser
from studio.translate.parsing import Expr
from studio.translate.refusal import RefusalError

_ASSUMING = ("Variable", "Variables", "Hypothesis", "Hypotheses", "Context")


@dataclass(frozen=True)
class Context:
    variables: tuple[Expr, ...] = ()  # binders
    counts_in_z: bool = False
    infers_implicits: bool = False
    problem: str = ""


@dataclass
class FileFacts:
    contexts: dict[int, Context] = field(default_factory=dict)  # by the offset of a command
    implicits: dict[str, set[str]] = field(default_factory=dict)  # by a name that `Arguments` is given for
    notations: set[str] = field(default_factory=set)  # the symbols that the file gives a meaning of its own


def read_facts(text: str) -> FileFacts:
    facts, stack, scanner = FileFacts(), [Context()], Scanner(text, SYNTAX)
    for sentence in sentences(scanner):
        command = sentence[command_at(sentence) :]
        words, current = [*(token.text for token in command), "", ""], stack[-1]  # a command may be cut short
        facts.contexts[command[0].start] = current
        if words[0] in ("Section", "Module") and ":=" not in words:
            has_parameters = "(" in words or "Type" in words
            stack.append(replace(current, problem="it is in a module with parameters") if has_parameters else current)
        elif words[0] == "End" and len(stack) > 1:
            stack.pop()
        elif words[0] in _ASSUMING:
            stack[-1] = _with_variables(current, scanner.source(command[1:]), command[0].line)
        elif words[:2] in (["Open", "Scope"], ["Close", "Scope"]) and words[2] in ("Z_scope", "nat_scope"):
            stack[-1] = replace(current, counts_in_z=(words[0], words[2]) == ("Open", "Z_scope"))
        elif words[:2] == ["Open", "Scope"] and words[2] in ("N_scope", "positive_scope", "Q_scope", "R_scope"):
            stack[-1] = replace(current, problem=f"its numbers are those of `{words[2]}`")
        elif words[1:3] == ["Implicit", "Arguments"]:
            stack[-1] = replace(current, infers_implicits=words[0] == "Set")
        elif words[0] == "Arguments":
            facts.implicits[words[1]] = _bracketed(command)
        elif words[0] in ("Notation", "Infix"):
            facts.notations |= set(words[1].strip('"').replace("'", "").split())
    return facts


def _with_variables(context: Context, text: str, line: int) -> Context:
    with suppress(RefusalError):
        parser = CoqParser(text, line)
        binders = parser.binders()
        if parser.peek() == ".":
            return replace(context, variables=(*context.variables, *binders))
    return replace(
        context, problem=f"the assumption on line {line} cannot be translated yet, and would be lost as a premise"
    )


def _bracketed(command: list[SourceToken]) -> set[str]:
    """The names in brackets, and their positions."""
    found, position, is_inside = set(), 0, False
    for token in command[2:]:
        is_inside = token.text in ("[", "{") or (is_inside and token.text not in ("]", "}"))
        if token.is_word:
            found |= {token.text if token.text != "_" else str(position)} if is_inside else set()
            position += 1
    return found
