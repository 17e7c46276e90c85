"""The path from the main graph to the one on the canvas."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QWidget

from netwright.graph import Function, Graph, Model
from netwright.text import counted
from netwright.ui.diagram.faces import inner_graphs
from netwright.ui.diagram.view import View
from netwright.ui.forms.boxes import dispose_all
from netwright.ui.forms.labels import Line, Link, one_line

_MOST_CRUMBS = 6


def _crumb_title(model: Model, graph: Graph) -> str:
    if graph is model.graph:
        return "Main graph"
    if graph.owner:
        labels = (label for label, inner in inner_graphs(model, graph.owner) if inner is graph)
        return f"{graph.owner.op_type} · {next(labels, graph.name)}"
    return f"{'Function' if isinstance(graph, Function) else 'Graph'} {graph.name}"


class Breadcrumbs(QFrame):
    """Shown only away from the whole main graph."""

    graph_chosen = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setProperty("role", "banner")
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(12, 5, 12, 5)
        self._shown: tuple[object, ...] = ()
        self.hide()

    def show_view(self, model: Model, view: View) -> None:
        if (view.graph, view.only) == self._shown:
            return
        self._shown = view.graph, view.only
        dispose_all(self._row)
        path = [view.graph]
        while path[0] is not model.graph:
            path.insert(0, path[0].owner.graph if path[0].owner else model.graph)
        last = (
            _crumb_title(model, path.pop())
            if view.only is None
            else f"Around the selection: {counted(len(view.only), 'node')}"
        )
        for graph in path[:1] + path[1:][2 - _MOST_CRUMBS :]:
            title = one_line(_crumb_title(model, graph), 28).replace("&", "&&")
            self._row.addWidget(Link(self, title, partial(self.graph_chosen.emit, graph)))
            self._row.addWidget(Line(self, "›", "muted"))
        self._row.addWidget(Line(self, one_line(last)), 1)
        self.setVisible(bool(path))
