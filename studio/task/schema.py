"""Validation against the files in `schemas/`, with each error at its line."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match

from studio.errors import InputError
from studio.folders import bundled
from studio.task.json_text import JsonText, path_label

_LONGEST_MESSAGE = 240


@dataclass(frozen=True)
class Violation:
    path: str
    line: int
    message: str


@cache
def validator(name: str) -> Draft202012Validator:
    return Draft202012Validator(json.loads((bundled("schemas") / f"{name}.schema.json").read_text("utf-8")))


def violations(name: str, document: JsonText) -> list[Violation]:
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


def _explain(error: ValidationError) -> str:
    message = error.message
    if error.validator in ("pattern", "not") and isinstance(error.schema, dict) and "title" in error.schema:
        message = f"{error.instance!r} is not {error.schema['title']}"
    if len(message) > _LONGEST_MESSAGE:
        message = f"{message[: _LONGEST_MESSAGE // 2]} … {message[-_LONGEST_MESSAGE // 2 :]}"
    return message
