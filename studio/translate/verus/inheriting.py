"""A clause of a trait's contract, as one of the function that implements it."""

from dataclasses import replace

from studio.translate.parsing import Expr
from studio.translate.verified.syntax import FunctionSyntax

_NAMING = ("name", "binder")


def inherited_clause(clause: Expr, inherited: FunctionSyntax, own: FunctionSyntax) -> Expr:
    """With the `impl`'s names for the parameters and the result, and without the lines of the trait's file."""
    pairs = zip((*inherited.parameters, *inherited.results), (*own.parameters, *own.results), strict=False)
    names = {old.name: new.name for old, new in pairs if old.name != new.name}
    words = {node.text for node in clause.walk() if node.op in _NAMING}
    is_captured = bool(words & (set(names.values()) - names.keys()))
    if is_captured or any(names[word] == "_" for word in words & names.keys()):
        return Expr("refused", text="its trait's contract cannot be put in the names of its parameters")

    def moved(node: Expr) -> Expr:
        if not node.line and not node.args:  # a marker, which is known by its identity
            return node
        text = names.get(node.text, node.text) if node.op in _NAMING else node.text
        return replace(node, args=tuple(map(moved, node.args)), text=text, line=0)

    return moved(clause)
