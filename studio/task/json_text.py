"""JSON as text: find the line of a value, and change one value while the rest keeps its formatting."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from studio.errors import InputError
from studio.task.document import line_at

JsonPath = Sequence[str | int]
MAX_DEPTH = 100
_SPACE = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()


def path_label(path: JsonPath) -> str:
    return "$" + "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)


def dump(value: Any) -> str:
    """A whole JSON file, as the studio writes one."""
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


@dataclass
class _Node:
    entry_start: int  # where its key starts, if it has one
    start: int
    end: int = 0
    children: list[tuple[str | int, "_Node"]] = field(default_factory=list)

    def child(self, step: str | int) -> "_Node | None":
        return next((node for key, node in reversed(self.children) if key == step), None)


class JsonText:
    def __init__(self, text: str, file: str) -> None:
        self.text = text
        self.file = file
        try:
            self.value: Any = json.loads(text)
        except json.JSONDecodeError as error:
            raise InputError(f"not valid JSON: {error.msg}", file, error.lineno) from error
        except (RecursionError, ValueError) as error:
            raise InputError("not usable JSON: it is nested too deeply, or a number is too long", file, 1) from error

    def line_of(self, path: JsonPath) -> int:
        """The line of a value, or of its nearest ancestor that exists."""
        node = self._root
        for step in path:
            child = node.child(step)
            if child is None:
                break
            node = child
        return line_at(self.text, node.entry_start)

    def set(self, path: JsonPath, value: Any) -> "JsonText":
        parent = self._node(path[:-1])
        node = parent.child(path[-1])
        if node is None:
            return self._add(parent, json.dumps(path[-1], ensure_ascii=False) + ": ", value)
        old = self.text[node.start : node.end]
        if json.dumps(json.loads(old)) == json.dumps(value):
            return self
        inline = bool(node.children) and "\n" not in old
        return self._splice(node.start, node.end, self._format(value, None if inline else self._indent(node)))

    def append(self, path: JsonPath, value: Any) -> "JsonText":
        """Add to a list, making it if need be."""
        node = self._node(path[:-1]).child(path[-1])
        return self.set(path, [value]) if node is None else self._add(node, "", value)

    def remove(self, path: JsonPath) -> "JsonText":
        parent, node = self._node(path[:-1]), self._node(path)
        siblings = [child for _, child in parent.children]
        index = siblings.index(node)
        if len(siblings) == 1:
            return self._splice(parent.start + 1, parent.end - 1, "")
        if index == 0:
            return self._splice(node.entry_start, siblings[1].entry_start, "")
        return self._splice(siblings[index - 1].end, node.end, "")

    def _add(self, parent: _Node, key: str, value: Any) -> "JsonText":
        if not parent.children:
            outer = self._indent(parent)
            inner = outer + self._indent_step
            entry = f"\n{inner}{key}{self._format(value, inner)}\n{outer}"
            return self._splice(parent.start + 1, parent.end - 1, entry)
        last = parent.children[-1][1]
        if "\n" not in self.text[parent.start : last.entry_start]:
            return self._splice(last.end, last.end, f", {key}{self._format(value, None)}")
        indent = self._indent(last)
        inline = bool(last.children) and "\n" not in self.text[last.start : last.end]
        return self._splice(last.end, last.end, f",\n{indent}{key}{self._format(value, None if inline else indent)}")

    def _format(self, value: Any, indent: str | None) -> str:
        if indent is None:
            return json.dumps(value, ensure_ascii=False)
        return json.dumps(value, indent=self._indent_step, ensure_ascii=False).replace("\n", "\n" + indent)

    def _indent(self, node: _Node) -> str:
        line = self.text[self.text.rfind("\n", 0, node.entry_start) + 1 : node.entry_start]
        return line[: len(line) - len(line.lstrip())]

    @property
    def _indent_step(self) -> str:
        return next((self._indent(node) for _, node in self._root.children), "") or "  "

    def _splice(self, start: int, end: int, text: str) -> "JsonText":
        return JsonText(self.text[:start] + text + self.text[end:], self.file)

    def _node(self, path: JsonPath) -> _Node:
        node = self._root
        for step in path:
            child = node.child(step)
            if child is None:
                raise InputError(f"{path_label(path)} is missing", self.file, line_at(self.text, node.entry_start))
            node = child
        return node

    @cached_property
    def _root(self) -> _Node:
        start = self._skip(0)
        return self._locate(start, start, 0)

    def _skip(self, offset: int) -> int:
        space = _SPACE.match(self.text, offset)
        return space.end() if space else offset

    def _locate(self, entry_start: int, start: int, depth: int) -> _Node:
        """The text is known to be valid, so this only has to find where values begin and end."""
        node = _Node(entry_start, start)
        opener = self.text[start]
        if opener not in "[{" or depth > MAX_DEPTH:
            node.end = _DECODER.raw_decode(self.text, start)[1]
            return node
        offset = self._skip(start + 1)
        while self.text[offset] not in "]}":
            key: str | int = len(node.children)
            value_start = offset
            if opener == "{":
                key, key_end = _DECODER.raw_decode(self.text, offset)
                value_start = self._skip(self._skip(key_end) + 1)
            child = self._locate(offset, value_start, depth + 1)
            node.children.append((key, child))
            offset = self._skip(child.end)
            if self.text[offset] == ",":
                offset = self._skip(offset + 1)
        node.end = offset + 1
        return node
