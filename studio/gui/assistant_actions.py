"""The assistant's commands. Nothing is sent, and nothing is changed, before the curator has seen it."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QLineEdit, QSpinBox, QWidget

from studio.errors import InputError
from studio.gui import dialogs
from studio.gui.actions import TaskActions
from studio.gui.commands import Command
from studio.gui.controller import Controller
from studio.gui.layout import Panes
from studio.operations.assistant import configuration as settings
from studio.operations.assistant.assignments import ASSIGNMENTS, Assignment
from studio.operations.assistant.configuration import Configuration, Provider
from studio.operations.assistant.loop import Proposal, propose

_LABELS = {"item": "Item of the source", "spec": "API", "proof": "Spec"}


class AssistantActions:
    def __init__(self, controller: Controller, panes: Panes, do: TaskActions) -> None:
        self._controller, self._panes, self._do = controller, panes, do

    def commands(self) -> list[Command]:
        asking = partial(Command, menu="&Source", enabled=self._do.can_change)
        return [
            asking("assist_item", "Assistant: Draft a Refused Item…", partial(self._choose, "item"), starts_group=True),
            asking("assist_spec", "Assistant: Draft a Spec…", partial(self._choose, "spec")),
            asking("assist_proof", "Assistant: Draft a Proof…", partial(self._choose, "proof")),
            Command("assistant", "Set Up the Assistant…", self._set_up, menu="&Source"),
        ]

    def _set_up(self) -> None:
        try:
            old = settings.stored_configuration()
        except InputError:
            old = None
        provider, rounds = (
            QComboBox(),
            QSpinBox(minimum=1, maximum=50, value=old.rounds if old else Configuration.rounds),
        )
        provider.addItems(["off", *Provider])
        provider.setCurrentText(old.provider if old else "off")
        model, url, command = (QLineEdit(getattr(old, each, "")) for each in ("model", "url", "command"))
        url.setPlaceholderText("Optional: a compatible endpoint, hosted or local")
        key = QLineEdit(
            echoMode=QLineEdit.EchoMode.Password, placeholderText="Optional: it goes into the system keyring"
        )

        def submit() -> None:
            chosen = None
            if provider.currentIndex():
                texts = (model.text().strip(), url.text().strip(), command.text().strip())
                limits = (old.seconds, old.max_tokens) if old else ()
                chosen = Configuration(
                    Provider(provider.currentText()), texts[0], texts[1], texts[2], rounds.value(), *limits
                )
            settings.configure(chosen)
            if chosen and key.text():
                settings.store_key(chosen, key.text())

        fields: dict[str, QWidget] = {
            "Provider": provider,
            "Model": model,
            "Address": url,
            "Key": key,
            "Command": command,
            "Rounds": rounds,
        }
        dialogs.Form(self._panes, "Assistant", "You see each prompt before it is sent.", fields, submit).open()

    def _choose(self, work: str) -> None:
        selected = [each.key for each in self._panes.source.selected_links] if work == "item" else []
        name = QLineEdit(
            next(iter(selected), "") if work == "item" else getattr(self._panes.inspector.item, "name", "")
        )

        def submit() -> None:
            configuration, task, wanted = settings.required_configuration(), self._controller.task, name.text().strip()
            if task:
                self._controller.operations.start(
                    "Writing the prompt",
                    lambda job: ASSIGNMENTS[work](task, wanted, job),
                    partial(self._confirm, configuration),
                )

        dialogs.Form(
            self._panes, "Assistant", "Next, you see what would be sent.", {_LABELS[work]: name}, submit
        ).open()

    def _confirm(self, configuration: Configuration, assignment: Assignment) -> None:
        def send() -> None:
            assignment.python = self._controller.python
            if self._do.may_run_code():
                self._controller.checks.cancel()
                self._controller.operations.start(
                    assignment.title, partial(propose, assignment, configuration), self._offer
                )

        note = f"This goes to {configuration.destination}, followed by Lean's complaints about each reply."
        dialogs.ask_to_apply(self._panes, "Send This?", note, assignment.prompt, send, shown_as="prompt.md")

    def _offer(self, proposal: Proposal) -> None:
        if (edit := proposal.edit) is None:
            raise InputError(proposal.evidence)
        note = f"{proposal.evidence} It is marked as model-drafted."
        dialogs.ask_to_apply(self._panes, edit.label, note, edit.diff(), lambda: self._do.apply(lambda _: edit))
