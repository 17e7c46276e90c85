"""Sort boxes into their frames, and cut wires where they cross the borders."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from netwright.layout.parts import OUTSIDE, Connection
from netwright.layout.wiring import Wire
from netwright.progress import Progress, paced

TOP = -1
"""The frame of boxes that have none."""


@dataclass
class Frame:
    """A frame's children, and the stretch of each wire that runs among them."""

    depth: int = 0
    children: list[int] = field(default_factory=list)
    wires: list[Connection] = field(default_factory=list)
    nets: dict[int, int] = field(default_factory=dict)
    """The number here of each net."""
    entries: dict[int, int] = field(default_factory=dict)
    """The port of each net that comes in."""
    exits: dict[int, int] = field(default_factory=dict)
    """The port of each net that goes out."""
    feeds: dict[int, tuple[int, int]] = field(default_factory=dict)
    """For each net that starts in another frame: that frame, and its wire that brings the net to the border."""

    def add(self, source: int, target: int, net: int, source_port: int, target_port: int) -> int:
        self.wires.append((source, target, self.nets.setdefault(net, len(self.nets)), source_port, target_port))
        return len(self.wires) - 1


def nest(parents: Sequence[int], progress: Progress) -> dict[int, Frame]:
    """Every frame, each before those inside it."""
    children: dict[int, list[int]] = {TOP: []}
    for box, parent in enumerate(paced(parents, progress)):
        children.setdefault(parent, []).append(box)
    frames = {TOP: Frame(0, children[TOP])}
    pending = [TOP]
    for outer in pending:
        for box in children[outer]:
            if box in children:
                frames[box] = Frame(frames[outer].depth + 1, children[box])
                pending.append(box)
    return frames


def split_wires(
    wires: Sequence[Wire], parents: Sequence[int], frames: dict[int, Frame], progress: Progress
) -> list[tuple[int, int]]:
    """Give each frame its stretches of the wires. Returns the frame and number of each wire's last stretch."""
    position = {box: at for frame in frames.values() for at, box in enumerate(frame.children)}
    last_stretches = []
    for source, target, net, source_port, target_port in paced(wires, progress):
        here, there = parents[source], parents[target]
        to_enter = []
        while here != there and net not in frames[there].entries:
            if frames[here].depth > frames[there].depth:
                frame = frames[here]
                if net not in frame.exits:
                    frame.exits[net] = len(frame.exits)
                    leaving = frame.add(position[source], OUTSIDE, net, source_port, frame.exits[net])
                    frames[parents[here]].feeds[net] = here, leaving
                source, source_port, here = here, frame.exits[net], parents[here]
            else:
                to_enter.append(there)
                there = parents[there]
        frame = frames[there]
        start, port = (position[source], source_port) if here == there else (OUTSIDE, frame.entries[net])
        for index in reversed(to_enter):
            inner = frames[index]
            inner.entries[net] = len(inner.entries)
            inner.feeds[net] = there, frame.add(start, position[index], net, port, inner.entries[net])
            there, frame, start, port = index, inner, OUTSIDE, inner.entries[net]
        last_stretches.append((there, frame.add(start, position[target], net, port, target_port)))
    return last_stretches
