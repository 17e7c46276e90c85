"""The `Engine` for ONNX, which runs a snapshot with onnxruntime in the child process."""

import time
from collections import defaultdict

from netwright.analysis.onnx import runner_model
from netwright.analysis.onnx.runner_model import LABEL
from netwright.analysis.onnx.runner_session import NEEDS_LIBRARY, Session, feeds_of
from netwright.analysis.onnx.runner_trace import trace
from netwright.analysis.running.data import Data
from netwright.analysis.running.formats import Job, Refusal
from netwright.progress import Progress

__all__ = ["profile", "run", "trace"]

_REPEATS = 3  # the least time counts, since warming up and other programs only add to it
_WORTH_REPEATING = 1  # seconds


def run(job: Job, progress: Progress) -> tuple[list[Data], float]:
    model = runner_model.load(job)
    runner_model.label_calls(model)
    try:
        session = Session(job, model)
        progress(0.5)
        start = time.perf_counter()
        results = session.run(feeds_of(job, model))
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
    session, feeds = Session(job, model, profiled=True), feeds_of(job, model)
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
