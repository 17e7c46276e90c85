"""Signatures: renaming them and their entries, and keeping them in step with the inputs and outputs of their graphs."""

from collections.abc import Sequence
from typing import Literal

from netwright.edits import names
from netwright.edits import primitives as p
from netwright.edits.history import Step
from netwright.errors import EditError, NotFoundError
from netwright.graph import Model, Signature, Value
from netwright.graph.listing import Aliases
from netwright.text import quoted

Side = Literal["inputs", "outputs"]


def rename_signature(step: Step, key: str, name: str) -> None:
    old = _find(step.model, key)
    _check_name(name, [each.key for each in step.model.signatures if each is not old], "signature")
    step.label = f"Rename the signature {quoted(key)} to {quoted(name)}"
    _replace(step, old, old._replace(key=name))


def rename_signature_entry(step: Step, key: str, entry: str, name: str, side: Side | None = None) -> None:
    old = _find(step.model, key)
    sides: list[Side] = [
        each for each in ("inputs", "outputs") if side in (None, each) and entry in dict(getattr(old, each))
    ]
    if len(sides) != 1:
        how = "both an input and an output named {}; say which side" if sides else "no entry named {}"
        raise NotFoundError(f"The signature {quoted(key)} has {how.format(quoted(str(entry)))}.")
    aliases = list(getattr(old, sides[0]))
    at = [alias for alias, _ in aliases].index(entry)
    _check_name(name, [alias for alias, _ in aliases[:at] + aliases[at + 1 :]], f"of its {sides[0]}")
    aliases[at] = name, aliases[at][1]
    step.label = f"Rename {quoted(entry)} to {quoted(name)} in the signature {quoted(key)}"
    _replace(step, old, _with(old, sides[0], tuple(aliases)))


def follow_interfaces(step: Step) -> None:
    """A value that takes the place of another takes its entry too, so that callers need no change."""
    for change in (
        [each for each in step.primitives if isinstance(each, p.SpliceValues)] if step.model.signatures else ()
    ):
        for old in step.model.signatures:
            if old.graph is change.graph and (change.role == "inputs" or change.role == "outputs"):
                _replace(
                    step, old, _with(old, change.role, _spliced(getattr(old, change.role), change.old, change.new))
                )


def for_part(signature: Signature, inputs: Sequence[Value], outputs: Sequence[Value]) -> Signature:
    """The signature of a part of its graph."""

    def aliases(old: Aliases, ports: Sequence[Value]) -> Aliases:
        return _spliced(_spliced(old, [value for _, value in old if value not in ports], ()), (), ports)

    return signature._replace(inputs=aliases(signature.inputs, inputs), outputs=aliases(signature.outputs, outputs))


def _spliced(aliases: Aliases, old: Sequence[Value], new: Sequence[Value]) -> Aliases:
    gone, come = [each for each in old if each not in new], [each for each in new if each not in old]
    if len(gone) == len(come):
        successors = dict(zip(gone, come, strict=True))
        return tuple((name, successors.get(value, value)) for name, value in aliases)
    kept = [(name, value) for name, value in aliases if value not in gone]
    for value in come:
        if all(value is not each for _, each in kept):
            kept.append((names.unique(value.name or "value", dict(kept).__contains__), value))
    return tuple(kept)


def _find(model: Model, key: str) -> Signature:
    found = next((each for each in model.signatures if each.key == key), None)
    if found is None:
        raise NotFoundError(f"The model has no signature named {quoted(str(key))}.")
    return found


def _check_name(name: str, taken: Sequence[str], noun: str) -> None:
    names.check_text(name)
    if not name or name in taken:
        raise EditError(f"Another {noun} is already named {quoted(name)}." if name else "The name cannot be empty.")


def _with(signature: Signature, side: Side, aliases: Aliases) -> Signature:
    return signature._replace(inputs=aliases) if side == "inputs" else signature._replace(outputs=aliases)


def _replace(step: Step, old: Signature, new: Signature) -> None:
    present = step.model.signatures
    if new != old:
        step.do(p.SetHeader(step.model, "signatures", present, tuple(new if each is old else each for each in present)))
