import io
import json
import os
import re
import shutil
import subprocess
import tarfile
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from studio.analysis.checking import check_task
from studio.analysis.options import CheckOptions
from studio.checks import for_ci
from studio.checks.findings import Code, Finding
from studio.errors import InputError
from studio.folders import bundled
from studio.lean.job import Job
from studio.operations.release.export import export_release
from studio.operations.release.readiness import RULES
from studio.release.archive import unpacked
from studio.release.bundle import ExportRefusedError, write_release
from studio.release.changes import changes_since
from studio.release.verifying import verify_release
from studio.task.reading import read_task
from tests.support import bytes_in, case, replaced

pytestmark = pytest.mark.xdist_group("releases")
BROWSER = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
HOSTILE = "=1+1 <script>document.title = 'run'</script>"


@pytest.fixture
def release(tmp_path):
    task = read_task(bundled("tasks") / "ring-slots")
    task = replaced(task, "manifest.json", '"repo_url": null', f'"repo_url": {json.dumps(HOSTILE)}')
    export_release([task, case("sound-sort")], "1.0", tmp_path / "release", Job())
    return tmp_path / "release"


def test_a_release_holds_what_others_need_and_verify_fails_on_any_changed_byte(release):
    files = bytes_in(release)
    assert (
        files["conf/benchmark/ring_slots.yaml"]
        == b'path: benchmarks/ring_slots\nid: "ring_slots"\ndefault_mode: proof\n'
    )
    assert b"Apache-2.0" in files["licenses/ring_slots/LICENSE"] and b",'=1+1" in files["inventory.csv"]
    assert not any(b"prove_slot" in data or b"verus!" in data for data in files.values())
    assert verify_release(release / "release-1.0.tar.gz", Job()) == []
    for path, data in files.items():
        at = len(data) // 2
        (release / path).write_bytes(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])
        try:
            assert verify_release(release, Job(), rebuilds=False), path
        except InputError as error:
            assert error.file == "release.json"
        (release / path).write_bytes(data)
    assert verify_release(release, Job(), rebuilds=False) == []
    (release / "benchmarks/ring_slots/Extra.lean").touch()
    assert "does not list" in verify_release(release, Job(), rebuilds=False)[0].cause


@pytest.mark.skipif(not BROWSER, reason="Chromium is not installed")
def test_the_report_draws_its_charts_in_a_browser_and_runs_nothing_of_a_tasks(release, tmp_path):
    (
        page := tmp_path / "page.html"
    ).write_text(f"""<iframe width="1000" src="{(release / "report.html").as_uri()}"></iframe><script>onload = () => {{
        const inner = frames[0].document, widths = [...inner.querySelectorAll(".bar .proved")].map(each => each.offsetWidth);
        document.body.textContent = "RESULT" + JSON.stringify([inner.title, widths, inner.body.innerText.includes("=1+1 <script>")]) + "END";
    }}</script>""")
    options = [
        "--headless",
        "--allow-file-access-from-files",
        f"--user-data-dir={tmp_path / 'profile'}",
        "--disable-background-networking",
    ]
    command = [BROWSER, *options, *(["--no-sandbox"] if os.getuid() == 0 else []), "--dump-dom", page.as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    title, widths, shows_text = json.loads(re.search("RESULT(.*)END", shown)[1])
    assert (title, shows_text) == ("Release 1.0", True)
    assert len(widths) == 2 and widths[0] > 50


def test_changes_are_told_by_meaning(release, tmp_path):
    task = replaced(read_task(bundled("tasks") / "ring-slots"), "manifest.json", ',\n    "codeproof"', "")
    task = replaced(task, "RingSlots/Impl/Ring.lean", "untilEnd", "gap")
    task = replaced(
        task, "RingSlots/Impl/Ring.lean", "self => self.capacity - self.len", "self => self.capacity + 0 - self.len"
    )
    export_release([task], "2", tmp_path / "next", Job(), since=release / "release-1.0.tar.gz")
    index = json.loads((tmp_path / "next/release.json").read_text("utf-8"))
    reference = {"kind": "reference", "name": "room", "change": "changed"}
    assert index["changes"] == {
        "since": "1.0",
        "added": [],
        "removed": ["sound_sort"],
        "changed": [{"id": "ring_slots", "changes": [reference], "scores_differ_in": ["proof"]}],
    }
    old, new = (json.loads((release / "release.json").read_text("utf-8")) for _ in range(2))
    new["tasks"][0]["specs"][0]["meaning"] = "another"
    assert changes_since(old, new["tasks"])["changed"][0]["scores_differ_in"] == ["proof", "codeproof"]


def test_a_policy_and_the_clock_each_stop_an_export(tmp_path):
    task = read_task(bundled("tasks") / "ring-slots")
    with pytest.raises(ExportRefusedError) as refused:
        export_release([task], "1", tmp_path / "out", Job(), policy=frozenset(RULES))
    assert [each.subject for each in refused.value.blockers["ring_slots"]] == ["reviewed"]
    slow = replace(check_task(task), findings=(Finding(Code.CHECK_CLOCK, "slot", "cut short"),))
    with pytest.raises(ExportRefusedError):
        write_release([(task, slow)], "1", tmp_path / "out")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "kind"), [("top/../../out", tarfile.REGTYPE), ("/top/out", tarfile.REGTYPE), ("top/link", tarfile.SYMTYPE)]
)
def test_an_archive_cannot_reach_outside_its_folder(name, kind):
    member, stream = tarfile.TarInfo(name), io.BytesIO()
    member.type = kind
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        archive.addfile(member)
    with pytest.raises(InputError, match="outside"):
        unpacked("release.tar.gz", stream.getvalue())


def test_every_sarif_rule_is_described_and_a_waived_finding_is_left_out(tmp_path):
    findings = (*(Finding(code, "a", "b") for code in Code), Finding(Code.API_WEAK, "waived", "b", waiver="meant"))
    report = replace(check_task(case("sound-sort"), options=CheckOptions(quick=True)), findings=findings)
    (run,) = for_ci.sarif({tmp_path: report})["runs"]
    assert [result["message"]["text"] for result in run["results"]] == ["a: b"] * len(Code)
    for rule in run["tool"]["driver"]["rules"]:
        assert 10 < len(rule["shortDescription"]["text"]) <= len(rule["fullDescription"]["text"]) <= 1024, rule["id"]


def test_findings_are_written_as_sarif_and_junit(tmp_path, monkeypatch):
    task = case("wrong-reference")
    monkeypatch.chdir(task.folder.parent)
    reports = {task.folder: check_task(task)}
    (error,) = [each for each in for_ci.sarif(reports)["runs"][0]["results"] if each["level"] == "error"]
    assert error["ruleId"] == "spec.refuted"
    assert (
        error["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
        == "wrong-reference/WrongReference/Spec/Core.lean"
    )
    root = ElementTree.fromstring(for_ci.junit(reports))
    assert ([each.get("name") for each in root.findall(".//testcase[failure]")], root.get("failures")) == (
        ["spec_member"],
        "1",
    )
