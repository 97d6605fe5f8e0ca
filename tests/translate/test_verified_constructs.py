"""Each construct of Dafny and Verus, drafted and run in Lean. The tables are the files in `sources/constructs`:

//= CLAIM             holds of the drafts when it is run
//: NAME := TERM      the draft of a statement is this very term
//! ITEM: WORDS       the item is refused, and the reason has these words
//? ITEM: SKELETONS   the item waits for these skeletons or, with none, is one
"""

import re
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

import pytest

from studio.lean.job import Job
from studio.task.links import Links
from studio.translate.catalogue import Catalogue
from studio.translate.compiler import open_compiler
from studio.translate.dafny.modules import DafnyNames
from studio.translate.drafts import Drafts
from studio.translate.refusal import RefusalError
from studio.translate.verified.drafting import VerifiedDrafter
from studio.translate.verus.crate import VerusNames
from studio.translate.verus.edition import Edition, edition_of

TABLES = Path(__file__).parent / "sources" / "constructs"
NAMES = {"dafny": DafnyNames, "verus": VerusNames, "old-verus": VerusNames}


def rows(sign, tables=NAMES):
    return [
        (table, row)
        for table in tables
        for file in sorted((TABLES / table).iterdir())
        for row in re.findall(rf"^ *//{sign} (.+)$", file.read_text("utf-8"), re.MULTILINE)
    ]


@pytest.fixture(scope="module")
def drafted():
    """All of a table's items, drafted once in one Lean."""
    with ExitStack() as stack:

        @cache
        def draft(table):
            catalogue = Catalogue.read(TABLES / table, Job())
            drafts = Drafts(catalogue, Links("", ()), stack.enter_context(open_compiler(Job(), "Table", {})))
            drafter = VerifiedDrafter(drafts, NAMES[table](catalogue))
            for item in catalogue.library():
                with suppress(RefusalError):
                    drafter.draft(item)
            return drafts

        yield draft


def problem_with(drafts, command):
    return drafts.compiler.problem_with(f"namespace Table\n{command}\nend Table")


@pytest.mark.parametrize(("table", "claim"), rows("="))
def test_a_draft_computes_what_its_source_does(drafted, table, claim):
    assert problem_with(drafted(table), f"#guard {claim}") is None


@pytest.mark.parametrize(("table", "row"), rows(":"))
def test_a_statement_says_what_its_source_does(drafted, table, row):
    name, term = row.split(" := ", 1)
    drafts = drafted(table)
    assert problem_with(drafts, f"example : {name} = ({term}) := rfl") is None, drafts.compiler.units[name].text


@pytest.mark.parametrize(("table", "row"), rows("!"))
def test_what_cannot_be_kept_faithful_is_refused_with_its_reason(drafted, table, row):
    name, words = row.split(": ", 1)
    reasons = {item.name: str(refusal) for item, refusal in drafted(table).refusals.items()}
    assert words in reasons.get(name, "it is drafted")


@pytest.mark.parametrize(("table", "row"), rows(r"\?"))
def test_a_refused_body_leaves_a_skeleton_that_its_users_wait_for(drafted, table, row):
    name, _, awaited = row.partition(":")
    notes = next(notes for item, notes in drafted(table).notes.items() if item.name == name)
    assert [key.partition(":")[2] for key in notes.get("waits_for", ())] == awaited.split()
    assert notes.get("is_skeleton", False) == (not awaited)


@pytest.mark.parametrize("table", NAMES)
def test_nothing_else_is_refused(drafted, table):
    listed = {row.partition(": ")[0] for _, row in rows("!", [table])}
    listed |= {f"{name}.contract" for name in listed}
    assert {item.name: str(why) for item, why in drafted(table).refusals.items() if item.name not in listed} == {}


def test_a_draft_says_how_it_was_read(drafted):
    assert "As `Decimal` inherits it" in drafted("dafny").compiler.units["digitCount"].text
    assert "What the trait `Default` requires or ensures" in drafted("verus").compiler.units["spec_default"].text
    assert "maybe infinite" in drafted("old-verus").compiler.units["evens"].text


@pytest.mark.parametrize(
    ("vstd", "body", "edition"),
    [
        ("0.0.0-2025-11-30-0053", "ISet::empty()", Edition(has_finite_sets=False, is_guessed=False)),
        ("0.0.0-2026-07-12-0122", "s.finite()", Edition(has_finite_sets=True, is_guessed=False)),
        ("", "Set::<int>::new(|i| true)", Edition(has_finite_sets=False, is_guessed=True)),
        ("", "Map::new(|i| true, |i| i)", Edition(has_finite_sets=False, is_guessed=True)),
        ("", "Map::new(s, |i| i)", Edition(has_finite_sets=True, is_guessed=True)),
        ("", "s.to_iset().finite()", Edition(has_finite_sets=True, is_guessed=True)),
    ],
)
def test_sets_are_finite_in_newer_verus(tmp_path, vstd, body, edition):
    (tmp_path / "lib.rs").write_text(f"verus! {{ spec fn f(s: Set<int>) -> T {{ {body} }} }}")
    (tmp_path / "Cargo.toml").write_text(f'[dependencies]\nvstd = "={vstd}"\n' if vstd else "")
    assert edition_of(Catalogue.read(tmp_path, Job())) == edition
