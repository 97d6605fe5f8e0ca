"""Find and replace, in one text or across a task."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from studio.errors import InputError
from studio.task.edit import Edit, Splice, spliced
from studio.task.model import Task
from studio.task.source_text import line_end, line_start


@dataclass(frozen=True)
class Query:
    text: str
    match_case: bool = False
    whole_word: bool = False
    is_regex: bool = False

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        pattern = self.text if self.is_regex else re.escape(self.text)
        flags = re.MULTILINE | (0 if self.match_case else re.IGNORECASE)
        try:
            return re.compile(rf"(?<![\w'])(?:{pattern})(?![\w'!?])" if self.whole_word else pattern, flags)
        except (re.error, OverflowError, RecursionError) as error:
            raise InputError(f"not a regular expression: {getattr(error, 'msg', error)}") from error

    def matches(self, text: str) -> Iterator[re.Match[str]]:
        return (found for found in self._pattern.finditer(text) if found.group()) if self.text else iter(())

    def replacement(self, found: re.Match[str], new: str) -> Splice:
        try:
            return Splice(*found.span(), found.expand(new) if self.is_regex else new)
        except (re.error, IndexError) as error:
            raise InputError(f"the replacement cannot be used: {getattr(error, 'msg', error)}") from error

    def replace_all(self, text: str, new: str) -> str:
        return spliced(text, [self.replacement(found, new) for found in self.matches(text)])


@dataclass(frozen=True)
class Hit:
    file: str
    line: int
    column: int  # in code points
    length: int
    context: str


def search_task(task: Task, query: Query) -> Iterator[Hit]:
    for file in _searchable(task):
        text, line, counted = task.text(file), 1, 0
        for found in query.matches(text):
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            start = line_start(text, found.start())
            context = text[max(start, found.start() - 80) : min(line_end(text, start), found.start() + 200)]
            yield Hit(file, line, found.start() - start, len(found.group()), context.strip())


def replace_in_task(task: Task, query: Query, new: str) -> Edit:
    texts = {file: query.replace_all(task.text(file), new) for file in _searchable(task)}
    return task.edit_to(task.with_texts(texts), "Replace All")


def _searchable(task: Task) -> list[str]:
    return [file for file in task.documents if task.documents[file].is_text]
