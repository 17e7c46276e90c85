"""Finds what is known about a node's operator, in the table of its model's format."""

import importlib
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Protocol, cast

from netwright.graph import Element, Graph, Model, Node, Opsets, Tensor, Value
from netwright.ops.functions import FunctionSpec
from netwright.ops.rules import EditingRules
from netwright.ops.specs import Category, OperatorSpec
from netwright.ops.traits import Trait
from netwright.ops.work import Sizes, Work


class OperatorTable(Protocol):
    """What the module of each format offers."""

    UNSUPPORTED: Mapping[str, str]
    """Why the format rules a command out, by its name, with `node`, `value` or `graph` after it if only for those."""

    def find(self, domain: str, name: str, opsets: Opsets) -> OperatorSpec | None: ...

    def available(self, opsets: Opsets) -> Iterable[OperatorSpec]: ...

    def category(self, domain: str, name: str) -> Category | None: ...

    def constant(self, node: Node) -> Tensor | None: ...

    def fused(self, node: Node) -> str: ...

    def trait(self, node: Node) -> Trait | None: ...

    def work(self, node: Node, sizes: Sizes) -> Work | None: ...


@cache
def _table(format: str) -> OperatorTable:
    return cast(OperatorTable, importlib.import_module(f"{__package__}.{format}"))


@cache
def editing_rules(format: str) -> EditingRules:
    return cast(EditingRules, importlib.import_module(f"{__package__}.{format}.editing"))


def _built_in(model: Model, node: Node) -> OperatorSpec | None:
    return _table(model.format).find(node.domain, node.op_type, model.opsets_of(node.graph))


def spec_of(model: Model, node: Node) -> OperatorSpec | None:
    """The spec at the opset in force where `node` is, or None for an unknown operator.

    As in runtimes, a built-in operator wins over a local function of the same domain and name.
    """
    if spec := _built_in(model, node):
        return spec
    function = model.function_of(node)
    return None if function is None else FunctionSpec(function, lambda inner: _built_in(model, inner))


def all_specs(model: Model) -> list[OperatorSpec]:
    """The operators to offer for a new node, without deprecated ones, and then the model's own functions."""
    functions = [FunctionSpec(function, lambda inner: _built_in(model, inner)) for function in model.functions]
    return [*_table(model.format).available(model.opsets), *functions]


def category_of(model: Model, node: Node) -> Category:
    if category := _table(model.format).category(node.domain, node.op_type):
        return category
    return Category.CONTROL if node.subgraphs or model.function_of(node) else Category.OTHER


def constant_of(model: Model, value: Value) -> Tensor | None:
    """The tensor of an initializer, or the one that a constant node yields. Reads none of its data."""
    if value.producer is None:
        return value.tensor
    return constant_from(model, value.producer)


def constant_from(model: Model, node: Node) -> Tensor | None:
    return _table(model.format).constant(node)


def trait_of(model: Model, node: Node) -> Trait | None:
    return _table(model.format).trait(node)


def work_of(model: Model, node: Node, sizes: Sizes) -> Work | None:
    """None for an operator that is not built in."""
    return _table(model.format).work(node, sizes)


def fused_into(model: Model, node: Node) -> str:
    """The name of the activation that the node applies to its result, or "" if it has none."""
    return _table(model.format).fused(node)


def unsupported(model: Model, command: str, subject: Element | None = None) -> str:
    """Why the model's format rules out the command of this name, on `subject` if one is given, or else ""."""
    reasons = _table(model.format).UNSUPPORTED
    noun = next((kind.__name__.lower() for kind in (Node, Value, Graph) if isinstance(subject, kind)), "")
    return reasons.get(command) or reasons.get(f"{command} {noun}", "")
