"""The shapes that ONNX's own inference gives up on when a size is symbolic.

A rule gives the shape of one output, or of all. It states only what holds on every run that succeeds.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import zip_longest

from netwright.analysis.onnx.call import Call, ConflictError, UnknownError, is_concrete
from netwright.analysis.onnx.sizes import Sizes
from netwright.graph import Dim

Rule = Callable[[Call, Sizes], Sequence[Dim]]
_RULES: dict[tuple[str, int | None], Rule] = {}

_FAR = 2**31 - 1
"""Exporters write this, or more, for "to the end"."""


def rule_for(operator: str, output: int) -> Rule | None:
    return _RULES.get((operator, output)) or _RULES.get((operator, None))


def _rule(operators: str, output: int | None = None) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        _RULES.update({(operator, output): rule for operator in operators.split()})
        return rule

    return register


def _broadcast(sizes: Sizes, *shapes: Sequence[Dim]) -> list[Dim]:
    columns = list(zip_longest(*map(reversed, shapes), fillvalue=1))
    if any(len({size for size in column if isinstance(size, int)} - {1}) > 1 for column in columns):
        raise ConflictError("the shapes do not broadcast")
    return [reduce(sizes.broadcast, column) for column in reversed(columns)]


@_rule("Add Sub Mul Div Pow Mod And Or Xor Equal Less Greater LessOrEqual GreaterOrEqual Where Min Max Sum Mean")
def _elementwise(call: Call, sizes: Sizes) -> Sequence[Dim]:
    if call.version < 7:  # which broadcasts along an axis
        raise UnknownError
    return _broadcast(sizes, *map(call.shape, range(len(call.inputs))))


@_rule("MatMul MatMulInteger")
def _matmul(call: Call, sizes: Sizes) -> Sequence[Dim]:
    a, b = call.shape(0), call.shape(1)
    return [*_broadcast(sizes, a[:-2], b[:-2]), *a[-2:-1], *b[1:][-1:]]


@_rule("Gemm")
def _gemm(call: Call, sizes: Sizes) -> Sequence[Dim]:
    rows, inner = call.shape(0)[:: -1 if call.attribute("transA") else 1]
    depth, columns = call.shape(1)[:: -1 if call.attribute("transB") else 1]
    if is_concrete((inner, depth)) and inner != depth:
        raise ConflictError(f"the inner sizes {inner} and {depth} differ")
    if call.input(2) is not None:
        _broadcast(sizes, (rows, columns), call.shape(2))
    return rows, columns


@_rule("Expand")
def _expand(call: Call, sizes: Sizes) -> Sequence[Dim]:
    return _broadcast(sizes, call.shape(0), call.items(1))


@_rule("ConstantOfShape")
def _constant_of_shape(call: Call, sizes: Sizes) -> Sequence[Dim]:
    return call.items(0)


@_rule("Reshape")
def _reshape(call: Call, sizes: Sizes) -> Sequence[Dim]:
    # A symbolic item that may be negative may be the -1.
    target = [each if isinstance(each, int) or sizes.at_most(0, each) else None for each in call.argument(1, "shape")]
    copies = not call.attribute("allowzero")
    try:
        source = call.shape(0)
    except UnknownError:
        return [None if each == -1 or (each == 0 and copies) else each for each in target]
    shape = [source[axis] if each == 0 and copies else each for axis, each in enumerate(target)]
    total, rest = sizes.product(source), sizes.product(each for each in shape if each != -1)
    if isinstance(total, int) and isinstance(rest, int) and (rest and total % rest if -1 in shape else total != rest):
        raise ConflictError(f"{total:,} elements do not fit the shape {shape}")
    return [sizes.divide(total, rest) if each == -1 else each for each in shape]


@_rule("Flatten")
def _flatten(call: Call, sizes: Sizes) -> Sequence[Dim]:
    shape, axis = call.shape(0), call.attribute("axis", 1)
    return sizes.product(shape[:axis]), sizes.product(shape[axis:])


@_rule("Concat")
def _concat(call: Call, sizes: Sizes) -> Sequence[Dim]:
    columns = list(zip(*map(call.shape, range(len(call.inputs))), strict=True))
    # Off the axis all are equal, so the most telling one speaks for them.
    shape = [max(each, key=lambda size: (isinstance(size, int), sizes.shown(size) is not None)) for each in columns]
    axis = call.attribute("axis", 1)
    shape[axis] = sizes.sum(columns[axis])
    return shape


@_rule("Tile")
def _tile(call: Call, sizes: Sizes) -> Sequence[Dim]:
    return [sizes.multiply(size, times) for size, times in zip(call.shape(0), call.items(1), strict=True)]


@_rule("Pad")
def _pad(call: Call, sizes: Sizes) -> Sequence[Dim]:
    shape, pads = list(call.shape(0)), call.argument(1, "pads")
    axes = call.numbers(3, default=range(len(shape)))
    for axis, before, after in zip(axes, pads[: len(axes)], pads[len(axes) :], strict=True):
        shape[axis] = sizes.sum((shape[axis], before, after))
    return shape


@_rule("Range")
def _range(call: Call, sizes: Sizes) -> Sequence[Dim]:
    (start,), (limit,), (step,) = call.items(0), call.items(1), call.items(2)
    if any(isinstance(each, float) for each in (start, limit, step)) or not isinstance(step, int) or step < 1:
        raise UnknownError
    return [_count(sizes, start, limit, step)]


def _count(sizes: Sizes, start: Dim, stop: Dim, step: int) -> Dim:
    return sizes.divide(sizes.add(sizes.greatest(sizes.subtract(stop, start), 0), step - 1), step)


def slices(call: Call) -> list[tuple[int, Dim, Dim, Dim]]:
    """The axis, start, end and step of each cut that a Slice makes."""
    starts, ends = call.argument(1, "starts"), call.argument(2, "ends")
    axes, steps = call.numbers(3, "axes", range(len(starts))), call.argument(4, "", [1] * len(starts))
    return list(zip(axes, starts, ends, steps, strict=True))


@_rule("Slice")
def _slice(call: Call, sizes: Sizes) -> Sequence[Dim]:
    shape = list(call.shape(0))
    for axis, start, end, step in slices(call):
        size = shape[axis]
        if isinstance(step, int) and step > 0:
            first, last = _position(sizes, start, size), _position(sizes, end, size)
            shape[axis] = _count(sizes, first, last, step)
        elif not (step == start == -1 and isinstance(end, int) and end <= -_FAR):  # which only reverses
            shape[axis] = None
        if shape[axis] is None and not is_concrete((size, start, end, step)):
            shape[axis] = sizes.derived("slice", size, start, end, step)
    return shape


def _position(sizes: Sizes, index: Dim, size: Dim) -> Dim:
    if isinstance(index, int) and abs(index) >= _FAR and not isinstance(size, int):
        return size if index > 0 else 0
    if sizes.at_most(0, index):
        return sizes.least(size, index)
    return sizes.greatest(sizes.add(size, index), 0) if sizes.at_most(index, -1) else None


@_rule("Conv ConvInteger")
def _conv(call: Call, sizes: Sizes) -> Sequence[Dim]:
    (batch, channels, *space), (filters, depth, *kernel) = call.shape(0), call.shape(1)
    expected = sizes.multiply(depth, call.attribute("group", 1))
    if is_concrete((channels, expected)) and channels != expected:
        raise ConflictError(f"the input has {channels} channels, and the weights are for {expected}")
    return batch, filters, *_windows(call, sizes, space, kernel)


@_rule("MaxPool AveragePool LpPool")
def _pool(call: Call, sizes: Sizes) -> Sequence[Dim]:
    if call.attribute("ceil_mode"):
        raise UnknownError
    batch, channels, *space = call.shape(0)
    return batch, channels, *_windows(call, sizes, space, call.attribute("kernel_shape"))


def _geometry(call: Call, sizes: Sizes, kernel: Sequence[Dim]) -> list[tuple[int, Dim]]:
    """For each spatial axis, the stride, and how far a window reaches beyond its first element and the padding."""
    rank, mode = len(kernel), call.attribute("auto_pad", b"NOTSET")
    pads = call.attribute("pads", [0] * 2 * rank) if mode != b"VALID" else [0] * 2 * rank
    strides, dilations = call.attribute("strides", [1] * rank), call.attribute("dilations", [1] * rank)
    reaches = [
        sizes.subtract(sizes.multiply(sizes.subtract(size, 1), dilation), before + after)
        for size, dilation, before, after in zip(kernel, dilations, pads[:rank], pads[rank:], strict=True)
    ]
    return list(zip(strides, [0] * rank if mode.startswith(b"SAME") else reaches, strict=True))


def _windows(call: Call, sizes: Sizes, space: Sequence[Dim], kernel: Sequence[Dim]) -> list[Dim]:
    counts: list[Dim] = []
    for size, (stride, reach) in zip(space, _geometry(call, sizes, kernel), strict=True):
        room = sizes.subtract(size, reach)
        if isinstance(room, int):
            counts.append(None)  # ONNX has worked it out
        else:
            counts.append(room if stride == 1 else sizes.derived("windows", room, stride, filled=True))
    return counts


@_rule("ConvTranspose")
def _conv_transpose(call: Call, sizes: Sizes) -> Sequence[Dim]:
    if call.attribute("output_shape") or call.attribute("auto_pad", b"NOTSET") != b"NOTSET":
        raise UnknownError
    (batch, _, *space), (_, depth, *kernel) = call.shape(0), call.shape(1)
    axes = zip(space, _geometry(call, sizes, kernel), call.attribute("output_padding", [0] * len(space)), strict=True)
    grown = [sizes.sum((sizes.multiply(size, step), reach, extra + 1 - step)) for size, (step, reach), extra in axes]
    return batch, sizes.multiply(depth, call.attribute("group", 1)), *grown


@_rule("Resize Upsample")
def _resize(call: Call, sizes: Sizes) -> Sequence[Dim]:
    cropped = call.attribute("coordinate_transformation_mode") == b"tf_crop_and_resize"
    if cropped or call.attribute("keep_aspect_ratio_policy", b"stretch") != b"stretch":
        raise UnknownError
    shape = list(call.shape(0))
    axes = call.attribute("axes", range(len(shape)))
    if call.input(3) is not None:
        for axis, size in zip(axes, call.items(3), strict=True):
            shape[axis] = size
    else:
        scales = call.numbers(2 if call.version >= 11 else 1, "scales")
        for axis, scale in zip(axes, scales, strict=True):
            shape[axis] = sizes.multiply(shape[axis], int(scale)) if scale % 1 == 0 else None
    return shape


@_rule("TopK")
def _top_k(call: Call, sizes: Sizes) -> Sequence[Dim]:
    shape = list(call.shape(0))
    (shape[call.attribute("axis", -1)],) = call.items(1)
    return shape


@_rule("Split")
def _split(call: Call, sizes: Sizes) -> Sequence[Dim]:
    shape = list(call.shape(0))
    shape[call.attribute("axis", 0)] = None
    return shape


@_rule("ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2 ReduceSumSquare ReduceLogSumExp")
def _reduce(call: Call, sizes: Sizes) -> Sequence[Dim]:
    """For axes that are not known."""
    rank, axes = len(call.shape(0)), call.items(1)
    if is_concrete(axes):
        raise UnknownError
    return [None] * (rank if call.attribute("keepdims", 1) == 1 else rank - len(axes))


@_rule("Unsqueeze")
def _unsqueeze(call: Call, sizes: Sizes) -> Sequence[Dim]:
    return [None] * (len(call.shape(0)) + len(call.items(1)))


def _cache(call: Call, sizes: Sizes, new: int, past: int) -> Sequence[Dim]:
    batch, heads, length, depth = call.shape(past)
    return batch, heads, sizes.add(length, call.shape(new)[-2]), depth


_rule("Attention", 1)(partial(_cache, new=1, past=4))
_rule("Attention", 2)(partial(_cache, new=2, past=5))


@_rule("TreeEnsembleClassifier LinearClassifier SVMClassifier", 0)
def _labels(call: Call, sizes: Sizes) -> Sequence[Dim]:
    return call.shape(0)[:-1] or [1]


@_rule("TreeEnsembleClassifier LinearClassifier SVMClassifier TreeEnsembleRegressor LinearRegressor SVMRegressor")
def _scores(call: Call, sizes: Sizes) -> Sequence[Dim]:
    return *_labels(call, sizes), None


@_rule("STFT")
def _stft(call: Call, sizes: Sizes) -> Sequence[Dim]:
    """Exporters leave out the signal's last axis, which onnxruntime takes and ONNX does not."""
    return call.shape(0)[0], None, None, 2


@_rule("Imputer Scaler Normalizer MeanVarianceNormalization")
def _same_shape(call: Call, sizes: Sizes) -> Sequence[Dim]:
    return call.shape(0)
