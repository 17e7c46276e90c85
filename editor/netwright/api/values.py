"""The commands for inputs, outputs, types and weights."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from netwright import edits
from netwright.api.base import Editor, listed
from netwright.graph import ArrayTensor, Dim, Graph, Node, Type, Value

if TYPE_CHECKING:
    from netwright.edits.constants import Use


class PortCommands(Editor):
    """A type is a `Type` or its text, such as `float32[batch, 3]`. A shape is a list or its text, such as `1x3x?`."""

    def add_input(self, name: str, dtype: Any = None, shape: Any = None, graph: Graph | None = None) -> Value:
        """`dtype` may be a whole type. Only the input of a function can do without."""
        return self._run(edits.ports.add_input, name, _type(dtype), shape, self._graph(graph))

    def remove_input(self, value: Value | str) -> None:
        """One with a default stays as an initializer. Otherwise its users are left with a dangling value."""
        self._run(edits.ports.remove_input, self.value(value))

    def add_output(
        self, value: Value | str, graph: Graph | None = None, name: str | None = None, type: Any = None
    ) -> Value:
        """Mark a value as an output, by default of its own graph and with its type inferred. Returns the output."""
        value = self.value(value, graph and self._graph(graph))
        return self._run(edits.ports.add_output, value, graph or value.graph, name, _type(type))

    def remove_output(self, value: Value | str, graph: Graph | None = None) -> None:
        """What computes it stays."""
        value = self.value(value, graph and self._graph(graph))
        self._run(edits.ports.remove_output, value, graph or next(iter(value.returned_by), value.graph))

    def reorder_inputs(self, values: Iterable[Value | str], graph: Graph | None = None) -> None:
        """These come first, in this order."""
        self._run(edits.ports.reorder_inputs, *self._ports(values, graph))

    def reorder_outputs(self, values: Iterable[Value | str], graph: Graph | None = None) -> None:
        self._run(edits.ports.reorder_outputs, *self._ports(values, graph))

    def cut(self, value: Value | str, type: Any = None) -> Value:
        """Make an input take the place and the name of a value, and return it. What computed the value stays."""
        return self._run(edits.ports.cut, self.value(value), _type(type))

    def initializer_to_input(self, value: Value | str, keep_default: bool = False) -> Value:
        return self._run(edits.ports.initializer_to_input, self.value(value), keep_default)

    def input_to_initializer(self, value: Value | str, data: Any = None) -> None:
        """Fix an input at `data`, or else at its default."""
        self._run(edits.ports.input_to_initializer, self.value(value), _data(data))

    def set_type(self, value: Value | str, type: Any) -> None:
        """An element type alone leaves the shape as it is."""
        self._run(edits.types.set_type, self.value(value), _type(type))

    def set_shape(self, value: Value | str, shape: Any) -> None:
        """None, or -1, is an unknown size."""
        self._run(edits.types.set_shape, self.value(value), shape)

    def bind(self, dims: Mapping[str, Dim]) -> None:
        """Replace symbols wherever a stored type has them: by numbers, by other symbols, or by None."""
        self._run(edits.types.bind, dict(dims))

    def _ports(self, values: Iterable[Value | str], graph: Graph | None) -> tuple[list[Value], Graph]:
        found = [self.value(value, graph and self._graph(graph)) for value in listed(values)]
        return found, self._graph(graph or (found[0].graph if found else None))


class WeightCommands(Editor):
    """Data is an array, a number, nested lists, their text, or a `Tensor`. What its dtype cannot hold is refused.

    `only_for` is a node, or a node and the position of an input. Other uses of the value then keep the old data.
    """

    def add_constant(self, name: str, data: Any, dtype: Any = None, graph: Graph | None = None) -> Value:
        dtype = dtype and edits.literals.dtype_named(dtype)
        return self._run(edits.constants.add_constant, name, _data(data), dtype, self._graph(graph))

    def set_tensor(self, value: Value | str | int, data: Any, only_for: Use | None = None, dtype: Any = None) -> Value:
        """Replace the data of an initializer or a constant node, and return the value that has it.

        The shape may change; the element type does only if `dtype` says so. Bytes are packed data of the same shape.
        In TFLite, data of another element type or shape is refused unless `dtype` is given.
        """
        dtype = dtype and edits.literals.dtype_named(dtype)
        return self._run(edits.constants.set_tensor, self.value(value), _data(data), self._use(only_for), dtype)

    def set_tensors(self, tensors: Mapping[Value, Any] | Mapping[str, Any]) -> None:
        self._run(edits.constants.set_tensors, {self.value(value): _data(data) for value, data in tensors.items()})

    def set_elements(self, value: Value | str, elements: Mapping[int, Any], only_for: Use | None = None) -> Value:
        """Change some elements, by flat index, without reading the others. Returns the value that has them."""
        plain = {int(index) if isinstance(index, np.integer) else index: item for index, item in elements.items()}
        return self._run(edits.constants.set_elements, self.value(value), plain, self._use(only_for))

    def _use(self, use: Use | None) -> Use | None:
        if use is None:
            return None
        return self.node(use) if isinstance(use, Node | str) else (self.node(use[0]), use[1])


def _type(given: Any) -> Any:
    return given if given is None or isinstance(given, str | Type) else edits.literals.dtype_named(given)


def _data(given: Any) -> Any:
    """One copy of an array then serves both the model and the recipe."""
    return ArrayTensor(given) if isinstance(given, np.ndarray) and given.dtype != object else given
