"""The model as it is, and as it was before the step under way."""

from netwright import ops
from netwright.edits import primitives as p
from netwright.edits.history import Step
from netwright.graph import Function, Graph, Model, Node, Tensor, Type, Value
from netwright.ops.catalog import constant_from, editing_rules
from netwright.ops.specs import parameter_at


class State:
    """The model as it is."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.rules = editing_rules(model.format)
        self.unknowable: set[Graph | None] = set()
        """The subgraphs and functions whose lists of outputs do not say what they give in this state."""

    def producer(self, value: Value) -> Node | None:
        return value.producer

    def declared(self, value: Value) -> Type | None:
        return value.declared_type

    def initializer(self, value: Value) -> Tensor | None:
        return value.tensor

    def constant(self, value: Value) -> Tensor | None:
        """None also for an initializer that is only the default of an input."""
        if node := self.producer(value):
            return None if node.inputs else constant_from(self.model, node)
        overridable = value in value.graph.inputs and not self.rules.initializers_are_inputs(self.model)
        return None if overridable else self.initializer(value)

    def stated(self, value: Value) -> Type | None:
        """The type that takes no inference."""
        tensor = self.constant(value)
        if tensor is None and (declared := self.declared(value)):
            return declared
        tensor = tensor or self.initializer(value)
        return tensor.type if tensor else None


class Before(State):
    """Changed nodes are stood in for by copies that have what they had."""

    def __init__(self, step: Step) -> None:
        super().__init__(step.model)
        self._nodes: dict[Node, Node] = {}
        self._producers: dict[Value, Node | None] = {}
        self._tensors: dict[Value, Tensor | None] = {}
        self.types: dict[Value, Type | None] = {}
        self.swapped_outputs: list[tuple[Graph, int, Value | None, Value]] = []
        """Positions among the outputs of subgraphs and functions, with the value that was there and the one that is."""
        self._added: set[Node] = set()
        self._renamed: set[tuple[str, str]] = set()
        for primitive in reversed(step.primitives):
            self._undo(primitive)
        self.types |= step.retyped
        self.alike = step.alike
        touched = (value for value in (*self._tensors, *step.retyped) if not value.dangling and not value.producer)
        self.sources = [value for value in touched if self.mattered(value)]
        """Inputs and initializers whose data or type has changed."""
        changed = [*self._nodes, *(value.producer for value in self._producers if self.mattered(value))]
        present = (node for node in dict.fromkeys(changed) if node and node in self.model.node_index)
        self.suspects = [node for node in present if not self._lacks_input(node)]
        """The nodes whose outputs may be other than they were. One that is still being wired is not judged."""

    def mattered(self, value: Value) -> bool:
        """False for a value that the step made, whose users are judged by what they took in its place."""
        if self.producer(value) or self.initializer(value):
            return True
        awaited = (node for node in value.uses if node not in self._added)
        return any(value in self._nodes.get(node, node).inputs for node in awaited) or (
            value.declared_type is not None and value not in self.types
        )

    def predecessor(self, node: Node) -> Node | None:
        """What gave the outputs that `node` gives now."""
        return next(filter(None, (self.producer(value) for value in node.outputs if value)), None)

    def calls_renamed(self, old: Node, new: Node) -> bool:
        return (old.op_type, new.op_type) in self._renamed

    def _undo(self, primitive: p.Primitive) -> None:
        match primitive:
            case p.SetType(value, old):
                self.types[value] = old
            case p.Rename(Function(), old, new):
                self._renamed.add((old, new))
            case p.SetTensor(value, old):
                self._tensors[value] = old
            case p.SetInputs(node, old):
                self._stand_in(node).inputs = old
            case p.SetAttributes(node, old):
                self._stand_in(node).attributes = old
            case p.SetOperator(node, old):
                stand_in = self._stand_in(node)
                stand_in.op_type, stand_in.domain, stand_in.overload = old
            case p.SetOutputs(node, old, new):
                self._stand_in(node).outputs = old
                self._producers |= {value: None for value in new if value} | {value: node for value in old if value}
            case p.SpliceNodes(_, _, old, new):
                self._added.update(new)
                self._producers |= {value: None for node in new for value in node.outputs if value}
                self._producers |= {value: node for node in old for value in node.outputs if value}
            case p.SpliceValues(graph, "outputs", start, old, new) if graph is not self.model.graph:
                self.unknowable.add(graph)
                for at in range(start, start + len(new) if len(old) == len(new) else len(graph.outputs)):
                    if at < len(graph.outputs):
                        was = old[at - start] if len(old) == len(new) else None
                        self.swapped_outputs.append((graph, at, was, graph.outputs[at]))

    def _stand_in(self, node: Node) -> Node:
        if node not in self._nodes:
            stand_in = self._nodes[node] = Node(node.name, *p.Operator.of(node), node.graph)
            stand_in.inputs, stand_in.outputs, stand_in.attributes = node.inputs, node.outputs, node.attributes
        return self._nodes[node]

    def _lacks_input(self, node: Node) -> bool:
        spec = ops.spec_of(self.model, node) if None in node.inputs else None
        omitted = (parameter_at(spec.inputs, at) for at, value in enumerate(node.inputs) if spec and value is None)
        return any(each and each.arity is not ops.Arity.OPTIONAL for each in omitted)

    def producer(self, value: Value) -> Node | None:
        node = self._producers.get(value, value.producer)
        return node and self._nodes.get(node, node)

    def declared(self, value: Value) -> Type | None:
        return self.types.get(value, value.declared_type)

    def initializer(self, value: Value) -> Tensor | None:
        return self._tensors.get(value, value.tensor)
