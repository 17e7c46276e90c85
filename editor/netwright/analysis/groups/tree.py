"""One group of nodes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from netwright.graph import Node
from netwright.progress import Progress, paced

_NUMBERING = re.compile(r"(?:[._]\d{1,9}){1,4}$|\d{1,9}$")


class Group:
    """A module, a fold of identical blocks, or a run of nodes that lie between modules."""

    __slots__ = ("children", "key", "kind", "label", "node_count", "parent", "repeat")

    def __init__(self, label: str, kind: str, key: str, children: list[Group | Node], repeat: int = 1) -> None:
        self.label = label
        self.kind = kind
        """The class of the module, if the model says."""
        self.key = key
        """Unique in the hierarchy, and the same when that is built again after an edit."""
        self.children = children
        """In the model's order. A constant node is in the group of its first consumer."""
        self.repeat = repeat
        """1, or for a fold the number of identical blocks that are its children."""
        self.parent: Group | None = None
        self.node_count = 0
        """At any depth, constant nodes included."""

    @property
    def title(self) -> str:
        """The label, with a fold's count: `layers ×80`."""
        return f"{self.label} ×{self.repeat}" if self.repeat > 1 else self.label

    def subgroups(self) -> list[Group]:
        return [child for child in self.children if isinstance(child, Group)]

    def walk(self) -> Iterator[Group]:
        """This group and those in it, outer ones first."""
        yield self
        for group in self.subgroups():
            yield from group.walk()

    def nodes(self) -> Iterator[Node]:
        """The nodes at any depth."""
        pending = [iter(self.children)]
        while pending:
            for child in pending[-1]:
                if isinstance(child, Group):
                    pending.append(iter(child.children))
                    break
                yield child
            else:
                pending.pop()

    def __repr__(self) -> str:
        return f"<Group {self.title!r}, {self.node_count} nodes>"


Box = Group | Node


def stem(label: str) -> str:
    """What the labels of numbered blocks share: `layers` for `layers.3`."""
    return _NUMBERING.sub("", label)


def box_sources(boxes: list[Box], sources: Mapping[Node, list[Node]], progress: Progress) -> dict[Box, list[Box]]:
    """For each of some siblings, the others that feed it."""
    box_of = {
        node: box
        for box in paced(boxes, progress, stride=64)
        for node in (box.nodes() if isinstance(box, Group) else (box,))
    }
    found: dict[Box, dict[Box, None]] = {box: {} for box in boxes}
    for node in paced(list(box_of), progress):
        box = box_of[node]
        for source in sources[node]:
            if (other := box_of.get(source, box)) is not box:
                found[box][other] = None
    return {box: list(others) for box, others in found.items()}
