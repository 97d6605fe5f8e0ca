from dataclasses import replace

import pytest

from studio.lean.job import Job
from studio.operations.source.importing import catalogue_of, draft, import_source
from studio.operations.source.upstream import move_upstream
from studio.sources.fetching import Origin
from studio.sources.python import read_python
from studio.sources.stored_keys import keyed_as_stored
from studio.task.links import Link, Links, Role, read_links, with_links
from studio.task.saving import write_files
from studio.translate.catalogue import Catalogue

TWICE = '''import typing
from typing import overload as _overload

@typing.overload
def twice(n: int) -> int:
    """Doubles it."""
@_overload
def twice(n: bool) -> int: ...
def twice(n: int) -> int:
    return 2 * n
'''
BOX = """
class Box:
    @overload
    def get(self) -> int: ...
    @overload
    def get(self, default: int) -> int: ...

    @property
    def size(self): return 1
    @size.setter
    def size(self, value): pass
"""


def test_stubs_and_their_implementation_are_one_item():
    items = read_python("a.py", TWICE + BOX).declarations
    assert [(item.name, item.line, item.overloads) for item in items] == [
        ("twice", 9, 2),
        ("Box", 12, 0),
        ("Box.get", 16, 1),
        ("Box.size", 19, 0),
        ("Box.size", 21, 0),
    ]
    assert items[0].doc == "Doubles it."


@pytest.mark.parametrize("stored", [["twice"], ["twice#2"], ["twice#3"], ["twice", "twice#2", "twice#3"]])
def test_a_key_from_when_stubs_were_items_finds_the_implementation(stored, tmp_path):
    write_files(tmp_path, {"a.py": (TWICE + BOX).encode()})
    links = Links(items=tuple(Link(f"a.py:{name}", Role.API) for name in (*stored, "Box.size#2")))
    catalogue = keyed_as_stored(Catalogue.read(tmp_path, Job()), links)
    assert [catalogue.by_key[link.key].line for link in links.items[-2:]] == [9, 21]


def test_a_task_with_such_keys_is_drafted_and_follows_its_source(tmp_path):
    write_files(tmp_path / "source", {"a.py": TWICE.encode()})
    task = import_source(Origin(str(tmp_path / "source")), tmp_path / "task", Job(), select=[]).task
    old = [Link(f"a.py:twice{number}", Role.API) for number in ("", "#2", "#3")]
    task = draft(with_links(task, replace(read_links(task), items=tuple(old))), Job()).task
    (link,) = read_links(task).items
    assert (link.key, link.lean, link.refusal) == ("a.py:twice#3", "twice", "")
    assert list(catalogue_of(task, Job()).by_key) == [link.key]
    write_files(tmp_path / "source", {"a.py": f"# A remark.\n{TWICE}".encode()})
    (moved,) = read_links(task.apply(move_upstream(task, Job()))).items
    assert (moved.lines, moved.has_changed) == ((10, 11), False)
