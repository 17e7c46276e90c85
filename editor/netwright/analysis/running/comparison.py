"""Runs two models on the same inputs, and finds how far and from where their results differ."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from netwright.analysis.diff import Matching
from netwright.analysis.running.data import Data
from netwright.analysis.running.deviation import Deviation, deviation, incomparable, tolerance
from netwright.analysis.running.fitting import fitted
from netwright.analysis.running.formats import Refusal
from netwright.analysis.running.inputs import dims_from, generated_notes, make_inputs
from netwright.analysis.running.parting import Parting, find_partings
from netwright.analysis.running.runs import Run
from netwright.analysis.weights import weights
from netwright.errors import DataError, RunError
from netwright.graph import DTYPES, ArrayTensor, Model, Value
from netwright.graph.quantization import DequantizedTensor
from netwright.graph.types import element_type, shape_of
from netwright.progress import Progress, portion
from netwright.text import counted, printable


class OutputComparison(NamedTuple):
    old: Value | None
    new: Value | None
    deviation: Deviation

    @property
    def title(self) -> str:
        """`logits`, or `scores (was logits)`."""
        names = list(dict.fromkeys(printable(value.name) for value in (self.new, self.old) if value))
        return f"{names[0]} (was {names[1]})" if len(names) > 1 else names[0]


@dataclass
class Comparison:
    outputs: list[OutputComparison]
    """Also those that only one of the models has."""
    parting: Parting | None = None
    """The first node of the new model whose result differs at all, if an output does."""
    beyond_rounding: Parting | None = None
    """If rounding explains `parting` but not the outputs: the first node that it does not explain."""
    notes: list[str] = field(default_factory=list)

    @property
    def compared(self) -> list[OutputComparison]:
        return [each for each in self.outputs if each.old and each.new]

    @property
    def identical(self) -> bool:
        return all(each.deviation.identical for each in self.compared)

    @property
    def close(self) -> bool:
        """Whether all the outputs that both models have differ by no more than rounding."""
        return all(each.deviation.close for each in self.compared)

    def verdict(self) -> str:
        count = len(self.compared)
        if not self.close:
            differing = sum(not each.deviation.close for each in self.compared)
            found = "The output differs" if count == 1 else f"{differing:,} of {count:,} outputs differ"
        else:
            subject = "The output is" if count == 1 else f"All {count:,} outputs are"
            found = f"{subject} {'identical' if self.identical else 'close, but not identical'}"
        alone = len(self.outputs) - count
        return f"{found}; {counted(alone, 'other')} could not be compared." if alone else f"{found}."


def compare_models(
    matching: Matching,
    given: Mapping[str, object],
    dims: Mapping[str, int],
    seed: int,
    library: Path | None,
    progress: Progress,
) -> Comparison:
    """`given` and `dims` go by the names of the new model. A size that only the old model fixes overrules `dims`."""
    old_model, new_model, ports = matching.old, matching.new, matching.graphs[0]
    if not old_model.graph.outputs:
        raise RunError("The original has no outputs, so there is nothing to compare with.")
    fixed = dims_from(new_model, {new: shape_of(old.type) or () for old, new in ports.inputs})
    feeds = make_inputs(new_model, given, {**dims, **fixed}, seed, portion(progress, 0, 0.02))
    with _blaming_the_original():
        old_feeds = _old_feeds(matching, feeds, seed, portion(progress, 0.02, 0.04))
        old = Run(old_model, old_feeds, seed, library).execute(portion(progress, 0.04, 0.2))
        inner = _inner_values(matching)
        for value in new_model.graph.required_inputs():
            if value not in matching.values and value.name not in given and value in inner:  # the front was cut off
                feeds[value] = fitted(value, old.value(inner[value], portion(progress, 0.2, 0.2)))
    new = Run(new_model, feeds, seed, library, notes=generated_notes(new_model, given)).execute(
        portion(progress, 0.2, 0.4)
    )
    allowed = max(_coarsest_tolerance(old_model), _coarsest_tolerance(new_model))
    counterparts = inner | {value: former for former, value in ports.outputs}
    result = Comparison(_compare_outputs(old, new, counterparts, allowed, portion(progress, 0.4, 0.4)), notes=new.notes)
    if not result.compared:
        raise RunError("None of the outputs has a counterpart in the original, so there is nothing to compare.")
    if overruled := [f"{printable(name)} = {size}" for name, size in fixed.items() if dims.get(name, size) != size]:
        result.notes.append(f"Run with {', '.join(overruled)}, which the original needs.")
    if not result.identical:
        try:
            result.parting, result.beyond_rounding = find_partings(
                matching, (old, new), counterparts, allowed, not result.close, portion(progress, 0.4, 1)
            )
        except Refusal as refusal:
            result.notes.append(f"The inner values could not be compared: {refusal}.")
    return result


def _compare_outputs(
    old: Run, new: Run, counterparts: Mapping[Value, Value], allowed: float, progress: Progress
) -> list[OutputComparison]:
    """An output of one model may be an inner value of the other."""
    pairs: list[tuple[Value | None, Value | None]] = [(counterparts.get(value), value) for value in new.results]
    kept, successors = {former for former, _ in pairs}, {former: value for value, former in counterparts.items()}
    pairs += ((former, successors.get(former)) for former in old.results if former not in kept)
    found = []
    for former, value in pairs:
        if former and value:
            before, after = old.value(former, progress), new.value(value, progress)
            if former.quantization != value.quantization:
                before, after = _real(before, former), _real(after, value)
            apart = deviation(before, after, allowed)
        else:
            apart = incomparable("it was removed" if former else "the original does not have it")
        found.append(OutputComparison(former, value, apart))
    return found


@contextmanager
def _blaming_the_original() -> Iterator[None]:
    try:
        yield
    except (RunError, DataError) as error:
        raise RunError(f"In the original, {str(error)[0].lower()}{str(error)[1:]}") from None


def _old_feeds(matching: Matching, feeds: dict[Value, Data], seed: int, progress: Progress) -> dict[Value, Data]:
    """The same values as the new model's, and generated ones of the same sizes for inputs that it no longer has."""
    shared = {old: _recoded(feeds[new], new, old) for old, new in matching.graphs[0].inputs if new in feeds}
    constants = {matching.former_name(value): value.tensor for value in matching.new.graph.initializers}
    for value in matching.old.graph.required_inputs():
        if value not in shared and (tensor := constants.get(value.name)):  # the input was frozen
            shared[value] = tensor.numpy()
    shapes = {value: data.shape for value, data in shared.items() if isinstance(data, np.ndarray)}
    generated = make_inputs(matching.old, {}, dims_from(matching.old, shapes), seed, progress)
    return generated | {value: fitted(value, data) for value, data in shared.items()}


