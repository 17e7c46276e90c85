"""Prepares a snapshot in the child process, and cuts it into pieces that run one after another."""

from __future__ import annotations

import copy
import re
from collections.abc import Mapping, Sequence
from itertools import count

from onnx import (
    FunctionProto,
    GraphProto,
    ModelProto,
    NodeProto,
    SparseTensorProto,
    TensorProto,
    TypeProto,
    ValueInfoProto,
    helper,
)

from netwright.analysis.onnx.runner import RANDOM
from netwright.analysis.running.formats import Job
from netwright.codecs.onnx.bodies import Body, subgraphs, walk, walk_model
from netwright.ops.onnx.domains import canonical

LABEL = re.compile(r"node#(\d+)(?:#(\d+))?#")
"""What each node is named, so that errors and timings lead back to it: its number, and in a function first that of
the outermost call."""

Weight = TensorProto | SparseTensorProto | NodeProto


def load(job: Job) -> ModelProto:
    """The snapshot with its nodes labelled and its random ones seeded."""
    model = ModelProto.FromString(job.path.read_bytes())
    model.ClearField("training_info")
    numbers, seeds = count(), count(job.seed % (1 << 20) + 1)  # a float must hold them exactly
    for place, body in enumerate(walk_model(model)):
        _mend_names(body)
        if isinstance(body, GraphProto):
            body.name = f"graph{place}"
        for node in body.node:
            node.name = f"node#{next(numbers)}#"
            if (node.op_type in RANDOM or node.op_type == "Dropout") and not canonical(node.domain):
                _seed(node, next(seeds))
    return model


def number_of(node: NodeProto) -> int:
    return int(node.name.split("#")[1])


def _seed(node: NodeProto, seed: int) -> None:
    if any(attribute.name == "seed" for attribute in node.attribute):
        return
    if node.op_type != "Dropout":
        node.attribute.append(helper.make_attribute("seed", float(seed)))
    elif len(node.input) > 2:  # only then can it be in training mode
        node.attribute.append(helper.make_attribute("seed", seed))


def _mend_names(body: Body) -> None:
    """Python's bindings cannot pass on a name that is not UTF-8."""
    lists = [names for node in body.node for names in (node.input, node.output)]
    if isinstance(body, FunctionProto):
        lists += body.input, body.output
    else:
        named: list[ValueInfoProto | TensorProto] = [*body.input, *body.output, *body.value_info, *body.initializer]
        for each in named:
            if not isinstance(each.name, str):
                each.name = repr(each.name)
    for names in lists:
        for position, name in enumerate(names):
            if not isinstance(name, str):
                names[position] = repr(name)


def label_calls(model: ModelProto) -> None:
    """Give each call a copy of its function that bears the call's label, which onnxruntime drops when it inlines."""
    functions = {(each.domain, each.name, each.overload): each for each in reversed(model.functions)}
    pending: list[tuple[Body, str, frozenset[object]]] = [(model.graph, "", frozenset())] if functions else []
    while pending:
        root, call, entered = pending.pop()
        for node in (node for body in walk(root) for node in body.node):
            if call:
                node.name = call + node.name.rsplit("#", 2)[1] + "#"
            key = node.domain, node.op_type, node.overload
            if key in functions and key not in entered and canonical(node.domain):
                own = model.functions.add()
                own.CopyFrom(functions[key])
                own.name = node.op_type = f"{node.op_type}.{len(model.functions)}"
                pending.append((own, call or node.name, entered | {key}))


def names_read(node: NodeProto) -> list[str]:
    """Its inputs, and every name that its subgraphs use."""
    names = list(node.input)
    for graph in subgraphs(node):
        names += (name for inner in graph.node for name in names_read(inner))
        names += (output.name for output in graph.output)
    return names


class Cutter:
    """Makes models of a few nodes each, with just the weights that they need."""

    def __init__(self, model: ModelProto) -> None:
        self._header = ModelProto(
            ir_version=max(model.ir_version, 4), opset_import=model.opset_import, functions=model.functions
        )
        self._weights: Mapping[str, Weight] = _weights_of(model.graph)

    def inside(self, body: Body) -> Cutter:
        """For the nodes of a subgraph, which sees the weights around it, or of a function, which has its own opsets."""
        inner = copy.copy(self)
        if isinstance(body, GraphProto):
            inner._weights = {**self._weights, **_weights_of(body)}
        else:
            inner._weights, inner._header = _weights_of(body), copy.deepcopy(self._header)
            opsets = {canonical(each.domain): each for each in (*self._header.opset_import, *body.opset_import)}
            del inner._header.opset_import[:]
            inner._header.opset_import.extend(opsets.values())
        return inner

    def piece(self, nodes: Sequence[NodeProto], known: Mapping[str, TypeProto]) -> ModelProto:
        """It takes those of the `known` values that it needs, and gives all that its nodes yield."""
        model = ModelProto()
        model.CopyFrom(self._header)
        graph = model.graph
        graph.name = "piece"
        made = dict.fromkeys(name for node in nodes for name in node.output if name)
        for name in dict.fromkeys(name for node in nodes for name in names_read(node) if name not in made):
            if name in known:
                graph.input.add(name=name, type=known[name])
            elif isinstance(weight := self._weights.get(name), TensorProto):
                graph.initializer.append(weight)
            elif isinstance(weight, SparseTensorProto):
                graph.sparse_initializer.append(weight)
            elif weight:
                graph.node.append(weight)
        graph.node.extend(nodes)
        graph.output.extend(ValueInfoProto(name=name) for name in made)
        return model

    def idle_piece(self) -> ModelProto:
        """It has no nodes, and hands its input back."""
        model = self.piece([], {})
        for ports in model.graph.input, model.graph.output:
            ports.append(helper.make_tensor_value_info("x", TensorProto.FLOAT, [1]))
        return model


def _weights_of(body: Body) -> dict[str, Weight]:
    found: dict[str, Weight] = {name: node for node in body.node if is_constant(node) for name in node.output}
    if isinstance(body, GraphProto):
        found |= {each.values.name: each for each in body.sparse_initializer}
        found |= {each.name: each for each in body.initializer}
    return found


def is_constant(node: NodeProto) -> bool:
    return node.op_type == "Constant" and not canonical(node.domain)


def parse_type(text: str) -> TypeProto:
    """From onnxruntime's spelling, such as `seq(map(string,tensor(float)))`."""
    kind, _, inner = text.removesuffix(")").partition("(")
    if kind == "seq":
        return helper.make_sequence_type_proto(parse_type(inner))
    if kind == "optional":
        return helper.make_optional_type_proto(parse_type(inner))
    if kind == "map":
        key, _, element = inner.partition(",")
        return helper.make_map_type_proto(TensorProto.DataType.Value(key.upper()), parse_type(element))
    return helper.make_tensor_type_proto(TensorProto.DataType.Value(inner.upper()), None)
