"""The card that shows a task's progress, with Cancel."""

from __future__ import annotations

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QGridLayout, QProgressBar, QPushButton, QWidget

from netwright.ui.forms.labels import Line
from netwright.ui.tasks import Task

PATIENCE = 350  # ms; quick work shows nothing
STEPS = 1000


class ProgressBar(QProgressBar):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, maximum=STEPS, textVisible=False)
        self.setAccessibleName("Progress")

    def show_done(self, share: float) -> None:
        self.setValue(round(share * STEPS))


def lay_out_progress(parent: QWidget, label: QWidget, bar: QWidget, button: QWidget) -> None:
    grid = QGridLayout(parent)
    grid.setContentsMargins(18, 14, 14, 14)
    grid.setHorizontalSpacing(14)
    grid.addWidget(label, 0, 0)
    grid.addWidget(bar, 1, 0)
    grid.addWidget(button, 0, 1, 2, 1)
    grid.setColumnStretch(0, 1)


class BusyCard(QFrame):
    """Floats in the middle of its parent for as long as the task that it watches runs."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setProperty("role", "card")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self._task: Task | None = None
        self._label = Line(self)
        self._bar = ProgressBar(self)
        self.cancel_button = QPushButton("Cancel", self)
        self.cancel_button.clicked.connect(self.cancel)
        lay_out_progress(self, self._label, self._bar, self.cancel_button)
        self._timer = QTimer(self, singleShot=True, interval=PATIENCE)
        self._timer.timeout.connect(self._appear)
        self.hide()

    def watch(self, task: Task, label: str) -> None:
        self._task = task
        self._label.setText(label)
        self._bar.show_done(0)
        task.progressed.connect(self._advance)
        task.destroyed.connect(self._check)
        self._timer.start()

    @property
    def busy(self) -> bool:
        return self._task is not None and self._task.running

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()

    def _advance(self, done: float) -> None:
        self._bar.show_done(done)
        self._center()

    def _appear(self) -> None:
        if self.busy:
            self._center()
            self.show()
            self.raise_()

    def _center(self) -> None:
        parent = self.parentWidget()
        assert parent
        self.resize(min(420, parent.width() - 20), self.sizeHint().height())
        self.move((parent.width() - self.width()) // 2, (parent.height() - self.height()) // 2)

    def _check(self) -> None:
        if not self.busy:
            self._task = None
            self.hide()
