"""The page of a subgraph or a function."""

from PySide6.QtWidgets import QWidget

from netwright.graph import Function, Graph
from netwright.ui.forms.context import Context
from netwright.ui.forms.labels import Line
from netwright.ui.forms.naming import NameField
from netwright.ui.forms.notes import NotesView
from netwright.ui.forms.page import Page


class GraphPage(Page):
    def __init__(self, parent: QWidget, context: Context, graph: Graph) -> None:
        super().__init__(parent, context)
        self.add(Line(self, "Function" if isinstance(graph, Function) else "Subgraph", "title"))
        self._name = self.add(NameField(self, context, graph))
        self._notes = NotesView(self, graph)

    def refresh(self) -> None:
        self._name.refresh()
        self._notes.refresh()
