"""Presents a schema of onnx or of onnxruntime, whose classes are nearly alike, as an `OperatorSpec`."""

import inspect
import re
from collections.abc import Mapping
from functools import cache, cached_property
from typing import Any

from onnx import AttributeProto, TensorProto, helper

from netwright.graph import DTYPES, Kind
from netwright.ops.onnx import table
from netwright.ops.specs import Arity, AttributeSpec, OperatorSpec, Parameter, Role


class SchemaSpec(OperatorSpec):
    """`outdated` says that the model's opset is newer than the installed onnx, so this may not be the whole truth."""

    def __init__(self, schema: Any, outdated: bool) -> None:
        super().__init__(schema.name, schema.domain, schema.since_version, schema.deprecated)
        self._schema = schema
        self._outdated = outdated

    @cached_property
    def doc(self) -> str:
        return _tidy(self._schema.doc)

    @cached_property
    def inputs(self) -> tuple[Parameter, ...]:
        return tuple(map(self._parameter, self._schema.inputs))

    @cached_property
    def outputs(self) -> tuple[Parameter, ...]:
        return tuple(map(self._parameter, self._schema.outputs))

    @cached_property
    def input_counts(self) -> range:
        return range(self._schema.min_input, self._schema.max_input + 1)

    @cached_property
    def output_counts(self) -> range:
        return range(self._schema.min_output, self._schema.max_output + 1)

    @cached_property
    def attributes(self) -> Mapping[str, AttributeSpec]:
        specs = map(self._attribute, self._schema.attributes.values())
        return {spec.name: spec for spec in sorted(specs, key=lambda spec: (not spec.required, spec.name))}

    def takes_unlisted(self, name: str) -> bool:
        # ONNX leaves names that start with two underscores to implementations.
        return self._outdated or name.startswith("__") or table.takes_any_attribute(self.name)

    def _parameter(self, formal: Any) -> Parameter:
        spelt = formal.type_str if hasattr(formal, "type_str") else formal.typeStr
        types = tuple(sorted(map(_type_name, formal.types)))
        variable = "" if "(" in spelt else spelt
        is_vector = not {formal.name, f"{self.name}.{formal.name}"}.isdisjoint(table.read("effects")["vectors"].split())
        arity = Arity[formal.option.name.upper()]
        return Parameter(formal.name, arity, types, variable, formal.description or "", is_vector)

    def _attribute(self, formal: Any) -> AttributeSpec:
        kind = Kind[AttributeProto.AttributeType.Name(formal.type.value).replace("_PROTO", "")]
        default = _default(AttributeProto.FromString(formal._default_value))  # onnxruntime has no public name for it
        spec = AttributeSpec(formal.name, kind, formal.required, default, _tidy(formal.description))
        rule = table.rule_for(self.name, self.since_version, formal.name)
        role = Role(rule.get("role", "plain"))
        choices = self._dtype_choices(spec, rule) if role is Role.DTYPE else _choices(kind, rule.get("choices", ()))
        return spec._replace(
            role=role,
            choices=choices,
            tolerated=frozenset(rule.get("tolerated", ())),
            exhaustive=rule.get("exhaustive", True) and not self._outdated,
            ignore_case=rule.get("ignore_case", False),
            minimum=rule.get("minimum"),
            maximum=rule.get("maximum"),
        )

    def _dtype_choices(self, spec: AttributeSpec, rule: table.Rule) -> dict[int | str, str]:
        allowed = set(re.findall(r"\w+", " ".join(self.outputs[0].types))) if rule.get("of_output") else DTYPES
        codes = {dtype_name(code): code for code in TensorProto.DataType.values() if code}
        choices: dict[int | str, str] = {0: "automatic"} if spec.default == 0 else {}
        for dtype in DTYPES:
            if dtype in allowed and dtype in codes:
                choices[codes[dtype] if spec.kind is Kind.INT else TensorProto.DataType.Name(codes[dtype])] = dtype
        return choices


def _choices(kind: Kind, labels: list[str]) -> dict[int | str, str]:
    """The choices of an integer are numbered from 0."""
    return dict(enumerate(labels)) if kind.item is Kind.INT else {label: label for label in labels}


def _tidy(doc: str | None) -> str:
    return inspect.cleandoc(doc or "")


def _default(proto: AttributeProto) -> Any:
    value = helper.get_attribute_value(proto)
    if isinstance(value, list):
        return tuple(item.decode() if isinstance(item, bytes) else item for item in value)
    return value.decode() if isinstance(value, bytes) else value


@cache
def dtype_name(code: int) -> str:
    return helper.tensor_dtype_to_np_dtype(code).name.replace("object", "string")


@cache
def _type_name(spelt: str) -> str:
    """`seq(map(int64,tensor(float)))` as `sequence<map<int64, float32>>`."""
    outer, _, inner = spelt.removesuffix(")").partition("(")
    if not inner:
        known = outer.upper() in TensorProto.DataType.keys()  # noqa: SIM118 (it is no dict)
        return dtype_name(TensorProto.DataType.Value(outer.upper())) if known else outer
    if outer == "tensor":
        return _type_name(inner)
    parts = inner.split(",", 1) if outer == "map" else [inner]
    name = {"seq": "sequence", "sparse_tensor": "sparse"}.get(outer, outer)
    return f"{name}<{', '.join(_type_name(part.strip()) for part in parts)}>"
