"""Finds where two graphs agree again above a place at which they differ."""

from collections import deque

from netwright.analysis.diff.pairs import Pairs
from netwright.graph import Node

_CANDIDATES = 10
"""The nodes of each graph that are tried."""
_NEAR = 3
"""The same, where a label has to do."""
_LOOKAHEAD = 12
"""The wires that are followed from each pair of them."""

# What speaks for a pair, and against it.
_SAME_OPERATOR = 2
_SAME_LABEL = 1
_SAME_WIRE = 4
_OTHER_WIRE = -2
_SKIPPED_NODE = -1
_CONVINCING = 4


def best_pair(pairs: Pairs, old: Node, new: Node) -> tuple[Node, Node] | None:
    """The likeliest pair among these two unpaired nodes and those just above them, if any is likely."""
    best, to_beat = None, _CONVINCING - 1
    olds = pairs.old.unpaired_above(old, _CANDIDATES)
    for node, distance in pairs.new.unpaired_above(new, _CANDIDATES).items():
        operator = pairs.new.operator(node)
        for former in (each for each in olds if pairs.old.operator(each) == operator):
            score, flawless = _likeness(pairs, former, node)
            score += _SAME_WIRE * pairs.support.get((former, node), 0) + _SKIPPED_NODE * (distance + olds[former])
            if score > to_beat:
                best, to_beat = (former, node), score
                if flawless and best == (old, new):
                    return best
    return best


def nearest_alike(pairs: Pairs, old: Node, new: Node) -> tuple[Node, Node] | None:
    """For when there is nothing better: a node with changes on both sides of it has only its label and its place."""
    olds, news = pairs.old.unpaired_above(old, _NEAR), pairs.new.unpaired_above(new, _NEAR)
    return next(((one, two) for two in news for one in olds if pairs.old.label[one] == pairs.new.label[two]), None)


def _likeness(pairs: Pairs, old: Node, new: Node) -> tuple[int, bool]:
    """A score for the two and what leads to them, and whether all of that has the same operators and wiring."""
    before, after = pairs.old, pairs.new
    score, flawless, followed = 0, True, 0
    waiting, seen = deque([(old, new)]), {new}
    while waiting:
        old, new = waiting.popleft()
        score += _SAME_OPERATOR + _SAME_LABEL * (before.label[old] == after.label[new])
        for former, value in zip(before.sources[old], after.sources[new], strict=False):
            if (followed := followed + 1) > _LOOKAHEAD:
                break
            above, source = former.producer, value.producer
            if pairs.values.get(value) is former:
                score += _SAME_WIRE
            elif not (above and source and pairs.are_free(above, source)):
                score, flawless = score + _OTHER_WIRE, False
            elif before.operator(above) != after.operator(source):
                flawless = False
            elif source not in seen:
                seen.add(source)
                waiting.append((above, source))
    return score, flawless
