"""Holds a value to the choices and the range of its attribute, and words what is expected."""

from collections.abc import Iterable
from typing import Any

from netwright.graph import Kind
from netwright.ops.specs import AttributeSpec, Role
from netwright.text import printable, quoted, shorten

_NOUNS = {
    Kind.INT: "integer",
    Kind.FLOAT: "number",
    Kind.STRING: "string",
    Kind.TENSOR: "tensor",
    Kind.SPARSE_TENSOR: "sparse tensor",
    Kind.GRAPH: "graph",
    Kind.TYPE: "type",
    Kind.UNKNOWN: "value",
}


def describe_kind(kind: Kind) -> str:
    """`an integer`, `a list of numbers`."""
    noun = _NOUNS[kind.item]
    return f"a list of {noun}s" if kind.is_list else f"{'an' if kind is Kind.INT else 'a'} {noun}"


def expectation(spec: AttributeSpec) -> str:
    """`a list of integers of at least 1`, `one of up, down, nearest`."""
    if spec.choices and spec.exhaustive:
        labels = ", ".join(spec.choices.values())
        return f"a list with items among {labels}" if spec.kind.is_list else f"one of {labels}"
    if spec.role is Role.BOOL:
        return "true or false"
    if spec.minimum is None:
        return describe_kind(spec.kind)
    bounds = f"of at least {spec.minimum}" if spec.maximum is None else f"from {spec.minimum} to {spec.maximum}"
    return f"{describe_kind(spec.kind)} {bounds}"


def refusal(operator: str, spec: AttributeSpec, cause: str) -> str:
    """The sentence for any wrong value: the operator, the attribute, what is expected, and what is wrong."""
    return f"{qualified(operator, spec.name)} expects {expectation(spec)}, but {cause}."


def qualified(operator: str, attribute: str) -> str:
    """`Conv.strides`."""
    return f"{shorten(printable(operator), 60)}.{shorten(printable(attribute), 60)}"


def objection(spec: AttributeSpec, items: tuple[Any, ...]) -> str:
    """Why `items`, which are of the right kind, are not allowed, or "" if they are."""
    if spec.choices and spec.exhaustive:
        allowed = set(_folded(spec, [*spec.choices, *spec.tolerated]))
        distinct = sorted(set(items))
        for item, folded in zip(distinct, _folded(spec, distinct), strict=True):
            if folded not in allowed:
                return f"got {quoted(item) if isinstance(item, str) else item}"
    if items and spec.minimum is not None and (lowest := min(items)) < spec.minimum:
        return f"got {lowest}"
    if items and spec.maximum is not None and (highest := max(items)) > spec.maximum:
        return f"got {highest}"
    return ""


def _folded(spec: AttributeSpec, items: Iterable[Any]) -> Iterable[Any]:
    return map(str.lower, items) if spec.ignore_case else items
