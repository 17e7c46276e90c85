"""The shapes that operators give. A file stores every tensor's, and some runtimes never work them out again."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from netwright.errors import DataError
from netwright.graph import Node, Tensor, Value
from netwright.graph.types import shape_of
from netwright.ops.rules import TypeOf
from netwright.ops.tflite.specs import by_name, option

Sizes = list[int | None]
_MOST_NUMBERS = 1024  # in an input that gives a shape


class _Operands:
    """Raises `LookupError` for what is unknown."""

    def __init__(self, node: Node, type_of: TypeOf, data_of: Callable[[Value], Tensor | None]) -> None:
        self.node, self._type_of, self._data_of = node, type_of, data_of

    def __getitem__(self, name: str) -> Any:
        return option(self.node, name)

    def shape(self, position: int) -> Sizes:
        value = self.node.inputs[position]
        shape = shape_of(self._type_of(value)) if value else None
        if shape is None:
            raise LookupError("shape")
        return [size if isinstance(size, int) else None for size in shape]

    def numbers(self, position: int) -> list[int]:
        value = self.node.inputs[position]
        tensor = self._data_of(value) if value else None
        if tensor is None or tensor.size > _MOST_NUMBERS:
            raise LookupError("numbers")
        return [int(each) for each in tensor.elements(0, tensor.size)]

    def sizes(self, position: int) -> Sizes:
        """The numbers, or as many unknown ones if they are computed."""
        try:
            return [*self.numbers(position)]
        except LookupError:
            (count,) = self.shape(position)
            if count is None or count > _MOST_NUMBERS:
                raise
            return [None] * count


def _known(rule: Callable[..., int], *sizes: int | None) -> int | None:
    return None if None in sizes else rule(*sizes)


def _count(sizes: Sequence[int | None]) -> int | None:
    return _known(lambda *known: math.prod(known), *sizes)


def _axis(axis: int, rank: int) -> int:
    return range(rank)[axis]


def _slid(of: _Operands, kernel: Sizes) -> Sizes:
    """The batch, and the sizes that a window leaves of the spatial axes."""
    batch, *spatial, _ = of.shape(0)

    def places(size: int, extent: int, letter: str) -> int:
        reach = 1 if of["padding"] == "SAME" else (extent - 1) * (of[f"dilation_{letter}_factor"] or 1) + 1
        return int((size - reach) // of[f"stride_{letter}"] + 1)

    axes = zip(spatial, kernel, "dhw"[-len(spatial) :], strict=True)
    return [batch, *(None if size is None or extent is None else places(size, extent, at) for size, extent, at in axes)]


def _fully_connected(of: _Operands) -> Sizes:
    units, depth = of.shape(1)
    if of["keep_num_dims"]:
        return [*of.shape(0)[:-1], units]
    return [_known(int.__floordiv__, _count(of.shape(0)), depth), units]


def _batch_matmul(of: _Operands) -> Sizes:
    left, right = of.shape(0), of.shape(1)
    rank = max(len(left), len(right))
    pairs = zip(*([1] * (rank - len(each)) + each[:-2] for each in (left, right)), strict=True)
    return [*(b if a == 1 else a for a, b in pairs), left[-1 if of["adj_x"] else -2], right[-2 if of["adj_y"] else -1]]


def _reshape(of: _Operands) -> Sizes:
    has_input = len(of.node.inputs) > 1 and of.node.inputs[1] and len(of.shape(1)) == 1
    sizes = of.sizes(1) if has_input else list(of["new_shape"])
    if -1 not in sizes:
        return sizes
    try:
        rest = _known(int.__floordiv__, _count(of.shape(0)), _count([size for size in sizes if size != -1]))
    except LookupError:
        rest = None
    return [rest if size == -1 else size for size in sizes]


def _squeeze(of: _Operands) -> Sizes:
    shape = of.shape(0)
    axes = {_axis(each, len(shape)) for each in of["squeeze_dims"] or ()}
    if not axes and None in shape:
        raise LookupError("rank")
    return [size for axis, size in enumerate(shape) if (axis not in axes if axes else size != 1)]


def _with_axis(shape: Sizes, axis: int, size: int | None) -> Sizes:
    at = _axis(axis, len(shape) + 1)
    return [*shape[:at], size, *shape[at:]]


def _reduced(of: _Operands) -> Sizes:
    shape = of.shape(0)
    return _without(shape, of.numbers(1), keep=bool(of["keep_dims"]))


def _without(shape: Sizes, axes: Sequence[int], keep: bool = False) -> Sizes:
    gone = {_axis(each, len(shape)) for each in axes}
    return [1 if axis in gone else size for axis, size in enumerate(shape) if keep or axis not in gone]


def _concatenation(of: _Operands) -> Sizes:
    shapes = [of.shape(at) for at in range(len(of.node.inputs))]
    shapes[0][of["axis"]] = _known(lambda *sizes: sum(sizes), *(each[of["axis"]] for each in shapes))
    return shapes[0]


def _padded(of: _Operands) -> Sizes:
    pads = of.numbers(1)
    triples = zip(of.shape(0), pads[::2], pads[1::2], strict=True)
    return [None if size is None else size + before + after for size, before, after in triples]


def _slice(of: _Operands) -> Sizes:
    triples = zip(of.shape(0), of.sizes(1), of.sizes(2), strict=True)
    return [_known(int.__sub__, size, begin) if wanted == -1 else wanted for size, begin, wanted in triples]


def _strided_slice(of: _Operands) -> Sizes:
    if of["ellipsis_mask"] or of["new_axis_mask"] or of["offset"]:
        raise LookupError("masks")
    shape = of.shape(0)
    for axis, (begin, end, stride) in enumerate(zip(of.numbers(1), of.numbers(2), of.numbers(3), strict=True)):
        part = slice(
            None if of["begin_mask"] >> axis & 1 else begin, None if of["end_mask"] >> axis & 1 else end, stride
        )
        shape[axis] = None if (size := shape[axis]) is None else len(range(size)[part])
    return [size for axis, size in enumerate(shape) if not of["shrink_axis_mask"] >> axis & 1]


def _gather(of: _Operands) -> Sizes:
    shape, indices = of.shape(0), of.shape(1)
    axis = _axis(of["axis"], len(shape))
    return [*shape[:axis], *indices[of["batch_dims"] :], *shape[axis + 1 :]]


def _moved_depth(of: _Operands) -> Sizes:
    batch, *spatial, depth = of.shape(0)
    inner, outer = (int.__mul__, int.__floordiv__)[:: 1 if of.node.op_type == "SPACE_TO_DEPTH" else -1]
    return [
        batch,
        *(_known(outer, size, of["block_size"]) for size in spatial),
        _known(inner, depth, of["block_size"] ** 2),
    ]


def _split(of: _Operands, position: int) -> Sizes:
    shape, axis = of.shape(1), of.numbers(0)[0]
    shape[axis] = _known(int.__floordiv__, shape[axis], len(of.node.outputs))
    return shape


def _split_v(of: _Operands, position: int) -> Sizes:
    shape, sizes, axis = of.shape(0), of.numbers(1), of.numbers(2)[0]
    shape[axis] = _known(int.__sub__, shape[axis], sum(sizes) + 1) if sizes[position] == -1 else sizes[position]
    return shape


_RULES: dict[str, Callable[[_Operands], Sizes]] = by_name(
    {
        "CONV_2D": lambda of: [*_slid(of, of.shape(1)[1:3]), of.shape(1)[0]],
        "DEPTHWISE_CONV_2D": lambda of: [*_slid(of, of.shape(1)[1:3]), of.shape(1)[3]],
        "CONV_3D": lambda of: [*_slid(of, of.shape(1)[:3]), of.shape(1)[4]],
        "AVERAGE_POOL_2D MAX_POOL_2D L2_POOL_2D": lambda of: [
            *_slid(of, [of["filter_height"], of["filter_width"]]),
            of.shape(0)[3],
        ],
        "TRANSPOSE_CONV CONV_3D_TRANSPOSE FILL RANDOM_UNIFORM RANDOM_STANDARD_NORMAL": lambda of: of.sizes(0),
        "FULLY_CONNECTED": _fully_connected,
        "BATCH_MATMUL": _batch_matmul,
        "UNIDIRECTIONAL_SEQUENCE_LSTM": lambda of: [*of.shape(0)[:-1], of.shape(8)[-1]],
        "RNN UNIDIRECTIONAL_SEQUENCE_RNN": lambda of: [*of.shape(0)[:-1], of.shape(1)[0]],
        "RESHAPE": _reshape,
        "SQUEEZE": _squeeze,
        "EXPAND_DIMS": lambda of: _with_axis(of.shape(0), of.numbers(1)[0], 1),
        "TRANSPOSE": lambda of: [of.shape(0)[axis] for axis in of.numbers(1)],
        "BROADCAST_TO": lambda of: of.sizes(1),
        "SHAPE": lambda of: [len(of.shape(0))],
        "RANK": lambda of: [],
        "MEAN SUM REDUCE_PROD REDUCE_MAX REDUCE_MIN REDUCE_ANY REDUCE_ALL ARG_MAX ARG_MIN": _reduced,
        "CONCATENATION": _concatenation,
        "PACK": lambda of: _with_axis(of.shape(0), of["axis"], len(of.node.inputs)),
        "UNPACK": lambda of: _without(of.shape(0), [of["axis"]]),
        "PAD PADV2 MIRROR_PAD": _padded,
        "SLICE": _slice,
        "STRIDED_SLICE": _strided_slice,
        "GATHER": _gather,
        "EMBEDDING_LOOKUP": lambda of: [*of.shape(0), *of.shape(1)[1:]],
        "TILE": lambda of: [_known(int.__mul__, *pair) for pair in zip(of.shape(0), of.sizes(1), strict=True)],
        "RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR": lambda of: [of.shape(0)[0], *of.sizes(1), of.shape(0)[3]],
        "SPACE_TO_DEPTH DEPTH_TO_SPACE": _moved_depth,
        "ONE_HOT": lambda of: _with_axis(of.shape(0), of["axis"], of.numbers(1)[0]),
        "TOPK_V2": lambda of: [*of.shape(0)[:-1], of.numbers(1)[0]],
        "WHERE": lambda of: [None, len(of.shape(0))],
    }
)
_RULES_BY_OUTPUT = {"SPLIT": _split, "SPLIT_V": _split_v}


def output_shape(
    node: Node, position: int, type_of: TypeOf, data_of: Callable[[Value], Tensor | None]
) -> tuple[int | None, ...] | None:
    """None where the operator has no rule here, or its inputs are unknown or do not fit it."""
    operands = _Operands(node, type_of, data_of)
    try:
        rule = _RULES_BY_OUTPUT.get(node.op_type)
        sizes = rule(operands, position) if rule else _RULES[node.op_type](operands)
    except (LookupError, ValueError, TypeError, ArithmeticError, DataError):
        return None
    return tuple(size if size is not None and 0 <= size < 2**31 else None for size in sizes)
