"""Stage 1: give each box a rank, so that wires run downward and values stay alive for few ranks."""

from netwright.layout.parts import Part
from netwright.progress import Progress, paced

NEARBY = 48
"""A box within so many ranks of its inputs stays with them, rather than reach across what opens up in between."""


def rank_boxes(part: Part, progress: Progress) -> list[int]:
    """The rank of each box, from 0 with none skipped."""
    count = len(part.shapes)
    inputs: list[dict[int, int]] = [{} for _ in paced(range(count), progress, 0.0, 0.05)]  # net -> source
    users: list[list[int]] = [[] for _ in range(count)]
    net_users: dict[int, list[int]] = {}
    outputs = [0] * count
    for source, target, net, _, _ in paced(part.wires, progress, 0.05, 0.3):
        if net in inputs[target]:
            continue
        inputs[target][net] = source
        users[source].append(target)
        if net in net_users:
            net_users[net].append(target)
        else:
            net_users[net] = [target]
            outputs[source] += 1

    rank = [0] * part.entries + [1] * (count - part.entries)
    for box in paced(range(count), progress, 0.3, 0.4):
        below = rank[box] + 1
        for user in users[box]:
            if rank[user] < below:
                rank[user] = below

    # Everything sinks to just above its first use. A box that merely shows a result holds nothing up.
    hangs = [not using and len(used) == 1 for using, used in zip(users, inputs, strict=True)]
    for box in paced(range(count - 1, part.entries - 1, -1), progress, 0.4, 0.6):
        if holding := [rank[user] for user in users[box] if not hangs[user]]:
            rank[box] = min(holding) - 1

    # A box rises again: to its inputs if they are near, or else while that shortens as many nets as it lengthens.
    for using in net_users.values():
        if len(using) > 1:
            using.sort(key=rank.__getitem__)
    for box in paced(range(part.entries, count), progress, 0.6, 1.0):
        if not inputs[box]:
            continue
        highest = max([rank[source] for source in inputs[box].values()]) + 1
        if not outputs[box] or (rank[box] - highest <= NEARBY and outputs[box] <= len(inputs[box])):
            rank[box] = highest
        elif highest < rank[box] and outputs[box] <= len(inputs[box]):
            needed_until = sorted(_last_other_use(net_users[net], box, rank) for net in inputs[box])
            rank[box] = max(highest, min(rank[box], needed_until[outputs[box] - 1]))

    rank[count - part.exits :] = [max(rank) + 1] * part.exits
    dense = {old: new for new, old in enumerate(sorted(set(rank)))}
    return [dense[old] for old in rank]


def _last_other_use(users: list[int], box: int, rank: list[int]) -> int:
    if users[-1] != box:
        return rank[users[-1]]
    return rank[users[-2]] if len(users) > 1 else 0
