"""The manual's Python, and the shell steps of its workflow, are run as they are written."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

import studio as package
from studio.folders import bundled
from studio.lean.job import Job
from studio.operations.source.comparison import compare_task
from studio.task.links import BRIDGE
from studio.task.reading import read_task
from tests.support import copy_case

DOCS = bundled("docs")


def python_in(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def test_every_page_with_python_is_run_below():
    pages = [*DOCS.glob("*.md"), DOCS.parent / "README.md"]
    assert {page.name for page in pages if python_in(page)} == {"scripts.md", "bridge.md"}


def test_the_scripts_check_repair_grade_and_export(studio, tmp_path, capsys):
    studio("tutorial", "tasks")
    exec("\n".join(python_in(DOCS / "scripts.md")), {})
    assert "minutes = 601" in capsys.readouterr().out
    assert [task["id"] for task in json.loads((tmp_path / "release/release.json").read_text())["tasks"]] == ["parking"]


def test_the_manual_names_the_whole_interface():
    page = (DOCS / "scripts.md").read_text()
    methods = [name for name in vars(package.CuratedTask) if name[0] != "_"]
    assert [name for name in [*package.__all__, *methods] if not re.search(rf"[`.]{name}\b", page)] == []


def test_the_bridge_agrees_with_its_example():
    task = read_task(bundled("tasks") / "lockers").with_texts({BRIDGE: "\n".join(python_in(DOCS / "bridge.md"))})
    assert {found.comparison.name for found in compare_task(task, Job()) if found.comparison.agrees} >= {
        "create",
        "rent",
    }


def test_the_workflow_checks_just_the_changed_tasks(tmp_path):
    repository, temporary = tmp_path / "repository", tmp_path / "temporary"
    temporary.mkdir()
    changed = copy_case("sound-sort", repository / "my tasks")
    copy_case("wrong-reference", repository)
    job = yaml.safe_load((DOCS / "examples/check-tasks.yml").read_text())["jobs"]["check"]
    steps = {step.get("name"): step.get("run") for step in job["steps"]}
    files = {name: str(temporary / name) for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | job["env"] | files | {"RUNNER_TEMP": str(temporary), "PATH": path}

    def run(script):
        return subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=repository, env=env).returncode

    commit = "git add -A && git -c user.name=Test -c user.email=test@example.org commit -q --allow-empty -m Change"
    assert run(f"git init -q && {commit} && {commit}") == run(steps["Find the changed tasks"]) == 0
    assert not Path(files["GITHUB_OUTPUT"]).exists()

    spec = changed / "SoundSort/Spec/Core.lean"
    spec.write_text(spec.read_text().replace("(· ≤ ·)", "(· < ·)"))
    assert run(commit) == run(steps["Find the changed tasks"]) == 0
    assert Path(files["GITHUB_OUTPUT"]).read_text() == "any=true\n"
    assert (run(steps["Check them"]), run(steps["Say what changed"])) == (1, 0)
    results = json.loads((temporary / "results/findings.sarif").read_text())["runs"][0]["results"]
    places = {
        it["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for it in results if it["level"] == "error"
    }
    assert places == {"my%20tasks/sound-sort/SoundSort/Spec/Core.lean"}
    comment = (temporary / "results/comment.md").read_text()
    assert "`spec_ordered`: **stronger**" in comment and "wrong_reference" not in comment
