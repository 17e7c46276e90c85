"""The page of several nodes."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from netwright import ops
from netwright.graph import Kind, Node
from netwright.text import counted
from netwright.ui.forms.attribute_form import AttributeForm
from netwright.ui.forms.context import Context
from netwright.ui.forms.labels import Line, Text, one_line
from netwright.ui.forms.page import Page

_MOST_OPERATORS = 40


class NodesPage(Page):
    def __init__(self, parent: QWidget, context: Context, nodes: Sequence[Node]) -> None:
        super().__init__(parent, context)
        self._nodes = nodes
        self._formal = self._common_attributes()
        self.add(Line(self, counted(len(nodes), "node"), "title"))
        self._counts = self.add(Text(self))
        self._attributes = self.add(AttributeForm(self, nodes))
        self._nothing = self.add(Text(self, role="muted"))

    def outdated(self) -> bool:
        return self._common_attributes() != self._formal

    def refresh(self) -> None:
        counts = Counter(node.op_type for node in self._nodes).most_common()
        lines = [f"{count:,} × {one_line(op_type, 60)}" for op_type, count in counts[:_MOST_OPERATORS]]
        if len(counts) > _MOST_OPERATORS:
            lines.append(f"and {counted(len(counts) - _MOST_OPERATORS, 'other operator')}")
        self._counts.display("\n".join(lines))
        self._attributes.display(self._formal)
        self._nothing.display("They have no attribute in common." if self._attributes.isHidden() else "")

    def _common_attributes(self) -> dict[str, ops.AttributeSpec] | None:
        """Those that all the specs list, or None if no operator has a spec."""
        samples = {(node.op_type, node.domain, node.overload, node.graph): node for node in self._nodes}
        specs = [ops.spec_of(self.context.model, node) for node in samples.values()]
        if not any(specs):
            return None
        tables = [spec.attributes if spec else {} for spec in specs]
        alike = ([table[name] for table in tables if name in table] for name in tables[0])
        shared = (each for each in alike if len(each) == len(tables) and len({spec.kind for spec in each}) == 1)
        return {each[0].name: _merged(each) for each in shared if each[0].kind.item is not Kind.GRAPH}


def _merged(specs: Sequence[ops.AttributeSpec]) -> ops.AttributeSpec:
    """A default or a choice is shown only if it holds for every operator."""
    first = specs[0]
    return first._replace(
        required=any(each.required for each in specs),
        default=first.default if all(each.default == first.default for each in specs) else None,
        choices={key: label for key, label in first.choices.items() if all(key in each.choices for each in specs)},
    )
