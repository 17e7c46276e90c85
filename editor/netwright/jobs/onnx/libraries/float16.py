"""onnxruntime's float16 converter.

It is shown all nodes as one graph, since it skips functions and puts every Cast at the end of the main graph.
"""

from collections import defaultdict
from collections.abc import Iterable

from onnx import GraphProto, ModelProto, NodeProto, TensorProto, ValueInfoProto, helper
from onnxruntime.transformers.float16 import convert_float_to_float16

from netwright.jobs.onnx.protos import Body, bodies, port_names, replace_nodes
from netwright.progress import Progress

_RETYPED = {"Cast", "ConstantOfShape"}
"""The operators whose attributes it has to change."""


def convert(
    data: bytes, left: list[str], floats: list[str], kept: list[str], progress: Progress
) -> tuple[bytes, set[str]]:
    """Returns the stand-in `data` converted, and the values that are float16 in it.

    The nodes `left` stay in float32. Of the values `floats`, the inputs and outputs that are `kept` do too.
    """
    model = ModelProto.FromString(data)
    every = bodies(model)
    nodes = [node for body in every for node in body.node]
    given, ports = {name for node in nodes for name in node.output}, set(kept)
    graph = GraphProto(
        node=map(_bare, nodes),
        input=_described(name for name in kept if name not in given),
        output=_described(name for name in kept if name in given),
        value_info=_described(name for name in floats if name not in ports),
    )
    flat = ModelProto(graph=graph, opset_import=model.opset_import)
    convert_float_to_float16(flat, keep_io_types=True, disable_shape_infer=True, op_block_list=[], node_block_list=left)
    progress(0.8)
    converted, casts = flat.graph.node[: len(nodes)], flat.graph.node[len(nodes) :]
    returned = {name for body in every for name in port_names(body.output)}
    renamed, casts = _without_round_trips(
        casts, {name for node in converted for name in node.input} | returned, set(floats)
    )
    for node, new in zip((*nodes, *casts), (*converted, *casts), strict=True):
        node.input[:], node.output[:] = ([renamed.get(name, name) for name in side] for side in (new.input, new.output))
        if node.op_type in _RETYPED and node is not new:
            del node.attribute[:]
            node.attribute.extend(new.attribute)
    _place(casts, every)
    return model.SerializeToString(), set(floats) - ports - set(renamed.values())


def _bare(node: NodeProto) -> NodeProto:
    attributes = node.attribute if node.op_type in _RETYPED else ()
    return NodeProto(name=node.name, op_type=node.op_type, input=node.input, output=node.output, attribute=attributes)


def _described(names: Iterable[str]) -> list[ValueInfoProto]:
    return [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]


def _without_round_trips(
    casts: list[NodeProto], used: set[str], ours: set[str]
) -> tuple[dict[str, str], list[NodeProto]]:
    """New names for values, and the Casts that remain. It passes even what stays in float32 through float16."""
    down = {cast.output[0]: cast for cast in casts if cast.attribute[0].i == TensorProto.FLOAT16}
    up: defaultdict[str, list[NodeProto]] = defaultdict(list)
    for cast in casts:
        if cast.output[0] not in down:
            up[cast.input[0]].append(cast)
    renamed: dict[str, str] = {}
    remaining = []
    for half in down | up:
        wide = [cast.output[0] for cast in up.get(half, ())] + ([down[half].input[0]] if half in down else [])
        (name,) = ours.intersection((half, *wide))
        is_idle = half in down and half not in used
        if name != half:
            renamed[half] = f"{name}_float16"
        renamed |= dict.fromkeys(wide, name if name != half or is_idle else f"{name}_float32")
        if not is_idle:
            remaining.append(down[half] if half in down else up[half][0])
    return renamed, remaining


def _place(casts: list[NodeProto], every: list[Body]) -> None:
    """Each goes right after what gives its input."""
    waiting = {cast.input[0]: cast for cast in casts}
    for body in every:
        nodes = [waiting[name] for name in port_names(body.input) if name in waiting]
        for node in body.node:
            nodes += node, *(waiting[name] for name in node.output if name in waiting)
        replace_nodes(body, nodes)
