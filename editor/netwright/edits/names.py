"""Naming nodes, values and graphs."""

from collections.abc import Callable, Container

from netwright.edits.history import Step
from netwright.edits.primitives import Operator, Rename, SetOperator
from netwright.errors import EditError
from netwright.graph import Function, Graph, Model, Node, Value
from netwright.text import counted, printable, quoted


def describe(node: Node) -> str:
    """A node as it stands in a label or a message."""
    name = node.name or next((value.name for value in node.outputs if value), "")
    return f"{printable(node.op_type)} {quoted(name)}" if name else printable(node.op_type)


def describe_all(nodes: list[Node]) -> str:
    return describe(nodes[0]) if len(nodes) == 1 else counted(len(nodes), "node")


def unique(base: str, is_taken: Callable[[str], bool]) -> str:
    """`base`, or it with a number. Doubling and halving find a free one among thousands in a few tries."""
    if not is_taken(base):
        return base
    taken, free = 0, 1
    while is_taken(f"{base}_{free}"):
        taken, free = free, free * 2
    while free - taken > 1:
        middle = (taken + free) // 2
        taken, free = (middle, free) if is_taken(f"{base}_{middle}") else (taken, middle)
    return f"{base}_{free}"


def unique_value_name(model: Model, base: str, reserved: Container[str] = ()) -> str:
    return unique(base or "value", lambda name: name in reserved or model.value_index.has(name))


def rename(step: Step, element: Node | Value | Graph, name: str) -> None:
    """Uses hold the value and not its name, so the new name reaches every mention."""
    if name == element.name:
        return
    check_text(name)
    if isinstance(element, Node):
        check_node_name(step.model, element.graph, name)
        step.label = f"Rename {describe(element)} to {quoted(name)}" if name else f"Unname {describe(element)}"
    else:
        if isinstance(element, Value):
            check_value_name(step.model, element.graph, name)
        elif not name:
            raise EditError("A graph needs a name.")
        elif isinstance(element, Function):
            _rename_calls(step, element, name)
        step.label = f"Rename {quoted(element.name)} to {quoted(name)}"
    step.do(Rename(element, element.name, name))


def _rename_calls(step: Step, function: Function, name: str) -> None:
    called = Operator(name, function.domain, function.overload)
    if step.model.function_of(Node("", *called, function)):
        raise EditError(f"Another function is already named {quoted(name)}.")
    for call in step.model.callers_of(function):
        step.do(SetOperator(call, Operator.of(call), called))


def check_text(text: object, noun: str = "name") -> None:
    if not isinstance(text, str):
        raise EditError(f"A {noun} is text, not {type(text).__name__}.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise EditError(f"The {noun} {quoted(text)} is not valid Unicode.") from None


def check_node_name(model: Model, graph: Graph, name: str) -> None:
    if name and any(other.graph is graph for other in model.node_index.named(name)):
        raise EditError(f"Another node is already named {quoted(name)}, and runtimes refuse that.")


def check_value_name(model: Model, graph: Graph, name: str) -> None:
    if not name:
        raise EditError("A value needs a name.")
    for other in model.value_index.named(name):
        if other.graph is graph:
            raise EditError(f"Another value is already named {quoted(name)}.")
        if other.graph.is_within(graph) or graph.is_within(other.graph):
            raise EditError(
                f"The graph {quoted(other.graph.name)} has a value named {quoted(name)}, and the two would clash."
            )
