"""Pairs the inputs and the outputs of two models: by name, or else by type and order."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache

from netwright.analysis.diff.pairing import pairs_in_turn
from netwright.graph import Graph, Node, TensorType, Type, Value

Ports = list[tuple[Value, Value]]
"""Each old one with its new one, in the order of the new."""

_MOSTLY = 0.9


def pair_ports(old: Graph, new: Graph, former_names: Mapping[Value, str] | None) -> tuple[Ports, Ports]:
    """The inputs and the outputs. With `former_names`, names are known to be reliable."""
    stable_names, kind = cache(lambda: _stable_names(old, new)), cache(_kind)

    def pair(olds: Sequence[Value], news: Sequence[Value]) -> Ports:
        olds, news = list(dict.fromkeys(olds)), list(dict.fromkeys(news))
        before, after = {value.name for value in olds}, {value.name for value in news}
        name: Callable[[Value], Hashable] = _name
        if former_names is not None:
            return pairs_in_turn(olds, news, lambda value: former_names.get(value, value.name), name)
        if before != after and (stable := stable_names()):
            # One that the other model has as an inner value is where a model was cut or extended; it was not renamed.
            inner = stable - (before & after)
            olds, news = ([value for value in side if value.name not in inner] for side in (olds, news))
        elif before != after and len(olds) == len(news):
            name = _name_unless_numbered
        return pairs_in_turn(olds, news, name, lambda value: kind(value.type), lambda _: len(olds) == len(news) or None)

    return pair(old.inputs, new.inputs), pair(old.outputs, new.outputs)


def _name(value: Value) -> str:
    return value.name


def _name_unless_numbered(value: Value) -> str | None:
    return None if value.name[-1:].isdigit() else value.name


def _kind(type: Type | None) -> Hashable:
    if not isinstance(type, TensorType):
        return type.__class__.__name__
    return type.dtype, type.shape and tuple(dim if isinstance(dim, int) else None for dim in type.shape)


def _stable_names(old: Graph, new: Graph) -> set[str]:
    """The names that both graphs have, if those mean the same in both, as they do unless one was exported anew."""

    def meaning(node: Node) -> Hashable:
        return node.op_type, *[value and value.name for value in node.inputs]

    before, after = (
        {value.name: node for node in each.nodes for value in node.outputs if value} for each in (old, new)
    )
    shared = before.keys() & after.keys()
    if not shared or sum(meaning(before[name]) == meaning(after[name]) for name in shared) < _MOSTLY * len(shared):
        return set()
    return {value.name for value in old.values()} & {value.name for value in new.values()}
