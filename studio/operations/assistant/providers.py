"""Ask a model, through its provider's own client or through a command. The clients are loaded on first use."""

import os
import shlex
import threading
from collections.abc import Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from studio.errors import StudioError
from studio.lean import process
from studio.lean.job import Job
from studio.lean.reaper import scratch_folder
from studio.operations.assistant.configuration import KEY_VARIABLE, Configuration, Provider, key_for

Message = dict[str, str]  # a `role` and its `content`
# The clients wait as long as the server asks, after a rate limit, a timeout or a fault of the server's.
_RETRIES = 2


class AssistantError(StudioError):
    """No reply can be had."""


@dataclass(frozen=True)
class Reply:
    text: str
    is_cut_off: bool = False


def ask(configuration: Configuration, messages: Sequence[Message], job: Job) -> Reply:
    if configuration.provider is Provider.COMMAND:
        return _ask_command(configuration, messages, job)
    key = key_for(configuration)
    if not key and configuration.is_providers_own:
        remedy = f"put it in {KEY_VARIABLE}, or store it in the keyring"
        raise AssistantError(f"there is no key for {configuration.provider}; {remedy}")
    answer: Future[Reply] = Future()

    def work() -> None:
        try:
            answer.set_result(_ask_endpoint(configuration, messages, key))
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    while not wait([answer], 0.05).done:
        job.check_cancelled()
    try:
        reply = answer.result()
    except AssistantError as error:
        raise AssistantError(_hidden(str(error), key)) from None
    return Reply(_hidden(reply.text, key), reply.is_cut_off)


def _hidden(text: str, key: str) -> str:
    return text.replace(key, "[key]") if len(key) >= 8 else text


def _ask_endpoint(configuration: Configuration, messages: Sequence[Any], key: str) -> Reply:
    library: Any = __import__(configuration.provider.value)
    make = library.OpenAI if configuration.provider is Provider.OPENAI else library.Anthropic
    where, url = configuration.endpoint or configuration.provider, configuration.endpoint
    if configuration.provider is Provider.ANTHROPIC:
        url = url.rstrip("/").removesuffix("/v1")  # its client adds that
    try:
        with make(
            api_key=key or "none",
            base_url=url or None,
            timeout=configuration.seconds,
            max_retries=_RETRIES,
        ) as client:
            send = _openai if configuration.provider is Provider.OPENAI else _anthropic
            return send(client, configuration, list(messages))
    except library.APITimeoutError:
        tries = _RETRIES + 1
        raise AssistantError(f"{where} gave no reply within {configuration.seconds} s, in {tries} tries") from None
    except library.APIConnectionError:
        raise AssistantError(f"{where} cannot be reached") from None
    except library.APIStatusError as error:
        causes = {
            401: "refused the key",
            403: "does not allow this",
            404: "has no such model or address",
            429: "is limiting your rate, or your quota is spent",
        }
        cause = causes.get(error.status_code, "failed" if error.status_code >= 500 else "refused the request")
        detail = _hidden(str(error.message), key)[:300]
        raise AssistantError(f"{where} {cause} ({error.status_code}): {detail}") from None
    except (library.APIError, AttributeError, LookupError, TypeError, ValueError):
        raise AssistantError(f"{where} sent a reply that is not in {configuration.provider}'s form") from None


def _openai(client: Any, configuration: Configuration, messages: list[Any]) -> Reply:
    from openai import BadRequestError, UnprocessableEntityError

    create = partial(client.chat.completions.create, model=configuration.model, messages=messages)
    try:
        choice = create(max_completion_tokens=configuration.max_tokens).choices[0]
    except (BadRequestError, UnprocessableEntityError) as error:
        # Some compatible servers know only the older name, which OpenAI's newer models refuse.
        if "max_completion_tokens" not in error.message:
            raise
        choice = create(max_tokens=configuration.max_tokens).choices[0]
    if choice.finish_reason == "content_filter" or choice.message.refusal:
        raise AssistantError("the model declined to answer")
    content = choice.message.content or ""
    if not isinstance(content, str):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    return Reply(content, choice.finish_reason == "length")


def _anthropic(client: Any, configuration: Configuration, messages: list[Any]) -> Reply:
    reply = client.messages.create(model=configuration.model, messages=messages, max_tokens=configuration.max_tokens)
    if reply.stop_reason == "refusal":
        raise AssistantError("the model declined to answer")
    text = "".join(block.text for block in reply.content if block.type == "text")
    return Reply(text, reply.stop_reason in ("max_tokens", "model_context_window_exceeded"))


def _ask_command(configuration: Configuration, messages: Sequence[Message], job: Job) -> Reply:
    """Run an agent in an empty folder. It reads the conversation from its input, and prints its reply."""
    lines: list[str] = []
    try:
        words = shlex.split(configuration.command)
    except ValueError as error:
        raise AssistantError(f"the command cannot be read: {error}") from error
    with scratch_folder() as scratch:
        turns = (
            message["content"] if message["role"] == "user" else f"Your earlier reply:\n\n{message['content']}"
            for message in messages
        )
        Path(scratch, "prompt.md").write_text("\n\n".join(turns), "utf-8")
        command = ["/bin/sh", "-c", 'exec "$@" < prompt.md', "sh", *words]
        outcome = process.run(command, job=job, seconds=configuration.seconds, on_line=lines.append, cwd=Path(scratch))
    text, errors = "\n".join(lines), outcome.errors[-300:]
    for key in (value for name, value in os.environ.items() if name.endswith(("_KEY", "_TOKEN"))):
        text, errors = _hidden(text, key), _hidden(errors, key)
    if not outcome.ok:
        has_exited = outcome.ending is process.Ending.EXITED
        ending = f"exited with status {outcome.status}" if has_exited else outcome.ending.value
        raise AssistantError(f"`{words[0]}` {ending}. {errors}".strip())
    return Reply(text)
