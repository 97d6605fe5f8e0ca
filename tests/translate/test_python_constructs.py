"""Each construct of Python, drafted and run against Python. The tables are the files in `sources/constructs/python`.

Each public function or method is a row. It must agree, unless its first line ends `# refused: WORDS`.
"""

import ast
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import pytest

from studio.lean.job import Job
from studio.task.links import Link, Links, Role
from studio.translate.catalogue import Catalogue
from studio.translate.compiler import open_compiler
from studio.translate.drafts import Drafts
from studio.translate.python.comparing import Pairing
from studio.translate.python.drafting import PythonDrafter
from studio.translate.python.interpreter import Interpreter
from studio.translate.python.observing import Observer
from studio.translate.refusal import RefusalError

TABLES = Path(__file__).parent / "sources" / "constructs" / "python"


def rows_of(file):
    text = file.read_text("utf-8")
    for top in ast.parse(text).body:
        for node in top.body if isinstance(top, ast.ClassDef) else [top]:
            if isinstance(node, ast.FunctionDef) and (node is not top or node.name[0] != "_"):
                name = node.name if node is top else f"{top.name}.{node.name}"
                yield f"{file.name}:{name}", text.split("\n")[node.lineno - 1].partition("# refused: ")[2]


ROWS = {file.name: dict(rows_of(file)) for file in sorted(TABLES.glob("*.py"))}


def cases(*, refused):
    return [
        pytest.param(table, key, marks=pytest.mark.xdist_group(table), id=key)
        for table, rows in ROWS.items()
        for key, words in rows.items()
        if bool(words) == refused
    ]


@pytest.fixture(scope="module")
def drafted():
    """All of a table's rows, drafted once in one Lean."""
    with ExitStack() as stack:

        @cache
        def draft(table):
            catalogue, links = (
                Catalogue.read(TABLES, Job()),
                Links("", tuple(Link(key, Role.API) for key in ROWS[table])),
            )
            drafts = Drafts(catalogue, links, stack.enter_context(open_compiler(Job(), "Table", {})))
            items = [catalogue.by_key[key] for key in ROWS[table]]
            drafter = PythonDrafter(drafts, Observer(catalogue, stack.enter_context(Interpreter(TABLES, Job()))), items)
            for item in items:
                with suppress(RefusalError):
                    drafter.draft(item)
            return drafts, drafter

        yield draft


@pytest.mark.parametrize(("table", "key"), cases(refused=False))
def test_a_draft_agrees_with_python(drafted, table, key):
    drafts, drafter = drafted(table)
    item = drafts.catalogue.by_key[key]
    assert item not in drafts.refusals, str(drafts.refusals[item])
    link, name = replace(drafts.link_of(item), **drafts.notes[item]), drafts.compiler.name_of(item, "")
    pairing = Pairing(drafter.signatures, item, link, f"Table.{name}", partial(drafts.compiler.call, name))
    result = pairing.compare(name, 0)
    assert (result.mismatches, result.reason, link.waits_for) == ((), "", ())
    assert result.inputs >= (8 if link.parameters else 1)


@pytest.mark.parametrize(("table", "key"), cases(refused=True))
def test_what_lean_would_do_otherwise_gets_a_skeleton(drafted, table, key):
    drafts, _ = drafted(table)
    item = drafts.catalogue.by_key[key]
    assert ROWS[table][key] in str(drafts.refusals.get(item))
    assert drafts.notes[item]["is_skeleton"]
