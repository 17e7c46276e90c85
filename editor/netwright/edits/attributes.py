"""Setting and unsetting the attributes of a node."""

from netwright import ops
from netwright.edits.history import Step
from netwright.edits.names import describe
from netwright.edits.primitives import SetAttributes
from netwright.errors import EditError
from netwright.graph import Attribute, Kind, Node
from netwright.text import printable, shorten


def set_attribute(step: Step, node: Node, name: str, value: object, kind: Kind | None = None) -> None:
    """The attribute keeps its place among the others. Where an invalid node repeats it, one is left."""
    new = ops.make_attribute(step.model, node, name, value, kind)
    old = [each for each in node.attributes if each.name == name]
    if len(old) == 1 and _same(old[0], new):
        return
    if any(each.kind.item is Kind.GRAPH and each.items for each in (*old, new)):
        raise EditError(f"{describe(node)}: the graph in {printable(name)} is edited in place, not replaced.")
    others = [each for each in node.attributes if each.name != name]
    position = next((index for index, each in enumerate(node.attributes) if each.name == name), len(others))
    step.label = f"Set {printable(name)}{_shown(new)} on {describe(node)}"
    _replace(step, node, (*others[:position], new, *others[position:]))


def unset_attribute(step: Step, node: Node, name: str) -> None:
    """Back to the operator's default, which is not the same as setting the default."""
    old = node.attribute(name)
    if old is None:
        return
    spec = ops.spec_of(step.model, node)
    if spec and name in spec.attributes and spec.attributes[name].required:
        raise EditError(f"{printable(node.op_type)}.{printable(name)} is required, so it cannot be unset.")
    if old.kind.item is Kind.GRAPH and old.items:
        raise EditError(f"{describe(node)}: the graph in {printable(name)} is edited in place, not removed.")
    step.label = f"Unset {printable(name)} on {describe(node)}"
    _replace(step, node, tuple(each for each in node.attributes if each.name != name))


def _replace(step: Step, node: Node, attributes: tuple[Attribute, ...]) -> None:
    step.do(SetAttributes(node, node.attributes, attributes))


def _same(old: Attribute, new: Attribute) -> bool:
    if new.kind.item is Kind.FLOAT:  # -0.0 differs from 0.0, and NaN is NaN
        return (old.kind, old.reference, repr(old.value)) == (new.kind, new.reference, repr(new.value))
    return old == new


def _shown(attribute: Attribute) -> str:
    if attribute.kind.item not in (Kind.INT, Kind.FLOAT, Kind.STRING):
        return ""
    items = ", ".join(f"{item:.7g}" if isinstance(item, float) else str(item) for item in attribute.items[:20])
    return " = " + shorten(printable(f"[{items}]" if attribute.kind.is_list else items), 32)
