"""The parts of the language client that need neither Qt nor a server."""

import subprocess
import sys

import pytest

from studio.lean.client.endpoint import Endpoint
from studio.lean.client.library import with_auto_implicit
from studio.lean.client.passage import goal_passage
from studio.lean.client.rpc import Reply, RpcSession
from studio.lean.lsp import FileEdit, Position, Range, Replacement, Unframer, framed


def test_a_session_connects_first_keeps_alive_and_releases_a_reply_that_came_too_late():
    sent, replies, unframer = [], [], Unframer()
    endpoint = Endpoint(lambda data: sent.extend(unframer.feed(data)))
    session = RpcSession(endpoint, "file:///a.lean", lambda: None)
    call = session.call("goals", {}, replies.append)
    session.keep_alive()
    endpoint.feed(framed({"id": 1, "result": {"sessionId": "7"}}))
    session.keep_alive()
    call.cancel()
    endpoint.feed(framed({"id": 2, "result": [{"info": {"p": "0"}}, {"info": {"p": "0"}}]}))
    assert [message["method"].rpartition("/")[2] for message in sent] == [
        "connect",
        "call",
        "keepAlive",
        "cancelRequest",
        "release",
    ]
    assert (sent[-1]["params"]["refs"], sent[-1]["params"]["sessionId"], replies) == ([{"p": "0"}] * 2, "7", [])


def test_a_very_deep_and_long_term_is_cut():
    term = {"text": "x"}
    for _ in range(5000):
        term = {"tag": [{"info": {"p": "0"}}, {"append": [{"text": "f ("}, term, {"text": ")"}]}]}
    passage = goal_passage(Reply(None, None), {"hyps": [], "type": term})
    assert passage.text.startswith("⊢ f (f (") and passage.text.endswith(" …")
    assert max(span.end for span in passage.spans) < len(passage.text) < 6010


def test_an_edit_counts_utf16_units_and_takes_its_parts_in_any_order():
    parts = [Replacement(Range(Position(line, 3), Position(line, 4)), text) for line, text in ((1, "two"), (0, "one"))]
    assert FileEdit("a", 1, tuple(parts)).applied_to("𝔸 a\n𝔸 b!") == ("𝔸 one\n𝔸 two!", 11)


@pytest.mark.parametrize(
    "text",
    [
        "/- import No -/\nmodule\n\nprelude\npublic import A.B\nimport all C@ -- why\n\n/-! import No -/\ndef f := 1",
        "prelude@\nimportant",
        "def f := 1",
    ],
)
def test_a_library_gets_its_option_at_the_end_of_its_header(text):
    assert with_auto_implicit(text.replace("@", "")) == text.replace("@", " set_option autoImplicit true")


def test_the_window_starts_without_lsprotocol():
    program = "import sys, studio.gui.window; sys.exit('lsprotocol' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
