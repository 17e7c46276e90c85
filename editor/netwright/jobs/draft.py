"""A copy of a model for a job to edit, with the few edits that the jobs share."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self, TypeVar

from netwright import child, ops
from netwright.analysis.shapes.order import dependency_order
from netwright.edits import constants, links, names, wiring
from netwright.edits import primitives as p
from netwright.edits.history import Findings, Step
from netwright.graph import Attribute, Graph, Model, Node, Tensor, Value
from netwright.jobs.copying import Copier
from netwright.jobs.reports import BlockedError, Remark
from netwright.progress import Progress, portion
from netwright.text import counted

Item = TypeVar("Item")

HEADER: tuple[p.HeaderField, ...] = ("opsets", "format_version")
"""The fields that a job may change."""
_PATIENCE = 1800  # seconds; libraries report nothing while they work


class Draft:
    """It holds no weights of its own. Edit it through `step`, as commands edit a model, within a `with` block."""

    def __init__(self, original: Model, progress: Progress) -> None:
        self._progress = progress
        self._done = 0.0
        copier = Copier(self.progress)
        model = Model(original.format, copier.graph(original.graph))
        model.functions = [copier.graph(each) for each in original.functions]  # type: ignore[misc]
        model.side_graphs = [copier.graph(each) for each in original.side_graphs]
        model.source, model.edited_notes = original.source, original.edited_notes
        for field in HEADER:
            setattr(model, field, getattr(original, field))
        for graph in model.graph, *model.functions, *model.side_graphs:
            self.progress(0)
            links.attach_graph(model, graph)
        self.original = original
        self.model = model
        self.originals: dict[Any, Any] = {copy: element for element, copy in copier.copies.items()}
        """The element of the model that each copy stands for."""
        self.step = Step(model, Findings())
        self.title = ""
        self.changes: list[str] = []
        self.remarks: list[Remark] = []
        self.advice = ""
        """What to add if the runtime refuses the result."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        """Take the copies apart. Left to the garbage collector, their cycles would stall the window for a while."""
        self.step.primitives.clear()
        del self.step, self.model
        while self.originals:
            match self.originals.popitem()[0]:
                case Node() as node:
                    node.inputs = node.outputs = node.attributes = ()
                case Value() as value:
                    value.producer, value.uses = None, []
                case Graph() as graph:
                    Graph.__init__(graph, "")

    def progress(self, done: float) -> None:
        """The job's `Progress`, which never goes back."""
        self._done = max(self._done, done)
        self._progress(self._done)

    def paced(self, items: Iterable[Item]) -> Iterator[Item]:
        """The nodes, with a chance to cancel before each."""
        for item in items:
            self.progress(0)
            yield item

    def nodes(self) -> Iterator[Node]:
        """All that there are now, each after those that it needs, and before those in its subgraphs."""

        def within(graph: Graph) -> Iterator[Node]:
            for node in dependency_order(graph, self.progress).nodes:
                yield node
                for inner in node.subgraphs:
                    yield from within(inner)

        model = self.model
        return self.paced(
            [node for root in (model.graph, *model.functions, *model.side_graphs) for node in within(root)]
        )

    def count(self, number: int, noun: str, sentence: str) -> None:
        """Report a change, unless there was none. `sentence` has braces for the number and the noun."""
        if number:
            self.changes.append(sentence.format(counted(number, noun)))

    def about(self, node: Node, rest: str) -> Remark:
        """A remark that begins with the node's name."""
        return Remark(f"{names.describe(node)} {rest}", self.originals.get(node))

    def refuse_if(self, blockers: Sequence[Remark]) -> None:
        if blockers:
            raise BlockedError(self.title, blockers)

    def ask(self, library: str, *arguments: object, start: float, end: float) -> Any:
        """Call a function in the child, during which the job gets from `start` to `end`. A failure is a refusal."""
        try:
            return child.call(library, *arguments, progress=portion(self.progress, start, end), patience=_PATIENCE)
        except child.ChildError as error:
            raise BlockedError(self.title, [Remark(str(error))]) from error

    def set_header(self, field: p.HeaderField, new: object) -> None:
        if new != (old := getattr(self.model, field)):
            self.step.do(p.SetHeader(self.model, field, old, new))

    def set_attributes(self, node: Node, attributes: Iterable[Attribute]) -> None:
        self.step.do(p.SetAttributes(node, node.attributes, tuple(attributes)))

    def new_value(self, graph: Graph, name: str) -> Value:
        return Value(names.unique_value_name(self.model, name), graph)

    def new_constant(self, graph: Graph, name: str, tensor: Tensor) -> Value:
        return constants.define(self.step, self.new_value(graph, name), tensor)

    def new_node(
        self, op_type: str, inputs: Sequence[Value], output: Value, position: int, *attributes: Attribute
    ) -> Value:
        """Add a node that gives `output`, at a position in the graph of that."""
        node = Node(names.unique(f"{output.name}_{op_type}", self.model.node_index.has), op_type, "", "", output.graph)
        node.inputs, node.outputs, node.attributes = tuple(inputs), (output,), attributes
        wiring.import_domain(self.step, output.graph, "")
        wiring.add_nodes(self.step, output.graph, [node], position)
        return output

    def set_input(self, node: Node, position: int, value: Value) -> None:
        wiring.set_inputs(self.step, node, (*node.inputs[:position], value, *node.inputs[position + 1 :]))

    def name_apart(self, copies: Iterable[Any], prefix: str = "") -> None:
        """Give new nodes and values names that nothing in the model has. Call it before they are added."""
        values, nodes = self.model.value_index, self.model.node_index
        for kind, index in (Value, values), (Node, nodes):
            fresh = [each for each in copies if isinstance(each, kind) and each.name and each not in index]  # type: ignore[operator]
            given: set[str] = set()
            for each in fresh:
                each.name = names.unique(prefix + each.name, lambda name: name in given or index.has(name))  # noqa: B023
                given.add(each.name)

    def drop_idle(self, values: Iterable[Value | None]) -> None:
        """Remove those that are constants and that nothing needs any more."""
        idle = [value for value in dict.fromkeys(values) if value and not value.needed and self.constant(value)]
        wiring.remove_idle_constants(self.step, idle)
        for value in idle:
            if value.tensor is not None:
                constants.undefine(self.step, value)
                wiring.delist(self.step, value.graph, "inputs", value)

    def constant(self, value: Value | None) -> Tensor | None:
        """The data of a value that is the same on every run: not the default of an input, and not being trained."""
        if value is None or (value in value.graph.inputs and self.model.format_version >= 4):
            return None
        if any(value in graph.mentioned for graph in self.model.side_graphs):
            return None
        return ops.constant_of(self.model, value)


def place_of(node: Node) -> int:
    return node.graph.nodes.position(node)