def _real(data: Data, value: Value) -> Data:
    """The numbers that the data of a quantized value stands for."""
    if value.quantization and isinstance(data, np.ndarray):
        return DequantizedTensor(ArrayTensor(data), value.quantization).numpy()
    return data


def _recoded(data: Data, source: Value, target: Value) -> Data:
    """The data of `source` as `target` would hold the same numbers."""
    if source.quantization == target.quantization:
        return data
    real, wanted, dtype = _real(data, source), target.quantization, element_type(target.type)
    if not (wanted and len(wanted.scales) == 1 and dtype and "int" in dtype and isinstance(real, np.ndarray)):
        return real
    limits = np.iinfo(dtype)
    return np.asarray(np.clip(np.rint(real / wanted.scales[0]) + sum(wanted.zero_points[:1]), limits.min, limits.max))


def _inner_values(matching: Matching) -> dict[Value, Value]:
    """What in the old main graph should equal each result of a node, and each new input, of the new one."""
    graph, constants = matching.new.graph, matching.labels.constants
    found = {new: old for new, old in matching.values.items() if new.graph is graph and new.producer}
    taken = set(found.values())
    by_name = {value.name: value for node in matching.old.graph.nodes for value in node.outputs if value}
    for node in filter(matching.nodes.__contains__, graph.nodes):
        for old, new in zip(matching.nodes[node].inputs, node.inputs, strict=False):
            # What an added or a fused node gives stands for whatever its user took before.
            if old and new and (new not in matching.values or (old.name == new.name and old not in taken)):
                found[new] = old
    for value in (*graph.inputs, *graph.outputs):
        if value not in found and value not in matching.values and matching.former_name(value) in by_name:
            found[value] = by_name[matching.former_name(value)]
    return {new: old for new, old in found.items() if old.producer and old not in constants and new not in constants}


def _coarsest_tolerance(model: Model) -> float:
    """A model with float16 weights rounds like float16, whatever the type of its outputs."""
    dtypes = {weight.tensor.dtype for weight in weights(model)}
    return max((tolerance(dtype) for dtype in dtypes if dtype in DTYPES), default=0)
