"""What resting the pointer on something tells."""

from collections.abc import Mapping

from netwright.analysis.groups import Group
from netwright.graph import Node, Type, Value
from netwright.text import counted, printable
from netwright.ui.diagram.contents import Edge
from netwright.ui.diagram.diagram import Hit
from netwright.ui.forms.labels import tooltip


def tooltip_for(hit: Hit, inferred: Mapping[Value, Type]) -> str:
    item = hit.item.value if isinstance(hit.item, Edge) else hit.item
    if isinstance(item, Node) and hit.row and 0 <= hit.row.port < len(item.inputs):
        item = item.inputs[hit.row.port] or item
    if isinstance(item, Group):
        lines = [item.label, item.kind, counted(item.node_count, "node"), "Double-click to open or close."]
    elif isinstance(item, Node):
        lines = [item.op_type, item.name, "Double-click to go inside." if hit.row and hit.row.inner >= 0 else ""]
    else:
        lines = [item.name, str(inferred.get(item) or item.type or "")]
    return tooltip("\n".join(printable(line) for line in lines if line))
