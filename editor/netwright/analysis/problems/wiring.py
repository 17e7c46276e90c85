"""Problems in how a graph is wired and named."""

from collections.abc import Iterator

from netwright.analysis.shapes.order import dependency_order
from netwright.analysis.shapes.results import Problem, Severity
from netwright.analysis.titles import first_few
from netwright.graph import Function, Graph, Node, Value
from netwright.progress import Progress, paced
from netwright.text import counted, quoted

_MAX_NAMED = 5


def order_problems(graph: Graph, runs_as_listed: bool, progress: Progress) -> Iterator[Problem]:
    order = dependency_order(graph, progress)
    for cycle in order.cycles:
        names = first_few((quoted(node.name or node.op_type) for node in cycle), _MAX_NAMED)
        message = f"{counted(len(cycle), 'node')} form a cycle, so none of them can run: {names}."
        yield Problem(Severity.ERROR, message if cycle[1:] else "The node uses its own output.", graph, cycle[0])
    cyclic = {node for cycle in order.cycles for node in cycle}
    if early := [node for node in order.early if node not in cyclic]:
        subject = f"This node and {counted(len(early) - 1, 'other')} are" if early[1:] else "This node is"
        outcome = "the results are wrong until the nodes are" if runs_as_listed else "some runtimes need the nodes"
        message = f"{subject} listed before an input is made; {outcome} sorted."
        yield Problem(Severity.ERROR if runs_as_listed else Severity.WARNING, message, graph, early[0])


def dangling_problems(graph: Graph, progress: Progress) -> Iterator[Problem]:
    """One for each missing value, on the first node that needs it."""
    defined = set(graph.inputs)

    def is_new_gap(value: Value) -> bool:
        if value.producer or value.tensor is not None or value.graph is not graph or value in defined:
            return False
        defined.add(value)
        return True

    for node in paced(graph.nodes, progress):
        for value in node.inputs:
            if value and is_new_gap(value):
                users = len(set(value.uses))
                others = f"; {counted(users, 'node')} need it" if users > 1 else ""
                yield Problem(
                    Severity.ERROR, f"Nothing defines the input {quoted(value.name)}{others}.", graph, node, value
                )
    for value in filter(is_new_gap, graph.outputs):
        yield Problem(Severity.ERROR, f"Nothing defines the output {quoted(value.name)}.", graph, value=value)


class NameCheck:
    """Finds names that are used twice, within one graph or across the graphs around it."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._defined: dict[Graph, dict[str, Value]] = {}
        self._positions: dict[Node | None, int] = {None: -1}

    def problems(self, graph: Graph) -> Iterator[Problem]:
        first = self._definitions(graph)
        for value in paced(_values(graph, self._progress), self._progress):
            name, node = value.name, value.producer
            if first[name] is not value:
                # Runtimes let the last of two initializers win.
                both_weights = value.tensor is not None and first[name].tensor is not None
                severity = Severity.WARNING if both_weights else Severity.ERROR
                yield Problem(severity, f"The value {quoted(name)} is defined more than once.", graph, node, value)
            elif graph.owner and self._shadows(name, graph):
                message = f"{quoted(name)} hides a value of the same name in an outer graph."
                yield Problem(Severity.ERROR if node else Severity.WARNING, message, graph, node, value)
        named: dict[str, Node] = {}
        severity = Severity.WARNING if isinstance(graph.root, Function) else Severity.ERROR  # inlining renames them
        for node in paced(graph.nodes, self._progress):
            if node.name and named.setdefault(node.name, node) is not node:
                yield Problem(severity, f"Another node is also named {quoted(node.name)}.", graph, node)

    def _definitions(self, graph: Graph) -> dict[str, Value]:
        if graph not in self._defined:
            first = self._defined[graph] = {}
            for value in paced(_values(graph, self._progress), self._progress):
                first.setdefault(value.name, value)
            self._positions.update((node, index) for index, node in enumerate(paced(graph.nodes, self._progress)))
        return self._defined[graph]

    def _shadows(self, name: str, graph: Graph) -> bool:
        """A value that the outer graph makes only later is not yet in scope."""
        while graph.outer and graph.owner:
            outer = self._definitions(graph.outer).get(name)
            if outer and self._positions.get(outer.producer, -1) < self._positions.get(graph.owner, -1):
                return True
            graph = graph.outer
        return False


def _values(graph: Graph, progress: Progress) -> list[Value]:
    made = [value for node in paced(graph.nodes, progress) for value in node.outputs if value]
    return [*dict.fromkeys(graph.inputs + graph.initializers), *made]
