"""Turns what the libraries complain of into sentences about the user's model."""

import re

from netwright.analysis.onnx.call import Call
from netwright.analysis.onnx.sizes import Sizes
from netwright.analysis.shapes.types import resized, shapeless
from netwright.ops import Arity
from netwright.ops.specs import parameter_at
from netwright.text import printable, quoted, shorten


def describe_conflict(call: Call, sizes: Sizes, reason: str) -> str:
    types = [str(resized(fact.type, sizes.shown) or "?") for fact in call.given().values()]
    given = shorten(printable(listed(types)), 200) or "its attributes"
    return (call.typed and type_mismatch(call)) or f"{call.operation.name} cannot take {given}: {tidy(reason)}."


def type_mismatch(call: Call) -> str:
    """The first input whose type the operator's spec does not allow, or ""."""
    spec = call.spec
    if spec is None:
        return ""
    bound: dict[str, tuple[str, str]] = {}
    for position, fact in enumerate(call.inputs):
        parameter = parameter_at(spec.inputs, position)
        if fact is None or parameter is None:
            continue
        name, given = quoted(spec.input_name(position)), str(shapeless(fact.type))
        if parameter.types and given not in parameter.types:
            allowed = shorten(listed(list(parameter.types), "or"), 200)
            return f"{spec.name} cannot take {given} as its input {name}; it takes {allowed}."
        first, expected = bound.setdefault(parameter.type_variable, (name, given))
        mixed = parameter.arity is Arity.VARIADIC and bool(spec.domain)  # such lists may hold several types
        if parameter.type_variable and given != expected and not mixed:
            return f"{spec.name} needs {first} and {name} to be of one type, but they are {expected} and {given}."
    return ""


def listed(words: list[str], conjunction: str = "and") -> str:
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def tidy(reason: str) -> str:
    """A library's message as the end of a sentence."""
    text = " ".join(reason.split()).rstrip(". ")
    text = re.sub(r"^[A-Z](?=[a-z]+ )", lambda match: match[0].lower(), text)
    return shorten(printable(text), 300)
