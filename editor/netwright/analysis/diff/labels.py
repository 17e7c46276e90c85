"""Numbers that say what a node or a weight is, whatever its name. Equal numbers mean equal things in both models."""

from collections.abc import Hashable, Sequence
from contextlib import suppress

from netwright.errors import DataError
from netwright.graph import Attribute, Kind, Model, Node, SparseTensor, Tensor, Value
from netwright.ops.catalog import constant_from, editing_rules

_SAMPLE = 256
"""How many bytes of a tensor go into its label."""

Operator = tuple[str, str, str]
"""Domain, name and overload."""


class Labels:
    def __init__(self, old: Model, new: Model) -> None:
        self._same_domain = editing_rules(new.format).same_domain
        self._domains: dict[str, str] = {}
        self._numbers: dict[Hashable, int] = {}
        self._operators: dict[Operator, int] = {}
        self._tensors: dict[Tensor, int] = {}
        self._sampled: set[int] = set()
        self._whole: set[Tensor] = set()
        """Those whose label stands for all of their data."""
        self._attributes: dict[int, tuple[Attribute, int]] = {}
        self.aliases: dict[Operator, Operator] = {}
        """The old identity of each function that was renamed. To be filled before any operator is asked for."""
        self.constants: dict[Value, Tensor] = {}
        """Initializers, and what constant nodes yield. Such nodes count as weights, not as nodes."""
        self.constant_nodes: set[Node] = set()
        for model in old, new:
            for graph in model.graphs():
                self.constants.update((value, value.tensor) for value in graph.initializers if value.tensor)
                for node in graph.nodes:
                    output = node.outputs[0] if node.outputs and not node.inputs else None
                    if output and (tensor := constant_from(model, node)):
                        self.constants[output] = tensor
                        self.constant_nodes.add(node)

    def number(self, key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers) + 1)

    def domain(self, spelling: str) -> str:
        if spelling not in self._domains:
            same = (each for each in self._domains.values() if self._same_domain(each, spelling))
            self._domains[spelling] = next(same, spelling)
        return self._domains[spelling]

    def operator(self, node: Node) -> int:
        spelling = node.domain, node.op_type, node.overload
        if (number := self._operators.get(spelling)) is None:
            identity = self.domain(node.domain), node.op_type, node.overload
            number = self._operators[spelling] = self.number(self.aliases.get(identity, identity))
        return number

    def same_operator(self, old: Node, new: Node) -> bool:
        spelt_alike = (old.op_type, old.domain, old.overload) == (new.op_type, new.domain, new.overload)
        return spelt_alike or self.operator(old) == self.operator(new)

    def same_attributes(self, old: Sequence[Attribute], new: Sequence[Attribute]) -> bool:
        """Whether their labels alone show it."""
        for before, after in zip(old, new, strict=False):
            if self.attribute(before) != self.attribute(after) or id(after) in self._sampled:
                return False
        return len(old) == len(new)

    def attributes(self, node: Node) -> int:
        attributes = node.attributes
        if len(attributes) > 1:
            return self.number(tuple(sorted(map(self.attribute, attributes))))
        return self.attribute(attributes[0]) if attributes else 0

    def attribute(self, attribute: Attribute) -> int:
        """Subgraphs are only counted, and tensors sampled."""
        known = self._attributes.get(id(attribute))
        if known is None:
            kind, items = attribute.kind.item, attribute.items
            if kind is Kind.GRAPH:
                items = (len(items),)
            elif kind in (Kind.TENSOR, Kind.SPARSE_TENSOR):
                items = tuple(map(self.tensor, items))
                self._sampled.add(id(attribute))
            elif kind is Kind.FLOAT:
                items = tuple(map(repr, items))  # NaN is not equal to itself
            number = self.number((attribute.name, attribute.kind, attribute.reference, items))
            known = self._attributes[id(attribute)] = attribute, number  # holding it keeps its id its own
        return known[1]

    def tensor(self, tensor: Tensor) -> int:
        if tensor not in self._tensors:
            sample = _sample(tensor)
            self._tensors[tensor] = self.number((tensor.dtype, tensor.shape, sample))
            if isinstance(sample, bytes) and len(sample) < _SAMPLE and not isinstance(tensor, SparseTensor):
                self._whole.add(tensor)
        return self._tensors[tensor]

    def same_small_tensors(self, old: Tensor, new: Tensor) -> bool:
        """Whether their labels alone show it."""
        return old.size < _SAMPLE and self.tensor(old) == self.tensor(new) and old in self._whole and new in self._whole


def _sample(tensor: Tensor) -> Hashable:
    """Data that cannot be read is reported when the weights are compared."""
    with suppress(DataError):
        if tensor.dtype == "string":
            return tuple(tensor.elements(0, min(tensor.size, 8)))
        return (tensor.values if isinstance(tensor, SparseTensor) else tensor).tobytes(_SAMPLE)
    return None
