"""Ghost variables and the statements that only serve a proof, all of which a draft leaves out."""

from collections.abc import Iterable

from studio.sources.declarations import ItemKind
from studio.translate.parsing import Expr
from studio.translate.verified import places
from studio.translate.verified.scope import GHOST, Scope
from studio.translate.verified.syntax import Symbol


def declare(scope: Scope, names: Iterable[str]) -> None:
    scope.locals |= dict.fromkeys(names, GHOST)


def _is_ghost(scope: Scope, place: Expr) -> bool:
    return scope.locals.get(places.split(place)[0].text) is GHOST


def _callee(scope: Scope, node: Expr) -> Symbol | None:
    if node.op != "call":
        return None
    root, path = places.split(node.args[0].args[0] if node.args[0].op == "generic" else node.args[0])
    is_global = root.op == "name" and root.text not in scope.locals
    found = scope.world.names.value_named([part.text for part in (root, *path)], scope.item) if is_global else None
    return found if isinstance(found, Symbol) else None


def is_ghost_declaration(scope: Scope, node: Expr) -> bool:
    """Dafny makes a variable ghost if its first value is. A call may have an effect, so it is never taken for one."""
    value = node.args[2]
    is_inferred = value.op != "call" and any(scope.locals.get(name) is GHOST for name in value.names)
    return node.text == "ghost" or (is_inferred and not scope.world.names.is_rust)


def only_proves(scope: Scope, node: Expr) -> bool:
    """Of a Dafny statement, whose tests have no effects. Its own test may then be ghost too."""
    if scope.world.names.is_rust:
        return False
    match node.op:
        case "assign":
            target = node.args[0]
            return all(_is_ghost(scope, part) for part in (target.args if target.op == "tuple" else [target]))
        case "call":
            return (callee := _callee(scope, node)) is not None and callee.declaration.kind is ItemKind.LEMMA
        case "if" | "match":
            return all(only_proves(scope, arm) for arm in node.args[1:])
        case "case" | "while" | "for":
            return only_proves(scope, node.args[2])
        case "block":
            return _block_only_proves(scope, node)
    return False


def _block_only_proves(scope: Scope, block: Expr) -> bool:
    with scope.nested():
        for statement in block.args:
            if statement.op == "declare" and (statement.text == "ghost" or statement.args[2].op != "call"):
                declare(scope, statement.args[0].names)  # nothing that stays can read it
            elif not only_proves(scope, statement):
                return False
    return True


def without_ghost_targets(scope: Scope, assignment: Expr) -> tuple[Expr, Expr]:
    """The target and the source. A method's ghost results are left out of its draft already."""
    target, source = assignment.args
    kept = [at for at, part in enumerate(target.args) if not _is_ghost(scope, part)]
    if target.op != "tuple" or len(kept) == len(target.args):
        return target, source

    def reduced(whole: Expr) -> Expr:
        parts = tuple(whole.args[at] for at in kept)
        return parts[0] if len(parts) == 1 else Expr("tuple", parts, line=whole.line)

    return reduced(target), reduced(source) if source.op == "tuple" else source
