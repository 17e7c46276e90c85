"""Follows a symbolic batch through a model, in the child, and finds where its old size is baked in.

Each find is mended on the spot, so that one pass reaches those after it too.
"""

from contextlib import suppress
from typing import Literal, NamedTuple

from netwright.analysis.onnx.call import Call, Outcome, UnknownError
from netwright.analysis.onnx.facts import Fact, dtype_of, shape_of
from netwright.analysis.onnx.inference import Inference
from netwright.analysis.onnx.snapshot import Skeleton, Step
from netwright.graph import Dim, Shape, TensorType
from netwright.progress import Progress

_SHAPE_INPUT = {"Reshape": 1, "Expand": 1, "ConstantOfShape": 0, "Resize": 3}
_STATES = {"LSTM": (5, 6), "GRU": (5,), "RNN": (5,)}


class Fix(NamedTuple):
    position: int
    """Among the node's inputs."""
    how: Literal["target", "scale", "expand"]
    """Give it the constant `numbers`; or set its item at `axis` to the batch times that of `numbers`; or repeat it
    along `axis` for each row of the batch."""
    axis: int
    numbers: tuple[int, ...]


class Findings(NamedTuple):
    fixes: dict[int, set[tuple[Fix, ...]]]
    """For each node, what its visits asked for. In a function they may disagree."""
    losses: set[int]
    """The nodes that take the batch and do not pass it on."""
    doubts: set[int]
    """The Reshape nodes of a model that was dynamic already, which move the batch and may be meant to."""


def search(skeleton: Skeleton, symbol: str, size: int | None, progress: Progress) -> Findings:
    """`size` is the old batch. Without one, the model may have been exported at 1 and its inputs edited since."""
    return _Search(skeleton, symbol, size, progress).findings


