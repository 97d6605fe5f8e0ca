"""Python text for the methods that `dataclass` and `namedtuple` generate, which have no source of their own."""

from __future__ import annotations

import dataclasses
import inspect
from typing import Any

from .wire import FACTORIES

RECORD = "__record__"
_ORDERS = {"__lt__": "<", "__le__": "<=", "__gt__": ">", "__ge__": ">="}


def generated_text(owner: Any, function: Any) -> str:
    name = function.__name__
    if not function.__code__.co_filename.startswith("<string"):
        return ""
    if name == "__new__" and hasattr(owner, "_fields"):
        given = ", ".join(f"{field}={field}" for field in owner._fields)
        return f"def __new__({_parameters(function, {})}):\n return {RECORD}(_cls, {given})"
    if not dataclasses.is_dataclass(owner):
        return ""
    fields = dataclasses.fields(owner)
    if name == "__init__":
        return _initializer(owner, function, fields)
    compared = [field.name for field in fields if field.compare]
    if name == "__eq__":
        tests = ["isinstance(other, type(self))", *(f"self.{it} == other.{it}" for it in compared)]
        return f"def __eq__(self, other):\n return {' and '.join(tests)}"
    left, right = (", ".join(f"{side}.{it}" for it in compared) for side in ("self", "other"))
    return f"def {name}(self, other):\n return ({left}) {_ORDERS[name]} ({right})" if name in _ORDERS else ""


def _parameters(function: Any, made: dict[str, str]) -> str:
    """`...` stands for a default that is asked of the function itself."""
    parameters = inspect.signature(function).parameters.items()
    defaults = {name: "=None" if name in made else "" if it.default is it.empty else "=..." for name, it in parameters}
    named = [name + defaults[name] for name, it in parameters if it.kind is it.KEYWORD_ONLY]
    plain = [name + defaults[name] for name, it in parameters if it.kind is not it.KEYWORD_ONLY]
    return ", ".join([*plain, *(["*", *named] if named else ())])


def _initializer(owner: Any, function: Any, fields: Any) -> str:
    factories = {
        field.name: field.default_factory for field in fields if field.default_factory is not dataclasses.MISSING
    }
    made = {name: f"{factory.__name__}()" for name, factory in factories.items() if factory in FACTORIES.values()}
    if len(made) < len(factories):
        return ""
    lines = []
    for field in fields:
        name = field.name
        if field.init:
            lines.append(
                f"self.{name} = {made[name]} if {name} is None else {name}" if name in made else f"self.{name} = {name}"
            )
        elif name in made:
            lines.append(f"self.{name} = {made[name]}")
    lines += ["self.__post_init__()"] if hasattr(owner, "__post_init__") else []
    return "\n ".join([f"def __init__({_parameters(function, made)}):", *(lines or ["pass"])])
