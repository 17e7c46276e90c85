"""Carries a changed shape forward.

Near the edit each node is inferred again, which corrects stored shapes and stops where they are confirmed. Beyond a
bound on that work, they are dropped.
"""

import heapq
import math
from collections import deque
from itertools import count

from netwright import ops
from netwright.edits.history import Step
from netwright.edits.stale.erasing import (
    Routes,
    erase_in_functions,
    erase_sizes,
    store,
    without_sizes,
)
from netwright.edits.stale.findings import forget_findings
from netwright.edits.stale.inference import Allowance
from netwright.edits.stale.likeness import Comparison, changed_attributes
from netwright.graph import DTYPES, Function, Node, TensorType, Type, Value
from netwright.graph.types import element_type, shape_of, with_dtype, with_shape

_ALLOWANCE = 600
_ALLOWANCE_FOR_AN_INPUT = 12_000  # a rare edit, made to see what becomes of the outputs
_LARGE_MODEL = 10_000  # nodes; dropping the shapes beyond the allowance then takes most of an edit's time
_LONGEST_COMPUTATION = 48  # of a size, in nodes
_MOST_SIZES = 64  # a tensor of more floats than this holds weights or activations

_Trail = deque[tuple[Value, Node | None]]


def revise_shapes(step: Step, comparison: Comparison) -> None:
    _Revision(step, comparison).run()


