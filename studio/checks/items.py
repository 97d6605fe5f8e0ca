"""Each API and spec as the curator reads and reviews it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any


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
        return [each for each in self.parameters if not each.fixed]

    def applied(self, function: str, arguments: list[str]) -> str:
        """Each argument must be able to stand as one."""
        given = iter(arguments)
        return " ".join([function, *(each.fixed or next(given) for each in self.parameters)])


@dataclass(frozen=True)
class Item:
    kind: str  # api or spec
    name: str
    lean_name: str
    file: str
    line: int
    description: str
    basis: str  # changes with its description, and with its meaning
    apis: tuple[str, ...] = ()  # those that a spec speaks of
    statement: str = ""
    hints: tuple[str, ...] = ()
    signature: Signature | None = field(default=None, hash=False)
    meaning: str = ""  # a hash of it, elaborated, and of all that it rests on
    signature_meaning: str = ""


def signature_from_json(data: Mapping[str, Any]) -> Signature:
    parameters = (Parameter(each["name"], _type_from_json(each["type"]), each["fixed"]) for each in data["parameters"])
    return Signature(tuple(parameters), _type_from_json(data["result"]))


def item_from_json(data: dict[str, Any]) -> Item:
    signature = data["signature"] and signature_from_json(data["signature"])
    return replace(Item(**data), apis=tuple(data["apis"]), hints=tuple(data["hints"]), signature=signature)


def _type_from_json(data: Mapping[str, Any]) -> Type:
    return Type(data["text"], data["head"], tuple(map(_type_from_json, data["arguments"])))
