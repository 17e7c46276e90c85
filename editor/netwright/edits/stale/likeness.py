"""Proof that a value has the type that another had before the edit, even where neither type is known."""

from collections.abc import Callable, Iterator, Sequence

from netwright import ops
from netwright.edits.primitives import Operator
from netwright.edits.stale.inference import Allowance, Inference, exact_shape
from netwright.edits.stale.states import Before, State
from netwright.graph import Kind, Node, Value

_REACH = 48  # values; the patterns that people replace are smaller
_LOOKING_BACK = 400

_Sources = Callable[[State, Value], Sequence[Value | None] | str | None]


class Comparison:
    def __init__(self, before: Before) -> None:
        self.before = before
        self.now = State(before.model)
        self.old = Inference(before, Allowance(_LOOKING_BACK / 2))
        self.new = Inference(self.now, Allowance(_LOOKING_BACK))
        self._shapes = dict.fromkeys(before.alike, True)
        self._dtypes: dict[tuple[Value, Value], bool] = {}

    def same_shape(self, old: Value | None, new: Value | None) -> bool:
        """Whether `new` has the shape that `old` had, given that what they both come from still has its own."""
        if old is new or old is None or new is None:
            return old is new
        if (old, new) not in self._shapes:
            self._shapes[old, new] = self._same_origins(old, new, _shape_sources) or self.same_exact_shape(old, new)
        return self._shapes[old, new]

    def same_exact_shape(self, old: Value, new: Value) -> bool:
        shape = exact_shape(self.new.type_of(new))
        return shape is not None and shape == exact_shape(self.old.type_of(old))

    def same_dtype(self, old: Value | None, new: Value | None) -> bool:
        if old is new or old is None or new is None:
            return old is new
        if (old, new) not in self._dtypes:
            self._dtypes[old, new] = self._same_origins(old, new, _dtype_sources) or (
                (dtype := self.new.dtype_of(new)) is not None and dtype == self.old.dtype_of(old)
            )
        return self._dtypes[old, new]

    def keeps_dtype(self, value: Value) -> bool:
        """Whether the edit of the value's producer leaves its element type alone."""
        old, new = self.before.producer(value), value.producer
        if old is None or new is None:
            return False
        was, now = _dtype_sources(self.before, value), _dtype_sources(self.now, value)
        if isinstance(was, list) and isinstance(now, list):
            had = set(was)
            added = [each for each in now if each not in had]
            return not added or any(self.same_dtype(was[0], each) for each in added)
        if isinstance(was, str) and isinstance(now, str):
            return was == now
        if was is None and now is None and self._alike(old, new, value, self.same_dtype):
            return not any(self._names_dtype(new, name) for name in changed_attributes(old, new))
        return self._same_origins(value, value, _dtype_sources)

    def keeps_shape(self, value: Value) -> bool:
        old, new = self.before.producer(value), value.producer
        if old is None or new is None:
            return False
        if (was := self.before.constant(value)) and (now := self.now.constant(value)):
            return was.shape == now.shape
        if None in old.inputs and self._contradicts(new, value):  # it was not judged while its input was open
            return False
        if self._same_origins(value, value, _shape_sources):
            return True
        return self._alike(old, new, value, self.same_shape) and not any(
            self.now.rules.shapes_depend_on(node, name)
            for changed in changed_attributes(old, new)
            for node, name in self._users_of(new, changed)
        )

    def _contradicts(self, node: Node, output: Value) -> bool:
        """Whether the node is known to give another shape than the stored one."""
        stored = exact_shape(output.declared_type)
        if stored is None:
            return False
        return exact_shape(self.new.outputs_of(node)[node.outputs.index(output)]) not in (None, stored)

    def _names_dtype(self, node: Node, attribute: str) -> bool:
        """Whether the attribute may choose an element type."""
        for user, name in self._users_of(node, attribute):
            spec = ops.spec_of(self.now.model, user)
            formal = spec.attributes.get(name) if spec else None
            if formal is None:
                present = user.attribute(name)
                if present is None or present.kind.item is not Kind.FLOAT:
                    return True
            elif formal.role is ops.Role.DTYPE or formal.kind.item in (Kind.TENSOR, Kind.TYPE, Kind.GRAPH):
                return True
        return False

    def _alike(self, old: Node, new: Node, value: Value, same: Callable[[Value | None, Value | None], bool]) -> bool:
        return (
            (Operator.of(old) == Operator.of(new) or self.before.calls_renamed(old, new))
            and (len(old.inputs), len(old.outputs)) == (len(new.inputs), len(new.outputs))
            and old.outputs.index(value) == new.outputs.index(value)
            and all(map(same, old.inputs, new.inputs))
        )

    def _users_of(self, node: Node, attribute: str) -> Iterator[tuple[Node, str]]:
        """The attribute itself, or for a call the attributes inside the function that take its value."""
        pending, seen = [(node, attribute)], set()
        while pending:
            node, attribute = pending.pop()
            function = self.now.model.function_of(node)
            if function is None:
                yield node, attribute
            elif (function, attribute) not in seen:
                seen.add((function, attribute))
                nodes = (inner for graph in function.walk() for inner in graph.nodes)
                pending += (
                    (inner, each.name) for inner in nodes for each in inner.attributes if each.reference == attribute
                )

    def _same_origins(self, old: Value, new: Value, sources: _Sources) -> bool:
        """Follow both back through operators that pass the property on, and see whether they end at the same values."""
        shared = _ends(self.before, old, sources, set())[0] & _ends(self.now, new, sources, set())[0]
        shared = {value for value in shared if self.before.producer(value) is value.producer}
        was, now = _ends(self.before, old, sources, shared)[1], _ends(self.now, new, sources, shared)[1]
        return was == now and all(not isinstance(end, Value) or end in shared for end in now)


def changed_attributes(old: Node, new: Node) -> list[str]:
    names = dict.fromkeys(each.name for each in (*old.attributes, *new.attributes))
    return [name for name in names if old.attribute(name) is not new.attribute(name)]


def _ends(state: State, start: Value, sources: _Sources, stops: set[Value]) -> tuple[set[Value], set[Value | str]]:
    """The values on the way back from `start`, and where it ends: at a value, or at the property spelt out."""
    way, seen = [start], {start}
    ends: set[Value | str] = set()
    for count, value in enumerate(way):
        found = sources(state, value) if value not in stops and count < _REACH else None
        if isinstance(found, str):
            ends.add(found)
        elif found is None or len(found) > _REACH or None in found:
            ends.add(value)
        else:
            way += (fresh := [each for each in dict.fromkeys(found) if each and each not in seen])
            seen.update(fresh)
    return seen, ends


def _shape_sources(state: State, value: Value) -> Sequence[Value | None] | str | None:
    if tensor := state.constant(value):
        return str(tensor.shape) if tensor.shape else ()  # a scalar broadcasts to anything
    node = state.producer(value)
    return state.rules.shape_sources(node) or None if node and node.outputs[0] is value else None


def _dtype_sources(state: State, value: Value) -> list[Value] | str | None:
    if tensor := state.constant(value):
        return tensor.dtype
    node = state.producer(value)
    return state.rules.dtype_source(state.model, node, node.outputs.index(value)) if node else None
