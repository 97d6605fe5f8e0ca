import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from studio.analysis.checking import check_task
from studio.analysis.options import CheckOptions
from studio.cli.app import main
from studio.errors import StudioError
from studio.lean import sandbox
from studio.lean.job import Job
from studio.operations.assistant.assignments import ItemAssignment, ProofAssignment, SpecAssignment
from studio.operations.assistant.configuration import Configuration, Provider, required_configuration
from studio.operations.assistant.loop import propose
from studio.operations.assistant.providers import AssistantError, ask
from studio.operations.source.importing import import_source
from studio.sources.fetching import Origin
from studio.task.curation import PROOFS
from studio.task.reading import read_task
from studio.task.saving import write_files
from tests.support import bytes_in, case, faults, replaced

KEY = "key-for-tests-only"
QUESTION = [{"role": "user", "content": "?"}]


class Scripted(BaseHTTPRequestHandler):
    """Each step is a status, a reply, a reply with how it ended, or None for silence."""

    def do_POST(self):
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.calls.append((self.path, str(self.headers)))
        step = self.server.steps.pop(0)
        if step is None:
            return self.server.ended.wait()
        text, is_cut = step if isinstance(step, tuple) else (step, False)
        body = {
            "choices": [{"message": {"content": text}, "finish_reason": "length" if is_cut else "stop"}],
            "content": [{"type": "text", "text": text}],
            "stop_reason": "max_tokens" if is_cut else "end_turn",
        }
        data = json.dumps({"error": {"message": self.server.complaint}} if isinstance(step, int) else body).encode()
        self.send_response(step if isinstance(step, int) else 200)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(data),
            "retry-after-ms": 1,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        return self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("STUDIO_ASSISTANT_KEY", KEY)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as made:
        made.requests, made.ended, made.url = [], threading.Event(), f"http://127.0.0.1:{made.server_port}"
        made.calls, made.complaint = [], f"no luck with {KEY}"
        threading.Thread(target=made.serve_forever, args=(0.01,)).start()
        yield made
        made.ended.set()
        made.shutdown()


def test_it_is_off_until_it_is_set_up():
    with pytest.raises(StudioError, match="is off"):
        required_configuration()


@pytest.mark.parametrize("provider", [Provider.OPENAI, Provider.ANTHROPIC])
def test_failures_are_retried_or_explained_and_the_key_is_never_shown(server, provider):
    configuration = Configuration(provider, "model", server.url, seconds=0.2)
    server.steps = [429, 503, ("so far", True)]
    reply = ask(Configuration(provider, "model", server.url), QUESTION, Job())
    assert (reply.text, reply.is_cut_off) == ("so far", True)
    for steps, cause in (
        ([429] * 3, "limiting your rate"),
        ([401], "refused the key"),
        ([None] * 3, "no reply within"),
    ):
        server.steps = steps
        with pytest.raises(AssistantError, match=cause) as failure:
            ask(configuration if None in steps else Configuration(provider, "model", server.url), QUESTION, Job())
        assert KEY not in str(failure.value)


def test_the_limit_has_its_new_name_unless_the_server_refuses_that(server):
    parts = [{"type": "thinking", "thinking": []}, {"type": "text", "text": "one"}, {"type": "text", "text": " two"}]
    server.steps, server.complaint = [400, parts], "unknown field max_completion_tokens"
    assert ask(Configuration(Provider.OPENAI, "model", server.url), QUESTION, Job()).text == "one two"
    limits = [{key for key in request if key.startswith("max")} for request in server.requests]
    assert limits == [{"max_completion_tokens"}, {"max_tokens"}]


@pytest.mark.parametrize(
    ("provider", "path"), [(Provider.OPENAI, "/v1/chat/completions"), (Provider.ANTHROPIC, "/v1/messages")]
)
def test_an_address_from_the_environment_does_not_get_the_providers_key(server, monkeypatch, provider, path):
    monkeypatch.delenv("STUDIO_ASSISTANT_KEY")
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", KEY)
    monkeypatch.setenv(f"{provider.upper()}_BASE_URL", f"{server.url}/v1")
    server.steps, configuration = ["yes"], Configuration(provider, "model")
    assert ask(configuration, QUESTION, Job()).text == "yes" and server.url in configuration.destination
    assert [(called, KEY in headers) for called, headers in server.calls] == [(path, False)]


