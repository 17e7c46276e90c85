"""Runs a snapshot with onnxruntime, in the child process. Nothing is fused, so that every node is still there."""

import copy
import json
import os
import re
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, TypeProto, helper

from netwright.analysis.onnx import runner_model
from netwright.analysis.onnx.loading import PREAMBLE
from netwright.analysis.onnx.runner_model import LABEL, Cutter, is_constant, names_read, parse_type
from netwright.analysis.onnx.wording import tidy
from netwright.analysis.running.data import Data, size_of
from netwright.analysis.running.formats import Job, Port, Refusal
from netwright.codecs.npy import plain_dtype
from netwright.codecs.onnx.types import dtype_code, dtype_name
from netwright.graph import Array, dtype_of, numpy_dtype
from netwright.graph.dtypes import pack
from netwright.ops.onnx.runtime import onnxruntime
from netwright.progress import Progress

_PIECE_NODES = 64
_PIECE_BYTES = 128 << 20
_REPEATS = 3  # the least time counts, since warming up and other programs only add to it
_WORTH_REPEATING = 1  # seconds
_WHILE_RUNNING = re.compile(r".*Status Message: ", re.DOTALL)


def run(job: Job, progress: Progress) -> tuple[list[Data], float]:
    model = runner_model.load(job)
    runner_model.label_calls(model)
    try:
        session = _Session(job, model)
        progress(0.5)
        start = time.perf_counter()
        results = session.run(_feeds(job, model))
        seconds = time.perf_counter() - start
    except Refusal as refusal:
        if refusal.node is None:  # running it in pieces may tell
            try:
                for _ in trace(job, progress):
                    pass
            except Refusal as located:
                refusal.node = located.node if str(located) == str(refusal) else None
        raise
    return [results[name] for name in session.outputs], seconds


def profile(job: Job, progress: Progress) -> dict[int, float]:
    model = runner_model.load(job)
    runner_model.label_calls(model)
    session, feeds = _Session(job, model, profiled=True), _feeds(job, model)
    deadline = time.perf_counter() + _WORTH_REPEATING
    for done in range(_REPEATS):
        progress(0.4 + 0.6 * done / _REPEATS)
        session.run(feeds)
        if time.perf_counter() > deadline:
            break
    least: dict[int, float] = {}
    seconds: defaultdict[int, float] = defaultdict(float)
    for event in session.events():  # each is listed when it ends
        if event["name"] == "model_run":
            least |= {number: min(spent, least.get(number, spent)) for number, spent in seconds.items()}
            seconds.clear()
        elif event["name"].endswith("_kernel_time") and (label := LABEL.search(event["name"])):
            for number in filter(None, label.groups()):
                seconds[int(number)] += event["dur"] / 1e6
    return least


def trace(job: Job, progress: Progress) -> Iterator[tuple[Port, Data]]:
    """onnxruntime holds all of a model's outputs until the end, so the model is run a few nodes at a time."""
    model = runner_model.load(job)
    nodes, cutter, live = list(model.graph.node), Cutter(model), _feeds(job, model)
    order = [number for number in job.order if not is_constant(nodes[number])]
    last_use = {name: step for step, number in enumerate(order) for name in names_read(nodes[number])}
    types = {each.name: each.type for each in model.graph.input if each.name in live}
    step, most, largest = 0, _PIECE_NODES, max(map(size_of, live.values()), default=0)
    while step < len(order):
        progress(step / len(order))
        numbers = order[step : step + max(1, min(most, _PIECE_BYTES // max(largest, 1)))]
        try:
            results, new_types = _run_piece(job, cutter.piece([nodes[number] for number in numbers], types), live)
        except Refusal as refusal:
            if len(numbers) == 1:
                raise Refusal(str(refusal), numbers[0]) from None
            most = len(numbers) // 2  # close in on the node, and give all that comes before it
            continue
        step += len(numbers)
        largest = max(map(size_of, results.values()), default=0)
        live = {name: data for name, data in (live | results).items() if last_use.get(name, -1) >= step}
        types = {name: new_types.get(name) or types[name] for name in live}
        for number in numbers:
            yield from (((number, at), results.pop(name)) for at, name in enumerate(nodes[number].output) if name)


def _run_piece(job: Job, piece: ModelProto, live: Mapping[str, Data]) -> tuple[dict[str, Data], dict[str, TypeProto]]:
    """Inputs get shapes only if need be: a Scan may want them, but they can contradict a branch not taken."""
    feeds = {each.name: live[each.name] for each in piece.graph.input}
    with suppress(Refusal):
        session = _Session(job, piece)
        return session.run(feeds), session.types
    for each in piece.graph.input:
        if isinstance(data := feeds[each.name], np.ndarray) and each.type.HasField("tensor_type"):
            each.type.CopyFrom(helper.make_tensor_type_proto(each.type.tensor_type.elem_type, data.shape))
    session = _Session(job, piece)
    return session.run(feeds), session.types


def _feeds(job: Job, model: ModelProto) -> dict[str, Data]:
    return {model.graph.input[position].name: data for position, data in job.feeds.items()}


class _Session:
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
    with _refusing():
        if job.library:
            options.register_custom_ops_library(str(job.library))
        data = model.SerializeToString()
        return onnxruntime.InferenceSession(data, options, ["CPUExecutionProvider"], enable_fallback=False)


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # onnxruntime's errors have no common base
        labels = LABEL.findall(str(error))
        reason = PREAMBLE.sub("", _WHILE_RUNNING.sub("", LABEL.sub("", str(error))))
        raise Refusal(tidy(reason), int(labels[-1][0]) if labels else None) from None
