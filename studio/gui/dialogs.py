"""Forms. Each stays open, with the cause on show, until what it submits succeeds."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QFileDialog, QLineEdit, QWidget

from studio.errors import StudioError
from studio.gui.editor.code_view import CodeView
from studio.gui.theme import current_theme
from studio.gui.widgets import button, column, form, panel, plain_label, row
from studio.sources.fetching import Origin
from studio.task.manifest import Mode
from studio.task.scaffold import Properties


class FolderField(QWidget):
    def __init__(self, hint: str) -> None:
        super().__init__()
        self.edit = QLineEdit(placeholderText=hint)
        self.edit.setAccessibleName(hint)
        browse = button("Browse…", self._browse)
        browse.setAutoDefault(False)
        self.setLayout(row(self.edit, browse))
        self.setFocusProxy(self.edit)

    @property
    def path(self) -> Path | None:
        return Path(self.edit.text()).expanduser() if self.edit.text().strip() else None

    @path.setter
    def path(self, path: Path | None) -> None:
        self.edit.setText(str(path or ""))

    def _browse(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, self.edit.placeholderText(), self.edit.text()):
            self.edit.setText(chosen)
            self.edit.setModified(True)


class Form(QDialog):
    def __init__(
        self, parent: QWidget, title: str, note: str, fields: dict[str, QWidget], submit: Callable[[], object]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.fields = fields
        self._submit = submit
        self.problem = plain_label(wrap=True)
        self.problem.setStyleSheet(f"color: {current_theme().bad}")
        self.problem.hide()
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        intro, body = plain_label(note, wrap=True), fields[""] if list(fields) == [""] else form(fields)
        intro.setMinimumWidth(510)
        self.setLayout(column(intro, body, self.problem, self.buttons, margin=16, spacing=12, stretch=1))

    def accept(self) -> None:
        if self.submit():
            super().accept()

    def submit(self) -> bool:
        try:
            self._submit()
        except StudioError as error:
            self.show_problem(error)
            return False
        return True

    def show_problem(self, problem: Exception | str) -> None:
        self.problem.setText(f"✗ {problem}")
        self.problem.show()


def ask_text(parent: QWidget, title: str, note: str, label: str, submit: Callable[[str], object]) -> None:
    field = QLineEdit()
    Form(parent, title, note, {label: field}, lambda: submit(field.text().strip())).open()


def ask_folder(parent: QWidget, title: str, note: str, start: Path | None, submit: Callable[[Path], object]) -> None:
    field = FolderField(title)
    field.path = start

    def submit_folder() -> None:
        if field.path is None:
            raise StudioError("name a folder")
        submit(field.path)

    Form(parent, title, note, {"Folder": field}, submit_folder).open()


def ask_new_task(parent: QWidget, start: Path, submit: Callable[[Path, str, Path | None], object]) -> None:
    name, module = QLineEdit(placeholderText="my-task"), QLineEdit("Core")
    place, source = FolderField("The folder to make it in"), FolderField("Optional: the code that you are translating")
    place.path = start

    def submit_task() -> None:
        if place.path is None or not name.text().strip():
            raise StudioError("give the task a name and a folder")
        submit(place.path / name.text().strip(), module.text().strip(), source.path)

    fields: dict[str, QWidget] = {"Name": name, "In folder": place, "First module": module, "Source folder": source}
    Form(parent, "New Task", "An empty task that builds, ready for ordinary Lean.", fields, submit_task).open()


def ask_import(parent: QWidget, submit: Callable[[Origin, Path], object], start: Path | None = None) -> None:
    location, place = FolderField("A folder, or a git URL"), FolderField("A new folder for the task")
    commit = QLineEdit(placeholderText="Optional: a commit, tag or branch")
    path = QLineEdit(placeholderText="Optional: a folder in it")

    def propose_folder(source: str) -> None:
        if start and not place.edit.isModified():
            name = Path(source.strip()).stem
            place.path = start / f"{name}-task" if name else None

    location.edit.textChanged.connect(propose_folder)

    def submit_import() -> None:
        if place.path is None or location.path is None:
            raise StudioError("name the source, and a folder for the task")
        origin = Origin(location.edit.text().strip(), commit.text().strip(), path.text().strip())
        submit(origin if origin.is_url else Origin(str(location.path), origin.commit, origin.path), place.path)

    fields: dict[str, QWidget] = {"Source": location, "Commit": commit, "Path": path, "Task folder": place}
    note = "A copy is kept beside the task. Drafting runs its code: Python in the sandbox, Lean with your rights."
    Form(parent, "Import a Source", note, fields, submit_import).open()


def ask_properties(parent: QWidget, old: Properties, submit: Callable[[Properties], object]) -> None:
    labels = {
        "benchmark_id": "Id",
        "description": "Description",
        "lean_version": "Lean version",
        "language": "Source language",
        "repo_url": "Source URL",
        "commit_hash": "Source commit",
    }
    texts = {key: QLineEdit(getattr(old, key), cursorPosition=0) for key in labels}
    axioms = QLineEdit(", ".join(old.trusted_axioms), placeholderText="Full names, with commas between")
    modes = {mode: QCheckBox(mode) for mode in Mode}
    for mode, box in modes.items():
        box.setChecked(mode in old.modes)

    def submit_properties() -> None:
        # A one-line field flattens line breaks, so an untouched one must give back the old value.
        values = {
            key: getattr(old, key) if field.text() == QLineEdit(getattr(old, key)).text() else field.text().strip()
            for key, field in texts.items()
        }
        chosen = tuple(mode for mode in dict.fromkeys([*old.modes, *Mode]) if modes[mode].isChecked())
        submit(Properties(**values, modes=chosen, trusted_axioms=tuple(axioms.text().replace(",", " ").split())))

    fields: dict[str, QWidget] = {label: texts[key] for key, label in labels.items()}
    fields |= {"Modes": panel(row(*modes.values(), None)), "Trusted axioms": axioms}
    Form(parent, "Task Properties", "These are kept in manifest.json.", fields, submit_properties).open()


def ask_to_apply(
    parent: QWidget, title: str, note: str, diff: str, submit: Callable[[], object], shown_as: str = "changes.diff"
) -> None:
    preview = CodeView(shown_as, diff)
    preview.setMinimumSize(820, 400)
    Form(parent, title, note, {"": preview}, submit).open()


def ask_rename(parent: QWidget, name: str, submit: Callable[[str, str], object]) -> None:
    old, new = QLineEdit(name, placeholderText="An API, a spec or a module"), QLineEdit(name)
    note = "It is renamed in the code, the markers, the manifest and the curation folder, as one undo step."
    fields: dict[str, QWidget] = {"Name": old, "New name": new}
    Form(parent, "Rename", note, fields, lambda: submit(old.text().strip(), new.text().strip())).open()
    (new if name else old).setFocus()
    new.selectAll()
