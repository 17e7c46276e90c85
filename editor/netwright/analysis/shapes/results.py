"""What examining a model gives."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from netwright.analysis.titles import node_title
from netwright.graph import Function, Graph, Node, Type, Value
from netwright.text import counted, printable

TypesByCall = Mapping[tuple[Node, ...], Mapping[Value, Type]]
"""For each chain of calls, the outermost first, the types in the function that it reaches; () is the model itself."""


class Severity(StrEnum):
    ERROR = "error"
    """The model is invalid, or cannot be run."""
    WARNING = "warning"


@dataclass(frozen=True, slots=True)
class Problem:
    """With neither node nor value, it concerns the graph or the model as a whole. The message is printable text."""

    severity: Severity
    message: str
    graph: Graph
    node: Node | None = None
    value: Value | None = None

    @property
    def where(self) -> str:
        """The place in words: `Conv stem/conv`, `pixels`, `then_branch › Add → sum`."""
        place = node_title(self.node) if self.node else self.value.name if self.value else ""
        inner = bool(self.graph.outer or self.graph.owner) or isinstance(self.graph, Function)
        path = [self.graph.name or "subgraph" if inner else "", place]
        return printable(" › ".join(filter(None, path)) or "model")

    def __str__(self) -> str:
        return f"{self.severity}: {self.where}: {self.message}"


def tally(problems: Sequence[Problem]) -> str:
    """`2 errors, 1 warning`, `No problems`."""
    counts = Counter(problem.severity for problem in problems)
    return ", ".join(counted(counts[each], each) for each in Severity if counts[each]) or "No problems"


@dataclass(frozen=True, slots=True)
class Examination:
    types: dict[Value, Type]
    problems: list[Problem]
