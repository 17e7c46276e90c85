"""What holds of a draft's values on every run. Stored shapes are not taken on trust, since jobs make them stale."""

from typing import Any, NamedTuple

from netwright import child
from netwright.analysis.onnx.call import Conflict, is_concrete
from netwright.analysis.onnx.facts import Fact, dtype_of
from netwright.analysis.onnx.inference import Inference
from netwright.analysis.onnx.snapshot import OMITTED, Skeleton, Snapshot
from netwright.analysis.onnx.stale import Stale
from netwright.analysis.shapes.types import is_typed
from netwright.graph import Function, Node, TensorType, Type, Value
from netwright.jobs.draft import Draft
from netwright.progress import Progress, portion

_Numbers = tuple[Any, ...]


class Survey(NamedTuple):
    types: dict[Value | None, Type]
    """Only those of which the element type is known."""
    numbers: dict[Value, _Numbers]
    """The content of the small integer tensors that never vary, as those do that are computed from fixed shapes."""
    conflicts: dict[Node, str]

    def tensor_type(self, value: Value | None) -> TensorType | None:
        found = self.types.get(value)
        return found if isinstance(found, TensorType) else None


def survey(draft: Draft, until: float) -> Survey:
    """`until` is how far the job has got afterwards."""
    snapshot = Snapshot(draft.model, portion(draft.progress, 0, 0))
    job = f"{__name__}:{infer.__name__}"
    types, numbers, conflicts = child.call(job, snapshot.skeleton, progress=portion(draft.progress, 0, until))
    values = snapshot.values
    return Survey(
        {value: type for value, type in zip(values, types, strict=True) if is_typed(type)},
        {values[at]: each for at, each in numbers.items() if not isinstance(values[at].graph.root, Function)},
        {snapshot.nodes[each.node]: each.message for each in conflicts if each.node != OMITTED},
    )


def infer(skeleton: Skeleton, progress: Progress) -> tuple[list[Type | None], dict[int, _Numbers], list[Conflict]]:
    """The child's part."""
    inference = _Counting(skeleton, progress)
    numbers = {value: items for value, items in inference.numbers.items() if items is not None}
    return inference.types(), numbers, inference.conflicts


class _Counting(Inference):
    def __init__(self, skeleton: Skeleton, progress: Progress) -> None:
        self.numbers: dict[int, _Numbers | None] = {}
        super().__init__(skeleton, False, progress)

    def _define(self, value: int, fact: Fact, spoiled: Stale | None, failed: bool = False) -> None:
        known = fact.items is not None and dtype_of(fact).startswith("int") and is_concrete(fact.items)
        self.numbers[value] = fact.items if known and self.numbers.get(value, fact.items) == fact.items else None
        super()._define(value, fact, spoiled, failed)
