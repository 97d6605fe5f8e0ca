"""A function's code, wherever it comes from: the source, a mixin, a stand-in, or a generated method."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from studio.sources.declarations import SourceItem
from studio.translate.python.lifting import Inner, as_definition
from studio.translate.python.meanings import Meaning
from studio.translate.python.observing import Observer
from studio.translate.refusal import RefusalError, SupersededError


@dataclass(frozen=True)
class Routine:
    meaning: Meaning
    node: ast.FunctionDef = field(compare=False)
    item: SourceItem | None = field(default=None, compare=False)
    outer: Mapping[str, Inner] = field(default_factory=dict, compare=False)  # of an inner function: those it can call
    makes: Meaning | None = None  # the class, where an `__init__` stands for the whole construction

    @property
    def name(self) -> str:
        return self.item.name if self.item else self.meaning.name


def routine_of(observer: Observer, meaning: Meaning, makes: Meaning | None = None) -> Routine:
    node: ast.stmt | None
    if meaning.kind != "function":
        raise RefusalError(f"`{meaning.name or meaning.path[-1]}` is not written in Python here")
    if meaning.text:
        node = ast.increment_lineno(ast.parse(meaning.text), max(meaning.line - 1, 0)).body[0]
    elif meaning.short_name == "<lambda>" and (found := observer.tree(meaning.file).lambdas.get(meaning.line)):
        node = as_definition(found, "anonymous")
    else:
        node = observer.tree(meaning.file).definitions.get(meaning.line)
    if not isinstance(node, ast.FunctionDef):
        raise RefusalError(f"`{meaning.name}` is not a plain function")
    return Routine(meaning, node, None if meaning.text else observer.item_of(meaning), makes=makes)


def constructor_of(observer: Observer, class_: Meaning) -> Routine:
    maker, initializer = (observer.member(class_, name) for name in ("__new__", "__init__"))
    if "tuple" in class_.lineage or (maker.kind, initializer.kind) == ("function", "builtin"):
        return routine_of(observer, maker)
    if initializer.kind == "builtin":
        text = "def __init__(self): pass"
        initializer = Meaning("function", "object.__init__", initializer.path, "__init__", class_.file, text=text)
    return routine_of(observer, initializer, class_)


def chosen_routine(observer: Observer, item: SourceItem, *, to_call: bool = False) -> tuple[Routine, Meaning | None]:
    """Of a function or a method that is called from outside, with the class of a method.

    One that a decorator has changed is given only `to_call`, since its code no longer says what it does.
    """
    owner, node = observer.owner_of(item), observer.node_of(item)
    if "." in item.name and owner is None:
        raise RefusalError("it is inside another function, and is drafted with that one")
    meaning, class_ = observer.meaning_of(item), observer.meaning_of(owner) if owner else None
    if not isinstance(node, ast.FunctionDef):
        raise RefusalError("only plain functions are drafted")
    if (meaning.file, meaning.line) != (item.file, item.first_line):
        if (rival := observer.item_of(meaning)) and rival.name == item.name:
            raise SupersededError(f"the definition at line {rival.line} is the one in force")
        if meaning.kind == "missing":
            raise RefusalError("; ".join(filter(None, ["it is not defined once its module is loaded", meaning.text])))
        if not node.decorator_list:
            raise RefusalError("another definition takes its place once its module is loaded")
        if to_call:
            return Routine(replace(meaning, file=item.file), node, item), class_
        raise RefusalError(f"the decorator `{ast.unparse(node.decorator_list[0])}` changes what it does")
    return routine_of(observer, meaning, class_ if node.name == "__init__" else None), class_