class _Revision:
    def __init__(self, step: Step, comparison: Comparison) -> None:
        self._step = step
        self._model = step.model
        self._comparison = comparison
        self._rules = comparison.now.rules
        self._routes = Routes(comparison.now)
        self._queue: list[tuple[tuple[float, ...], int, Node]] = []
        self._queued: set[Node] = set()
        self._tickets = count()
        self._loosened: set[Value] = set()
        self._renumbered: set[tuple[Value, Node | None]] = set()

    def run(self) -> None:
        first = len(self._step.primitives)
        self._seed()
        allowance = self._allowance()
        while self._queue and allowance.spend(self._comparison.now, self._queue[0][2]):
            node = heapq.heappop(self._queue)[2]
            self._queued.remove(node)
            self._infer(node)
        forget_findings(self._step, self._step.primitives[first:])
        for _, _, node in self._queue:
            erase_in_functions(self._step, node)
            erase_sizes(self._step, self._routes, node.outputs)

    def _allowance(self) -> Allowance:
        if any(value in self._model.graph.inputs for value in self._step.retyped if value.uses):
            return Allowance(_ALLOWANCE_FOR_AN_INPUT)
        return Allowance(_ALLOWANCE if len(self._model.graph.nodes) < _LARGE_MODEL else _ALLOWANCE / 3)

    def _seed(self) -> None:
        comparison, before = self._comparison, self._comparison.before
        for value in before.sources:
            if shape_of(before.stated(value)) != shape_of(comparison.now.stated(value)):
                self._spread(value)
            if before.initializer(value) is not value.tensor:
                self._renumber(value)
        for node in self._step.through(before.suspects, 0.5):
            self._suspect(node)
        for graph, position, old, new in before.swapped_outputs:
            for outer in self._routes.out_of(graph, position):
                self._renumber(outer)
                if not comparison.same_shape(old, new):
                    self._reach(outer)

    def _suspect(self, node: Node) -> None:
        comparison = self._comparison
        outputs = [value for value in node.outputs if value and comparison.before.mattered(value)]
        if not all(map(comparison.keeps_shape, outputs)):
            self._enqueue(node)
        old = comparison.before.predecessor(node)
        if old is None:
            return
        reshaped = False
        for position, value in enumerate(node.inputs):
            was = old.inputs[position] if position < len(old.inputs) else None
            if value and value is not was:
                trail: _Trail = deque()
                self._take_numbers(node, value, None, trail)
                self._follow(trail)
                if (node.subgraphs or self._rules.reads_shape(node)) and not comparison.same_shape(was, value):
                    reshaped = True
                    for inner in self._rules.fed_inputs(node, position):
                        self._loosen(inner)
        if self._rules.reads_shape(node):
            renumbered = reshaped or bool(changed_attributes(old, node))
        else:
            renumbered = self._rules.carries_numbers(node) or self._rules.carries_numbers(old) or self._is_opaque(node)
        for value in outputs if renumbered else ():
            self._renumber(value)

    def _is_opaque(self, node: Node) -> bool:
        return bool(node.subgraphs or self._model.function_of(node))

    def _enqueue(self, node: Node) -> None:
        """Nodes come out in the order in which they run: subgraphs before their node, functions before all."""
        if node in self._queued:
            return
        key: tuple[float, ...] = (math.inf,)
        inner: Node | None = node
        while inner:
            key = (inner.graph.nodes.ranks[inner], *key)
            inner = inner.graph.owner
        heapq.heappush(self._queue, ((not isinstance(node.graph.root, Function), *key), next(self._tickets), node))
        self._queued.add(node)

    def _infer(self, node: Node) -> None:
        comparison = self._comparison
        erase_in_functions(self._step, node)
        for value, inferred in zip(node.outputs, comparison.new.outputs_of(node), strict=True):
            if value is None:
                continue
            stored = value.declared_type
            if inferred and (dtype := comparison.new.dtypes.get(value) or element_type(stored)):
                inferred = with_dtype(inferred, dtype)
            comparison.new.types[value] = inferred or (stored and with_shape(stored, None))
            comparison.before.types.setdefault(value, stored)
            confirmed = comparison.same_exact_shape(value, value)
            is_output = value in self._model.graph.outputs
            if stored and (shape_of(stored) is not None or is_output):
                store(self._step, value, self._corrected(value, stored, inferred))
            elif is_output:  # it was marked while nothing could be told of it
                store(self._step, value, inferred)
            if not confirmed or value in self._loosened:
                self._loosened.add(value)  # what comes after has been told of a change, so it must hear of the next
                self._spread(value)

    def _corrected(self, value: Value, stored: Type, inferred: Type | None) -> Type:
        if inferred is None or (shape_of(inferred) is None and type(inferred) is type(stored)):
            return without_sizes(self._model, value, stored)
        return inferred

    def _spread(self, value: Value) -> None:
        for node in dict.fromkeys(value.uses):
            if node not in self._queued:  # it may have thousands of inputs, each of which comes here
                sources = None if any(node.outputs[1:]) else self._rules.shape_sources(node)
                if sources is None or value in sources:
                    self._enqueue(node)
            if node.subgraphs:
                for inner in self._routes.into_bodies(value, node):
                    self._loosen(inner)
            elif self._rules.reads_shape(node):
                for output in filter(None, node.outputs):
                    self._renumber(output)
        for outer in self._routes.outwards(value):
            self._reach(outer)

    def _reach(self, outer: Value) -> None:
        if outer.producer:
            self._enqueue(outer.producer)
        else:
            self._loosen(outer)

    def _loosen(self, value: Value) -> None:
        """The input of a subgraph, which may have another shape in each iteration."""
        if value in self._loosened:
            return
        self._loosened.add(value)
        if stored := value.declared_type:
            self._comparison.before.types.setdefault(value, stored)
            store(self._step, value, without_sizes(self._model, value, stored))
        self._comparison.new.types[value] = value.declared_type
        self._spread(value)

    def _renumber(self, start: Value) -> None:
        """The numbers in `start` have changed: find the nodes that make shapes of them."""
        self._follow(deque([(start, None)]))

    def _follow(self, pending: _Trail) -> None:
        for _ in range(_LONGEST_COMPUTATION):
            for _ in range(len(pending)):
                value, call = entry = pending.popleft()
                if entry in self._renumbered:
                    continue
                self._renumbered.add(entry)
                for node in dict.fromkeys(value.uses):
                    self._take_numbers(node, value, call, pending)
                pending += (
                    (outer, call if outer.graph.root is not self._model.graph else None)
                    for outer in self._routes.outwards(value)
                )
            if not pending:
                return

    def _take_numbers(self, node: Node, value: Value, call: Node | None, pending: _Trail) -> None:
        """`call` is the outermost call through which the numbers came into a function."""
        stated = self._comparison.now.stated(value)
        if any(value in node.inputs[at : at + 1] for at in self._rules.shape_inputs(node)):
            self._enqueue(call or node)
        if not _may_hold_sizes(stated):
            return
        if function := self._model.function_of(node):
            pending += (
                (inner, call or node)
                for inner, each in zip(function.inputs, node.inputs, strict=False)
                if each is value
            )
        elif node.subgraphs:
            pending += ((inner, call) for inner in self._routes.into_bodies(value, node))
        elif self._rules.carries_numbers(node) and not self._rules.reads_shape(node):
            pending += ((output, call) for output in node.outputs if output)
        elif _is_integer(stated) and ops.spec_of(self._model, node) is None:
            self._enqueue(call or node)


def _is_integer(stated: Type | None) -> bool:
    return isinstance(stated, TensorType) and stated.dtype in ("int64", "int32")


def _may_hold_sizes(stated: Type | None) -> bool:
    dtype, shape = element_type(stated), shape_of(stated)
    if shape is None or dtype not in DTYPES or DTYPES[dtype].family != "float":
        return True
    return len(shape) < 2 and all(not isinstance(dim, int) or dim <= _MOST_SIZES for dim in shape)
