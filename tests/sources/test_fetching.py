import json
import subprocess

import pytest

from studio.errors import CancelledError, StudioError
from studio.lean.job import Job
from studio.operations.source.importing import import_source
from studio.sources.fetching import Origin
from studio.sources.licences import licence_of
from studio.task.curation import source_folder
from studio.task.saving import write_files


@pytest.fixture
def repository(tmp_path):
    """Its URL, and its two commits."""
    folder, commits = tmp_path / "upstream", []

    def git(*arguments):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", *arguments]
        return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()

    for value in (b"1", b"2"):
        write_files(folder, {"COPYING": b"GNU GENERAL PUBLIC LICENSE\nVersion 3", "lib/a.py": b"N = " + value})
        for step in (["init"], ["add", "."], ["commit", "-m", "A value"]):
            git(*step)
        commits.append(git("rev-parse", "HEAD"))
    return folder.as_uri(), commits


def test_a_url_is_imported_at_its_commit_with_its_licence(repository, tmp_path):
    url, (first, _) = repository
    task = import_source(Origin(url, first[:8], "lib"), tmp_path / "task", Job(), select=[]).task
    source = json.loads(task.text("manifest.json"))["source"]
    assert [source[key] for key in ("repo_url", "commit_hash", "path", "license")] == [
        url,
        first,
        "lib",
        "GPL-3.0-only",
    ]
    assert "copyleft" in source["license_notice"]
    assert (source_folder(task) / "a.py").read_text() == "N = 1"


@pytest.mark.parametrize(
    ("suffix", "commit", "path", "cause"),
    [
        ("-gone", "", "", "cannot be fetched"),
        ("", "0" * 40, "", "has no commit"),
        ("", "--help", "", "not a commit"),
        ("", "", "../x", "outside"),
        ("", "", "x", "no `x`"),
    ],
)
def test_a_bad_origin_is_named_and_leaves_nothing(repository, tmp_path, suffix, commit, path, cause):
    with pytest.raises(StudioError, match=cause):
        import_source(Origin(repository[0] + suffix, commit, path), tmp_path / "out" / "task", Job(), select=[])
    assert list(tmp_path.glob("out/*")) == []


def test_a_cancelled_import_leaves_nothing_and_a_link_out_of_the_source_is_not_copied(tmp_path):
    write_files(tmp_path, {"secret.py": b"", **{f"source/m{each}.py": b"def f(): pass" for each in range(120)}})
    (tmp_path / "source" / "link.py").symlink_to(tmp_path / "secret.py")
    job = Job(lambda progress: job.cancel() if progress.done else None)
    with pytest.raises(CancelledError):
        import_source(Origin(str(tmp_path / "source")), tmp_path / "out" / "task", job, select=[])
    assert list(tmp_path.glob("out/*")) == []
    task = import_source(Origin(str(tmp_path / "source")), tmp_path / "out" / "task", Job(), select=[]).task
    assert len(list(source_folder(task).iterdir())) == 120
    assert licence_of(source_folder(task)) == "NOASSERTION"
