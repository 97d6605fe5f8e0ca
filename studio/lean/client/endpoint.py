"""Our end of a JSON-RPC conversation."""

from collections.abc import Callable
from itertools import count
from typing import Any

from studio.lean.lsp import Unframer, framed

OnResult = Callable[[Any], object]
OnError = Callable[[int], object]  # takes the error's code


class Endpoint:
    def __init__(self, write: Callable[[bytes], object]) -> None:
        self.on_notification: Callable[[str, Any], object] = lambda method, parameters: None
        self._write = write
        self._numbers = count(1)
        self._awaited: dict[int, tuple[OnResult, OnError | None]] = {}
        self._unframer = Unframer()
        self._is_closed = False

    def request(self, method: str, parameters: Any, on_result: OnResult, on_error: OnError | None = None) -> int:
        """Send a request, and give a number to cancel it by. Without `on_error`, a failure's result is None."""
        number = next(self._numbers)
        self._awaited[number] = (on_result, on_error)
        self._send({"id": number, "method": method, "params": parameters})
        return number

    def cancel(self, number: int, on_late_result: OnResult = lambda result: None) -> None:
        """Give up on a request. The server may have answered it already."""
        if number in self._awaited:
            self._awaited[number] = (on_late_result, None)
            self.notify("$/cancelRequest", {"id": number})

    def notify(self, method: str, parameters: Any) -> None:
        self._send({"method": method, "params": parameters})

    def feed(self, chunk: bytes) -> None:
        for message in self._unframer.feed(chunk):
            if self._is_closed:
                return
            if "method" in message:
                if "id" in message:  # none of the server's requests needs a real answer
                    self._send({"id": message["id"], "result": None})
                self.on_notification(message["method"], message.get("params"))
            elif handlers := self._awaited.pop(message.get("id", 0), None):
                on_result, on_error = handlers
                if on_error and "error" in message:
                    on_error(message["error"].get("code", 0))
                else:
                    on_result(message.get("result"))

    def close(self) -> None:
        """From now on nothing is sent or heard."""
        self._is_closed = True
        self._awaited.clear()

    def _send(self, message: dict[str, Any]) -> None:
        if not self._is_closed:
            self._write(framed(message))
