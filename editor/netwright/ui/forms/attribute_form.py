"""The attributes of a node, or those that several share: the ones in the operator's spec, then any others."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QWidget

from netwright import ops
from netwright.graph import Kind, Node
from netwright.ui.forms.attribute_row import AttributeRow
from netwright.ui.forms.boxes import column, dispose, show_if
from netwright.ui.forms.fields import drop_typing
from netwright.ui.forms.holders import NodeHolder
from netwright.ui.forms.labels import Link
from netwright.ui.forms.new_attribute import NewAttribute
from netwright.ui.forms.page import Page, Section

_ROWS_AT_A_TIME = 24


class AttributeForm(Section):
    def __init__(self, page: Page, nodes: Sequence[Node]) -> None:
        super().__init__(page, "Attributes")
        self._holder = NodeHolder(page.context, nodes)
        self._rows: dict[str, AttributeRow] = {}
        self._set_at_first = {attribute.name for attribute in nodes[0].attributes}
        """These lead the form. Rows do not move as they are set and unset."""
        self._limit = _ROWS_AT_A_TIME
        self._adder: NewAttribute | None = None
        self._sheet = QWidget(self.content)
        self._column = column(self._sheet, 6)
        self._more = Link(self.content, "", self._show_more)
        self.body.addWidget(self._sheet)
        self.body.addWidget(self._more)

    def display(self, formal: Mapping[str, ops.AttributeSpec] | None, violations: Sequence[ops.Violation] = ()) -> None:
        """`formal` is None for an operator that has no spec."""
        self._formal, self._violations = formal, violations
        # Where a function does not tell an attribute's kind, the attribute is added as in a free form.
        untyped = [name for name, each in (formal or {}).items() if each.kind is Kind.UNKNOWN]
        listed = {name: each for name, each in (formal or {}).items() if each.kind is not Kind.UNKNOWN}
        present = self._holder.shared_kinds(besides=listed)
        names = [*sorted(listed, key=lambda name: name not in self._set_at_first), *present]
        wanted = {name: listed.get(name) or ops.AttributeSpec(name, present[name]) for name in names[: self._limit]}
        self._keep_rows(wanted, set(listed))
        messages: dict[str, list[str]] = {}
        for violation in violations:
            messages.setdefault(violation.attribute, []).append(violation.message)
        for name, row in self._rows.items():
            row.display("\n".join(messages.get(name, ())) if name else "")
        self._more.setText(f"Show more ({len(names) - len(wanted):,} left)")
        show_if(self._more, len(names) > len(wanted))
        if self._adder is None and (formal is None or untyped):
            self._adder = NewAttribute(self.content, self._holder, untyped)
            self._adder.added.connect(self._focus)
            self.body.addWidget(self._adder)
        show_if(self._sheet, bool(names))
        show_if(self, bool(names or self._adder))

    def _keep_rows(self, wanted: dict[str, ops.AttributeSpec], listed: set[str]) -> None:
        """Rows that are still right stay, with their focus and their typing."""
        for name, row in list(self._rows.items()):
            if name not in wanted or row.binding.spec.kind is not wanted[name].kind:
                drop_typing(row)
                self._column.removeWidget(row)
                dispose(self._rows.pop(name))
        for position, (name, spec) in enumerate(wanted.items()):
            if name not in self._rows:
                self._rows[name] = AttributeRow(self._sheet, self._holder, spec, name in listed)
                self._column.insertWidget(position, self._rows[name])

    def _show_more(self) -> None:
        self._limit += 2 * _ROWS_AT_A_TIME
        self.display(self._formal, self._violations)

    def _focus(self, name: str) -> None:
        if row := self._rows.get(name):
            row.show()
            row.setFocus()
