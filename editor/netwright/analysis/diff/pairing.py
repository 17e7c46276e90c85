"""Pairs the items of two lists by keys, in linear time."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def pairs_by_key(
    old: Iterable[tuple[Hashable, Item]], new: Iterable[tuple[Hashable, Item]], in_order: bool = False
) -> list[tuple[Item, Item]]:
    """The items that are alone with their key on each side or, `in_order`, all that have a partner. None is no key."""
    groups: defaultdict[Hashable, list[Item]] = defaultdict(list)
    partners: defaultdict[Hashable, list[Item]] = defaultdict(list)
    for key, item in old:
        groups[key].append(item)
    groups.pop(None, None)
    for key, item in new:
        if key in groups:
            partners[key].append(item)
    return [
        pair
        for key, items in partners.items()
        if in_order or len(items) == 1 == len(groups[key])
        for pair in zip(groups[key], items, strict=False)
    ]


def pairs_in_turn(
    old: Sequence[Item], new: Sequence[Item], *keys: Callable[[Item], Hashable]
) -> list[tuple[Item, Item]]:
    """Each key pairs, in order, what those before it have left. In the order of `new`."""
    found: dict[Item, Item] = {}
    for key in keys:
        if len(found) == min(len(old), len(new)):
            break
        taken = set(found.values())
        left = ((key(item), item) for item in old if item not in taken)
        right = ((key(item), item) for item in new if item not in found)
        found.update((item, former) for former, item in pairs_by_key(left, right, in_order=True))
    return [(found[item], item) for item in new if item in found]
