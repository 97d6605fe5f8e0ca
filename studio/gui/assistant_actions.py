"""The assistant's commands. Nothing is sent, and nothing is changed, before the curator has seen it."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QComboBox, QLineEdit, QSpinBox, QWidget

from studio.errors import InputError
from studio.gui import dialogs
from studio.gui.commands import MenuCommand
from studio.gui.controller import Controller
from studio.gui.panes.source import SourcePane
from studio.gui.performer import Performer
from studio.gui.selection import Selection
from studio.operations.assistant import configuration as settings
from studio.operations.assistant.assignments import Assignment
from studio.operations.assistant.configuration import Configuration, Provider
from studio.operations.assistant.loop import ASK_ASSISTANT, WRITE_PROMPT, Proposal

_LABELS = {"item": "Item of the source", "spec": "API", "proof": "Spec"}


@dataclass
class AssistantActions:
    parent: QWidget
    controller: Controller
    do: Performer
    selection: Selection
    source: SourcePane

    def commands(self) -> list[MenuCommand]:
        asking = partial(MenuCommand, menu="A&ssistant", enabled=lambda: self.do.is_available(WRITE_PROMPT))
        return [
            asking(
                "assist_item", "Ask the Assistant for a Refused Item…", partial(self._choose, "item"), starts_group=True
            ),
            asking("assist_spec", "Ask the Assistant for a Spec…", partial(self._choose, "spec")),
            asking("assist_proof", "Ask the Assistant for a Proof…", partial(self._choose, "proof")),
            MenuCommand("assistant", "Set Up the Assistant…", self._set_up, menu="A&ssistant"),
        ]

    def _set_up(self) -> None:
        try:
            old = settings.stored_configuration()
        except InputError:
            old = None
        provider = QComboBox()
        rounds = QSpinBox(minimum=1, maximum=50, value=old.rounds if old else Configuration.rounds)
        provider.addItems(["off", *Provider])
        provider.setCurrentText(old.provider if old else "off")
        model, url, command = (QLineEdit(getattr(old, setting, "")) for setting in ("model", "url", "command"))
        url.setPlaceholderText("Optional: a compatible endpoint, hosted or local")
        key = QLineEdit(placeholderText="Optional: it goes into the system keyring")
        key.setEchoMode(QLineEdit.EchoMode.Password)

        def submit() -> None:
            chosen = None
            if provider.currentIndex():
                texts = (model.text().strip(), url.text().strip(), command.text().strip())
                limits = (old.seconds, old.max_tokens) if old else ()
                chosen = Configuration(Provider(provider.currentText()), *texts, rounds.value(), *limits)
            settings.configure(chosen)
            if chosen and key.text():
                settings.store_key(chosen, key.text())

        fields: dict[str, QWidget] = {"Provider": provider, "Model": model, "Address": url}
        fields |= {"Key": key, "Command": command, "Rounds": rounds}
        dialogs.Form(self.parent, "Assistant", "You see each prompt before it is sent.", fields, submit).open()

    def _choose(self, work: str) -> None:
        selected = next((link.key for link in self.source.selected_links), "")
        name = QLineEdit(selected if work == "item" else self.selection.name or "")

        def submit() -> None:
            confirm = partial(self._confirm, settings.required_configuration())
            self.do.run(WRITE_PROMPT, confirm, work, name.text().strip(), self.controller.python)

        dialogs.Form(self.parent, "Assistant", "Next, you see what is sent.", {_LABELS[work]: name}, submit).open()

    def _confirm(self, configuration: Configuration, assignment: Assignment) -> None:
        send = partial(self.do.run, ASK_ASSISTANT, self._offer, assignment, configuration)
        note = f"This goes to {configuration.destination}, followed by Lean's complaints about each reply."
        dialogs.ask_to_apply(self.parent, "Send This?", note, assignment.prompt, send, shown_as="prompt.md")

    def _offer(self, proposal: Proposal) -> None:
        if (edit := proposal.edit) is None:
            raise InputError(proposal.evidence)
        note = f"{proposal.evidence} It is marked as model-drafted."
        dialogs.ask_to_apply(self.parent, edit.label, note, edit.diff(), partial(self.controller.apply, edit))
