"""The page of a subgraph or a function."""

from PySide6.QtWidgets import QWidget

from netwright.analysis.titles import name_or_output
from netwright.graph import Function, Graph, Kind, Node
from netwright.ui.forms.context import Context
from netwright.ui.forms.entries import Entry
from netwright.ui.forms.interface import Interface
from netwright.ui.forms.labels import one_line
from netwright.ui.forms.naming import NameField
from netwright.ui.forms.notes import NotesView
from netwright.ui.forms.opsets import Opsets
from netwright.ui.forms.page import Facts, Page


def _function_facts(function: Function) -> dict[str, str]:
    attributes = ", ".join((*function.parameters, *(each.name for each in function.defaults)))
    facts = {"Domain": function.domain, "Overload": function.overload, "Attributes": attributes}
    return {label: one_line(text) for label, text in facts.items()}


class GraphPage(Page):
    def __init__(self, parent: QWidget, context: Context, graph: Graph) -> None:
        super().__init__(parent, context)
        self._graph = graph
        function = graph if isinstance(graph, Function) else None
        self.add_title("Function" if function else "Subgraph" if graph.owner else "Graph")
        self._name = self.add(NameField(self, context, graph))
        self._facts = self.add(Facts(self))
        self._sections: list[Interface | Opsets] = [
            self.add(Interface(self, graph, inputs=True)),
            self.add(Interface(self, graph, inputs=False)),
            *([self.add(Opsets(self, function))] if function else []),
        ]
        self._owner = self.add_list("Belongs to")
        self._notes = NotesView(self, graph)

    def refresh(self) -> None:
        graph = self._graph
        self._name.refresh()
        self._facts.display(
            (_function_facts(graph) if isinstance(graph, Function) else {}) | {"Nodes": f"{len(graph.nodes):,}"}
        )
        for section in self._sections:
            section.refresh()
        owners = [graph.owner] if graph.owner else []
        self._owner.display(owners, lambda position: self._owner_entry(owners[position]))
        self._notes.refresh()

    def _owner_entry(self, node: Node) -> Entry:
        names = (each.name for each in node.attributes if each.kind.item is Kind.GRAPH and self._graph in each.items)
        return Entry(
            name_or_output(node) or "unnamed", f"as {', '.join(names)}", node.op_type, lambda: self.context.go_to(node)
        )
