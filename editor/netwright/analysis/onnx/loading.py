"""Has onnxruntime load a small model, and says what came of it."""

import re
from typing import Any, NamedTuple

from onnx import TensorProto

from netwright.codecs.onnx.types import dtype_name
from netwright.graph import TensorType
from netwright.ops.onnx.runtime import onnxruntime
from netwright.progress import Progress, ignore_progress

RUNTIME = f"onnxruntime {onnxruntime.__version__}"

PREAMBLE = re.compile(
    r"\[ONNXRuntimeError\] : \d+ : \w+ : |Exception during initialization: |This is an invalid model\. "
    r"|Node \(\w*\) Op \(\w+\) |\[\w+Error\] |In Node, \(.*?\) -> \(.*?\) , Error "
    r"|\S+\.(cc|h):\d+ .*? was false\. +(?=\S)|\S+\.(cc|h):\d+ .*?[\w>]\(.*?\)>?( const)?( \[with .*?\])? "
    r"|\S+\.(cc|h):\d+ \S+ ",
    re.DOTALL,
)
"""What surrounds the reason: status codes, the node's description, and the place in onnxruntime's source."""


class Loading(NamedTuple):
    refusal: str
    """Why it cannot be loaded, or ""."""
    outputs: dict[str, TensorType]


def open_session(model: bytes, optimized: bool = False) -> Any:
    """A quiet session on one thread. `optimized` folds constants and branches, which can make loading fail."""
    options, levels = onnxruntime.SessionOptions(), onnxruntime.GraphOptimizationLevel
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    options.graph_optimization_level = levels.ORT_ENABLE_BASIC if optimized else levels.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"], enable_fallback=False)


def load(model: bytes, optimized: bool = False, progress: Progress = ignore_progress) -> Loading:
    try:
        session = open_session(model, optimized)
    except Exception as error:  # its errors have no common base
        return Loading(PREAMBLE.sub("", str(error)) or "it gives no reason", {})
    outputs = {}
    for output in session.get_outputs():
        if match := re.fullmatch(r"tensor\((\w+)\)", output.type):
            codes = {name.lower(): code for name, code in TensorProto.DataType.items()}
            # It says the same of a scalar as of an unknown rank.
            outputs[output.name] = TensorType(dtype_name(codes.get(match[1].lower(), 0)), tuple(output.shape) or None)
    return Loading("", outputs)
