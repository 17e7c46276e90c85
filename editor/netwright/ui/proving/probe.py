"""Shows in the tensor view what flowed along an edge."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QObject

from netwright.analysis.running.data import as_array, describe
from netwright.analysis.running.nesting import occasion, why_hidden
from netwright.analysis.running.runs import Run
from netwright.errors import Error
from netwright.graph import ArrayTensor, Node, Tensor, Value
from netwright.progress import Progress
from netwright.ui.diagram.contents import Edge
from netwright.ui.forms.labels import one_line
from netwright.ui.tasks import Task, run_task
from netwright.ui.workspace import TENSOR

if TYPE_CHECKING:
    from netwright.ui.tab import ModelTab
    from netwright.ui.tensors import TensorView
    from netwright.ui.window import MainWindow


class Probe(QObject):
    def __init__(self, window: MainWindow, tab: ModelTab) -> None:
        super().__init__(tab)
        self._window, self._tab = window, tab
        self._task: Task | None = None
        self._title: str | None = None
        self._value: Value | None = None
        self.run: Run | None = None
        tab.canvas.selection_changed.connect(self._follow_selection)

    @property
    def _view(self) -> TensorView:
        return cast("TensorView", self._window.panels.bottom.page(TENSOR))

    @property
    def _is_ours(self) -> bool:
        """Whether the view still shows what this put there."""
        current = self._window.ready_tab is self._tab
        return current and self._title is not None and self._view.title.text() == one_line(self._title)

    def forget(self) -> None:
        self.run = None
        if self._task:
            self._task.abandon()
        if self._is_ours:
            self._view.clear()
        self._title = None

    def restart(self) -> None:
        """Drop whatever workers have found out about the run, and fetch again the value that is on its way."""
        self.run = self.run and self.run.copy()
        if self._task and self._task.running:
            self._task.abandon()
            if self._value and self._is_ours:
                self.show(self._value)

    def selected(self) -> Value | None:
        """A node stands for its first output."""
        element = self._tab.inspected()
        return next(filter(None, element.outputs), None) if isinstance(element, Node) else element

    def _follow_selection(self) -> None:
        """A weight is left to the view itself, where it can be edited."""
        canvas, constant, value = self._tab.canvas, self._tab.browser.faces.constant, self.selected()
        if self.run is None or value is None or constant(value) or self._window.ready_tab is not self._tab:
            return
        item, viewing = canvas.selection[-1], self._window.panels.bottom.current == TENSOR
        if isinstance(item, Node):
            wanted = viewing and not any(each and constant(each) for each in item.inputs)
        else:  # a click in one of the lists must not take that list away
            wanted = viewing or isinstance(item, Edge) or canvas.hasFocus()
        if wanted:
            self.show(value)

    def show(self, value: Value) -> None:
        """Unless an edit has outdated the run meanwhile."""
        if (run := self.run) is None:
            return
        if self._task:
            self._task.abandon()
        self._value = value
        self._window.panels.bottom.open(TENSOR)
        title = ", ".join(filter(None, [f"{value.name} in the last run", occasion(run.model, value)]))
        hidden = "" if self._tab.browser.faces.constant(value) else why_hidden(run.model, value)
        self._display(None, title, hidden or ("" if run.knows(value) else "Running the model up to this value…"))
        if hidden:
            return

        def work(progress: Progress) -> tuple[Tensor, str]:
            data = run.value(value, progress)
            return ArrayTensor(as_array(data)), f"{title}, {describe(data)}" if isinstance(data, list | dict) else title

        def done(found: tuple[Tensor, str]) -> None:
            if self._is_ours:
                self._display(*found)

        def failed(error: Error) -> None:
            if self._is_ours:
                self._display(None, title, str(error))

        self._task = run_task(self, work, done, failed)
        if not self._tab.busy_card.busy:  # a comparison or a save keeps its progress and its Cancel
            self._tab.busy_card.watch(self._task, "Running…")

    def _display(self, tensor: Tensor | None, title: str, message: str = "") -> None:
        self._title = title
        self._view.show_tensor(tensor, title)
        if tensor is None:
            self._view.show_placeholder(message, "muted")