class _Search(Inference):
    def __init__(self, skeleton: Skeleton, symbol: str, size: int | None, progress: Progress) -> None:
        self._symbol = symbol
        self._size = size or 1
        self._was_fixed = size is not None
        self._outer: dict[Dim, Dim] = {}
        """For a dimension into which the batch was merged, how much of it lies outside the batch."""
        self.findings = Findings({}, set(), set())
        super().__init__(skeleton, False, progress)

    @property
    def _batch(self) -> Dim:
        return self.sizes.stated(self._symbol)

    def _visit(self, step: Step) -> Outcome:
        name = "" if step.operation.domain else step.operation.name
        fixes: tuple[Fix, ...] = ()
        if name in _SHAPE_INPUT or name in _STATES or name == "Concat":
            with suppress(UnknownError, LookupError, TypeError):  # what is malformed or unknown shows in the trial
                call = self._apply(step)[0]
                fixes = self._fixes(name, call)
                if fixes and name == "Reshape" and -1 in call.items(1) and not self._was_fixed:
                    self.findings.doubts.add(step.node)
                    fixes = ()
            self.findings.fixes.setdefault(step.node, set()).add(fixes)
        inputs = list(step.inputs)
        spare = len(self._facts) - 1
        for fix in fixes:  # other nodes may share the value, so the mended one gets a number of its own
            self._facts.insert(-1, self._mended(self._facts[inputs[fix.position]] or Fact(), fix))
            inputs[fix.position] = len(self._facts) - 2
        outcome = super()._visit(step._replace(inputs=tuple(inputs)))
        del self._facts[spare:-1]
        lost = name not in ("Shape", "Size") and not any(map(self._has_batch, outcome.outputs))
        if lost and self._scope.reached is not False and any(self._has_batch(self._facts[at]) for at in step.inputs):
            self.findings.losses.add(step.node)
        return outcome

    def _mended(self, fact: Fact, fix: Fix) -> Fact:
        if fix.how == "target":
            return Fact(fact.type, fix.numbers)
        if fix.how == "expand":
            return Fact(TensorType(dtype_of(fact), _put(shape_of(fact) or (), fix.axis, self._batch)))
        scaled = self.sizes.multiply(self._batch, fix.numbers[fix.axis])
        return Fact(fact.type, _put(fact.items or (), fix.axis, scaled))

    def _fixes(self, name: str, call: Call) -> tuple[Fix, ...]:
        if name == "Concat":
            joined = call.attribute("axis") % max(len(call.shape(0)), 1)
            axes = {self._axis(shape_of(fact) or ()) for fact in call.inputs} - {None, joined}
            return self._expansions(call, range(len(call.inputs)), axes.pop()) if len(axes) == 1 else ()
        if name in _STATES:
            axis = 1 - call.attribute("layout", 0)
            return self._expansions(call, _STATES[name], axis) if call.shape(0)[axis] == self._batch else ()
        position = _SHAPE_INPUT[name]
        target = call.items(position)
        if self._axis(target) is not None:
            return ()
        if name == "Reshape":
            return self._reshape(call, target)
        if name == "Resize":
            shape = call.shape(0)
            axis = self._axis(tuple(shape[at] for at in call.attribute("axes", range(len(shape)))))
        else:
            axis = self._filled_axis(call.shape(0) if name == "Expand" else (), target)
        return () if axis is None else self._scaling(position, target, axis)

    def _filled_axis(self, shape: Shape, target: Shape) -> int | None:
        """At a batch of 1 the target's 1 broadcasts as it is, and what cannot broadcast is mended where it is used."""
        if self._size == 1:
            return None
        if (axis := self._axis(shape)) is not None:
            axis += len(target) - len(shape)
            return axis if axis >= 0 else None
        return 0 if target[0] == self._size and (len(shape) < len(target) or shape[-len(target)] == 1) else None

    def _expansions(self, call: Call, positions: range | tuple[int, ...], axis: int | None) -> tuple[Fix, ...]:
        """For what was broadcast to a batch of 1 by leaving it as it was, such as a class token or a first state."""
        assert axis is not None
        if self._size != 1 or not any(self._batch in (shape_of(fact) or ()) for fact in call.inputs):
            return ()
        shapes = ((at, shape_of(call.input(at))) for at in positions)
        return tuple(
            Fix(at, "expand", axis, (1,) * len(shape))
            for at, shape in shapes
            if shape and shape[axis] == 1 and self._axis(shape) is None
        )

    def _scaling(self, position: int, target: Shape, axis: int) -> tuple[Fix, ...]:
        item = target[axis]
        if not isinstance(item, int) or item <= 0 or item % self._size:
            return ()
        return (Fix(position, "scale", axis, tuple(item // self._size * (at == axis) for at in range(len(target)))),)

    def _reshape(self, call: Call, target: Shape) -> tuple[Fix, ...]:
        sizes, shape = self.sizes, call.shape(0)
        source = self._axis(shape)
        copies = not call.attribute("allowzero")
        if source is None or None in target or (copies and target[source : source + 1] == (0,)):
            return ()
        old = _put(shape, source, sizes.multiply(self._over(shape[source], self._batch), self._size))
        result = tuple(old[at] if copies and item == 0 else item for at, item in enumerate(target))
        if -1 in result:
            rest = sizes.product(item for item in result if item != -1)
            result = _put(result, result.index(-1), self._over(sizes.product(old), rest))
        outside = sizes.multiply(sizes.product(shape[:source]), self._outer.get(shape[source], 1))
        axis = self._destination(result, outside, source)
        if axis is None:
            return ()
        new = sizes.multiply(self._over(result[axis], self._size), self._batch)
        self._outer[new] = self._over(outside, sizes.product(result[:axis]))
        if target[axis] == -1:
            return ()
        if all(isinstance(item, int) for item in target):
            if copies and axis == source and new == shape[source]:
                return (Fix(1, "target", axis, _put(target, axis, 0)),)  # type: ignore[arg-type]
            spelt = _put(tuple(was if item == -1 else item for item, was in zip(target, result, strict=True)), axis, -1)
            if all(isinstance(item, int) for item in spelt):
                return (Fix(1, "target", axis, spelt),)  # type: ignore[arg-type]
        return self._scaling(1, target, axis)

    def _destination(self, result: Shape, outside: Dim, source: int) -> int | None:
        """The axis that the batch falls into, given how many elements lie outside it in row-major order."""
        sizes = self.sizes
        through = sizes.multiply(outside, self._size)
        fitting = [
            axis
            for axis in range(len(result))
            if self._over(outside, sizes.product(result[:axis]))
            and self._over(sizes.product(result[: axis + 1]), through)
        ]
        if alone := [axis for axis in fitting if result[axis] == self._size]:
            return source if source in alone else alone[0]
        # A batch of 1 between two axes fits into both. Exporters merge it with heads or rows, not with the features.
        return next((axis for axis in reversed(fitting) if axis < len(result) - 1), fitting[0] if fitting else None)

    def _over(self, whole: Dim, part: Dim) -> Dim:
        """The quotient, if it is exact."""
        quotient = self.sizes.divide(whole, part)
        return quotient if whole is not None and self.sizes.multiply(quotient, part) == whole else None

    def _axis(self, shape: Shape) -> int | None:
        return next((at for at, dim in enumerate(shape) if isinstance(dim, str) and self._over(dim, self._batch)), None)

    def _has_batch(self, fact: Fact | None) -> bool:
        return self._axis(shape_of(fact) or ()) is not None


def _put(shape: Shape, axis: int, dim: Dim) -> Shape:
    return (*shape[:axis], dim, *shape[axis + 1 :])
