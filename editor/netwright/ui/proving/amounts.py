"""What the boxes can be coloured by. It is worked out on another thread."""

from collections.abc import Mapping

from netwright.analysis.running.runs import Run
from netwright.analysis.summary import node_costs, types_at
from netwright.graph import Model
from netwright.progress import Progress
from netwright.text import abbreviated, byte_size, counted, duration, printable, shorten
from netwright.ui.proving.colours import Amounts


def measured_time(run: Run, progress: Progress) -> Amounts:
    times = run.times(progress)
    total = sum(seconds for node, seconds in times.items() if node.graph is run.model.graph)
    parts = {node: {node: seconds} for node, seconds in times.items()}
    return Amounts("Measured time", parts, duration, f"{duration(total)} in all, with nothing fused. Grey has no time.")


def weight_sizes(model: Model, progress: Progress) -> Amounts:
    costs = node_costs(model, {}, progress)
    return Amounts("Size of the weights", {node: cost.weights for node, cost in costs.items()}, byte_size)


def multiply_accumulates(model: Model, dims: Mapping[str, int], progress: Progress) -> Amounts:
    costs = node_costs(model, types_at(model, dims, progress), progress)
    sizes = shorten(printable(", ".join(f"{name} = {size}" for name, size in dims.items())), 100)
    notes = [f"For {sizes}."] if dims else []
    if unknown := sum(cost.macs is None for cost in costs.values()):
        notes.append(f"Unknown for {counted(unknown, 'node')}.")
    parts = {node: {node: cost.macs} for node, cost in costs.items() if cost.macs}
    return Amounts("Multiply-accumulates", parts, abbreviated, " ".join(notes))
