"""What holds of every tool: marks, errors, the workspace's bounds, progress, cancelling and partial answers."""

import json
import re
import time

import psutil
import pytest

from studio.folders import bundled
from studio.lean.sandbox import sandbox_problem
from studio.workspace.tasks import is_trusted
from tests.support import SPEC, bytes_in, copy_case, proof_task, replaced, saved

HALF = proof_task({"half": ("Nat → Nat", "fun n => n / 2")}, {"spec_small": "∀ n, impl.demo.half n ≤ n"})


def test_tools_are_typed_and_those_that_write_say_so(agent):
    tools = agent.portal.call(agent.client.list_tools).tools
    writing = {tool.name for tool in tools if not tool.annotations.read_only_hint}
    assert writing == {"add_spec", "apply_repair", "fix", "mark", "draft"}
    assert writing == {tool.name for tool in tools if "dry_run" in tool.input_schema["properties"]}
    assert all({"partial", "next"} <= tool.output_schema["properties"].keys() for tool in tools)
    assert not re.search("waive|review|export", json.dumps([(tool.name, tool.input_schema) for tool in tools]))
    guide = agent.portal.call(agent.client.read_resource, "studio://guide").contents[0].text
    manual = (bundled("docs") / "agents.md").read_text()
    assert [tool.name for tool in tools if f"`{tool.name}`" not in guide or f"`{tool.name}`" not in manual] == []


def test_bad_calls_get_clear_errors_and_the_server_lives(agent):
    folder = saved(HALF, agent.workspace / "demo")
    before = bytes_in(agent.workspace)
    for tool, arguments, expected in [
        ("waive", {}, "there is no tool `waive`; there are check"),
        ("check", {}, "task"),
        ("check", {"task": 3}, "valid string"),
        ("check", {"task": "dmeo"}, "has no task `dmeo`; it has `demo`"),
        ("check", {"task": "a\0b"}, "no usable path"),
        ("check", {"task": "x" * 5000}, "too long"),
        ("check", {"task": "demo", "subject": "spec_smal"}, "it has `spec_small`"),
        ("fix", {"task": "demo", "dryrun": True}, "does not take `dryrun`"),
        ("try_spec", {"task": "demo", "statement": " "}, "statement: it is empty"),
        ("try_spec", {"task": "demo", "statement": "True ∧\n nope"}, "statement:2: Unknown identifier `nope`"),
        ("try_spec", {"task": "demo", "statement": "True ∧ " * 10_000}, "limit of 50,000"),
        ("try_implementation", {"task": "demo", "api": "half", "code": '"text"'}, "code:1: Type mismatch"),
        ("call", {"task": "demo", "api": "half"}, "give a value for each of: Nat"),
        ("call", {"task": "demo", "api": "halve", "arguments": ["1"]}, "it has `half`"),
        ("repairs", {"task": "demo", "code": "spec.nice"}, "no repair for `spec.nice`"),
        ("add_spec", {"task": "demo", "name": "spec_small", "statement": "True"}, "already"),
        ("mark", {"task": "demo", "role": "api", "names": ["nothing"]}, "nothing in the task is named"),
        ("compare", {"task": "demo"}, "no source"),
        ("draft", {"task": "demo", "select": ["f"]}, "no imported source"),
        ("draft", {"task": "demo/inner", "source": "demo"}, "inside the task"),
        ("inventory", {"source": "absent"}, "no such file or folder"),
    ]:
        assert expected in agent.error(tool, **arguments), (tool, arguments)
    assert bytes_in(agent.workspace) == before

    (folder / "manifest.json").write_text("{")
    assert [it["code"] for it in agent("check", task="demo")["findings"]] == ["manifest.invalid"]
    assert "manifest.json:1" in agent.error("try_spec", task="demo", statement="True")
    saved(replaced(HALF, SPEC, "≤ n", "≤ m"), folder)
    assert f"{SPEC}:4: mend this first" in agent.error("survivors", task="demo")
    saved(HALF, folder)
    assert agent("call", task="demo", api="half", arguments=["9"])["value"] == "4"


