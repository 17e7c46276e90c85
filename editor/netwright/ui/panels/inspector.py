"""The panel that shows what is selected, or else the graph or the model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from netwright.graph import Graph, Node, Tensor, Type, Value
from netwright.ui.forms.boxes import column, dispose, holds_focus
from netwright.ui.forms.context import Context
from netwright.ui.forms.fields import Draft, drop_typing
from netwright.ui.forms.labels import Text, one_line
from netwright.ui.forms.model_page import ModelPage
from netwright.ui.forms.page import Page
from netwright.ui.panels.following import Subscription

if TYPE_CHECKING:
    from netwright.api import Document

_Subject = Node | Value | Graph | tuple[Node, ...] | None


class Inspector(QWidget):
    element_activated = Signal(object)
    """A link to a `Node` or a `Value` was followed."""
    graph_activated = Signal(object)
    """A `Graph` is to be opened."""
    tensor_activated = Signal(object, str)
    """A `Tensor` is to be shown whole, under this title."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._context: Context | None = None
        self._subject: _Subject = None
        self._page: Page | None = None
        self._folded: set[str] = set()
        self._subscription = Subscription(self, self._refresh)
        self._area = QScrollArea(self)
        self._area.setWidgetResizable(True)
        self._area.setFrameShape(QFrame.Shape.NoFrame)
        self._area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._sheet = QWidget(self._area)
        self._notice = Text(self._sheet, role="error")
        self._empty = Text(self._sheet, "Open a model to see its details here.", "muted")
        self._column = column(self._sheet, 0)
        for text in (self._notice, self._empty):
            text.setContentsMargins(14, 12, 14, 0)
            self._column.addWidget(text)
        self._column.addStretch(1)
        self._area.setWidget(self._sheet)
        column(self, 0).addWidget(self._area)

    def show_element(self, document: Document | None, element: Node | Value | Graph | None) -> None:
        """Show `element`, or the model for None or the main graph, and keep up with its edits.

        Typing is committed first.
        """
        self._show(document, None if document and element is document.graph else element)

    def show_nodes(self, document: Document, nodes: Sequence[Node]) -> None:
        """Show what `nodes` have in common. An edit there goes to all of them."""
        self._show(document, tuple(nodes) if len(nodes) > 1 else next(iter(nodes), None))

    def _show(self, document: Document | None, subject: _Subject) -> None:
        if self._context and self._context.document is document and self._subject == subject:
            return
        refused = self._commit_all()
        self._notice.display(f"What you typed was not applied. {refused.refusal}" if refused else "")
        self._follow(document)
        self._subject = subject
        self._replace_page()
        self._area.verticalScrollBar().setValue(0)

    def _replace_page(self) -> None:
        if self._page:
            drop_typing(self._page)
            if holds_focus(self._page):
                self._sheet.setFocus()  # or Qt would hand it on from field to field as they are hidden
            self._column.removeWidget(self._page)
            dispose(self._page)
        self._page = self._build(self._context, self._subject) if self._context else None
        self._empty.setVisible(self._page is None)
        if self._page:
            self._page.refresh()
            self._column.insertWidget(self._column.count() - 1, self._page)
            self._page.show()

    def set_inferred_types(self, types: Mapping[Value, Type]) -> None:
        """They replace any earlier ones, and last until another document is shown."""
        if self._context and self._page:
            self._context.inferred = types
            self._page.refresh()

    def focus_open_input(self) -> bool:
        """Put the cursor in the first required input of the shown node that is open. Returns whether there is one."""
        return self._page is not None and self._page.focus_open_input()

    def commit_pending(self) -> bool:
        """Apply what is typed but not committed. If it is refused, give its field the focus and return False."""
        refused = self._commit_all()
        if refused:
            refused.field.setFocus()
            self._area.ensureWidgetVisible(refused.field)
        return refused is None

    def _commit_all(self) -> Draft | None:
        """The first of the drafts that were refused."""
        refused = [draft for draft in (self._page.findChildren(Draft) if self._page else ()) if not draft.commit()]
        return refused[0] if refused else None

    def _follow(self, document: Document | None) -> None:
        if document is not self._subscription.document:
            links = self.element_activated.emit, self.graph_activated.emit, self._open_tensor
            self._context = Context(document, *links, folded=self._folded) if document else None
            self._subscription.follow(document)

    def _open_tensor(self, tensor: Tensor, title: str) -> None:
        self.tensor_activated.emit(tensor, one_line(title))

    def _refresh(self) -> None:
        self._notice.display("")
        if self._page and self._page.outdated():
            self._replace_page()
        elif self._page:
            self._page.refresh()

    def _build(self, context: Context, element: _Subject) -> Page:
        """The first picture shows the model's page, and should not wait for the others to be imported."""
        if isinstance(element, Node):
            from netwright.ui.forms.node_page import NodePage

            return NodePage(self._sheet, context, element)
        if isinstance(element, Value):
            from netwright.ui.forms.value_page import ValuePage

            return ValuePage(self._sheet, context, element)
        if isinstance(element, Graph):
            from netwright.ui.forms.graph_page import GraphPage

            return GraphPage(self._sheet, context, element)
        if element:
            from netwright.ui.forms.nodes_page import NodesPage

            return NodesPage(self._sheet, context, element)
        return ModelPage(self._sheet, context)
