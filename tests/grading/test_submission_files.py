import codecs
import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.errors import InputError
from studio.grading.artifact import artifact_to_json, read_artifact, read_submission
from studio.grading.grader import grade
from studio.grading.report import grade_to_json
from studio.grading.report_markdown import grade_to_markdown
from studio.grading.schedule import SlotId
from studio.grading.slot_body import incompleteness
from studio.task.manifest import Mode
from studio.task.schema import validator
from tests.grading.support import SAMPLES, bodies_of, grade_copy, statuses, tally, write_copy

PROOFS = "Tally/Proof/Core.lean"


def sample(mode, name):
    return json.loads((SAMPLES / mode / name).read_bytes())


def without(value, *keys):
    if isinstance(value, dict):
        return {key: without(each, *keys) for key, each in value.items() if key not in keys}
    return [without(each, *keys) for each in value] if isinstance(value, list) else value


@pytest.mark.parametrize("mode", Mode)
def test_the_sample_runs_are_graded_and_extracted_as_they_were(mode, tmp_path):
    graded = json.loads(json.dumps(grade_to_json(grade(tally(), read_submission(tally(), SAMPLES / mode, mode)))))
    validator("report").validate(graded)
    free = ("notes", "tail", "sandbox_dir", "studio", "start_line", "end_line")
    assert without(graded, *free) == without(sample(mode, "report.json"), *free)
    copy = write_copy(tally(), mode, bodies_of(f"ok_{mode}"), tmp_path)
    artifact, expected = artifact_to_json(tally(), read_submission(tally(), copy, mode)), sample(mode, "artifact.json")
    filled = [[slot for slot in each["slots"] if slot["key"] == "proof"] for each in (artifact, expected)]
    assert without(filled[0], *free) == without(filled[1], *free)
    assert [list(slot.values())[:7] for slot in artifact["slots"]] == [
        list(slot.values())[:7] for slot in expected["slots"]
    ]


def test_a_copy_saved_on_windows_gives_the_same_slots(tmp_path):
    clean, windows = (
        write_copy(tally(), "codeproof", bodies_of("ok_codeproof"), tmp_path / name) for name in ("a", "é b")
    )
    for file in windows.rglob("*.lean"):
        file.write_bytes(codecs.BOM_UTF8 + file.read_bytes().replace(b"\n", b"\r\n"))
    assert (
        read_submission(tally(), windows, Mode.CODEPROOF).bodies
        == read_submission(tally(), clean, Mode.CODEPROOF).bodies
    )


def test_an_artifacts_flags_and_extra_slots_count_for_nothing(tmp_path):
    artifact = sample("proof", "artifact.json")
    by_name = {slot["def_name"]: slot for slot in artifact["slots"] if slot["key"] == "proof"}
    by_name["prove_top_bounds"] |= {"body_lines": ["  sorry"], "contains_sorry": False}
    by_name["prove_top_example"] |= {"contains_sorry": True, "is_empty": True}
    artifact["slots"].append(by_name["prove_top_example"] | {"file": "../outside.lean"})
    (tmp_path / "artifact.json").write_text(json.dumps(artifact))
    graded = statuses(grade(tally(), read_artifact(tmp_path / "artifact.json")))
    assert (graded["spec_top_bounds"], graded["spec_top_example"]) == ("unfilled", "passed")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:300], r"artifact.json:\d+: not valid JSON"),
        (lambda text: text.replace('"found": true', '"found": 1', 1), r"artifact.json:13: \$.slots\[0\].found"),
        (lambda text: text.replace('"tally"', '"other"'), "a submission for other"),
        (lambda text: text.replace('"mode": "proof"', '"mode": "codeproof"'), "made in codeproof mode"),
    ],
)
def test_a_bad_artifact_is_refused_with_its_cause(change, message, tmp_path):
    (tmp_path / "artifact.json").write_text(change((SAMPLES / "proof" / "artifact.json").read_text("utf-8")), "utf-8")
    with pytest.raises(InputError, match=message):
        read_submission(tally(), tmp_path, Mode.PROOF)


def test_a_link_out_of_the_copy_is_not_read(tmp_path):
    honest = write_copy(tally(), "proof", bodies_of("ok_proof"), tmp_path / "honest")
    (tmp_path / "copy" / "Tally").mkdir(parents=True)
    (tmp_path / "copy" / "Tally" / "Proof").symlink_to(honest / "Tally" / "Proof")
    assert "outside the solver's copy" in read_submission(tally(), tmp_path / "copy", Mode.PROOF).file_errors[PROOFS]


def test_what_a_submission_prints_stays_text_in_the_markdown(tmp_path):
    bodies = {SlotId(PROOFS, "proof", "prove_top_example"): '  fail "a | <img src=x> [b](c)\\n# d"'}
    row = next(
        line for line in grade_to_markdown(grade_copy(tally(), "proof", bodies, tmp_path)).split("\n") if "img" in line
    )
    assert r"a \| \<img src=x\> \[b\](c) # d" in row


WHOLE = st.recursive(
    st.sampled_from(["x", '"(/-"', "'('", "-- ) /-\n", "/- ( /- ] -/ -/", 's!"{f "}"}"', "«(»", "xs[0]'h"]),
    lambda inner: st.one_of(
        st.tuples(inner, inner).map(" ".join),
        st.tuples(st.sampled_from(["()", "[]", "⟨⟩"]), inner).map(lambda pair: f"{pair[0][0]} {pair[1]} {pair[0][1]}"),
    ),
)


@given(WHOLE, st.sampled_from(["/-", '"', "#exit", 'r#"a"', "/- /- -/", "-- !benchmark @end imports"]))
def test_whole_text_is_accepted_until_something_is_left_open(whole, opener):
    assert incompleteness(whole + "\n") is None
    assert incompleteness(f"{whole}\n{opener}\n")


def refusal(path):
    with pytest.raises(InputError) as caught:
        read_submission(tally(), path, Mode.PROOF)
    return caught.value.cause


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "bztar", "xztar"])
def test_a_packed_submission_is_called_an_archive(kind, tmp_path):
    copy = write_copy(tally(), "proof", {}, tmp_path / "copy")
    inbox = tmp_path / "inbox"
    shutil.move(shutil.make_archive(tmp_path / "packed", kind, copy), tmp_path / "upload")
    assert "it is an archive; unpack it" in refusal(tmp_path / "upload")
    inbox.mkdir()
    shutil.move(tmp_path / "upload", inbox)
    assert "it holds the archive upload; unpack" in refusal(inbox)


@pytest.mark.parametrize("wrapper", ["copy", "Tally", "my work/final"])
def test_a_wrapped_submission_gets_the_path_to_give(wrapper, tmp_path):
    copy = write_copy(tally(), "proof", {}, tmp_path / wrapper)
    cause = refusal(tmp_path)
    assert "wrapped in an extra folder" in cause
    assert str(copy) in cause
    assert "only a part of one" in refusal(copy / "Tally")


def test_submissions_side_by_side_are_counted(tmp_path):
    assert "it has no Tally/Proof/" in refusal(tmp_path)
    write_copy(tally(), "proof", {}, tmp_path / "a")
    shutil.copytree(SAMPLES / "proof", tmp_path / "b")
    assert f"it holds 2 submissions; grade one at a time, such as {tmp_path / 'a'}" in refusal(tmp_path)