def test_no_path_outside_the_workspace_is_used(agent, tmp_path):
    outside = copy_case("sound-sort", tmp_path / "outside")
    (outside / "secret.py").write_text("def secret(n: int) -> int:\n    return n\n")
    inside = saved(HALF, agent.workspace / "demo")
    (agent.workspace / "link").symlink_to(outside)
    (agent.workspace / "source").mkdir()
    (agent.workspace / "source/own.py").write_text("def own(n: int) -> int:\n    return n\n")
    (agent.workspace / "source/linked.py").symlink_to(outside / "secret.py")
    before = bytes_in(tmp_path / "outside")
    for path in (str(outside), "../outside/sound-sort", "link"):
        for tool, arguments in [
            ("check", {"task": path}),
            ("fix", {"task": path}),
            ("inventory", {"source": path}),
            ("draft", {"task": "new", "source": path}),
            ("draft", {"task": f"{path}/new", "source": "source"}),
        ]:
            assert "outside the workspace" in agent.error(tool, **arguments)
    assert "clone it there" in agent.error("draft", task="new", source=outside.as_uri())
    assert "no task `sound_sort`" in agent.error("check", task="sound_sort")
    assert [it["path"] for it in agent("readiness")["tasks"]] == ["demo"]
    assert [it["name"] for it in agent("inventory", source="source")["declarations"]] == ["own"]
    assert agent("draft", task="new", source="source")["drafted"] == ["own"]
    assert not is_trusted(agent.workspace / "new")

    curation = inside.with_name("demo.curation")
    curation.symlink_to(outside)
    assert "curation folder of `demo` is outside" in agent.error("check", task="demo")
    curation.unlink()
    curation.mkdir()
    (curation / "curation.json").write_text(json.dumps({"format": 1, "source_folder": "../../outside"}))
    assert "the source of demo is outside" in agent.error("compare", task="demo")
    assert bytes_in(tmp_path / "outside") == before


@pytest.mark.skipif(sandbox_problem() is not None, reason="there is no sandbox here")
def test_an_agents_lean_cannot_reach_the_curators_files(agent, tmp_path):
    saved(HALF, agent.workspace / "demo")
    (tmp_path / "notes.txt").write_text("private")
    statement = f'(include_str "{tmp_path / "notes.txt"}") = ""'
    assert "private" not in agent.error("try_spec", task="demo", statement=statement)
    agent.begin(
        "try_spec", task="demo", statement="True", helpers=f'#eval IO.FS.writeFile "{tmp_path}/made" ""'
    ).result()
    assert not (tmp_path / "made").exists()


def leans_of_server():
    return [it for it in psutil.Process().children(recursive=True) if it.name() == "lean"]


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def test_long_work_reports_progress_gives_what_it_has_and_can_be_cancelled(agent):
    endless = "#eval IO.sleep 500000\n"
    folder = saved(HALF.with_texts({SPEC: HALF.text(SPEC) + endless, "Demo/Core.lean~": ""}), agent.workspace / "demo")
    answer = agent.once("check", task="demo", seconds=0)
    assert answer["partial"] and not answer["ok"]
    wait_until(lambda: agent.once("check", task="demo", seconds=0.5)["findings"])
    answer = agent.once("check", task="demo", seconds=0.5)
    assert answer["partial"] and "Building the reference" in answer["next"]
    assert "Core.lean~" in answer["findings"][0]["message"]

    agent.progress.clear()
    waiting = agent.begin("check", task="demo", seconds=600)
    wait_until(lambda: agent.progress and leans_of_server())
    assert agent.progress[0][1].startswith("Building the reference")
    waiting.cancel()
    wait_until(lambda: not leans_of_server())
    saved(HALF, folder)
    assert agent("check", task="demo", seconds=1)["ok"]


def test_edits_that_are_asked_for_at_once_all_land(agent):
    folder = saved(HALF, agent.workspace / "demo")
    calls = [
        agent.begin("add_spec", task="demo", name=f"spec_at_{n}", statement=f"impl.demo.half {2 * n} = {n}")
        for n in range(3)
    ]
    assert [call.result().structured_content["written"] for call in calls] == [True] * 3
    assert (
        (folder / "manifest.json").read_text().count("spec_at_") == (folder / SPEC).read_text().count("spec_at_") == 3
    )
