"""Carry the settings out, now and whenever they change."""

from studio.gui.controller import Controller
from studio.gui.editor.code_view import CodeView
from studio.gui.editor.text_editor import TextEditor
from studio.gui.layout import Panes
from studio.gui.settings import Settings
from studio.gui.theme import apply_theme, code_font


def follow_settings(settings: Settings, controller: Controller, panes: Panes) -> None:
    def set_up(editor: TextEditor) -> None:
        editor.types_symbols = settings.now.type_symbols and editor.path.endswith(".lean")

    def apply() -> None:
        now = settings.now
        apply_theme(now.theme, now.font_size)
        controller.checks_by_itself = now.check_by_itself
        controller.python, controller.scheduler = now.python or None, now.scheduler or None
        panes.assistance.completes_by_itself = now.complete_by_itself
        if panes.language.is_wanted != now.language_server:
            panes.language.is_wanted = now.language_server
            panes.language.restart()
        for view in panes.findChildren(CodeView):
            view.setFont(code_font())
        for editor in panes.tabs.editors:
            set_up(editor)
            panes.overlay.show_messages(editor.path)
        panes.goals.refresh()
        panes.outline.refresh(force=True)
        controller.reported.emit()

    panes.tabs.editor_added.connect(set_up)
    settings.changed.connect(apply)
    apply()
