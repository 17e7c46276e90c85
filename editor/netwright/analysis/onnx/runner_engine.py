"""Runs a snapshot with onnxruntime, in the child process: whole, timed, or a few nodes at a time."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress

import numpy as np
from onnx import ModelProto, TypeProto, helper

from netwright.analysis.onnx import runner_model
from netwright.analysis.onnx.runner_model import LABEL, Cutter, is_constant, names_read
from netwright.analysis.onnx.runner_session import NEEDS_LIBRARY, Session
from netwright.analysis.running.data import Data, size_of
from netwright.analysis.running.formats import Job, Port, Refusal
from netwright.progress import Progress

_PIECE_NODES = 64
_PIECE_BYTES = 128 << 20
_REPEATS = 3  # the least time counts, since warming up and other programs only add to it
_WORTH_REPEATING = 1  # seconds


def run(job: Job, progress: Progress) -> tuple[list[Data], float]:
    model = runner_model.load(job)
    runner_model.label_calls(model)
    try:
        session = Session(job, model)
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
                if str(located) == str(refusal) or all(NEEDS_LIBRARY in str(each) for each in (located, refusal)):
                    raise located from None
        raise
    return [results[name] for name in session.outputs], seconds


def profile(job: Job, progress: Progress) -> dict[int, float]:
    model = runner_model.load(job)
    runner_model.label_calls(model)
    session, feeds = Session(job, model, profiled=True), _feeds(job, model)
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
    step, most = 0, 1 if job.one_by_one else _PIECE_NODES
    largest = max(map(size_of, live.values()), default=0)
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
        session = Session(job, piece)
        return session.run(feeds), session.types
    for each in piece.graph.input:
        if isinstance(data := feeds[each.name], np.ndarray) and each.type.HasField("tensor_type"):
            each.type.CopyFrom(helper.make_tensor_type_proto(each.type.tensor_type.elem_type, data.shape))
    session = Session(job, piece)
    return session.run(feeds), session.types


def _feeds(job: Job, model: ModelProto) -> dict[str, Data]:
    return {model.graph.input[position].name: data for position, data in job.feeds.items()}
