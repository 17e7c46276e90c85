"""An edit that takes long. Only the window's thread may change the model, so events run between its steps."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QProgressDialog

from netwright.errors import CancelledError
from netwright.progress import Progress
from netwright.ui.busy import PATIENCE, STEPS
from netwright.ui.tasks import results_postponed

if TYPE_CHECKING:
    from netwright.ui.tab import ModelTab
    from netwright.ui.window import MainWindow


@contextmanager
def long_edit(window: MainWindow, tab: ModelTab, label: str) -> Iterator[Progress]:
    """After a moment a dialog shows the progress, with Cancel. Events run only while that shuts out all other input."""
    dialog = QProgressDialog(window, minimumDuration=PATIENCE)
    dialog.setWindowTitle("Netwright")
    dialog.setLabelText(label)
    dialog.setBar(QProgressBar(dialog, maximum=STEPS, textVisible=False))
    dialog.setWindowModality(Qt.WindowModality.WindowModal)
    dialog.setAutoReset(False)
    dialog.rejected.connect(dialog.cancel)

    def progress(done: float) -> None:
        dialog.setValue(round(done * STEPS))
        if dialog.wasCanceled():
            raise CancelledError("Cancelled. Nothing was changed.")

    tab.examiner.stop()
    window.panels.setUpdatesEnabled(False)  # lists word their rows as they paint, and would meet a half-edited model
    try:
        with results_postponed():
            yield progress
    finally:
        dialog.reset()
        dialog.deleteLater()
        window.panels.setUpdatesEnabled(True)
        # Nobody hears of an edit that is taken back, but workers may have read the model in the middle of it.
        tab.examiner.schedule()
        tab.browser.restart()
        tab.rewired.emit()
