"""Has onnxruntime run a model of a node or a few, in the child."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from netwright.analysis.onnx.loading import open_session
from netwright.graph import Array
from netwright.progress import Progress, ignore_progress


def evaluate(model: bytes, inputs: Mapping[str, Array], progress: Progress = ignore_progress) -> list[Array] | None:
    """The outputs, or None if it cannot be run or gives what is not a plain array."""
    try:
        session = open_session(model)
        outputs: list[Any] = session.run(None, {each.name: inputs[each.name] for each in session.get_inputs()})
    except Exception:  # its errors have no common base
        return None
    return outputs if all(isinstance(each, np.ndarray) for each in outputs) else None
