"""What the groups of commands share: finding elements, and running a command."""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import TYPE_CHECKING, Any, Concatenate

from netwright import edits
from netwright.edits.history import History, Step
from netwright.errors import EditError, NotFoundError
from netwright.graph import Function, Graph, Model, Node, Value
from netwright.text import quoted

if TYPE_CHECKING:
    from netwright.edits.commands import Arguments, Result

PathLike = str | os.PathLike[str]


class Editor:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.history = History(model)

    @property
    def graph(self) -> Graph:
        """The main graph."""
        return self.model.graph

    def node(self, node: Node | str) -> Node:
        """The node of this name."""
        if isinstance(node, str):
            return self.model.node(node)
        if not isinstance(node, Node):
            raise EditError(f"A node or its name is needed, not {type(node).__name__}.")
        if node not in self.model.node_index:
            raise NotFoundError(f"The node {quoted(node.name)} is not in this model.")
        return node

    def value(self, value: Value | str | int | None, graph: Graph | None = None) -> Value:
        """The value of this name. With `graph`, the one that the name stands for there comes first.

        A number is an index in the table of tensors of `graph`, by default the main one, if the format has such.
        """
        if isinstance(value, Integral) and (rows := self.model.source.numbered(self._graph(graph))):
            if not 0 <= int(value) < len(rows):
                raise NotFoundError(f"The graph has the tensors 0 to {len(rows) - 1}, and none has the index {value}.")
            return rows[int(value)]
        if isinstance(value, str):
            return (graph and self.model.visible(value, graph)) or self.model.value(value)
        if not isinstance(value, Value):
            raise EditError(f"A value or its name is needed, not {type(value).__name__}.")
        if value not in self.model.value_index:
            raise NotFoundError(f"The value {quoted(value.name)} is not in this model.")
        return value

    def function(self, name: str, domain: str | None = None, overload: str | None = None) -> Function:
        """The local function of this name."""
        return self.model.function(name, domain, overload)

    def _graph(self, graph: Graph | None) -> Graph:
        if graph is None:
            return self.graph
        if not isinstance(graph, Graph):
            raise EditError(f"A graph is needed, not {type(graph).__name__}.")
        if not self.model.has_graph(graph):
            raise NotFoundError(f"The graph {quoted(graph.name)} is not in this model.")
        return graph

    def _element(self, element: Node | Value | Graph | str) -> Node | Value | Graph:
        if isinstance(element, Graph):
            return self._graph(element)
        return self.node(element) if isinstance(element, Node) else self.value(element)

    def _nodes(self, nodes: Node | str | Iterable[Node | str]) -> list[Node]:
        return list(dict.fromkeys(self.node(node) for node in listed(nodes)))

    def _run(
        self, command: Callable[Concatenate[Step, Arguments], Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        with collector_paused():
            for given in args:
                if isinstance(given, Value) and given not in self.model.value_index:  # found by its index
                    raise EditError(
                        f"{quoted(given.name)} is part of another tensor's quantization, or of an operator."
                    )
            return edits.commands.run(self.history, command, *args, **kwargs)


def listed(given: object) -> list[Any]:
    """One thing may be given where several can."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


@contextmanager
def collector_paused() -> Iterator[None]:
    """Work that makes many objects that all stay alive would otherwise spend most of its time in the collector."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