def test_a_replaced_proof_leaves_nothing_behind():
    task = case("sound-sort")
    spec = task.manifest.specs[0][1]
    head = f"theorem {spec.theorem('prove')} : True"
    old = f"/-- Old. -/\n@[simp] private {head} := by\n  skip\n\n-- A gap.\n  trivial\ntermination_by 0\n"
    task = task.with_texts({PROOFS: f"def before := [1]\n\n{old}\ndef after := 2\n"})
    text = ProofAssignment(task, spec.name, Job()).placed(f"{head} := trivial\n", "tiny", Job()).text(PROOFS)
    assert text == f"def before := [1]\n\ndef after := 2\n\n-- Drafted by tiny.\n{head} := trivial\n"


def test_wrong_replies_are_sent_back_and_only_one_that_agrees_with_the_source_is_offered(server, tmp_path):
    write_files(tmp_path, {"source/parts.py": b"def half(n: int) -> int:\n    return int(n % 100 * 0.5)\n"})
    task = import_source(Origin(str(tmp_path / "source")), tmp_path / "parts", Job()).task
    task, before = replaced(task, "manifest.json", ',\n    "codeproof"', ""), bytes_in(tmp_path)
    block = "```lean\ndef half (n : Int) : Int := {}\n```".format
    server.steps = ["", (block("n"), True), block("0\n#eval 1"), block("n / 2"), block("n % 100 / 2")]
    assignment = ItemAssignment(task, "half", Job())
    proposal = propose(assignment, Configuration(Provider.OPENAI, "tiny", server.url, rounds=5), Job())
    objections = [attempt.objection for attempt in proposal.attempts]
    assert [
        word in cause for word, cause in zip(("empty", "cut off", "#eval", "on (-1)"), objections, strict=True)
    ] == [True] * 4
    assert server.requests[0]["messages"] == [{"role": "user", "content": assignment.prompt}]
    assert objections[-1] in server.requests[-1]["messages"][-1]["content"]
    assert "agrees with the source" in proposal.evidence and bytes_in(tmp_path) == before
    assert ("model.unreviewed", "half") in faults(
        check_task(task.apply(proposal.edit), options=CheckOptions(quick=True))
    )


def test_a_reply_is_built_where_it_cannot_reach_the_curators_files(server, tmp_path):
    (private := tmp_path / "private.txt").write_text("mine")
    task = case("sound-sort")
    reply = f'def spec_peek (impl : RepoImpl) : Prop := (include_str "{private}") = ""'
    server.steps = [f"```lean\n{reply}\n```"]
    configuration = Configuration(Provider.OPENAI, "tiny", server.url, rounds=1)
    (attempt,) = propose(SpecAssignment(task, "sort", Job()), configuration, Job()).attempts
    assert "no such file" in attempt.objection.lower() and "mine" not in attempt.objection


def test_without_a_sandbox_a_source_runs_only_by_consent(tmp_path, monkeypatch):
    monkeypatch.setattr(sandbox, "sandbox_problem", lambda: "bubblewrap is not installed")
    monkeypatch.setenv(sandbox.NO_SANDBOX_VARIABLE, "")
    write_files(tmp_path, {"source/parts.py": b"def twice(n: int) -> int:\n    return 2 * n\n"})
    with pytest.raises(sandbox.UnconfinedError, match="--no-sandbox"):
        import_source(Origin(str(tmp_path / "source")), tmp_path / "refused", Job())
    with pytest.raises(SystemExit, match="0"):
        main(["import", str(tmp_path / "source"), "--out", str(tmp_path / "parts"), "--no-sandbox"])
    monkeypatch.setenv(sandbox.NO_SANDBOX_VARIABLE, "")
    assert ("source.uncompared", "twice") in faults(check_task(read_task(tmp_path / "parts")))


def test_a_command_whose_proof_does_not_check_gets_no_edit(tmp_path):
    task = case("sound-sort")
    spec = task.manifest.specs[0][1]
    (script := tmp_path / "agent.py").write_text(
        f"print('```lean\\ntheorem {spec.theorem('prove')} : True := trivial\\n```')"
    )
    configuration = Configuration(Provider.COMMAND, command=f"'{sys.executable}' '{script}'", rounds=1)
    proposal = propose(ProofAssignment(task, spec.name, Job()), configuration, Job())
    assert proposal.edit is None and spec.theorem("prove") in proposal.evidence
