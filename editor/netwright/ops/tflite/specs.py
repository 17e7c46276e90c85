"""The specs of the built-in operators."""

from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from typing import Any, TypeVar

from netwright.graph import Kind, Node, Opsets
from netwright.ops.specs import UNBOUNDED, Arity, AttributeSpec, Category, OperatorSpec, Parameter, Role
from netwright.ops.tflite import schema

CUSTOM = "custom"
"""The domain of the operators that are not built in."""
OPTION_UNIONS = {"builtin_options": "BuiltinOptions", "builtin_options_2": "BuiltinOptions2"}
RAW_OPTIONS = "custom_options"
"""The attribute of a custom operator whose options are not a flexbuffer."""
FLEXIBLE = "composite_attributes"
"""The option that is a flexbuffer. Each of its entries is an attribute, named after both."""

Entry = TypeVar("Entry")

_RETIRED = ("new_height", "new_width")
_ARITIES = {"?": Arity.OPTIONAL, "*": Arity.VARIADIC}


def by_name(table: Mapping[str, Entry]) -> dict[str, Entry]:
    """A table whose keys are several names each."""
    return {name: entry for names, entry in table.items() for name in names.split()}


@cache
def subgraph_options() -> dict[str, str]:
    """The options that hold indices of subgraphs, each with the name of the attribute that holds the graphs."""
    return dict(schema.resource("operators")["subgraphs"])


@cache
def _signatures() -> dict[str, tuple[Category, str]]:
    families = schema.resource("operators")["signatures"].items()
    return {name: (Category(family), text) for family, table in families for name, text in by_name(table).items()}


@cache
def _option_tables() -> dict[str, str]:
    tables = {name.lower(): name for union in OPTION_UNIONS.values() for name in schema.variants(union)}
    named_alike = {name: tables.get(f"{name.replace('_', '').lower()}options", "") for name in _signatures()}
    return named_alike | by_name(schema.resource("operators")["options"])


def options_table(operator: str) -> str:
    """The name of the table that holds the operator's options, or "" if it has none."""
    return _option_tables().get(operator, "")


@cache
def option_specs(table: str) -> dict[str, AttributeSpec]:
    """By the name of the field."""
    return {field.name: _option_spec(table, field) for field in schema.fields(table) if field.name not in _RETIRED}


def _option_spec(table: str, field: schema.Field) -> AttributeSpec:
    extras = schema.resource("operators")
    if field.name in extras["subgraphs"]:
        kind = Kind.GRAPHS if field.is_vector else Kind.GRAPH
        return AttributeSpec(extras["subgraphs"][field.name], kind, not field.is_vector, alternative=field.name)
    if not field.code:
        return AttributeSpec(field.name, Kind.TENSOR if field.type == "bytes" else Kind.STRING)
    if names := schema.members(field.type):
        role = Role.DTYPE if field.type == "TensorType" else Role.PLAIN
        spec = AttributeSpec(field.name, Kind.STRING, default=names[field.default], role=role)
        spec = spec._replace(choices={name: name for name in names})
    elif field.type == "float32":
        spec = AttributeSpec(field.name, Kind.FLOAT, default=float(field.default))
    elif field.type == "bool":
        spec = AttributeSpec(field.name, Kind.INT, default=field.default, role=Role.BOOL, minimum=0, maximum=1)
    elif field.name in extras["positive"]["fields"].split():
        spec = AttributeSpec(field.name, Kind.INT, default=1, minimum=1, maximum=2**31 - 1)
    else:
        low, high = (-(2**31), 2**31 - 1) if field.type == "int32" else (None, None)
        spec = AttributeSpec(field.name, Kind.INT, default=field.default, minimum=low, maximum=high)
    if field.is_vector:
        return spec._replace(kind=Kind(f"{spec.kind.value}s"), default=None, role=Role.PLAIN)
    return spec._replace(default=extras["defaults"].get(f"{table}.{field.name}", spec.default))


class BuiltinSpec(OperatorSpec):
    """It has no version, since all versions of an operator share one table of options."""

    def __init__(self, name: str) -> None:
        super().__init__(name, "", 0)
        self._inputs, self._outputs = map(_parameters, _signatures()[name][1].split(">"))

    @property
    def doc(self) -> str:
        return ""

    @property
    def inputs(self) -> tuple[Parameter, ...]:
        return self._inputs

    @property
    def outputs(self) -> tuple[Parameter, ...]:
        return self._outputs

    @cached_property
    def attributes(self) -> Mapping[str, AttributeSpec]:
        return {spec.name: spec for spec in option_specs(options_table(self.name)).values()}

    @property
    def input_counts(self) -> range:
        return _counts(self._inputs, 0 if category("", self.name) is Category.CONTROL else 1)

    @property
    def output_counts(self) -> range:
        return _counts(self._outputs, 0 if category("", self.name) is Category.CONTROL else 1)

    def takes_unlisted(self, name: str) -> bool:
        """The index of a subgraph that several operators share, or an entry of a flexbuffer."""
        options = option_specs(options_table(self.name))
        return (name in options and name in subgraph_options()) or (
            FLEXIBLE in options and name.startswith(f"{FLEXIBLE}.")
        )


def _parameters(text: str) -> tuple[Parameter, ...]:
    return tuple(_parameter(word.rstrip("?*"), _ARITIES.get(word[-1], Arity.SINGLE)) for word in text.split())


def _parameter(name: str, arity: Arity) -> Parameter:
    """Its types decide what a typed number becomes."""
    kinds = schema.resource("operators")["parameters"]
    types = ("int32",) if name in kinds["indices"].split() else ()
    return Parameter(name, arity, types, "T" if name in kinds["alike"].split() else "")


def _counts(parameters: tuple[Parameter, ...], fewest_variadic: int) -> range:
    if parameters and parameters[-1].arity is Arity.VARIADIC:
        return range(len(parameters) - 1 + fewest_variadic, UNBOUNDED)
    needed = [count for count, each in enumerate(parameters, 1) if each.arity is Arity.SINGLE]
    return range(max(needed, default=0), len(parameters) + 1)


def option(node: Node, name: str) -> Any:
    """The value in force, or None if the operator has no such option."""
    spec = option_specs(options_table(node.op_type)).get(name)
    attribute = node.attribute(name)
    return attribute.value if attribute else spec and spec.default


_spec = cache(BuiltinSpec)


def find(domain: str, name: str, opsets: Opsets = ()) -> OperatorSpec | None:
    return _spec(name) if not domain and name in _signatures() else None


def available(opsets: Opsets) -> Iterable[OperatorSpec]:
    return map(_spec, sorted(_signatures()))


def category(domain: str, name: str) -> Category | None:
    return _signatures()[name][0] if not domain and name in _signatures() else None
