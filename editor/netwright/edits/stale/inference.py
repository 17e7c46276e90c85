"""The types of values, worked out on demand from the nearest stored ones before them."""

from __future__ import annotations

from collections.abc import Sequence

from netwright.edits.primitives import Operator
from netwright.edits.stale.erasing import has_only_rank
from netwright.edits.stale.states import State
from netwright.graph import Dim, Function, Model, Node, Shape, Tensor, TensorType, Type, Value
from netwright.graph.types import element_type, is_known, shape_of, with_dtype, with_shape
from netwright.ops.functions import with_references_resolved

_DEEPEST_CALL = 16
_MOST_WORK = 1_000_000  # functions that call functions can multiply it without end
_FULL_INFERENCE = 6  # what it costs, against an operator that only keeps or broadcasts a shape
_INPUTS_A_NODE = 16  # cost as much as one more of those


def exact_shape(given: Type | None) -> Shape | None:
    """The shape, if all of it is known."""
    shape = shape_of(given)
    return shape if shape is not None and all(map(is_known, shape)) else None


class Allowance:
    """A bound on work. It counts nodes and not time, so that the same edit always gives the same file."""

    def __init__(self, amount: float) -> None:
        self.left = amount

    def spend(self, state: State, node: Node) -> bool:
        cost = _FULL_INFERENCE if state.rules.shape_sources(node) is None else 1
        self.left -= cost + len(node.inputs) // _INPUTS_A_NODE
        return self.left >= 0


