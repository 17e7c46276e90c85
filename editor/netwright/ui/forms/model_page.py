"""The page of the model as a whole. It is part of the first picture, so it imports a form only to show it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from netwright.codecs import codec
from netwright.graph import Function, Graph
from netwright.text import counted
from netwright.ui.forms.boxes import dispose
from netwright.ui.forms.context import Context
from netwright.ui.forms.entries import Entry
from netwright.ui.forms.fields import Draft
from netwright.ui.forms.interface import Interface
from netwright.ui.forms.labels import Link, one_line
from netwright.ui.forms.notes import NotesView
from netwright.ui.forms.page import Facts, ListSection, Page
from netwright.ui.forms.signatures import Attachments, Signatures

if TYPE_CHECKING:
    from netwright.ui.forms.header_form import HeaderForm
    from netwright.ui.forms.opsets import Opsets

_MOST_OPSETS = 30


class ModelPage(Page):
    def __init__(self, parent: QWidget, context: Context) -> None:
        super().__init__(parent, context)
        self._edit = context.guard(Link(self, "Edit", self._toggle_form, "muted"), "set_header")
        self._edit.setAccessibleName("Edit the header")
        self.add_title("Model", self._edit)
        self._form: tuple[HeaderForm, Opsets] | None = None
        self._facts = self.add(Facts(self))
        self._inputs = self.add(Interface(self, context.model.graph, inputs=True))
        self._outputs = self.add(Interface(self, context.model.graph, inputs=False))
        self._signatures = self.add(Signatures(self))
        self._functions = self.add_list("Functions")
        self._side_graphs = self.add_list("Other graphs")
        self._notes = NotesView(self, context.model), NotesView(self, context.model.graph, "graph")
        self.add(Attachments(self))

    def refresh(self) -> None:
        model = self.context.model
        opsets = [f"{one_line(domain) or 'default'} {version}" for domain, version in model.opsets[:_MOST_OPSETS]]
        if len(model.opsets) > _MOST_OPSETS:
            opsets.append(f"and {len(model.opsets) - _MOST_OPSETS:,} more")
        self._facts.display(
            {
                "Format": f"{codec(model.format).TITLE}, version {model.format_version}",
                "Opsets": "\n".join(opsets),
                "Producer": one_line(f"{model.producer_name} {model.producer_version}".strip()),
                "Domain": one_line(model.domain),
                "Model version": str(model.model_version or ""),
                "Graph": one_line(model.graph.name),
                "Nodes": f"{len(model.graph.nodes):,}",
            }
        )
        self._inputs.refresh()
        self._outputs.refresh()
        self._signatures.refresh()
        self._list_graphs(self._functions, model.functions)
        self._list_graphs(self._side_graphs, model.side_graphs)
        for notes in self._notes:
            notes.refresh()
        for part in self._form or ():
            part.refresh()

    def _toggle_form(self) -> None:
        """The facts give way to their fields, and back."""
        from netwright.ui.forms.header_form import HeaderForm
        from netwright.ui.forms.opsets import Opsets

        if self._form is None:
            self._form = HeaderForm(self, self.context), Opsets(self)
            for part in self._form:
                self.body.insertWidget(self.body.indexOf(self._facts), part)
                part.refresh()
                part.show()
            self._form[0].setFocus()
        elif all(draft.commit() for draft in self._form[0].findChildren(Draft)):
            self.setFocus()
            for part in self._form:
                dispose(part)
            self._form = None
        self._facts.setHidden(self._form is not None)
        self._edit.setText("Done" if self._form else "Edit")

    def _list_graphs(self, section: ListSection, graphs: Sequence[Graph]) -> None:
        def entry(position: int) -> Entry:
            graph = graphs[position]
            scope = (graph.domain, graph.overload) if isinstance(graph, Function) else ()
            detail = " · ".join(filter(None, (counted(len(graph.nodes), "node"), *scope)))
            return Entry(graph.name or "unnamed", detail, action=lambda: self.context.open_graph(graph))

        section.display(graphs, entry)
