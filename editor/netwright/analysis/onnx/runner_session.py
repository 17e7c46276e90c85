"""One model in onnxruntime, in the child process. Nothing is fused, so that every node is still there."""

import copy
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, helper

from netwright.analysis.onnx.loading import PREAMBLE
from netwright.analysis.onnx.runner_model import LABEL, parse_type
from netwright.analysis.onnx.wording import tidy
from netwright.analysis.running.data import Data
from netwright.analysis.running.formats import Job, LibraryError, Refusal
from netwright.codecs.npy import plain_dtype
from netwright.codecs.onnx.types import dtype_code, dtype_name
from netwright.graph import Array, dtype_of, numpy_dtype
from netwright.graph.dtypes import pack
from netwright.ops.onnx.runtime import onnxruntime
from netwright.text import quoted

NEEDS_LIBRARY = "is not built into onnxruntime, and needs a custom-operator library that has it"

_WHILE_RUNNING = re.compile(r".*Status Message: ", re.DOTALL)
_UNKNOWN = re.compile(r"(\S+):(\S+)\(-?\d+\) is not a registered function/op")


def feeds_of(job: Job, model: ModelProto) -> dict[str, Data]:
    return {model.graph.input[position].name: data for position, data in job.feeds.items()}


class Session:
    """Takes and gives element types that numpy lacks too, which onnxruntime's bindings do not."""

    def __init__(self, job: Job, model: ModelProto, profiled: bool = False) -> None:
        self.outputs = [each.name for each in model.graph.output]
        self._session = _open(job, model, profiled)
        self.types = {each.name: parse_type(each.type) for each in self._session.get_outputs()}
        dtypes = {name: dtype_name(each.tensor_type.elem_type) for name, each in self.types.items()}
        self._widened = {name: dtype for name, dtype in dtypes.items() if dtype != "undefined" and _is_foreign(dtype)}
        if self._widened:
            wider = copy.deepcopy(model)
            for name in self._widened:
                wider.graph.node.append(helper.make_node("Cast", [name], [f"{name}#wide"], to=TensorProto.FLOAT))
                wider.graph.output.add(name=f"{name}#wide")
            self._session = _open(job, wider, profiled)

    def run(self, feeds: Mapping[str, Data]) -> dict[str, Data]:
        asked = [f"{name}#wide" if name in self._widened else name for name in self.types]
        with _refusing():
            given = {name: _for_runtime(data) if isinstance(data, np.ndarray) else data for name, data in feeds.items()}
            results = dict(zip(self.types, self._session.run(asked, given), strict=True))
        return results | {name: results[name].astype(numpy_dtype(dtype)) for name, dtype in self._widened.items()}

    def events(self) -> Any:
        return json.loads(Path(self._session.end_profiling()).read_text("utf-8", "replace"), strict=False)


def _is_foreign(dtype: str) -> bool:
    return plain_dtype(dtype) != numpy_dtype(dtype)


def _for_runtime(array: Array) -> object:
    dtype = dtype_of(array)
    if not _is_foreign(dtype):
        return array
    packed = np.frombuffer(pack(array).ljust(array.nbytes, b"\0"), f"u{array.itemsize}").reshape(array.shape).copy()
    return onnxruntime.OrtValue.ortvalue_from_numpy_with_onnx_type(packed, dtype_code(dtype))


def _open(job: Job, model: ModelProto, profiled: bool) -> Any:
    os.environ["ORT_LOAD_CONFIG_FROM_MODEL"] = "0"  # a model must never choose the runtime's options
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_cpu_mem_arena = False  # a result would keep the whole arena alive
    options.enable_profiling = profiled
    options.profile_file_prefix = str(job.path)
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", job.path.anchor)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # leaves the window its share
    if job.library:
        _register(job.library, options)
    with _refusing():
        data = model.SerializeToString()
        return onnxruntime.InferenceSession(data, options, ["CPUExecutionProvider"], enable_fallback=False)


def _register(library: Path, options: Any) -> None:
    try:
        options.register_custom_ops_library(str(library))
    except Exception as error:
        reason = tidy(PREAMBLE.sub("", str(error).rpartition("with error: ")[2]).removeprefix(f"{library}: "))
        raise LibraryError(f"Cannot load custom operators from {quoted(library.name)}: {reason}.") from None


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # onnxruntime's errors have no common base
        labels = LABEL.findall(str(error))
        reason = PREAMBLE.sub("", _WHILE_RUNNING.sub("", LABEL.sub("", str(error))))
        if unknown := _UNKNOWN.search(reason):
            reason = f"{unknown[1]}.{unknown[2]} {NEEDS_LIBRARY}"
        raise Refusal(tidy(reason), int(labels[-1][0]) if labels else None) from None
