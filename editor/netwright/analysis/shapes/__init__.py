"""The types of a model's values, inferred in the child process and never written to the model."""

from netwright.analysis.shapes.formats import analyst
from netwright.graph import Model, Type, Value
from netwright.progress import Progress, ignore_progress


def infer_types(model: Model, progress: Progress = ignore_progress) -> dict[Value, Type]:
    """The best known type of each value of which anything is known, in subgraphs too. Only reads the model.

    A value in a function has what all calls agree on. Two sizes with the same symbol are equal; a size that has no
    name of use to a person is None. Raises `ChildError` if the child process fails.
    """
    return analyst(model).infer(model, progress, ask_runtime=False, on_partial=None).types
