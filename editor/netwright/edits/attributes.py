"""Setting and unsetting the attributes of a node."""

from array import array
from collections.abc import Sequence

from netwright import ops
from netwright.edits.fingerprints import note_replaced
from netwright.edits.history import Step
from netwright.edits.names import describe, describe_all
from netwright.edits.primitives import SetAttributes
from netwright.errors import EditError
from netwright.graph import Attribute, Kind, Node
from netwright.text import printable, shorten


def set_attribute(step: Step, node: Node | Sequence[Node], name: str, value: object, kind: Kind | None = None) -> None:
    changed = [each for each in step.through(_listed(node)) if _set(step, each, name, value, kind)]
    if changed and (new := changed[0].attribute(name)):
        step.label = f"Set {printable(name)}{_shown(new)} on {describe_all(changed)}"


def unset_attribute(step: Step, node: Node | Sequence[Node], name: str) -> None:
    """Back to the operator's default, which is not the same as setting the default."""
    changed = [each for each in step.through(_listed(node)) if _unset(step, each, name)]
    if changed:
        step.label = f"Unset {printable(name)} on {describe_all(changed)}"


def _listed(node: Node | Sequence[Node]) -> Sequence[Node]:
    return [node] if isinstance(node, Node) else node


def _set(step: Step, node: Node, name: str, value: object, kind: Kind | None) -> bool:
    """The attribute keeps its place among the others. Where an invalid node repeats it, one is left."""
    new = ops.make_attribute(step.model, node, name, value, kind)
    old = [each for each in node.attributes if each.name == name]
    if len(old) == 1 and _same(old[0], new):
        return False
    if any(each.graphs for each in (*old, new)):
        raise EditError(f"{describe(node)}: the graph in {printable(name)} is edited in place, not replaced.")
    others = [each for each in node.attributes if each.name != name]
    position = next((index for index, each in enumerate(node.attributes) if each.name == name), len(others))
    _replace(step, node, (*others[:position], new, *others[position:]))
    return True


def _unset(step: Step, node: Node, name: str) -> bool:
    old = node.attribute(name)
    if old is None:
        return False
    spec = ops.spec_of(step.model, node)
    if spec and name in spec.attributes and spec.attributes[name].required:
        raise EditError(f"{printable(node.op_type)}.{printable(name)} is required, so it cannot be unset.")
    if old.graphs:
        raise EditError(f"{describe(node)}: the graph in {printable(name)} is edited in place, not removed.")
    _replace(step, node, tuple(each for each in node.attributes if each.name != name))
    return True


def _replace(step: Step, node: Node, attributes: tuple[Attribute, ...]) -> None:
    for value in node.outputs[:1]:
        if value and (tensor := ops.constant_of(step.model, value)):
            note_replaced(step, value, tensor)
    step.do(SetAttributes(node, node.attributes, attributes))


def _same(old: Attribute, new: Attribute) -> bool:
    if old.kind is new.kind and new.kind.item is Kind.FLOAT:  # -0.0 differs from 0.0, and NaN is NaN
        return old.reference == new.reference and array("d", old.items).tobytes() == array("d", new.items).tobytes()
    return old == new


def _shown(attribute: Attribute) -> str:
    if attribute.kind.item not in (Kind.INT, Kind.FLOAT, Kind.STRING):
        return ""
    items = ", ".join(f"{item:.7g}" if isinstance(item, float) else str(item) for item in attribute.items[:20])
    return " = " + shorten(printable(f"[{items}]" if attribute.kind.is_list else items), 32)
