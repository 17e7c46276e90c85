"""What the child process is asked about a run, answered with the engine of any format."""

from collections import Counter, deque
from collections.abc import Iterator, Mapping
from contextlib import suppress

from netwright.analysis.running.data import Data, has_non_finite, size_of
from netwright.analysis.running.deviation import Deviation, deviation
from netwright.analysis.running.formats import Job, Port, Refusal, engine
from netwright.progress import Progress, ignore_progress

_BATCH = 256  # values in one reply; the parent cannot paint while it unpickles


def run(job: Job, progress: Progress) -> tuple[list[Data], float]:
    return engine(job).run(job, progress)


def profile(job: Job, progress: Progress) -> dict[int, float]:
    return engine(job).profile(job, progress)


def fetch(job: Job, wanted: Port, room: int, progress: Progress) -> Iterator[list[tuple[Port, Data]]]:
    """The wanted value, with as many of those just before and after it as fit in `room` bytes.

    Of a value in a function, only the first call counts.
    """
    kept: deque[tuple[Port, Data]] = deque()
    seen: set[Port] = set()
    held, found = 0, False
    try:
        for port, data in engine(job).trace(job, progress):
            if found and (port in seen or held + size_of(data) > room):
                break
            if port in seen:
                continue
            seen.add(port)
            while not found and held > room // 2:
                held -= size_of(kept.popleft()[1])
            kept.append((port, data))
            held += size_of(data)
            found = found or port == wanted
    except Refusal:
        if not found:
            raise
    while kept:
        yield [kept.popleft() for _ in range(min(_BATCH, len(kept)))]


def finished_nodes(job: Job, progress: Progress) -> Iterator[int]:
    """For finding the node that kills the process."""
    for (number, _), _ in engine(job).trace(job._replace(one_by_one=True), progress):
        yield number


def first_non_finite(job: Job, progress: Progress) -> Port | None:
    results = engine(job).trace(job, progress)
    return next((port for port, data in results if port[0] >= 0 and has_non_finite(data)), None)


def partings(
    old: Job, new: Job, counterparts: Mapping[Port, Port], allowed: float, beyond_rounding: bool, progress: Progress
) -> list[tuple[Port, Deviation]]:
    """The first value of `new` that differs from its counterpart and, if asked, the first that is not even close.

    The two run in step, and a value of `old` is held only until its turn.
    """
    references = engine(old).trace(old, ignore_progress)
    awaited = Counter(counterparts.values())
    held: dict[Port, Data] = {}
    found: list[tuple[Port, Deviation]] = []
    for port, data in engine(new).trace(new, progress):
        if (counterpart := counterparts.get(port)) is None:
            continue
        with suppress(StopIteration):
            while counterpart not in held:
                passing, reference = next(references)
                if awaited[passing]:
                    held[passing] = reference
        if counterpart not in held:
            continue
        apart = deviation(held[counterpart], data, allowed)
        awaited[counterpart] -= 1
        if not awaited[counterpart]:
            del held[counterpart]
        if not apart.close or not (found or apart.identical):
            found.append((port, apart))
            if not (apart.close and beyond_rounding):
                break
    return found