class Inference:
    def __init__(self, state: State, allowance: Allowance, call: Node | None = None, depth: int = 0) -> None:
        """With `call`, the values are those of the function that it calls, and their stored types do not count."""
        self.state = state
        self.types: dict[Value, Type | None] = {}
        self.dtypes: dict[Value, str | None] = {}
        self._dead_ends: dict[Value, str | Value] = {}
        self._arguments: dict[Value, Tensor | None] = {}
        self._allowance = allowance
        self._call = call
        self._depth = depth

    def type_of(self, value: Value) -> Type | None:
        if value not in self.types:
            self._resolve(value)
        found, dtype = self.types[value], self.dtypes.get(value)
        return with_dtype(found, dtype) if found and dtype else found

    def dtype_of(self, value: Value) -> str | None:
        found = self._trace_dtype(value)
        return element_type(self.type_of(found)) if isinstance(found, Value) else found

    def _stated(self, value: Value) -> Type | None:
        if self._call and value not in value.graph.inputs:
            tensor = self.state.constant(value)
            return tensor.type if tensor else None
        return self.state.stated(value)

    def _trace_dtype(self, value: Value) -> str | Value | None:
        """The element type, or else the value before this one for which only inference can tell."""
        trail: dict[Value, None] = {}
        while value not in trail:
            if dtype := self.dtypes.get(value) or element_type(self.types.get(value) or self._stated(value)):
                self.dtypes |= dict.fromkeys(trail, dtype)
                return dtype
            trail[value] = None
            node = self.state.producer(value)
            source = self._dead_ends.get(value) or (
                self._dtype_source(node, node.outputs.index(value)) if node else None
            )
            if not isinstance(source, list):
                self._dead_ends |= dict.fromkeys(trail, source or value)
                return source or value
            value = next((each for each in source if each in self.dtypes or self._stated(each)), source[0])
        return None

    def _dtype_source(self, node: Node, position: int) -> str | list[Value] | None:
        return self.state.rules.dtype_source(self.state.model, self._as_called(node), position)

    def _resolve(self, wanted: Value) -> None:
        pending, opened = [wanted], set()
        while pending:
            value = pending[-1]
            if value in self.types:
                pending.pop()
                continue
            stated, node = self._stated(value), self.state.producer(value)
            if node is None or self._is_settled(value, stated):
                self.types[value] = stated
            elif node in opened:
                self.types[value] = stated  # what a cycle finds here meanwhile
                for output, inferred in zip(node.outputs, self.outputs_of(node), strict=True):
                    if output and not self._is_settled(output, known := self._stated(output)):
                        tells_less = shape_of(inferred) is None and shape_of(known) is not None
                        self.types[output] = known if tells_less else inferred or known
            elif self._allowance.spend(self.state, node):
                opened.add(node)
                pending += (each for each in self._needs(node) if each and each not in self.types)
            else:
                dtype = self._trace_dtype(value)
                self.types[value] = stated or (TensorType(dtype) if isinstance(dtype, str) else None)

    def _is_settled(self, value: Value, stated: Type | None) -> bool:
        """An output of the model that has lost its sizes keeps its rank, which may be stale."""
        return shape_of(stated) is not None and not (value in self.state.model.graph.outputs and has_only_rank(stated))

    def _needs(self, node: Node) -> Sequence[Value | None]:
        sources = None if any(node.outputs[1:]) else self.state.rules.shape_sources(node)
        return [
            *(node.inputs if sources is None else sources),
            *(each for graph in node.subgraphs for each in graph.outputs),
        ]

    def outputs_of(self, node: Node) -> list[Type | None]:
        """What follows from the node's inputs, whatever is stored for its outputs."""
        model, rules = self.state.model, self.state.rules
        function = model.function_of(node)
        if not node.outputs or not self.state.unknowable.isdisjoint((function, *node.subgraphs)):
            return [None] * len(node.outputs)
        if function:
            return self._through(function, node)
        node = self._as_called(node)
        first = node.outputs[0]
        if first and not node.inputs and (tensor := self.state.constant(first)):
            return [tensor.type, *[None] * (len(node.outputs) - 1)]
        sources = rules.shape_sources(node)
        simple = self._broadcast(sources) if sources else None
        types: list[Type | None] = [None] * len(node.outputs)
        if simple is None or any(node.outputs[1:]) or not self._dtype_source(node, 0):
            types = list(rules.infer(model, node, self.type_of, self._data_of))
        for position, inferred in enumerate(types):
            source = self._dtype_source(node, position)
            traced = self._trace_dtype(source[0]) if isinstance(source, list) and not inferred else source
            dtype = traced if isinstance(traced, str) else element_type(inferred)
            if dtype:
                types[position] = with_dtype(
                    (simple if position == 0 else None) or inferred or TensorType(dtype), dtype
                )
        return types

    def _broadcast(self, sources: Sequence[Value | None]) -> Type | None:
        """A type with the shape that `sources` broadcast to, and any element type."""
        types = [self.type_of(value) if value else None for value in sources]
        first = next((each for each in types if each), None)
        shapes = [shape for each in types if (shape := shape_of(each)) is not None]
        if first is None or len(types) == 1:
            return first
        if len(shapes) < len(types):
            return with_shape(first, None)
        dims: list[Dim] = []
        for axis in range(-max(map(len, shapes)), 0):
            sizes = {shape[axis] for shape in shapes if len(shape) >= -axis} - {1} or {1}
            numbers: set[Dim] = {size for size in sizes if isinstance(size, int) and size >= 0}
            dims.append(next(iter(numbers or sizes)) if len(numbers or sizes) == 1 else None)
        return with_shape(first, tuple(dims))

    def _data_of(self, value: Value) -> Tensor | None:
        return self._arguments.get(value) or self.state.constant(value)

    def _through(self, function: Function, call: Node) -> list[Type | None]:
        types: list[Type | None] = [None] * len(call.outputs)
        if self._depth < _DEEPEST_CALL and self._allowance.left > 0:
            inner = Inference(self.state, self._allowance, self._as_called(call), self._depth + 1)
            for formal, given in zip(function.inputs, call.inputs, strict=False):
                if given:
                    inner.types[formal], inner._arguments[formal] = self.type_of(given), self._data_of(given)
            for position, output in enumerate(function.outputs[: len(types)]):
                types[position] = inner.type_of(output)
        return types

    def _as_called(self, node: Node) -> Node:
        """A node of a function, with the attributes that the call gives it and without the inputs that it omits."""
        call, function = self._call, node.graph.root
        if call is None or not isinstance(function, Function):
            return node
        given = {each.name: each for each in (*function.defaults, *call.attributes)}
        omitted = {each for each in function.inputs if each not in self._arguments}
        copy = Node(node.name, *Operator.of(node), node.graph)
        copy.inputs, copy.outputs = tuple(None if each in omitted else each for each in node.inputs), node.outputs
        copy.attributes = with_references_resolved(node.attributes, given)
        return copy


def thorough(model: Model) -> Inference:
    """For the commands that need a type to do their work. It goes back as far as it has to."""
    return Inference(State(model), Allowance(_MOST_WORK))
