"""Has onnxruntime load a whole model without its weights. It objects even to branches that no run can take."""

from netwright import child, codecs
from netwright.analysis.onnx import loading
from netwright.analysis.onnx.wording import tidy
from netwright.edits import constants, wiring
from netwright.edits.stale.erasing import store
from netwright.graph import Function, Model, TensorType
from netwright.jobs.draft import Draft
from netwright.progress import Progress, portion

_LARGE = 1024  # elements; a smaller constant may bear on a shape
_PATIENCE = 300  # seconds


def runtime_refusal(model: Model, progress: Progress) -> str:
    """Why the runtime cannot load the model, as a sentence, or "". Without bodies, asking node by node is enough."""
    if len(list(model.graphs())) == 1:
        return ""
    with Draft(model, portion(progress, 0, 0)) as draft:
        _replace_weights(draft)
        data = codecs.codec(model.format).dump(draft.model)
    try:
        refusal = child.call(f"{loading.__name__}:load", data, True, progress=progress, patience=_PATIENCE).refusal
    except child.ChildError:
        refusal = "loading it crashes the process"
    return refusal and f"onnxruntime would refuse the result: {tidy(refusal)}."


def _replace_weights(draft: Draft) -> None:
    """Put inputs in place of the large ones, except in functions, which cannot see inputs."""
    step, main = draft.step, draft.model.graph
    draft.model.side_graphs = []
    graphs = (graph for graph in draft.model.graphs() if not isinstance(graph.root, Function))
    for value in [value for graph in graphs for value in graph.values()]:
        draft.progress(0)
        tensor = value.tensor or draft.constant(value)
        if tensor is None or tensor.size <= _LARGE or value.returned_by:
            continue
        placeholder = draft.new_value(main, "weight")
        store(step, placeholder, TensorType(tensor.dtype, tensor.shape))
        wiring.enlist(step, main, "inputs", placeholder)
        wiring.redirect(step, value.uses[::-1], value, placeholder)
        if value.producer:
            wiring.remove_nodes(step, [value.producer])
        else:
            constants.undefine(step, value)
