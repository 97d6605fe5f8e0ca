"""One file of a task: its exact bytes, and the clean text that they stand for."""

import codecs
import difflib
import hashlib
import re
from dataclasses import dataclass
from functools import cached_property

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_UNDECODED = re.compile("[\ud800-\udfff]")


def split_lines(text: str) -> list[str]:
    """Lines with their endings. Unlike `str.splitlines`, only a line feed ends one, as in Lean."""
    return _LINE.findall(text)


def line_at(text: str, offset: int) -> int:
    """The 1-based line of an offset."""
    return text.count("\n", 0, offset) + 1


def digest(*parts: str | bytes) -> str:
    """A content hash of several parts that cannot be confused with each other."""
    summary = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else part.encode("utf-8", "surrogatepass")
        summary.update(b"%d:%b" % (len(data), data))
    return summary.hexdigest()


def encodable(text: str) -> str:
    """Replace what UTF-8 cannot hold, as JSON and file names can."""
    return text.encode("utf-8", "replace").decode()


def _first_undecoded(raw: str) -> int | None:
    try:
        raw.encode()
    except UnicodeEncodeError as error:
        return error.start
    return None


def _clean(raw: str) -> str:
    text = raw.replace("\r\n", "\n")
    return text if _first_undecoded(text) is None else _UNDECODED.sub("\ufffd", text)


@dataclass(frozen=True)
class Document:
    data: bytes

    @classmethod
    def of(cls, text: str) -> "Document":
        return cls(text.encode())

    @cached_property
    def _decoded(self) -> tuple[bytes, str, str]:
        """The byte order mark, the encoding, and a lossless reading of the rest."""
        for mark, encoding in _MARKS.items():
            if self.data.startswith(mark):
                try:
                    return mark, encoding, self.data[len(mark) :].decode(encoding, "surrogateescape")
                except UnicodeDecodeError:
                    break
        return b"", "utf-8", self.data.decode("utf-8", "surrogateescape")

    @cached_property
    def text(self) -> str:
        """The content with no byte order mark and with line feeds only."""
        return _clean(self._decoded[2])

    @cached_property
    def undecodable_line(self) -> int | None:
        raw = self._decoded[2]
        offset = _first_undecoded(raw)
        return None if offset is None else line_at(raw, offset)

    @cached_property
    def is_text(self) -> bool:
        return self.undecodable_line is None and "\0" not in self.text

    @cached_property
    def clean_data(self) -> bytes:
        """What Lean, solvers and releases get: the same bytes however the text was saved."""
        return self.text.encode() if self.is_text else self.data

    @cached_property
    def content_hash(self) -> str:
        return digest(self.clean_data)

    def with_text(self, text: str) -> "Document":
        """New content in this file's encoding. Lines that did not change keep their bytes."""
        if text == self.text:
            return self
        mark, encoding, raw = self._decoded
        windows_endings = raw.count("\r\n")
        ending = "\r\n" if 2 * windows_endings > raw.count("\n") else "\n"
        if self.undecodable_line is None and windows_endings in (0, raw.count("\n")):
            merged = text.replace("\n", ending)
        else:
            merged = _keep_unchanged_lines(split_lines(raw), split_lines(text), ending)
        return Document(mark + merged.encode(encoding, "surrogateescape"))


def _keep_unchanged_lines(raw: list[str], new: list[str], ending: str) -> str:
    old = [_clean(line) for line in raw]
    merged = [line.replace("\n", ending) for line in new]
    shortest = min(len(old), len(new))
    head = next((i for i in range(shortest) if old[i] != new[i]), shortest)
    tail = next((i for i in range(shortest - head) if old[-1 - i] != new[-1 - i]), shortest - head)
    middle = difflib.SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail], autojunk=False)
    blocks = [(head + a, head + b, size) for a, b, size in middle.get_matching_blocks()]
    for source, target, size in [(0, 0, head), *blocks, (len(old) - tail, len(new) - tail, tail)]:
        merged[target : target + size] = raw[source : source + size]
    return "".join(merged)
