import asyncio
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.analysis.checking import check_task
from studio.analysis.task_analysis import ask_about
from studio.checks.pending import fidelity_of
from studio.editing.merging import merged_text
from studio.folders import bundled
from studio.lean.job import Job
from studio.operations.source.importing import import_source
from studio.operations.source.upstream import record_fidelity
from studio.sources.fetching import Origin
from studio.task.curation import PROOFS, source_folder
from studio.task.links import read_links
from studio.task.reading import read_task
from studio.translate.coq.context import read_facts
from studio.translate.coq.parser import CoqParser
from studio.translate.dafny.declarations import DafnyParser
from studio.translate.refusal import RefusalError
from studio.translate.verified.syntax import FunctionSyntax
from studio.translate.verus.declarations import VerusParser
from tests.support import replaced

SOURCES = Path(__file__).parent / "sources" / "verified"


@pytest.mark.parametrize("name", ["headcount", "ring-slots", "tree-mirror", "waiting-line"])
def test_a_source_of_each_language_imports_as_the_bundled_task_that_checks_clean(name, tmp_path):
    example = read_task(bundled("tasks") / name)
    result = import_source(Origin(str(source_folder(example))), tmp_path / name, Job())
    assert [each for each in result.links if each.refusal] == []
    files = {*example.manifest.lean_files, *([PROOFS] if name == "waiting-line" else [])} - {example.manifest.test}
    assert {path: result.task.text(path) for path in files} == {path: example.text(path) for path in files}


def test_each_language_keeps_its_arithmetic_and_its_premises_and_a_refuted_draft_is_called_a_mistranslation(tmp_path):
    """Each statement is false under another language's arithmetic, or without a premise that only a type gives."""
    result = import_source(
        Origin(str(SOURCES)), tmp_path / "mixed", Job(), select=[each.name for each in SOURCES.iterdir()]
    )
    refused = {each.name.removeprefix("Numbers.") for each in result.links if each.refusal}
    assert refused == {"Any", "Unknown", "AboutUnknown", "Anything", "decided"}
    task = replaced(result.task, "manifest.json", ',\n    "codeproof"', "")
    task = task.apply(record_fidelity(task, ["numbers.dfy:Numbers.WrapsAround"]))
    assert fidelity_of(read_links(task).of_lean("spec_wraps_around"), task) == "equivalent"
    task = replaced(task, "Mixed/Spec/Numbers.lean", "wrapped 255", "wrapped 254")
    assert fidelity_of(read_links(task).of_lean("spec_wraps_around"), task) == "not recorded"
    report = check_task(task)
    assert len(report.specs) == 12
    assert [each.name for each in report.specs if each.verdict not in ("proved", "tested")] == ["spec_wraps_around"]
    assert "mistranslated" in next(each.message for each in report.findings if each.code == "spec.refuted")


def test_apis_that_call_each_other_keep_their_slots_and_no_spec_of_a_skeleton_passes(tmp_path):
    source = Origin(str(SOURCES.parent / "unfinished"))
    result = import_source(source, tmp_path / "parity", Job(), select=["parity.dfy", "Script.v"])
    refused = {link.name: link.is_skeleton for link in result.links if link.refusal}
    assert refused == {"Parity.Any": True, "scripted": True}
    assert {link.name for link in result.links if link.waits_for} == {
        *("Parity.Any.contract", "Parity.Double", "Parity.Double.contract", "Parity.AnyIsAny", "scripted_grows"),
    }
    task, code = result.task, "Parity/Impl/Parity.lean"
    assert {api.name for _, api in task.manifest.apis} == {"up", "down", "walk", "any", "double", "scripted"}
    assert "Rec" not in re.sub(r"(?s)@start (code\w*) .*?@end \1 ", "", task.text(code)), "a solver sees a copy"

    task = replaced(task, "manifest.json", ',\n    "codeproof"', "")
    passing = {spec.name for spec in check_task(task).specs if spec.verdict in ("proved", "tested")}
    assert passing == {"spec_up", "spec_down", "spec_always_left"}
    task = replaced(task, "Parity/Impl/Script.lean", "sorry", "n + 1")
    report = check_task(replaced(task, code, "sorry", "s[0]!"))
    assert [spec.verdict in ("proved", "tested") for spec in report.specs] == [True] * 7
    assert "source.pending" not in {finding.code for finding in report.findings}


def test_a_spec_about_many_subset_types_is_tested_on_values_made_from_their_witnesses(tmp_path):
    task = import_source(Origin(str(SOURCES.parent / "witnessed")), tmp_path / "markup", Job()).task
    assert "sample" not in "".join(map(task.text, task.manifest.lean_files))
    tested = ask_about(task, Job(), lambda queries: asyncio.gather(*map(queries.tested, queries.elaborated.specs)))
    assert [(it.result.name, it.result.verdict) for it in tested] == [("spec_written", "tested")]


def damaged(file):
    words = (SOURCES / file).read_text("utf-8").split()
    return st.lists(st.sampled_from(words), max_size=4).flatmap(
        lambda noise: st.tuples(st.integers(0, len(words)), st.integers(0, 25)).map(
            lambda at: " ".join([*words[at[0] : at[0] + at[1]], *noise, *words[at[0] + at[1] :][:30]])
        )
    )


@given(damaged("numbers.dfy"), damaged("bytes.rs"), damaged("Floors.v"))
def test_the_parsers_give_a_tree_or_a_refusal_with_a_line_for_damaged_text(dafny, verus, coq):
    for parse in (
        lambda: DafnyParser(f"function F(): int {{ {dafny}", 1).declaration(None),
        lambda: DafnyParser(dafny, 1).declaration(None),
        lambda: VerusParser(verus, 1).declaration(FunctionSyntax()),
        lambda: CoqParser(coq, 1).term(),
        lambda: read_facts(coq),
    ):
        try:
            assert parse()
        except RefusalError as error:
            assert error.line == 1


lines = st.lists(st.sampled_from(["a\n", "b\n", "c\n", "\n"]), max_size=8)


@given(lines, lines, st.integers(0, 8))
def test_a_merge_never_loses_a_line_that_the_curator_added(base, drafted, at):
    merged, _ = merged_text("".join(base), "".join([*base[:at], "mine\n", *base[at:]]), "".join(drafted))
    assert merged.count("mine\n") == 1
    assert merged_text("".join(base), "".join(base), "".join(drafted)) == ("".join(drafted), False)
