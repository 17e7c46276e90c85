"""The window's Run, Compare and Diff panels, which show the reports of the current tab."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from netwright.graph import Node, Value
from netwright.ui import proving
from netwright.ui.proving.panel import ReportPanel
from netwright.ui.proving.reports import Report

if TYPE_CHECKING:
    from netwright.ui.proving.bench import Bench
    from netwright.ui.window import MainWindow

RUN, COMPARE, DIFF = "Run", "Compare", "Diff"

_EMPTY = {
    RUN: Report("Run the model to see its outputs, and the values on any edge."),
    COMPARE: Report("Run the model as opened and as edited, to see whether it still computes the same."),
    DIFF: Report("List what differs from the saved file or from another."),
}
_LINKS: dict[str, dict[str, Callable[[Bench], object]]] = {
    RUN: {
        "Run": lambda bench: bench.run(),
        "Inputs…": lambda bench: bench.choose_inputs(bench.run),
        "First NaN": lambda bench: bench.find_non_finite(),
    },
    COMPARE: {
        "Compare": lambda bench: bench.compare(),
        "Inputs…": lambda bench: bench.choose_inputs(bench.compare),
    },
    DIFF: {
        "Diff again": lambda bench: bench.diff_again(),
        "Saved file": lambda bench: bench.diff_with_saved(),
        "Another file…": lambda bench: bench.choose_and_diff(),
    },
}


class Pages(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._panels: dict[str, ReportPanel] = {}
        window.panels.followed.connect(self.refresh)

    @classmethod
    def of(cls, window: MainWindow) -> Pages:
        return next((child for child in window.children() if isinstance(child, cls)), None) or cls(window)

    def add(self, name: str) -> None:
        self._window.panels.bottom.add(name, partial(self._make, name))

    def open(self, name: str) -> None:
        self.add(name)
        self._window.panels.bottom.open(name)
        self.refresh()

    def refresh(self) -> None:
        tab = self._window.ready_tab
        bench = proving.bench_of(tab)
        for name, panel in self._panels.items():
            panel.show_report(bench.reports.get(name, _EMPTY[name]) if bench else _EMPTY[name], tab is not None)

    def _make(self, name: str) -> ReportPanel:
        links = {text: partial(self._act, action) for text, action in _LINKS[name].items()}
        panel = self._panels[name] = ReportPanel(name, links)
        panel.element_activated.connect(partial(self._activate, name))
        self.refresh()
        return panel

    def _act(self, action: Callable[[Bench], object]) -> None:
        if self._window.tab and self._window.tab.editable:
            action(proving.current_bench(self._window))

    def _activate(self, name: str, element: Node | Value) -> None:
        self._window.panels.reveal(element)
        if name == RUN and isinstance(element, Value):
            proving.current_bench(self._window).probe.show(element)
