"""The one printer of the intermediate form as Lean."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from studio.translate import ir
from studio.translate.layout import NEWLINE, SPACE, Layout, LineGroup, filled, render, separated
from studio.translate.quoting import doc_comment, quoted

_ATOM, _APPLICATION, _OPEN = 1024, 1000, 10
_LEFT = {"++": 65, "+": 65, "-": 65, "*": 70, "/": 70, "%": 70, "<<<": 75, ">>>": 75, "&&&": 60, "^^^": 58, "|||": 55}
_LEFT |= {"&&": 35, "||": 30}
_RIGHT = {"→": 25, "∨": 30, "∧": 35, "::": 67, "^": 75}
_DECREASING = "decreasing_by all_goals first | omega | decreasing_tactic | grind"


def type_text(type_: ir.LeanType, level: int = 0) -> str:
    if type_.name in ("×", "→"):
        own = 35 if type_.name == "×" else 25
        *first, last = type_.arguments
        text = f" {type_.name} ".join([*(type_text(binder, own + 1) for binder in first), type_text(last, own)])
    else:
        own = _APPLICATION if type_.arguments else _ATOM
        text = " ".join([type_.name, *(type_text(argument, _ATOM) for argument in type_.arguments)])
    return f"({text})" if own < level else text


def binder_texts(binders: Sequence[ir.Binder]) -> list[str]:
    return [
        f"{brackets[0]}{names}{' : ' if names else ''}{type_text(type_)}{brackets[1]}"
        for (type_, brackets, _), run in groupby(
            binders, key=lambda binder: (binder.type, binder.brackets, binder.type == ir.HOLE and id(binder))
        )
        for names in [" ".join(binder.name for binder in run).strip()]
    ]


def signature_text(definition: ir.Def) -> str:
    return " → ".join([*binder_texts(definition.binders), type_text(definition.result)])


@dataclass(frozen=True)
class Printer:
    routes: Mapping[str, str] = field(default_factory=dict)  # what stands for some of the drafted declarations

    def text(self, term: ir.Term) -> str:
        return render(self._term(term))

    def declaration(self, declared: ir.Declared) -> str:
        binders: list[Layout] = [*binder_texts(declared.binders)]
        if isinstance(declared, ir.Inductive):
            return doc_comment(declared.doc) + render(self._inductive(declared, binders)) + "\n"
        header = LineGroup(
            filled(
                [
                    declared.keyword,
                    declared.name,
                    *binders,
                    ":=" if declared.result == ir.HOLE else f": {type_text(declared.result)} :=",
                ]
            ),
            4,
        )
        whole = [header, self._after_arrow(declared.body, own_line=True), self._measure(declared, [])]
        return doc_comment(declared.doc) + render(whole) + "\n"

    def api_body(self, definition: ir.Def) -> str:
        """What follows `def name : Signature :=`."""
        names = [binder.name or "_" for binder in definition.binders]
        bound = [binder.name for binder in definition.binders if binder.brackets == "()"]
        used = ir.mentioned(definition.body) | {
            node.text for node in ir.nodes(definition.body) if isinstance(node, ir.Name)
        }
        hidden = [binder for binder in definition.binders if binder.brackets != "()"]
        bound = [*binder_texts(hidden), *bound] if used & {binder.name for binder in hidden} else bound
        body = (
            [f"fun {' '.join(bound)} =>", self._after_arrow(definition.body)] if bound else self._term(definition.body)
        )
        return render([body, self._measure(definition, names)], 2) + "\n"

    def _measure(self, definition: ir.Def, names: list[str]) -> Layout:
        if definition.measure is None:
            return ""
        calls = (
            node
            for node in ir.nodes(definition.body)
            if isinstance(node, ir.Apply) and node.function == ir.Const(definition.name)
        )
        used = {node.name for call in calls for node in ir.nodes(call.arguments) if isinstance(node, ir.Const)} - {
            definition.name
        }
        tactic = f"{_DECREASING} [{', '.join(['List.length_pos_iff', *sorted(used)])}]"
        arrow = f"{' '.join(names)} => " if names else ""
        return [NEWLINE, f"termination_by {arrow}", self._term(definition.measure), NEWLINE, tactic]

    def _inductive(self, declared: ir.Inductive, binders: list[Layout]) -> Layout:
        lines: list[Layout] = []
        for constructor in declared.constructors:
            if declared.is_structure:
                lines += [f"{binder.name} : {type_text(binder.type)}" for binder in constructor.fields]
            else:
                rule: Layout = [" :", SPACE, self._term(constructor.conclusion)] if constructor.conclusion else ""
                lines.append(LineGroup([" ".join(["|", constructor.name, *binder_texts(constructor.fields)]), rule], 4))
        lines += [f"deriving {', '.join(declared.deriving)}"] if declared.deriving else []
        sort: list[Layout] = [f": {type_text(declared.sort)}"] if declared.sort else []
        keyword = "structure" if declared.is_structure else "inductive"
        return [LineGroup(filled([keyword, declared.name, *binders, *sort, "where"]), 4), self._indented(lines)]

    def _indented(self, lines: list[Layout]) -> Layout:
        return LineGroup([[NEWLINE, line] for line in lines])

    def _after_arrow(self, term: ir.Term, *, own_line: bool = False) -> Layout:
        """A `do` stays on the line that leads to it."""
        if isinstance(term, ir.Do):
            return [" ", self._term(term)]
        return LineGroup([NEWLINE if own_line else SPACE, self._term(term)])

    def _term(self, term: ir.Term, level: int = 0) -> Layout:
        own, layout = self._bare(term)
        return ["(", LineGroup(layout, 1) if own <= _OPEN else layout, ")"] if own < level else layout

    def _bare(self, term: ir.Term) -> tuple[int, Layout]:
        match term:
            case ir.Name(text):
                return _ATOM, text
            case ir.Const(name):
                route = self.routes.get(name, name)
                return _APPLICATION if " " in route else _ATOM, route
            case ir.Number(value):
                return _ATOM if value >= 0 else 74, hex(value) if abs(value) >> 10_000 else str(value)
            case ir.Text(value, is_char):
                return _ATOM, quoted(value, "'" if is_char else '"')
            case ir.TypeTerm(type_):
                return 25 if type_.arguments else _ATOM, type_text(type_)
            case ir.Apply(function, arguments):
                parts = [self._term(function, _APPLICATION), *(self._term(argument, _ATOM) for argument in arguments)]
                return _APPLICATION, LineGroup(filled(parts))
            case ir.Idiom():
                return self._idiom(term)
            case ir.Infix(operator, left, right):
                own = _LEFT.get(operator) or _RIGHT.get(operator) or (20 if operator == "↔" else 50)
                # Brackets keep `a → b ↔ c` from being misread.
                tighter = 26 if operator == "↔" else own + 1
                last = _OPEN if operator == "→" and isinstance(right, ir.Quantified) else own
                first = self._term(left, own if operator in _LEFT else tighter)
                second = self._term(right, last if operator in _RIGHT else tighter)
                return own, [first, f" {operator}", LineGroup([SPACE, second], 0 if operator in ("∧", "∨") else 2)]
            case ir.Prefix(operator, operand):
                own, inner = (40, 51) if operator == "¬" else (74, _APPLICATION if operator == "-" else _ATOM)
                return own, [operator, self._term(operand, inner)]
            case ir.Bracketed(brackets, items):
                return _ATOM, LineGroup([brackets[0], filled([self._term(item) for item in items], ","), brackets[1]])
            case ir.Record(assigned, base):
                entries: list[Layout] = [[f"{name} := ", LineGroup(self._term(value))] for name, value in assigned]
                start: Layout = [self._term(base, _APPLICATION), " with "] if base else ""
                return _ATOM, ["{ ", start, LineGroup(filled(entries, ","), 0, aligns=True), " }"]
            case ir.Ascribed(inner_term, type_):
                return _ATOM, ["(", LineGroup(self._term(inner_term), 1), f" : {type_text(type_)})"]
            case ir.Matches(pattern, value):
                return _ATOM, ["let ", self._term(pattern), " := ", LineGroup(self._term(value))]
            case ir.Lifted(action):
                return _ATOM, ["(← ", LineGroup(self._term(action)), ")"]
        return _OPEN, self._open(term)

    def _idiom(self, term: ir.Idiom) -> tuple[int, Layout]:
        words: list[Layout] = []
        for word in term.template.split(" "):
            pieces = re.split(r"([$@]\d)", word)
            words.append(
                [
                    self._term(term.terms[int(piece[1])], _ATOM if piece[0] == "$" else 0) if index % 2 else piece
                    for index, piece in enumerate(pieces)
                ]
            )
        outermost = term.template
        while (shorter := re.sub(r"\([^()]*\)|\[[^][]*\]|\"[^\"]*\"|' '", "x", outermost)) != outermost:
            outermost = shorter
        is_open = re.search(r"(^| )([^\w$ ]+|fun|if|matches)( |$)|@", outermost)
        return _OPEN if is_open else _APPLICATION if " " in outermost else _ATOM, LineGroup(separated(" ", words))

    def _open(self, term: ir.Term) -> Layout:
        """The terms that reach as far right as they can."""
        match term:
            case ir.Lambda(patterns, body):
                return [
                    "fun ",
                    separated(" ", [self._term(part, _ATOM) for part in patterns]),
                    " =>",
                    self._after_arrow(body),
                ]
            case ir.Quantified(quantifier, binders, body, domain):
                head = [quantifier, *binder_texts(binders), *([self._term(domain, 51)] if domain else [])]
                return [LineGroup(filled(head), 4), ",", self._after_arrow(body)]
            case ir.Let(pattern, type_, value, body):
                declared = self._step(ir.Declare(pattern, type_, value))
                return LineGroup([declared, NEWLINE, self._term(body)], 0, aligns=True)
            case ir.If():
                parts: list[Layout] = []
                while isinstance(term, ir.If):
                    parts += [
                        "if ",
                        LineGroup(self._term(term.condition, 11), 4),
                        " then",
                        self._after_arrow(term.then),
                        SPACE,
                        "else ",
                    ]
                    term = term.otherwise
                return LineGroup([*parts[:-1], "else", self._after_arrow(term)], 0, aligns=True)
            case ir.Match(subjects, arms):
                lines: list[Layout] = [["match ", self._listed(subjects), " with"]]
                lines += [["| ", self._listed(patterns), " =>", self._after_arrow(body)] for patterns, body in arms]
                return LineGroup(separated(NEWLINE, lines), 0, aligns=True)
            case ir.Do((ir.Return(value),), False):
                return LineGroup(["do", SPACE, "return ", LineGroup(self._term(value))])
            case ir.Do(steps, is_pure):
                return ["Id.run do" if is_pure else "do", self._block(steps)]
        raise TypeError(term)

    def _listed(self, terms: Sequence[ir.Term]) -> Layout:
        return LineGroup(filled([self._term(term, 11) for term in terms], ","), 4)

    def _block(self, steps: ir.Block) -> Layout:
        return self._indented([self._step(step) for step in steps] or ["pure ()"])

    def _step(self, step: ir.Step) -> Layout:
        match step:
            case ir.Declare(pattern, type_, value, is_mutable):
                typed = "" if type_ == ir.HOLE else f" : {type_text(type_)}"
                return ["let mut " if is_mutable else "let ", self._term(pattern), typed, self._assigned(value)]
            case ir.Assign(pattern, value):
                return [self._term(pattern), self._assigned(value)]
            case ir.Perform(action):
                return LineGroup(self._term(action))
            case ir.Return(value):
                return ["return ", LineGroup(self._term(value))]
            case ir.Branch(condition, then, otherwise):
                is_short = len(then) == 1 and isinstance(then[0], ir.Perform | ir.Return) and not otherwise
                first = LineGroup([SPACE, self._step(then[0])]) if is_short else self._block(then)
                head: Layout = ["if ", LineGroup(self._term(condition, 11), 4), " then", first]
                if len(otherwise) == 1 and isinstance(otherwise[0], ir.Branch):
                    return [head, NEWLINE, "else ", self._step(otherwise[0])]
                return [head, NEWLINE, "else", self._block(otherwise)] if otherwise else head
            case ir.Try(body, handlers):
                arms: list[Layout] = [[f"| {pattern} =>", self._block(steps)] for pattern, steps in handlers]
                return ["try", self._block(body), NEWLINE, "catch", self._indented(arms)]
        raise TypeError(step)

    def _assigned(self, value: ir.Term) -> Layout:
        if isinstance(value, ir.Lifted) and isinstance(value.action, ir.Apply | ir.Idiom):
            return [" ←", self._after_arrow(value.action)]
        return [" :=", self._after_arrow(value)]
