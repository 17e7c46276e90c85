"""What a job says afterwards. All its text is printable."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from netwright.errors import EditError
from netwright.graph import Node
from netwright.text import counted, printable


class Remark(NamedTuple):
    text: str
    node: Node | None = None
    """The node of the model that it is about, if it is about one."""


@dataclass(frozen=True)
class Report:
    title: str
    changes: tuple[str, ...]
    """Empty if there was nothing to change, and then there is no step to undo."""
    remarks: tuple[Remark, ...]
    """What the job could not fix, or left as it was for a reason."""

    def __str__(self) -> str:
        lines = [*(self.changes or ["There was nothing to change."]), *(f"Note: {each.text}" for each in self.remarks)]
        return "\n  ".join([self.title, *lines])


class BlockedError(EditError):
    """A job was refused because of `blockers`. The message gives the first."""

    def __init__(self, title: str, blockers: Sequence[Remark]) -> None:
        others = f" (and {counted(len(blockers) - 1, 'more cause')})" if len(blockers) > 1 else ""
        super().__init__(f"Cannot {title[0].lower()}{title[1:]}: {blockers[0].text.removesuffix('.')}{others}.")
        self.title = title
        self.blockers = tuple(blockers)


def operator_tally(counts: Counter[str]) -> str:
    """`12 Reshape, 3 Cast`."""
    return ", ".join(f"{number:,} {printable(name)}" for name, number in counts.most_common())
