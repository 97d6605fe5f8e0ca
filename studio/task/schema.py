"""Validation against the files in `schemas/`, with each error at its line."""

import json
import stat
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from studio.errors import InputError
from studio.folders import bundled
from studio.task.document import Document
from studio.task.json_text import JsonText, path_label

# The libraries take longer to import than an unchanged task takes to check, so they wait until they are needed.
if TYPE_CHECKING:
    from jsonschema import Draft202012Validator, ValidationError

MAX_JSON_BYTES = 64 * 2**20
_LONGEST_MESSAGE = 240


@dataclass(frozen=True)
class Violation:
    path: str
    line: int
    message: str


@cache
def validator(name: str) -> "Draft202012Validator":
    from jsonschema import Draft202012Validator

    return Draft202012Validator(_schema(name))


def _schema(name: str) -> Any:
    return json.loads((bundled("schemas") / f"{name}.schema.json").read_text("utf-8"))


def violations(name: str, document: JsonText) -> list[Violation]:
    from jsonschema.exceptions import best_match

    found = []
    for error in validator(name).iter_errors(document.value):
        cause = best_match([error]) or error
        path = list(cause.absolute_path)
        found.append(Violation(path_label(path), document.line_of(path), _explain(cause)))
    return sorted(set(found), key=lambda violation: (violation.line, violation.path, violation.message))


def read_valid(name: str, text: str, file: str) -> Any:
    """The value of a JSON file that must meet its schema."""
    document = JsonText(text, file)
    for violation in violations(name, document):
        raise InputError(f"{violation.path}: {violation.message}", file, violation.line)
    return document.value


def read_json_file(name: str, file: Path) -> Any:
    """Like `read_valid`, and quick enough for thousands of files: only a faulty one gets the slow, exact reading."""
    try:
        status = file.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError("not a regular file", str(file))
        if status.st_size > MAX_JSON_BYTES:
            raise InputError(f"larger than the limit of {MAX_JSON_BYTES >> 20} MB", str(file))
        text = Document(file.read_bytes()).text
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", str(file)) from error
    try:
        return _quick_validator(name)(JsonText(text, str(file)).value)
    except ValueError:  # as the validator's own errors are
        return read_valid(name, text, str(file))


@cache
def _quick_validator(name: str) -> Callable[[Any], Any]:
    import fastjsonschema

    compiled: Callable[[Any], Any] = fastjsonschema.compile(_schema(name))
    return compiled


def _explain(error: "ValidationError") -> str:
    message = error.message
    if error.validator in ("pattern", "not") and isinstance(error.schema, dict) and "title" in error.schema:
        message = f"{error.instance!r} is not {error.schema['title']}"
    if len(message) > _LONGEST_MESSAGE:
        message = f"{message[: _LONGEST_MESSAGE // 2]} … {message[-_LONGEST_MESSAGE // 2 :]}"
    return message
