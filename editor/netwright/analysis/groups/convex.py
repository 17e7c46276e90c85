"""Cuts sets of items into pieces that can each be drawn as one box, with no cycle among the boxes."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

import networkx as nx

from netwright.progress import Progress, paced

Item = TypeVar("Item", bound=Hashable)


def convex_pieces(
    owners: Mapping[Item, Hashable], sources: Mapping[Item, Sequence[Item]], progress: Progress
) -> list[list[Item]]:
    """The items of each owner, in one piece unless a path leaves them and comes back.

    `owners` has producers first; so have the pieces and the items in each. Sources outside `owners` are ignored.
    """
    members: dict[Hashable, list[Item]] = defaultdict(list)
    runs, previous = 0, None
    for item, owner in owners.items():
        members[owner].append(item)
        if owner is not previous:
            runs, previous = runs + 1, owner
    if runs == len(members):
        return list(members.values())

    number = {owner: index for index, owner in enumerate(members)}
    owner_of = {item: number[owner] for item, owner in owners.items()}
    edges = {
        (owner_of[source], owner_of[item])
        for item in paced(list(owners), progress)
        for source in sources[item]
        if source in owner_of
    }
    whole = list(members.values())
    if all(tail <= head for tail, head in edges):
        return whole
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(range(len(whole)))
    for edge in paced(sorted(edges), progress):
        graph.add_edge(*edge)
    knots = nx.condensation(graph)
    position = {item: index for index, item in enumerate(owners)}
    pieces: list[list[Item]] = []
    for knot in paced(list(nx.topological_sort(knots)), progress):
        tangled = knots.nodes[knot]["members"]
        items = sorted((item for owner in tangled for item in whole[owner]), key=position.__getitem__)
        pieces += (
            _untangle({item: owner_of[item] for item in items}, sources, progress) if len(tangled) > 1 else [items]
        )
    return pieces


def _untangle(owners: dict[Item, int], sources: Mapping[Item, Sequence[Item]], progress: Progress) -> list[list[Item]]:
    users: dict[Item, list[Item]] = {item: [] for item in owners}
    for item in paced(list(owners), progress):
        for source in sources[item]:
            if source in owners:
                users[source].append(item)
    turns = _take_turns(owners, users, progress)

    # An item that was taken before anything needed it moves to a later piece, which often empties its own.
    turns_of: dict[int, list[int]] = defaultdict(list)
    for item, turn in turns.items():
        turns_of[owners[item]].append(turn)
    for item in paced(list(owners)[::-1], progress):
        own = turns_of[owners[item]]
        if users[item]:
            turns[item] = own[bisect_right(own, min(turns[user] for user in users[item])) - 1]
    pieces: dict[int, list[Item]] = defaultdict(list)
    for item in owners:
        pieces[turns[item]].append(item)
    return [pieces[turn] for turn in sorted(pieces)]


def _take_turns(owners: dict[Item, int], users: dict[Item, list[Item]], progress: Progress) -> dict[Item, int]:
    """In each turn one owner takes all of its items that are ready. An owner that can finish goes first."""
    waiting = Counter(user for item in owners for user in users[item])
    blocked = Counter(owners[user] for item in owners for user in users[item] if owners[user] != owners[item])
    ready: dict[int, list[Item]] = defaultdict(list)
    for item, owner in owners.items():
        if not waiting[item]:
            ready[owner].append(item)
    turns: dict[Item, int] = {}
    for earliest in paced(list(owners), progress):
        queue = [] if earliest in turns else [owners[earliest]]
        for owner in queue:
            turn = len(turns)
            while ready[owner]:
                item = ready[owner].pop()
                turns[item] = turn
                for user in users[item]:
                    waiting[user] -= 1
                    if not waiting[user]:
                        ready[owners[user]].append(user)
                    if owners[user] != owner:
                        blocked[owners[user]] -= 1
                        if not blocked[owners[user]]:
                            queue.append(owners[user])
    return turns
