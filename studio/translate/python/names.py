"""Names that start outside a function: the source's functions, classes and constants, and Python's own."""

import ast

from studio.sources.declarations import ItemKind
from studio.translate.python import types as t
from studio.translate.python import values as v
from studio.translate.python.frame import Frame
from studio.translate.python.lifting import as_definition
from studio.translate.python.meanings import Meaning, unmangled
from studio.translate.python.values import Value
from studio.translate.refusal import RefusalError


def value_of(frame: Frame, meaning: Meaning, written: str) -> Value:
    if meaning.kind == "missing":
        raise RefusalError("; ".join(filter(None, [f"`{unmangled(written)}` is not defined here", meaning.text])))
    return frame.world.constant(meaning) if meaning.kind == "value" else v.static(meaning)


def outer_meaning(frame: Frame, name: str) -> Meaning:
    own = frame.function.routine.meaning
    if inner := frame.function.inner.get(name):
        return Meaning("function", f"{own.file}:{inner.node.lineno}", own.path, name, own.file, inner.node.lineno)
    return frame.world.observer.member(own, f"^{name}")


def outer_value(frame: Frame, name: str) -> Value:
    meaning = outer_meaning(frame, name)
    if name in frame.function.inner and frame.function.inner[name].captured:
        raise RefusalError(f"the inner function `{name}` is used as a value, and holds variables")
    if _changes(frame, frame.file, name) and meaning.kind != "class":
        if meaning.kind == "value":
            frame.wish("global", name)
        frame.inferred.assumed.add(f"`{name}` stays as it is at import")
    elif meaning.kind == "value" and not frame.world.observer.item_named(frame.file, name):
        items = (it for it in frame.world.observer.catalogue.keys if it.name == name and it.kind is ItemKind.CONSTANT)
        is_mutable = t.is_mutable(frame.world.constant(meaning).type)
        if is_mutable and any(_changes(frame, item.file, name) for item in items):
            raise RefusalError(f"`{name}` is a variable of another module, which changes it")
    return value_of(frame, meaning, name)


def member_value(frame: Frame, owner: Meaning, name: str) -> Value:
    """Of a module or a class."""
    meaning = frame.world.observer.member(owner, name)
    changing = name if owner.kind == "module" else owner.short_name
    if meaning.kind == "value" and _changes(frame, owner.file, changing):
        raise RefusalError(f"`{owner.name}.{unmangled(name)}` is shared, and may be changed by any call")
    return value_of(frame, meaning, f"{owner.name}.{unmangled(name)}")


def _changes(frame: Frame, file: str, name: str) -> bool:
    return file in frame.world.observer.catalogue.in_file and name in frame.world.observer.tree(file).changed_globals


def lambda_value(frame: Frame, node: ast.Lambda) -> Value:
    names = {part.id for part in ast.walk(node.body) if isinstance(part, ast.Name)} - {it.arg for it in node.args.args}
    if names & {*frame.function.variables, *frame.function.inner}:
        raise RefusalError("a `lambda` that holds variables is used as a value")
    own, text = frame.function.routine.meaning, ast.unparse(ast.fix_missing_locations(as_definition(node, "anonymous")))
    return v.static(Meaning("function", f"{own.key}:{text}", own.path, "anonymous", own.file, node.lineno, text=text))


def global_argument(frame: Frame, name: str, file: str) -> Value:
    """A module's variable, for a function that takes it."""
    if file != frame.file:
        raise RefusalError(f"it reaches `{name}`, a variable of another module, which changes it")
    if name not in frame.function.globals:
        frame.wish("global", name)
    assert name in frame.function.variables
    return frame.value(ast.Name(name, ast.Load()))
