"""Steps into a node during a trace: the branch that it takes, its first iteration, or the function that it calls."""

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from onnx import AttributeProto, FunctionProto, ModelProto, NodeProto, helper

from netwright.analysis.running.data import Data
from netwright.codecs.onnx.bodies import Body, walk, walk_model
from netwright.ops.onnx.domains import canonical

Argument = str | np.ndarray[Any, Any]
"""The name of a value around the node, or data that the node makes up for its body."""


class Entry(NamedTuple):
    body: Body
    number: int
    """The body's, in the order of `Model.graphs`."""
    arguments: Sequence[Argument]


class Bodies:
    def __init__(self, model: ModelProto) -> None:
        self._functions = {(each.domain, each.name, each.overload): each for each in reversed(model.functions)}
        self._numbers = {_key(body): number for number, body in enumerate(walk_model(model))}

    def enter(self, node: NodeProto, read: Callable[[str], Data]) -> Entry | None:
        """None if the node runs no body. `read` gives the values around it."""
        function = self._functions.get((node.domain, node.op_type, node.overload))
        if function and canonical(node.domain):
            return Entry(_bound(function, node), self._numbers[_key(function)], node.input)
        attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
        found = _CONTROL[node.op_type](list(node.input), attributes, lambda name: np.asarray(read(name)))
        return found and Entry(attributes[found[0]], self._numbers[_key(attributes[found[0]])], found[1])


def _key(body: Body) -> str:
    """`load` has given each graph a name of its own, and left the names of functions alone."""
    return repr((body.domain, body.name, body.overload)) if isinstance(body, FunctionProto) else body.name


def _bound(function: FunctionProto, call: NodeProto) -> FunctionProto:
    """A copy with the call's attributes in place of references, and without the inputs that the call omits."""
    given = {each.name: each for each in (*function.attribute_proto, *call.attribute)}
    omitted = set(function.input) - {
        name for name, argument in zip(function.input, call.input, strict=False) if argument
    }
    bound = copy.deepcopy(function)
    for node in [node for body in walk(bound) for node in body.node]:
        node.input[:] = ["" if name in omitted else name for name in node.input]
        for at, attribute in reversed(list(enumerate(node.attribute))):
            if attribute.ref_attr_name in given:
                _assign(attribute, given[attribute.ref_attr_name])
            elif attribute.ref_attr_name:
                del node.attribute[at]
    return bound


def _assign(attribute: AttributeProto, value: AttributeProto) -> None:
    name = attribute.name
    attribute.CopyFrom(value)
    attribute.name = name


Read = Callable[[str], np.ndarray[Any, Any]]
Choice = tuple[str, Sequence[Argument]] | None
"""The attribute that holds the body, and the body's arguments."""


def _if(inputs: list[str], attributes: Mapping[str, Any], read: Read) -> Choice:
    return "then_branch" if read(inputs[0]).all() else "else_branch", ()


def _loop(inputs: list[str], attributes: Mapping[str, Any], read: Read) -> Choice:
    trips, condition, *carried = inputs + [""] * (2 - len(inputs))
    if any(name and not (read(name) > 0).all() for name in (trips, condition)):
        return None
    return "body", (np.zeros((), np.int64), condition or np.ones((), bool), *carried)


def _scan(inputs: list[str], attributes: Mapping[str, Any], read: Read) -> Choice:
    count = attributes["num_scan_inputs"]
    if len(inputs) != len(attributes["body"].input):  # before opset 9, it has a batch axis and lengths
        return None
    axes, backwards = (attributes.get(name, [0] * count) for name in ("scan_input_axes", "scan_input_directions"))
    scanned = [np.moveaxis(read(name), axis, 0) for name, axis in zip(inputs[-count:], axes, strict=True)]
    if not all(map(len, scanned)):
        return None
    rows = (array[-backward, ...].copy() for array, backward in zip(scanned, backwards, strict=True))
    return "body", (*inputs[:-count], *rows)


_CONTROL = {"If": _if, "Loop": _loop, "Scan": _scan}
