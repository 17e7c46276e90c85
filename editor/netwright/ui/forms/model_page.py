"""The page of the model as a whole. It is part of the first picture, so it imports no form."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from netwright.graph import Function, Graph, Value
from netwright.text import counted
from netwright.ui.forms.context import Context
from netwright.ui.forms.entries import Entry
from netwright.ui.forms.labels import Line, one_line
from netwright.ui.forms.notes import NotesView
from netwright.ui.forms.page import Facts, ListSection, Page

_MOST_OPSETS = 30


class ModelPage(Page):
    def __init__(self, parent: QWidget, context: Context) -> None:
        super().__init__(parent, context)
        self.add(Line(self, "Model", "title"))
        self._facts = self.add(Facts(self))
        self._inputs = self.add_list("Inputs")
        self._outputs = self.add_list("Outputs")
        self._functions = self.add_list("Functions")
        self._side_graphs = self.add_list("Other graphs")
        self._notes = NotesView(self, context.model, context.model.graph)

    def refresh(self) -> None:
        model = self.context.model
        opsets = [f"{one_line(domain) or 'default'} {version}" for domain, version in model.opsets[:_MOST_OPSETS]]
        if len(model.opsets) > _MOST_OPSETS:
            opsets.append(f"and {len(model.opsets) - _MOST_OPSETS:,} more")
        self._facts.display(
            {
                "Format": f"{model.format.upper()}, version {model.format_version}",
                "Opsets": "\n".join(opsets),
                "Producer": one_line(f"{model.producer_name} {model.producer_version}".strip()),
                "Domain": one_line(model.domain),
                "Model version": str(model.model_version or ""),
                "Graph": one_line(model.graph.name),
                "Nodes": f"{len(model.graph.nodes):,}",
            }
        )
        self._list_values(self._inputs, model.graph.inputs)
        self._list_values(self._outputs, model.graph.outputs)
        self._list_graphs(self._functions, model.functions)
        self._list_graphs(self._side_graphs, model.side_graphs)
        self._notes.refresh()

    def _list_values(self, section: ListSection, values: Sequence[Value]) -> None:
        def entry(position: int) -> Entry:
            value = values[position]
            detail = self.context.type_text(value) + (" · has a default" if value.tensor else "")
            return Entry(value.name, detail, action=lambda: self.context.go_to(value))

        section.display(values, entry)

    def _list_graphs(self, section: ListSection, graphs: Sequence[Graph]) -> None:
        def entry(position: int) -> Entry:
            graph = graphs[position]
            scope = (graph.domain, graph.overload) if isinstance(graph, Function) else ()
            detail = " · ".join(filter(None, (counted(len(graph.nodes), "node"), *scope)))
            return Entry(graph.name or "unnamed", detail, action=lambda: self.context.open_graph(graph))

        section.display(graphs, entry)
