"""Carries a changed element type forward, as far as operators pass it on."""

from collections import OrderedDict, deque

from netwright.edits.history import Step
from netwright.edits.stale.erasing import Routes, function_values, store
from netwright.edits.stale.inference import Allowance, Inference
from netwright.edits.stale.likeness import Comparison
from netwright.graph import Node, Value
from netwright.graph.types import element_type, shape_of, with_dtype

_ALLOWANCE_A_NODE = 2000


def revise_dtypes(step: Step, comparison: Comparison) -> None:
    _Revision(step, comparison).run()


class _Revision:
    def __init__(self, step: Step, comparison: Comparison) -> None:
        self._step = step
        self._comparison = comparison
        self._state = comparison.now
        self._routes = Routes(comparison.now)
        self._revised: dict[Value, list[str | None]] = {}
        self._shared: dict[tuple[Node, int], set[Value] | None] = {}
        self._pending: deque[tuple[Value, str | None]] = deque()
        self._to_infer: OrderedDict[tuple[Node, int], Value] = OrderedDict()
        """Outputs that wait until nothing is pending, so that a node is not inferred once for each of its inputs."""

    def run(self) -> None:
        comparison, before = self._comparison, self._comparison.before
        for value in before.sources:
            dtype = element_type(self._state.stated(value))
            if dtype != element_type(before.stated(value)):
                self._pending.append((value, dtype))
        for node in self._step.through(before.suspects, 0.4):
            self._suspect(node)
        for graph, position, old, new in before.swapped_outputs:
            if not comparison.same_dtype(old, new):
                self._leave(self._routes.out_of(graph, position), comparison.new.dtype_of(new))
        while self._pending:
            self._change(*self._pending.popleft())
            while self._to_infer and not self._pending:
                (node, position), output = self._to_infer.popitem(last=False)
                self._pending.append((output, self._inferred(node, position)))
        self._rank_outputs()

    def _rank_outputs(self) -> None:
        """An output that was marked while the element types before it did not fit has no rank, and needs one."""
        inference = Inference(self._state, Allowance(_ALLOWANCE_A_NODE))
        for value in self._revised:
            if value in self._state.model.graph.outputs and shape_of(value.declared_type) is None:
                inferred = inference.type_of(value)
                if shape_of(inferred) is not None:
                    store(self._step, value, inferred)

    def _suspect(self, node: Node) -> None:
        comparison = self._comparison
        old = comparison.before.predecessor(node)
        had = set(old.inputs if old else ())
        fresh = dict.fromkeys(each for each in node.inputs if each and each not in had)
        if old and node.subgraphs:
            for given in fresh:
                dtype = comparison.new.dtype_of(given)
                self._pending += ((inner, dtype) for inner in self._routes.into_bodies(given, node) if dtype)
        for position, value in enumerate(node.outputs):
            if value is None or not comparison.before.mattered(value) or comparison.keeps_dtype(value):
                continue
            source = self._state.rules.dtype_source(self._state.model, node, position)
            if isinstance(source, list):
                dtype = comparison.new.dtype_of(next((each for each in source if each in fresh), source[0]))
            else:
                dtype = source or self._inferred(node, position)
            if dtype is None or dtype != comparison.old.dtype_of(value):
                self._pending.append((value, dtype))

    def _change(self, value: Value, dtype: str | None) -> None:
        """`dtype` is None when it may have changed, but to what cannot be told."""
        earlier = self._revised.setdefault(value, [])
        stored = value.declared_type
        if dtype in earlier or (
            dtype and dtype == element_type(stored) and value not in self._comparison.before.sources
        ):
            return
        earlier.append(dtype)
        self._comparison.before.types.setdefault(value, stored)
        self._comparison.new.dtypes[value] = dtype
        if stored and dtype:
            store(self._step, value, with_dtype(stored, dtype))
        elif value.producer and value not in self._state.model.graph.outputs:
            store(self._step, value, None)
        self._leave(self._routes.outwards(value), dtype)
        for node in dict.fromkeys(value.uses):
            if node.subgraphs:
                self._pending += ((inner, dtype) for inner in self._routes.into_bodies(value, node))
                continue
            for position, output in enumerate(node.outputs):
                sharing = self._sharing(node, position)
                if output and sharing is None:
                    self._to_infer[node, position] = output
                elif output and sharing and value in sharing:
                    self._pending.append((output, dtype))

    def _sharing(self, node: Node, position: int) -> set[Value] | None:
        """The inputs whose element type the output has; None if only inference can tell. Each of thousands may ask."""
        if (node, position) not in self._shared:
            source = self._state.rules.dtype_source(self._state.model, node, position)
            self._shared[node, position] = None if source is None else set(source if isinstance(source, list) else ())
        return self._shared[node, position]

    def _leave(self, outer: list[Value], dtype: str | None) -> None:
        """The calls of a function may each have types of their own."""
        for value in outer:
            call = value.producer
            if call and not call.subgraphs:
                self._pending.append((value, self._inferred(call, call.outputs.index(value))))
            else:
                self._pending.append((value, dtype))

    def _inferred(self, node: Node, position: int) -> str | None:
        for value in function_values(self._state.model, node):
            store(self._step, value, None)
        inference = Inference(self._state, Allowance(_ALLOWANCE_A_NODE))
        inference.types = {value: self._comparison.new.type_of(value) for value in node.inputs if value}
        return element_type(inference.outputs_of(node)[position])
