"""What follows a command in a format that lists every tensor with its type, where runtimes may infer nothing."""

import heapq
from collections.abc import Iterator

from netwright.edits import names
from netwright.edits import primitives as p
from netwright.edits.history import Step
from netwright.edits.stale.erasing import store
from netwright.edits.stale.findings import forget_findings
from netwright.edits.stale.inference import Inference, thorough
from netwright.errors import EditError
from netwright.graph import DTYPES, Graph, Node, TensorType, Type, Value
from netwright.graph.types import element_type, shape_of, with_shape
from netwright.ops.catalog import editing_rules
from netwright.text import quoted

_QUANTIZED = ("int8", "uint8", "int16")


def complete(step: Step, commanded: int) -> None:
    """`commanded` is how many of the step's primitives are the command's own, and not those that drop stale types."""
    _refuse_misfits(step)
    first = len(step.primitives)
    _fill_types(step, commanded)
    forget_findings(step, step.primitives[first:])
    _pass_quantization_on(step)


def _touched(primitives: list[p.Primitive]) -> Iterator[Node]:
    for primitive in primitives:
        match primitive:
            case p.SpliceNodes(_, _, _, new):
                yield from new
            case p.SetInputs(node) | p.SetOutputs(node) | p.SetOperator(node) | p.SetAttributes(node):
                yield node


def _refuse_misfits(step: Step) -> None:
    rules = editing_rules(step.model.format)
    for primitive in list(step.primitives):
        match primitive:
            case p.SetType(value) | p.SetTensor(value) if stated := value.type:
                if misfit := rules.type_misfit(stated):
                    raise EditError(f"{quoted(value.name)} cannot be {stated}, since {misfit}.")
                if any(isinstance(size, str) for size in shape_of(stated) or ()):
                    store(step, value, _without_symbols(stated))
            case p.SpliceNodes() | p.SetOperator() | p.SetAttributes():
                for node in _touched([primitive]):
                    if misfit := rules.node_misfit(node):
                        raise EditError(f"{names.describe(node)} cannot be saved so, since {misfit}.")


def _without_symbols(stated: Type) -> Type:
    return with_shape(stated, tuple(None if isinstance(size, str) else size for size in shape_of(stated) or ()))


def _fill_types(step: Step, commanded: int) -> None:
    """Infer what is new or was dropped, in the order in which the nodes run."""
    dropped = {each.value: each.old for each in reversed(step.primitives[commanded:]) if isinstance(each, p.SetType)}
    stated = [each.value for each in step.primitives[:commanded] if isinstance(each, p.SetType | p.SetTensor)]
    seeds = [*_touched(step.primitives), *(value.producer for value in dropped)]
    seeds += (node for value in stated for node in value.uses)
    by_graph: dict[Graph, list[Node]] = {}
    for node in dict.fromkeys(seeds):
        if node and node in step.model.node_index:
            by_graph.setdefault(node.graph, []).append(node)
    for graph in sorted(by_graph, key=lambda each: each.owner is None):
        ranks, seen = graph.nodes.ranks, set(by_graph[graph])
        queue = sorted((ranks[node], node) for node in seen)
        while queue:
            for value in _fill(step, heapq.heappop(queue)[1], dropped):
                for user in set(value.uses) - seen:
                    seen.add(user)
                    heapq.heappush(queue, (ranks[user], user))


def _fill(step: Step, node: Node, dropped: dict[Value, Type | None]) -> Iterator[Value]:
    """Yields the outputs that it told more about."""

    def is_lacking(value: Value | None) -> bool:
        shape = shape_of(value.declared_type) if value else ()
        return shape is None or (None in shape and (value in dropped or all(size is None for size in shape)))

    if not any(map(is_lacking, node.outputs)):
        return
    inference: Inference = thorough(step.model)
    inference.types = {value: value.type for value in node.inputs if value}
    for value, inferred in zip(node.outputs, inference.outputs_of(node), strict=True):
        if value is None or not is_lacking(value):
            continue
        stored = value.declared_type
        dtype = element_type(stored) or element_type(inferred) or element_type(dropped.get(value))
        shape = shape_of(stored) if shape_of(inferred) is None else shape_of(inferred)
        if dtype and (new := TensorType(dtype, shape)) != stored:
            store(step, value, new)
            yield value


def _pass_quantization_on(step: Step) -> None:
    """A new value stands for the same numbers as the one whose place it takes, or that it is computed from."""
    rules = editing_rules(step.model.format)
    listed = (each for each in step.primitives if isinstance(each, p.SpliceValues) and each.role != "outputs")
    new_sources = {value for each in listed for value in each.new if value not in each.old}
    for primitive in list(step.primitives):
        match primitive:
            case p.SetInputs(_, old, new):
                for was, now in zip(old, new, strict=False):
                    if was and now and now in new_sources:
                        _inherit(step, now, was)
            case p.SpliceNodes() | p.SetOutputs():
                for node in _touched([primitive]):
                    for value in filter(None, node.outputs):
                        source = rules.dtype_source(step.model, node, node.outputs.index(value))
                        first = source[0] if isinstance(source, list) else next(iter(node.inputs), None)
                        if first and element_type(value.type) in _QUANTIZED:
                            _inherit(step, value, first)
            case p.SetType(value, old, _) if value.quantization and element_type(old) != element_type(value.type):
                dtype = DTYPES.get(element_type(value.type) or "")
                if dtype and dtype.family != "int":
                    step.do(p.SetQuantization(value, value.quantization, None))


def _inherit(step: Step, value: Value, source: Value) -> None:
    given = source.quantization
    alike = element_type(value.type) == element_type(source.type)
    if given and alike and value.quantization is None and not given.misfit(shape_of(value.type)):
        step.do(p.SetQuantization(value, None, given))
