"""What a name of the source stands for, as the running source says."""

from dataclasses import dataclass, field
from typing import Any

Path = tuple[str, ...]  # a file, and the steps that `inside/objects.py` lists


@dataclass(frozen=True)
class Meaning:
    """Two are equal if they are the same object."""

    kind: str  # missing, module, class, function, builtin, property, pattern, value, or any other object
    key: str = ""
    path: Path = field(default=(), compare=False)
    name: str = field(default="", compare=False)  # of a value or an object, that of its class
    file: str = field(default="", compare=False)  # absolute, if it is outside the source
    line: int = field(default=0, compare=False)  # of a pattern, its flags
    binding: str = field(default="", compare=False)  # `static` or `class`, for a method
    # A generated function's code, a pattern, the container that a class derives from, or why a name is missing.
    text: str = field(default="", compare=False)
    lineage: tuple[str, ...] = field(default=(), compare=False)  # of a class: its name and those of its bases
    value: Any = field(default=None, compare=False)  # as it came on the wire

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


def mangled(name: str, owner: str) -> str:
    """As Python spells a private name inside a class."""
    return f"_{owner.lstrip('_')}{name}" if owner and name.startswith("__") and not name.endswith("__") else name


def unmangled(name: str) -> str:
    owner, bar, own = name.partition("__")
    return own if bar and own and len(owner) > 1 and owner[0] == "_" and not name.endswith("__") else name
