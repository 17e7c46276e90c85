"""What a diff gives."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

from netwright.graph import Node, Value
from netwright.text import counted

Subject = Literal["node", "attribute", "input", "output", "weight", "function", "metadata"]


class Verb(StrEnum):
    ADDED = "added"
    REMOVED = "removed"
    CHANGED = "changed"

    @classmethod
    def between(cls, old: object, new: object) -> "Verb":
        return cls.ADDED if old is None else cls.REMOVED if new is None else cls.CHANGED


class Change(NamedTuple):
    """Its texts are printable."""

    verb: Verb
    subject: Subject
    where: str
    detail: str
    old: Node | Value | None = None
    new: Node | Value | None = None
    near: Node | None = None
    """For a removed node: a node of the new model that was next to it."""

    def __str__(self) -> str:
        return f"{self.verb} {self.subject}: {self.where}{': ' if self.detail else ''}{self.detail}"


class Renaming(NamedTuple):
    subject: Literal["node", "value", "input", "output", "graph", "function", "dimension"]
    old: str
    new: str


@dataclass
class Diff:
    changes: list[Change] = field(default_factory=list)
    renamings: list[Renaming] = field(default_factory=list)
    """Kept apart, since they change nothing that the model computes."""

    @property
    def renamed_ports(self) -> list[Renaming]:
        """The renamings that a caller of the model notices."""
        return [each for each in self.renamings if each.subject in ("input", "output")]

    def tally(self) -> str:
        """`1 added, 2 changed; 40 names differ`."""
        counts = Counter(change.verb for change in self.changes)
        changes = ", ".join(f"{counts[verb]:,} {verb}" for verb in Verb if counts[verb])
        if not self.renamings:
            return changes or "No differences"
        return f"{changes or 'The same structure'}; {counted(len(self.renamings), 'name differs', 'names differ')}"
