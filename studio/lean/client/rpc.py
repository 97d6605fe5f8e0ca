"""Lean's own RPC (`$/lean/rpc/*`), by which goals and messages come with a reference for each subterm.

The server keeps what a reference stands for until it is released, or until its session ends: with the file's worker,
or after 30 s without a sign of life.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from studio.lean.client.endpoint import Endpoint
from studio.lean.lsp import Position

KEEP_ALIVE_SECONDS = 10
_NEEDS_RECONNECT, _WORKER_EXITED, _WORKER_CRASHED = -32900, -32901, -32902
_REFERENCE_KEYS = ({"p"}, {"__rpcref"})  # by the version of the wire format
_START = Position(0, 0)


@dataclass(eq=False)
class Reply:
    """A result, which its receiver must release."""

    session: "RpcSession"
    value: Any

    def release(self) -> None:
        self.session.release(self.value)
        self.value = None


@dataclass(eq=False)
class RpcCall:
    session: "RpcSession"
    parameters: dict[str, Any]
    on_reply: Callable[[Reply | None], object] = field(repr=False)
    number: int = 0  # of its request, once it is sent

    def cancel(self) -> None:
        self.session.cancel(self)


class RpcSession:
    """One session with one file's worker. Once lost it stays lost, so that no reference reaches another session."""

    def __init__(self, endpoint: Endpoint, uri: str, on_expired: Callable[[], object]) -> None:
        self.is_lost = False
        self._endpoint, self._uri, self._on_expired = endpoint, uri, on_expired
        self._id: str | None = None
        self._waiting: list[RpcCall] = []
        endpoint.request("$/lean/rpc/connect", {"uri": uri}, self._on_connected)

    def call(
        self, method: str, arguments: Any, on_reply: Callable[[Reply | None], object], at: Position = _START
    ) -> RpcCall:
        """Call a procedure. The reply is None if that fails."""
        place = {"textDocument": {"uri": self._uri}, "position": at._asdict()}
        call = RpcCall(self, place | {"method": method, "params": arguments}, on_reply)
        if self._id is None and not self.is_lost:
            self._waiting.append(call)
        else:
            self._send(call)
        return call

    def call_about(self, method: str, at: Position, on_reply: Callable[[Reply | None], object]) -> RpcCall:
        """Call a procedure that takes a place in the file."""
        return self.call(method, {"textDocument": {"uri": self._uri}, "position": at._asdict()}, on_reply, at)

    def cancel(self, call: RpcCall) -> None:
        if call in self._waiting:
            self._waiting.remove(call)
        self._endpoint.cancel(call.number, on_late_result=self.release)

    def release(self, value: Any) -> None:
        if references := references_in(value):
            self._notify("$/lean/rpc/release", refs=references)

    def keep_alive(self) -> None:
        self._notify("$/lean/rpc/keepAlive")

    def _notify(self, method: str, **more: Any) -> None:
        if self._id is not None and not self.is_lost:
            self._endpoint.notify(method, {"uri": self._uri, "sessionId": self._id, **more})

    def _on_connected(self, reply: Any) -> None:
        if reply:
            self._id = reply["sessionId"]
        else:
            self.is_lost = True
        while self._waiting:
            self._send(self._waiting.pop(0))

    def _send(self, call: RpcCall) -> None:
        def fail(code: int) -> None:
            has_expired = code == _NEEDS_RECONNECT and not self.is_lost
            self.is_lost |= code in (_NEEDS_RECONNECT, _WORKER_EXITED, _WORKER_CRASHED)
            call.on_reply(None)
            if has_expired:
                self._on_expired()

        if self.is_lost:
            call.on_reply(None)
            return
        parameters = call.parameters | {"sessionId": self._id}
        call.number = self._endpoint.request(
            "$/lean/rpc/call", parameters, lambda value: call.on_reply(Reply(self, value)), fail
        )


def references_in(value: Any) -> list[dict[str, Any]]:
    """List each reference as often as it occurs, since the server counts them."""
    found, pending = [], [value]
    while pending:
        part = pending.pop()
        if isinstance(part, list):
            pending += part
        elif isinstance(part, dict) and part.keys() in _REFERENCE_KEYS:
            found.append(part)
        elif isinstance(part, dict):
            pending += part.values()
    return found
