"""Faulty tasks are mended with the tools alone."""

from tests.support import bytes_in, copy_case

PERMUTES = "∀ xs, (impl.weakSort.sort xs).Perm xs"


def faults(answer):
    return {(it["code"], it["subject"]) for it in answer["findings"] if it["severity"] != "info"}


def test_a_weak_sort_gets_the_spec_that_it_lacks(agent):
    folder = copy_case("weak-sort", agent.workspace, windows=True)
    task, before = "weak_sort", bytes_in(agent.workspace)
    checked = agent("check", task=task)
    assert faults(checked) == {("api.weak", "sort")} and "`survivors`" in checked["next"]
    assert checked["apis"] == ["impl.weakSort.sort : List Nat → List Nat"]
    survivors = agent("survivors", task=task, api="sort")["survivors"]
    assert "fun _ => []" in [it["code"] for it in survivors]
    assert agent("try_implementation", task=task, api="sort", code="fun _ => []")["survives"]
    assert any(it["kills"] for it in agent("suggest", task=task, api="sort")["suggestions"])

    tried = agent("try_spec", task=task, statement=PERMUTES)
    assert (tried["verdict"], tried["survivors"]) == ("tested", []) and tried["samples"] >= 20
    assert {it["label"] for it in tried["kills"]} == {it["label"] for it in survivors}
    addition = {"task": task, "name": "spec_permutes", "statement": PERMUTES, "description": "It keeps every item."}
    preview = agent("add_spec", **addition, dry_run=True)
    assert f"+  {PERMUTES}\n" in preview["diff"] and not preview["written"]
    assert bytes_in(agent.workspace) == before

    assert agent("add_spec", **addition)["files"] == ["WeakSort/Spec/Core.lean", "manifest.json"]
    assert f"  {PERMUTES}\r\n".encode() in (folder / "WeakSort/Spec/Core.lean").read_bytes()
    checked = agent("check", task=task)
    assert checked["ok"] and not faults(checked)
    (rejection,) = agent("try_implementation", task=task, api="sort", code="fun _ => []")["rejected_by"]
    assert (rejection["spec"], rejection["counterexample"]["input"]) == ("spec_permutes", {"xs": "[0]"})
    assert [it["state"] for it in agent("readiness", task=task)["tasks"]] == ["ready"]


def test_a_wrong_reference_is_repaired(agent):
    copy_case("wrong-reference", agent.workspace)
    task, before = "wrong-reference", bytes_in(agent.workspace)
    checked = agent("check", task=task)
    assert not checked["ok"] and "`repairs`" in checked["next"]
    assert (checked["specs"][0]["name"], checked["specs"][0]["verdict"]) == ("spec_member", "refuted")
    assert ("spec.refuted", "spec_member") in {
        (it["code"], it["subject"]) for it in agent("readiness", task=task)["blockers"]
    }
    assert "call `repairs` first" in agent.error("apply_repair", task=task, number=1)

    repair = next(it for it in agent("repairs", task=task)["repairs"] if it["changes"] == "reference")
    assert agent("apply_repair", task=task, number=repair["number"], dry_run=True)["diff"] == repair["diff"]
    assert "no repair 99" in agent.error("apply_repair", task=task, number=99)
    assert bytes_in(agent.workspace) == before
    assert agent("apply_repair", task=task, number=repair["number"])["written"]
    assert "call `repairs` first" in agent.error("apply_repair", task=task, number=1)
    checked = agent("check", task=task)
    assert checked["ok"] and not faults(checked)
    assert {it["verdict"] for it in checked["specs"]} <= {"proved", "tested"}
    assert [it["state"] for it in agent("readiness", task=task)["tasks"]] == ["ready"]


def test_a_task_is_drafted_from_python_and_follows_the_agents_own_edits(agent):
    source = agent.workspace / "source"
    source.mkdir()
    (source / "tiny.py").write_text(
        "def twice(n: int) -> int:\n    return 2 * n\n\n\ndef loud(n: int) -> int:\n    print(n)\n    return n + 1\n"
    )
    assert [it["name"] for it in agent("inventory", source="source", match="tw")["declarations"]] == ["twice"]
    assert "+def twice" in agent("draft", task="tiny", source="source", select=["twice"], dry_run=True)["diff"]
    assert [path.name for path in agent.workspace.iterdir()] == ["source"]
    assert agent("draft", task="tiny", source="source", select=["twice"])["drafted"] == ["twice"]
    assert agent("draft", task="tiny", select=["loud"])["skeletons"] == ["loud"]

    impl = agent.workspace / "tiny/Tiny/Impl/Tiny.lean"
    impl.write_text(impl.read_text().replace("sorry", "n + 2").replace("end Tiny", "def nought : Int := 0\n\nend Tiny"))
    assert agent("call", task="tiny", api="loud", arguments=["-5"])["value"] == "-3"
    compared = {it["name"]: it for it in agent("compare", task="tiny")["apis"]}
    assert compared["twice"]["agrees"] and compared["loud"]["mismatches"][0]["lean"] == "2"
    assert "manifest.json" in agent("mark", task="tiny", role="api", names=["nought"])["files"]
    assert agent("mark", task="tiny", role="none", names=["nought"])["written"]
    assert "def nought : Int := 0\n" in impl.read_text()


def test_fix_can_be_previewed_and_says_when_there_is_nothing_to_do(agent):
    copy_case("spec-needs-aux", agent.workspace)
    assert agent("check", task="spec-needs-aux")["next"].endswith("run `fix`.")
    assert agent("fix", task="spec-needs-aux", dry_run=True)["diff"]
    assert agent("fix", task="spec-needs-aux")["written"]
    assert not agent("fix", task="spec-needs-aux")["written"]
