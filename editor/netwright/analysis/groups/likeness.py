"""Tells whether blocks are the same module repeated."""

from collections import Counter
from collections.abc import Hashable

from netwright.errors import DataError
from netwright.graph import Attribute, Graph, Model, Node, Tensor, Value
from netwright.ops.catalog import constant_of, trait_of
from netwright.ops.traits import Trait
from netwright.progress import Progress, ignore_progress, paced

_SETTING_SIZE = 8
_SETTING_TYPES = ("int64", "int32", "bool")
_OUTSIDE = 0
"""The form of any value that a block takes from elsewhere."""


class Likeness:
    """Gives each value a number for its form: the operator, the attributes and the forms of the inputs.

    Weights count by type and shape, and settings such as axes by value. What is computed from shapes and constants
    alone has one form wherever the exporter put it, and is no part of a block.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self._numbers: dict[Hashable, int] = {None: _OUTSIDE}
        self._fixed: dict[Value | None, int | None] = {None: self._number("omitted")}
        self._tensors: dict[Tensor, int] = {}
        self._attributes: dict[int, tuple[Attribute, int]] = {}

    def signatures(self, blocks: list[list[Node]], progress: Progress) -> list[Hashable]:
        """Equal for identical blocks. The nodes of each have producers first."""
        found = [self._signature(block, set(), progress) for block in blocks]
        counts = Counter(found)
        if len(counts) > 1:
            block_of = {node: index for index, block in enumerate(blocks) for node in block}
            for index, block in enumerate(blocks):
                if counts[found[index]] == 1 and (shared := _shared(block, block_of, progress)):
                    without = self._signature(block, shared, progress)
                    found[index] = without if without in counts else found[index]
        return found

    def _signature(self, block: list[Node], shared: set[Node], progress: Progress) -> Hashable:
        progress(0)
        fixed, numbers, model = self._fixed, self._numbers, self._model
        local: dict[Value | None, int] = {}
        taken: set[Value | None] = set()
        forms = []
        for node in paced(block, progress):
            if node in shared or (node.outputs and fixed.get(node.outputs[0])):
                continue
            trait = trait_of(model, node)
            if trait is Trait.READS_SHAPE:
                fixed.update(dict.fromkeys(filter(None, node.outputs), self._operator(node)))
                continue
            inputs = []
            varies = False
            for value in node.values_read():
                form = local.get(value)
                if form is not None:
                    varies = True
                elif (form := fixed[value] if value in fixed else self._fixed_form(value)) is None:
                    form, varies = _OUTSIDE, True
                    taken.add(value)
                inputs.append(form)
            if trait is Trait.COPIES and inputs:
                form = inputs[0]
            else:
                form = numbers.setdefault((self._operator(node), *inputs), len(numbers))
                if varies or not trait:
                    forms.append(form)
            results = local if varies or not trait else fixed
            for position, value in enumerate(node.outputs):
                if value:
                    results[value] = self._number((form, "output", position)) if position else form
        return tuple(sorted(forms)), len(taken)

    def _fixed_form(self, wanted: Value | None) -> int | None:
        """None for a value that depends on the data."""
        fixed = self._fixed
        pending = [wanted]
        while pending:
            value = pending.pop()
            if value is None:
                continue
            node = value.producer
            trait = node and trait_of(self._model, node)
            if node is None or trait is None:
                tensor = constant_of(self._model, value)
                fixed[value] = self._tensor(tensor, literal=node is not None) if tensor else None
            elif trait is Trait.READS_SHAPE:
                fixed[value] = self._operator(node)
            elif value not in fixed:
                fixed[value] = None  # until its inputs are known, which also ends a cycle
                pending += [value, *(each for each in node.inputs if each not in fixed)]
            elif (inputs := [fixed[each] for each in node.inputs]) and None not in inputs:
                form = inputs[0] if trait is Trait.COPIES else self._number((self._operator(node), *inputs))
                position = node.outputs.index(value)
                fixed[value] = self._number((form, "output", position)) if position else form
        return fixed[wanted]

    def _number(self, form: Hashable) -> int:
        return self._numbers.setdefault(form, len(self._numbers))

    def _operator(self, node: Node) -> int:
        attributes = node.attributes
        settings = frozenset(map(self._attribute, attributes)) if attributes else None
        return self._numbers.setdefault((node.op_type, node.domain, node.overload, settings), len(self._numbers))

    def _attribute(self, attribute: Attribute) -> int:
        known = self._attributes.get(id(attribute))  # codecs share attributes, which are slow to hash
        if known is None:
            items = tuple(map(self._item, attribute.items))
            known = attribute, self._number((attribute.name, attribute.reference, items))
            self._attributes[id(attribute)] = known
        return known[1]

    def _item(self, item: Hashable) -> Hashable:
        if isinstance(item, Graph):
            return self._signature(item.nodes, set(), ignore_progress)
        return self._tensor(item, literal=True) if isinstance(item, Tensor) else item

    def _tensor(self, tensor: Tensor, literal: bool) -> int:
        """A `literal` is written in a node, where a lone number is a setting whatever its type."""
        if tensor not in self._tensors:
            is_setting = (
                tensor.size <= _SETTING_SIZE if tensor.dtype in _SETTING_TYPES else literal and not tensor.shape
            )
            try:
                data = tensor.tobytes() if is_setting else None
            except DataError:
                data = None
            self._tensors[tensor] = self._number((tensor.dtype, tensor.shape, data))
        return self._tensors[tensor]


def _shared(block: list[Node], block_of: dict[Node, int], progress: Progress) -> set[Node]:
    """The nodes that every block would have, had the exporter not kept this block's copy for the others too."""
    index = block_of[block[0]]
    found: set[Node] = set()
    for node in paced(block[::-1], progress):
        for value in node.outputs:
            if value is None or not (found or len(value.uses) > 1):
                continue
            own = [use for use in value.uses if block_of.get(use) == index]
            if own and found.issuperset(own):
                found.add(node)
            elif own and len(own) < len(value.uses):
                roles = {(use.op_type, use.inputs.index(value)) for use in own}
                others = (use for use in value.uses if block_of.get(use, index) != index)
                if any((use.op_type, use.inputs.index(value)) in roles for use in others):
                    found.add(node)
    return found if len(found) <= len(block) / 3 else set()
