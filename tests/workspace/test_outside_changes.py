"""Another program writes to a task that has unsaved changes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.errors import InputError
from studio.task.document import Document
from studio.task.manifest import MANIFEST
from studio.task.reading import read_task
from studio.workspace.joining import joined
from studio.workspace.open_task import OpenTask
from tests.support import IMPL, SPEC, bytes_in, proof_task, replaced, saved

TASK = proof_task({"half": ("Nat → Nat", "fun n => n / 2")}, {"spec_a": "1 = 1", "spec_b": "2 = 2", "spec_c": "3 = 3"})


@pytest.fixture
def opened(tmp_path):
    session = OpenTask(saved(TASK, tmp_path / "demo"))
    yield session
    session.close(discard=True)


def write_outside(opened, task):
    saved(task, opened.folder)
    opened.notice_outside_changes()


def with_spec(task, name):
    listed = task.manifest.source.append(("packages", 0, "modules", 0, "specs"), name)
    return task.with_texts({MANIFEST: listed.text, SPEC: f"{task.text(SPEC)}def {name} (impl : RepoImpl) := True\n"})


def test_changes_to_different_lines_are_joined_and_theirs_can_be_reverted_alone(opened):
    opened.type_text(SPEC, TASK.text(SPEC).replace("1 = 1", "mine"))
    write_outside(opened, theirs := replaced(TASK, SPEC, "3 = 3", "theirs"))
    write_outside(opened, replaced(theirs, IMPL, "n / 2", "n / 3"))
    assert not opened.conflicts and opened.to_review.paths == [IMPL, SPEC]
    assert "mine" not in opened.to_review.diff()
    assert opened.task.text(SPEC) == theirs.text(SPEC).replace("1 = 1", "mine")
    opened.revert_outside_changes()
    opened.save()
    assert read_task(opened.folder).documents == replaced(TASK, SPEC, "1 = 1", "mine").documents
    assert not opened.to_review.changes
    opened.undo()
    assert "theirs" in opened.task.text(SPEC)


def test_two_new_specs_are_both_kept(opened):
    opened.apply(opened.task.edit_to(with_spec(opened.task, "spec_mine"), "Add"))
    write_outside(opened, with_spec(TASK, "spec_theirs"))
    assert list(opened.conflicts) == [SPEC]
    opened.keep_both(SPEC)
    opened.save()
    task = read_task(opened.folder)
    assert [spec.name for _, spec in task.manifest.specs][3:] == ["spec_mine", "spec_theirs"]
    assert "def spec_mine" in task.text(SPEC) and "def spec_theirs" in task.text(SPEC)


def test_one_setting_that_both_changed_is_a_conflict(opened):
    def described(text):
        return TASK.with_texts({MANIFEST: TASK.manifest.source.set(["description"], text).text})

    opened.type_text(MANIFEST, described("mine").text(MANIFEST))
    write_outside(opened, described("theirs"))
    assert list(opened.conflicts) == [MANIFEST] and opened.both_versions(MANIFEST) is None


def test_a_line_that_was_edited_since_is_not_reverted(opened):
    write_outside(opened, replaced(TASK, SPEC, "3 = 3", "theirs"))
    opened.type_text(SPEC, mine := opened.task.text(SPEC).replace("theirs", "theirs and mine"))
    with pytest.raises(InputError, match="nothing was reverted"):
        opened.revert_outside_changes()
    assert opened.task.text(SPEC) == mine


def test_a_save_of_its_own_and_a_change_that_was_taken_back_leave_nothing_to_review(opened):
    opened.type_text(IMPL, TASK.text(IMPL) + "-- mine\n")
    opened.save()
    before = bytes_in(opened.folder)
    write_outside(opened, replaced(opened.task, SPEC, "3 = 3", "theirs"))
    write_outside(opened, replaced(opened.task, SPEC, "theirs", "3 = 3"))
    assert bytes_in(opened.folder) == before and not opened.to_review.changes


EDITS = st.dictionaries(st.integers(0, 11), st.sampled_from(["change", "insert", "delete"]), max_size=3)


@given(EDITS, EDITS, st.booleans())
def test_a_join_has_every_change_of_both_sides(mine, theirs, only_if_apart):
    def version(edits, side):
        forms = {None: "{0}\r\n", "change": "{1} {0}\r\n", "insert": "{1} before {0}\r\n{0}\r\n", "delete": ""}
        return Document.of("".join(forms[edits.get(line)].format(line, side) for line in range(12)))

    sides = [version({}, ""), version(mine, "mine"), version(theirs, "theirs")]
    both = joined("Core.lean", *sides, only_if_apart=only_if_apart)
    assert both or any(abs(one - other) <= 1 for one in mine for other in theirs)
    if both:
        base, *changed = (set(side.data.split(b"\r\n")) for side in sides)
        assert set(both.data.split(b"\r\n")) == (changed[0] & changed[1]) | ((changed[0] | changed[1]) - base)
