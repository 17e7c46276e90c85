"""Finds where a node departs from its operator's spec."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from netwright.graph import Attribute, Kind, Model, Node, Value
from netwright.ops.catalog import spec_of
from netwright.ops.constraints import describe_kind, expectation, objection, qualified, refusal
from netwright.ops.specs import UNBOUNDED, Arity, OperatorSpec, Parameter
from netwright.text import counted, printable, quoted, shorten


class Violation(NamedTuple):
    message: str
    attribute: str = ""
    """The name of the attribute at fault, if one is."""


def check_node(model: Model, node: Node) -> list[Violation]:
    """Everything that is wrong with the node's counts and attributes. An unknown operator has no violations."""
    spec = spec_of(model, node)
    if spec is None:
        return []
    return [
        *_check_values(spec, "input", node.inputs, spec.inputs, spec.input_counts),
        *_check_values(spec, "output", node.outputs, spec.outputs, spec.output_counts),
        *_check_attributes(spec, node.attributes),
    ]


def unknown_attribute(spec: OperatorSpec, name: str) -> str:
    """The sentence for an attribute that the operator does not take."""
    version = f" in version {spec.since_version}" if spec.since_version else ""
    if any(parameter.name == name for parameter in spec.inputs):
        advice = "it is an input there"
    else:
        advice = f"it takes {shorten(printable(', '.join(spec.attributes)), 300) or 'none'}"
    return f"{_title(spec)} has no attribute {quoted(name)}{version}; {advice}."


def _title(spec: OperatorSpec) -> str:
    return shorten(printable(spec.name), 60)


def _check_values(
    spec: OperatorSpec, noun: str, values: tuple[Value | None, ...], formal: tuple[Parameter, ...], counts: range
) -> Iterator[Violation]:
    if len(values) not in counts:
        yield Violation(f"{_title(spec)} expects {_describe_counts(counts, noun)}, but has {len(values):,}.")
    for value, parameter in zip(values, formal, strict=False):
        if value is None and parameter.arity is Arity.SINGLE:
            yield Violation(f"{_title(spec)} needs its {noun} {quoted(parameter.name)}, which is omitted.")


def _describe_counts(counts: range, noun: str) -> str:
    if counts.stop >= UNBOUNDED:
        return f"at least {counted(counts.start, noun)}"
    most = counted(counts[-1], noun)
    return most if len(counts) == 1 else f"{counts.start} to {most}"


def _check_attributes(spec: OperatorSpec, attributes: tuple[Attribute, ...]) -> Iterator[Violation]:
    times = Counter(attribute.name for attribute in attributes)
    for name, attribute in {each.name: each for each in attributes}.items():
        if times[name] > 1:
            yield Violation(f"{qualified(spec.name, name)} is set {times[name]} times, but may be set once.", name)
        if message := _fault(spec, attribute):
            yield Violation(message, name)
    for name, formal in spec.attributes.items():
        if formal.required and name not in times and formal.alternative not in times:
            yield Violation(f"{qualified(spec.name, name)} is required, and expects {expectation(formal)}.", name)


def _fault(spec: OperatorSpec, attribute: Attribute) -> str:
    formal = spec.attributes.get(attribute.name)
    if formal is None:
        return "" if spec.takes_unlisted(attribute.name) else unknown_attribute(spec, attribute.name)
    if formal.kind is Kind.UNKNOWN or (attribute.reference and attribute.kind is Kind.UNKNOWN):
        return ""
    if attribute.kind is not formal.kind:
        stored = "an unknown kind" if attribute.kind is Kind.UNKNOWN else describe_kind(attribute.kind)
        return refusal(spec.name, formal, f"is stored as {stored}")
    cause = objection(formal, attribute.items)
    return cause and refusal(spec.name, formal, cause)
