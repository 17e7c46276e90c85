"""Prepares a snapshot in the child process, and cuts it into pieces that run one after another."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from onnx import FunctionProto, GraphProto, ModelProto, NodeProto, TensorProto, TypeProto, ValueInfoProto, helper

from netwright.analysis.onnx.runner import RANDOM
from netwright.analysis.running.formats import Job
from netwright.ops.onnx.domains import canonical

LABEL = re.compile(r"node#(\d+)(?:#(\d+))?#")
"""What each node is named, so that errors and timings lead back to it: its number, and in a function first that of
the outermost call."""

Body = GraphProto | FunctionProto


def load(job: Job) -> ModelProto:
    """The snapshot with its nodes labelled and its random ones seeded."""
    model = ModelProto.FromString(job.path.read_bytes())
    model.ClearField("training_info")
    roots: list[Body] = [model.graph, *model.functions]
    numbers, seeds = count(), count(job.seed % (1 << 20) + 1)  # a float must hold them exactly
    for body in (body for root in roots for body in _walk(root)):
        _mend_names(body)
        for node in body.node:
            node.name = f"node#{next(numbers)}#"
            if (node.op_type in RANDOM or node.op_type == "Dropout") and not canonical(node.domain):
                _seed(node, next(seeds))
    return model


def _seed(node: NodeProto, seed: int) -> None:
    if any(attribute.name == "seed" for attribute in node.attribute):
        return
    if node.op_type != "Dropout":
        node.attribute.append(helper.make_attribute("seed", float(seed)))
    elif len(node.input) > 2:  # only then can it be in training mode
        node.attribute.append(helper.make_attribute("seed", seed))


def _subgraphs(node: NodeProto) -> Iterator[GraphProto]:
    for attribute in node.attribute:
        yield from [attribute.g] if attribute.HasField("g") else attribute.graphs


def _walk(body: Body) -> Iterator[Body]:
    """In the order of `Graph.walk`."""
    yield body
    for node in body.node:
        for graph in _subgraphs(node):
            yield from _walk(graph)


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
        for node in (node for body in _walk(root) for node in body.node):
            if call:
                node.name = call + node.name.rsplit("#", 2)[1] + "#"
            key = node.domain, node.op_type, node.overload
            if key in functions and key not in entered and canonical(node.domain):
                copy = model.functions.add()
                copy.CopyFrom(functions[key])
                copy.name = node.op_type = f"{node.op_type}.{len(model.functions)}"
                pending.append((copy, call or node.name, entered | {key}))


def names_read(node: NodeProto) -> list[str]:
    """Its inputs, and every name that its subgraphs use."""
    names = list(node.input)
    for graph in _subgraphs(node):
        names += (name for inner in graph.node for name in names_read(inner))
        names += (output.name for output in graph.output)
    return names


class Cutter:
    """Makes models of a few nodes each, with just the weights that they need."""

    def __init__(self, model: ModelProto) -> None:
        graph = model.graph
        self._header = ModelProto(
            ir_version=max(model.ir_version, 4), opset_import=model.opset_import, functions=model.functions
        )
        self._dense = {each.name: each for each in graph.initializer}
        self._sparse = {each.values.name: each for each in graph.sparse_initializer}
        self._constants = {name: node for node in graph.node if is_constant(node) for name in node.output}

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
            elif name in self._dense:
                graph.initializer.append(self._dense[name])
            elif name in self._sparse:
                graph.sparse_initializer.append(self._sparse[name])
            elif name in self._constants:
                graph.node.append(self._constants[name])
        graph.node.extend(nodes)
        graph.output.extend(ValueInfoProto(name=name) for name in made)
        return model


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
