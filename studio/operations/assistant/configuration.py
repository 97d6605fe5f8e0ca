"""Which model the assistant talks to. Until that is set, it is off. No key is kept here."""

import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path
from urllib.parse import urlsplit

from studio.errors import InputError, StudioError
from studio.folders import data_dir
from studio.task.json_text import dump
from studio.task.saving import write_atomically
from studio.task.schema import read_json_file, read_valid

KEY_VARIABLE = "STUDIO_ASSISTANT_KEY"
_KEYRING_SERVICE = "lean-task-studio"


class Provider(StrEnum):
    OPENAI = "openai"  # or any endpoint that is compatible with it
    ANTHROPIC = "anthropic"
    COMMAND = "command"


@dataclass(frozen=True)
class Configuration:
    provider: Provider
    model: str = ""
    url: str = ""
    command: str = ""
    rounds: int = 4
    seconds: int = 300  # for one reply
    max_tokens: int = 32_000  # a model's reasoning counts too

    @property
    def author(self) -> str:
        return self.model or Path(self.command.split()[0]).name

    @property
    def destination(self) -> str:
        if self.provider is Provider.COMMAND:
            return f"the command `{self.command}`"
        return f"{self.model} at {self.endpoint or self.provider}"

    @property
    def endpoint(self) -> str:
        """Where requests go, if not to the provider's usual address. Its client would heed this variable too."""
        return self.url or os.environ.get(f"{self.provider.upper()}_BASE_URL", "")

    @property
    def is_providers_own(self) -> bool:
        address = urlsplit(self.endpoint)
        return not self.endpoint or (address.scheme, address.hostname) == ("https", f"api.{self.provider}.com")


def _file() -> Path:
    return data_dir() / "assistant.json"


def stored_configuration() -> Configuration | None:
    if not _file().exists():
        return None
    data = read_json_file("assistant", _file())
    return Configuration(**data | {"provider": Provider(data["provider"])})


def required_configuration() -> Configuration:
    found = stored_configuration()
    if found is None:
        raise StudioError("the assistant is off; set it up with `studio assistant`, or in the Source menu")
    return found


def configure(chosen: Configuration | None) -> None:
    if chosen is None:
        _file().unlink(missing_ok=True)
        return
    if not (chosen.command if chosen.provider is Provider.COMMAND else chosen.model).strip():
        raise InputError("name the command" if chosen.provider is Provider.COMMAND else "name the model")
    text = dump(asdict(chosen))
    read_valid("assistant", text, "the assistant's settings")
    write_atomically(_file(), text.encode())


def key_for(configuration: Configuration) -> str:
    """Find the key. A provider's usual variable goes only to that provider, not to an endpoint of the curator's."""
    import keyring

    usual = os.environ.get(f"{configuration.provider.upper()}_API_KEY", "") if configuration.is_providers_own else ""
    if found := os.environ.get(KEY_VARIABLE) or usual:
        return found
    with suppress(keyring.errors.KeyringError):
        return keyring.get_password(_KEYRING_SERVICE, configuration.endpoint or configuration.provider) or ""
    return ""


def store_key(configuration: Configuration, key: str) -> None:
    import keyring

    try:
        keyring.set_password(_KEYRING_SERVICE, configuration.endpoint or configuration.provider, key)
    except keyring.errors.KeyringError as error:
        raise StudioError(f"there is no system keyring to hold the key; put it in {KEY_VARIABLE} instead") from error
