import pytest

from studio.analysis.checking import check_task
from studio.analysis.options import CheckOptions
from studio.task.manifest import Mode
from studio.task.reading import disk_signature, read_task
from studio.task.render import graded_copy, solver_files
from studio.workspace.open_task import OpenTask
from tests.support import case, copy_case, faults

IMPL = "SoundSort/Impl/Core.lean"
QUICK = CheckOptions(quick=True)
LEFTOVERS = [
    ".Core.lean.swp",
    ".Core.lean.swo",
    "Core.lean~",
    "Core.lean.~2~",
    "Core.lean.bak",
    "#Core.lean#",
    "Core.lean.save.1",
    "Core.lean.unsaved",
    "Core.lean___jb_old___",
    "Core.lean.orig",
    "Core.lean.rej",
    "Core_BACKUP_812.lean",
    ".history/Core_20260101.lean",
    ".DS_Store",
    "._Core.lean",
    "Thumbs.db",
]


def test_leftovers_are_named_and_reach_no_copy_and_no_hash(tmp_path):
    folder = copy_case("sound-sort", tmp_path)
    clean = read_task(folder)
    paths = [f"SoundSort/Impl/{name}" for name in LEFTOVERS]
    for path in paths:
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(clean.text(IMPL))
    (folder / ".#SoundSort.lean").symlink_to("curator@host.12")
    task = read_task(folder)
    assert set(task.leftovers) == {*paths, ".#SoundSort.lean"}
    assert (task.files, task.content_hash, task.revision) == (clean.files, clean.content_hash, clean.revision)
    for mode in Mode:
        assert solver_files(task, mode) == solver_files(clean, mode)
        assert graded_copy(task, mode).files == graded_copy(clean, mode).files
    report = check_task(task, options=QUICK)
    (remark,) = [finding for finding in report.findings if finding.subject == "leftover files"]
    assert (remark.code, remark.severity, faults(report)) == ("layout.remark", "info", set())
    assert all(path in remark.message for path in paths)


def test_a_swap_file_that_keeps_changing_does_not_change_the_open_task(tmp_path):
    folder = copy_case("sound-sort", tmp_path)
    curation = folder.with_name(f"{folder.name}.curation")
    curation.mkdir(exist_ok=True)
    opened = OpenTask(folder)
    revision, signatures = opened.task.revision, []
    for size in (1, 2):
        for swap in (folder / ".manifest.json.swp", curation / ".notes.md.swp"):
            swap.write_bytes(b"b0VIM" * size)
        opened.notice_outside_changes()
        signatures.append(disk_signature(folder))
    assert signatures[0] == signatures[1]
    assert (opened.task.revision, opened.undo_label, opened.unsaved.changes) == (revision, None, ())
    opened.close(discard=True)


def test_a_file_that_the_manifest_lists_is_no_leftover(tmp_path):
    folder = copy_case("sound-sort", tmp_path)
    manifest, odd = folder / "manifest.json", "SoundSort/Test_BASE_1.lean"
    manifest.write_text(manifest.read_text().replace("SoundSort/Test.lean", odd))
    (folder / "SoundSort/Test.lean").rename(folder / odd)
    task = read_task(folder)
    assert (odd in task.files, task.leftovers) == (True, ())


@pytest.mark.parametrize(
    "path", ["Core.txt", "notes.md", "SoundSort/Core copy.lean", "SoundSort/Proof_mode_old/A.lean"]
)
@pytest.mark.parametrize("label", ["code def=sort", "code_aux def=sort", "global_aux"])
def test_any_other_unlisted_file_with_slot_text_is_an_error(path, label):
    text = f"-- !benchmark @start {label}\n  fun xs => xs\n-- !benchmark @end {label}\n"
    report = check_task(case("sound-sort").with_texts({path: text}), options=QUICK)
    assert [(finding.code, finding.subject, finding.file) for finding in report.blockers] == [
        ("marker.invalid", label, path)
    ]


def test_blank_slots_and_sample_folders_give_nothing_away():
    task = case("sound-sort")
    blank = solver_files(task, Mode.CODEPROOF)[IMPL].text
    texts = {"notes.md": blank, "SoundSort/Proof_modecodeproof/Core.txt": task.text(IMPL)}
    assert faults(check_task(task.with_texts(texts), options=QUICK)) == set()
