"""Finds the first node at which the results of two runs differ."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from netwright.analysis.diff import Matching
from netwright.analysis.running.deviation import Deviation
from netwright.analysis.running.nesting import holders_from
from netwright.analysis.running.runs import Run, ask_child
from netwright.analysis.titles import node_title
from netwright.graph import Node, Value
from netwright.progress import Progress, portion
from netwright.text import printable


class Parting(NamedTuple):
    node: Node
    value: Value
    deviation: Deviation

    def __str__(self) -> str:
        return f"{node_title(self.node)}: {printable(str(self.deviation))}"


def find_partings(
    matching: Matching,
    runs: tuple[Run, Run],
    counterparts: Mapping[Value, Value],
    allowed: float,
    beyond_rounding: bool,
    progress: Progress,
) -> tuple[Parting | None, Parting | None]:
    """The first result of the new run that differs at all and, if asked and that one is close, the first that is not.

    `counterparts` is for the main graph. Raises `Refusal`.
    """
    old, new = runs

    def search(pairs: Mapping[Value, Value], holders: Sequence[Node], progress: Progress) -> list[Parting]:
        ports = {
            new.numbering.port_of(value): old.numbering.port_of(former)
            for value, former in pairs.items()
            if value.producer and former.producer
        }
        formers = [each for node in holders[:1] for each in holders_from(old.model, matching.nodes[node])]
        with old.job(portion(progress, 0, 0.1), formers) as one, new.job(portion(progress, 0.1, 0.2), holders) as two:
            found = ask_child("partings", one, two, ports, allowed, beyond_rounding, progress=portion(progress, 0.2, 1))
        return [Parting(new.numbering.nodes[port[0]], new.numbering.value_at(port), apart) for port, apart in found]

    found: list[Parting] = []
    for outer in search(counterparts, (), progress):
        if outer.node in matching.nodes and (holders := holders_from(new.model, outer.node)):
            graphs = {graph for node in holders for graph in node.subgraphs}
            inside = {value: former for value, former in matching.values.items() if value.graph in graphs}
            found += search(inside, holders, progress)
        found.append(outer)
    if not (found and found[0].deviation.close and beyond_rounding):
        return next(iter(found), None), None
    return found[0], next((each for each in found if not each.deviation.close), None)
