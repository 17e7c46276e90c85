"""onnxruntime's float16 converter.

It skips functions and puts every Cast at the end of the main graph, so it is shown plain lists of nodes.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from onnx import GraphProto, ModelProto, NodeProto, TensorProto, ValueInfoProto, helper
from onnxruntime.transformers.float16 import convert_float_to_float16

from netwright.codecs.onnx.bodies import Body, inner_first
from netwright.jobs.onnx.protos import port_names, replace_nodes
from netwright.progress import Progress

_BATCH = 256  # nodes; its time grows with the square of their number
_RETYPED = {"Cast", "ConstantOfShape"}
"""The operators whose attributes it has to change."""


def convert(
    data: bytes, left: list[str], floats: list[str], kept: list[str], progress: Progress
) -> tuple[bytes, set[str]]:
    """Returns the stand-in `data` converted, and the values that are float16 in it.

    The nodes `left` stay in float32. Of the values `floats`, the inputs and outputs that are `kept` do too.
    """
    model = ModelProto.FromString(data)
    every = inner_first(model)
    nodes = [node for body in every for node in body.node]
    converter = _Converter(model, set(left), set(floats), set(kept), {name for node in nodes for name in node.output})
    for start in range(0, len(nodes), _BATCH):
        progress(start / len(nodes))
        converter.convert(nodes[start : start + _BATCH])
    used = {name for node in nodes for name in node.input}
    used.update(name for body in every for name in port_names(body.output))
    renamed, casts = _without_round_trips(list(converter.casts.values()), used, set(floats))
    for node in (*nodes, *casts):
        _rewire(node, node, renamed)
    _place(casts, every)
    return model.SerializeToString(), set(floats) - set(kept) - set(renamed.values())


@dataclass
class _Converter:
    model: ModelProto
    left: set[str]
    floats: set[str]
    kept: set[str]
    computed: set[str]
    casts: dict[str, NodeProto] = field(default_factory=dict)
    """Those that it has asked for, by their outputs."""

    def convert(self, nodes: list[NodeProto]) -> None:
        names = sorted(self.floats.intersection(name for node in nodes for name in (*node.input, *node.output)))
        inputs = [name for name in names if name in self.kept and name not in self.computed]
        outputs = [name for name in names if name in self.kept and name in self.computed]
        graph = GraphProto(node=map(_bare, nodes), input=_described(inputs), output=_described(outputs))
        graph.value_info.extend(_described(name for name in names if name not in self.kept))
        answer = convert_float_to_float16(
            ModelProto(graph=graph, opset_import=self.model.opset_import),
            keep_io_types=True,
            disable_shape_infer=True,
            op_block_list=[],
            node_block_list=[node.name for node in nodes if node.name in self.left],
        ).graph.node
        # It names the float16 side of a kept value by its position, which differs from batch to batch.
        renamed = {
            f"graph_{side}_cast_{at}{suffix}": f"{name}_half{suffix}"
            for side, ports in (("input", inputs), ("output", outputs))
            for at, name in enumerate(ports)
            for suffix in ("", "_cast_to_fp32", "_cast_to_fp16")
        }
        for node, new in zip(nodes, answer, strict=False):
            _rewire(node, new, renamed)
            if node.op_type in _RETYPED:
                del node.attribute[:]
                node.attribute.extend(new.attribute)
        for cast in answer[len(nodes) :]:
            _rewire(cast, cast, renamed)
            self.casts[cast.output[0]] = cast


def _rewire(node: NodeProto, like: NodeProto, renamed: dict[str, str]) -> None:
    node.input[:], node.output[:] = ([renamed.get(name, name) for name in side] for side in (like.input, like.output))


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
