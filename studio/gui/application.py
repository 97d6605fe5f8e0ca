"""Start the window."""

import gc
import logging
import signal
from pathlib import Path

from PySide6.QtWidgets import QApplication

from studio.gui.window import TITLE, MainWindow
from studio.operations.setup.desktop import DESKTOP_NAME


def run_window(path: Path | None) -> int:
    # Qt's loop would swallow Ctrl+C. Unsaved work is restored at the next start.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    for handler in logging.getLogger().handlers:
        handler.setLevel(logging.WARNING)
    application = QApplication([TITLE])
    application.setDesktopFileName(DESKTOP_NAME)
    window = MainWindow()
    window.show()
    if path:
        window.open_path(path)
    gc.freeze()
    gc.enable()
    return application.exec()
