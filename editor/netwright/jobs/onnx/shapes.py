"""Writing the inferred shapes, and bringing the stored ones up to date after another job."""

from netwright.analysis.shapes import infer_types
from netwright.analysis.shapes.types import has_rank, is_typed
from netwright.edits.stale.erasing import store, without_sizes
from netwright.graph import Function, TensorType, Type, Value
from netwright.graph.types import shape_of, with_shape
from netwright.jobs.draft import Draft
from netwright.jobs.onnx.survey import Survey
from netwright.jobs.ports import is_fixed


def revise_stored(draft: Draft, found: Survey, loosened: bool = False) -> None:
    """Bring the stored shapes up to date. If the inputs were `loosened`, a size stays only if inference confirms it."""
    revised = 0
    for value in _computed(draft):
        stored = value.declared_type
        old, inferred = shape_of(stored), shape_of(found.types.get(value))
        if stored is None or old is None:
            continue
        if isinstance(stored, TensorType) and inferred is not None and len(inferred) == len(old):
            pairs = zip(old, inferred, strict=True)
            new: Type = with_shape(
                stored, tuple(b if is_fixed(b) or (loosened and is_fixed(a)) else a for a, b in pairs)
            )
        else:
            new = without_sizes(draft.model, value, stored) if loosened else stored
        revised += new != stored
        store(draft.step, value, new)
    draft.count(revised, "stored shape", "Brought {} up to date.")


def store_shapes(draft: Draft) -> None:
    draft.title = "Write the inferred shapes"
    model = draft.model
    inferred = infer_types(model, draft.progress)
    written, unknown = 0, []
    for value in _computed(draft):
        if value.producer is None or isinstance(value.graph.root, Function):  # there each call may have other shapes
            continue
        type = inferred.get(value)
        if not has_rank(type) and all(has_rank(inferred.get(each)) for each in value.producer.inputs if each):
            unknown.append(value.producer)
        if type is not None and is_typed(type):
            new = _completed(value.declared_type, type, value in model.graph.outputs)
            written += new != value.declared_type
            store(draft.step, value, new)
    draft.count(written, "value", "Wrote the types and shapes of {}.")
    draft.remarks += (draft.about(node, "gives a value whose shape is not known.") for node in dict.fromkeys(unknown))


def _completed(stored: Type | None, inferred: Type, is_output: bool) -> Type:
    """Symbols that the file has are kept. A number that nothing confirms is kept only where callers rely on it."""
    old, new = shape_of(stored), shape_of(inferred)
    if new is None:
        return with_shape(inferred, old)
    if old is None or len(old) != len(new):
        return inferred
    kept = (isinstance(a, str) or (is_output and b is None) for a, b in zip(old, new, strict=True))
    return with_shape(
        inferred, tuple(a if keep and not is_fixed(b) else b for a, b, keep in zip(old, new, kept, strict=True))
    )


def _computed(draft: Draft) -> list[Value]:
    """The values whose shapes follow from others'."""
    model = draft.model
    given = {*model.graph.inputs, *(value for graph in model.side_graphs for value in graph.inputs)}
    found = []
    for graph in model.graphs():
        for value in graph.values():
            draft.progress(0)
            if value not in given and value.tensor is None and not draft.constant(value):
                found.append(value)
    return found
