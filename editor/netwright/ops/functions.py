"""The spec of a local function, read off its definition."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property

from netwright.graph import Attribute, Function, Kind, Node
from netwright.ops.specs import Arity, AttributeSpec, OperatorSpec, Parameter, Role


class FunctionSpec(OperatorSpec):
    """A snapshot: ask for a new one after the function is edited. A call may leave out any input or attribute."""

    def __init__(self, function: Function, built_in: Callable[[Node], OperatorSpec | None]) -> None:
        super().__init__(function.name, function.domain, 0)
        self.function = function
        self._built_in = built_in

    @property
    def doc(self) -> str:
        return self.function.notes.doc

    @cached_property
    def inputs(self) -> tuple[Parameter, ...]:
        return tuple(Parameter(value.name, Arity.OPTIONAL) for value in self.function.inputs)

    @cached_property
    def outputs(self) -> tuple[Parameter, ...]:
        return tuple(Parameter(value.name, Arity.OPTIONAL) for value in self.function.outputs)

    @property
    def input_counts(self) -> range:
        return range(len(self.function.inputs) + 1)

    @property
    def output_counts(self) -> range:
        return range(len(self.function.outputs) + 1)

    @cached_property
    def attributes(self) -> Mapping[str, AttributeSpec]:
        specs = {name: AttributeSpec(name, Kind.UNKNOWN) for name in self.function.parameters}
        specs |= {each.name: AttributeSpec(each.name, each.kind, default=each.value) for each in self.function.defaults}
        if specs:
            for name, use in self._uses().items():
                if name in specs and specs[name].kind in (use.kind, Kind.UNKNOWN):
                    role = Role.PLAIN if use.role is Role.AXIS else use.role  # not an axis of the call's first input
                    specs[name] = use._replace(name=name, required=False, default=specs[name].default, role=role)
        return specs

    def _uses(self) -> dict[str, AttributeSpec]:
        """A function declares only names. Their kinds and choices are those of the attributes that refer to them."""
        uses: dict[str, AttributeSpec] = {}
        for node in (node for graph in self.function.walk() for node in graph.nodes):
            for attribute in node.attributes:
                if attribute.reference and attribute.reference not in uses:
                    spec = self._built_in(node)
                    formal = spec.attributes.get(attribute.name) if spec else None
                    uses[attribute.reference] = formal or AttributeSpec(attribute.name, attribute.kind)
        return uses


def with_references_resolved(attributes: Iterable[Attribute], passed: Mapping[str, Attribute]) -> tuple[Attribute, ...]:
    """Those of a node in a function, for one call. A reference to one that is not passed leaves it unset."""
    return tuple(
        replace(passed[each.reference], name=each.name) if each.reference else each
        for each in attributes
        if not each.reference or each.reference in passed
    )
