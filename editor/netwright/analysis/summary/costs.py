"""The figures of a summary, and the words that go with them."""

from __future__ import annotations

from typing import NamedTuple

from netwright.analysis.groups import Group
from netwright.graph import Value
from netwright.text import abbreviated, byte_size, counted, printable, shorten

_NAMES_LISTED = 4


class Cost(NamedTuple):
    nodes: int
    parameters: int
    bytes: int
    macs: int
    uncounted: int
    """The nodes whose MACs are missing from `macs`."""

    def macs_text(self) -> str:
        """`1.8 G`, `≥ 1.8 G` or `unknown`."""
        if not self.uncounted:
            return abbreviated(self.macs)
        return f"≥ {abbreviated(self.macs)}" if self.macs else "unknown"

    def texts(self) -> tuple[str, str, str, str]:
        """Nodes, parameters, bytes and MACs, as they are shown."""
        return f"{self.nodes:,}", abbreviated(self.parameters), byte_size(self.bytes), self.macs_text()


class NodeCost(NamedTuple):
    """Its subgraphs and its function included."""

    macs: int | None
    weights: dict[Value, int]
    """The bytes of each."""


class GroupCost(NamedTuple):
    group: Group
    """A module of one node, such as `lm_head`, has a group here if it has weights, though not in the hierarchy."""
    cost: Cost
    """A weight that several groups use is in the cost of each."""
    children: list[GroupCost]


class Summary(NamedTuple):
    total: Cost
    operators: dict[str, int]
    """The nodes of all graphs by operator, the commonest first. A function's body counts once."""
    groups: list[GroupCost]
    """The outermost groups of the main graph."""
    dims: dict[str, int]
    """The sizes at which the inputs' symbolic dimensions were taken."""
    uncounted: dict[str, int]
    """By operator, the nodes whose MACs could not be counted."""

    def caveats(self) -> list[str]:
        """The sentences that belong beside the MACs."""
        found = []
        if self.dims and self.total.macs:
            found.append(f"MACs are for {_listed([f'{name} = {size}' for name, size in self.dims.items()])}.")
        if self.uncounted:
            nodes = counted(self.total.uncounted, "node")
            operators = _listed([f"{count:,} {name}" for name, count in self.uncounted.items()])
            found.append(f"MACs leave out {nodes} whose shapes or work are unknown: {operators}.")
        return found


def _listed(items: list[str]) -> str:
    listed = ", ".join(shorten(printable(item), 50) for item in items[:_NAMES_LISTED])
    return f"{listed} and {len(items) - _NAMES_LISTED:,} more" if len(items) > _NAMES_LISTED else listed
