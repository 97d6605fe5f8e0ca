"""The language server's wire format, and its replies as values. Lines count from 0, and columns in UTF-16 units."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlparse

from studio.task.positions import offset_at

_LENGTH = re.compile(rb"Content-Length: *(\d+)\r\n(?:[^\r\n]+\r\n)*\r\n", re.IGNORECASE)
ERROR, WARNING = 1, 2


def framed(message: dict[str, Any]) -> bytes:
    body = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode("utf-8", "replace")
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


class Unframer:
    """Messages from a stream that may be cut anywhere. What is no message is passed over."""

    def __init__(self) -> None:
        self._pending = bytearray()

    def feed(self, chunk: bytes) -> Iterator[dict[str, Any]]:
        self._pending += chunk
        while (header := _LENGTH.search(self._pending)) and len(self._pending) >= (
            end := header.end() + int(header[1])
        ):
            body = self._pending[header.end() : end].decode("utf-8", "replace")
            del header, self._pending[:end]
            try:
                message = json.loads(body)
            except (ValueError, RecursionError):
                continue
            if isinstance(message, dict):
                yield message


class Position(NamedTuple):
    line: int
    character: int


class Range(NamedTuple):
    start: Position
    end: Position

    @classmethod
    def of(cls, data: dict[str, Any]) -> "Range":
        return cls(*(Position(data[edge]["line"], data[edge]["character"]) for edge in ("start", "end")))


@dataclass(frozen=True)
class Message:
    """A diagnostic."""

    range: Range
    last_line: int  # of all that it is about
    severity: int
    text: str

    @classmethod
    def of(cls, data: dict[str, Any]) -> "Message":
        last_line = data.get("fullRange", data["range"])["end"]["line"]
        return cls(Range.of(data["range"]), last_line, data.get("severity", ERROR), data["message"])


class Location(NamedTuple):
    file: Path
    range: Range


class Replacement(NamedTuple):
    range: Range
    text: str


@dataclass(frozen=True)
class FileEdit:
    """What a suggestion or a code action does to one version of a file."""

    name: str
    version: int
    replacements: tuple[Replacement, ...]

    def applied_to(self, text: str) -> tuple[str, int]:
        """Give the new text, and the offset in it at which the last replacement ends."""
        done, kept_from = "", 0
        for (start, end), new in sorted(self.replacements, key=lambda replacement: replacement.range.start):
            done += text[kept_from : offset_at(text, *start)] + new
            kept_from = offset_at(text, *end)
        return done + text[kept_from:], len(done)


def is_library(name: str) -> bool:
    """A task's file is named by its path in the task, and a library's by its whole path."""
    return name.startswith("/")


def path_of(uri: str) -> Path:
    return Path(unquote(urlparse(uri).path))


def locations(reply: Sequence[dict[str, Any]] | None) -> list[Location]:
    found = (
        Location(
            path_of(link.get("targetUri") or link["uri"]), Range.of(link.get("targetSelectionRange") or link["range"])
        )
        for link in reply or ()
    )
    return list(dict.fromkeys(found))


def semantic_runs(data: Sequence[int], types: Sequence[str]) -> dict[int, list[tuple[int, int, str]]]:
    """By line: each token's column, length and type."""
    runs: dict[int, list[tuple[int, int, str]]] = {}
    line = column = 0
    for index in range(0, len(data) - 4, 5):
        down, across, length, kind = data[index : index + 4]
        line, column = line + down, across if down else column + across
        runs.setdefault(line, []).append((column, length, types[kind] if kind < len(types) else ""))
    return runs
