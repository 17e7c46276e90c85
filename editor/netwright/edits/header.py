"""What a model says about itself and its parts: the header, docs and metadata."""

from collections.abc import Sequence

from netwright.edits import names
from netwright.edits import primitives as p
from netwright.edits.history import Step
from netwright.errors import EditError
from netwright.graph import Element, Function, Model, Node, Notes
from netwright.ops.catalog import editing_rules
from netwright.text import quoted, shorten


def set_header(
    step: Step,
    producer_name: str | None = None,
    producer_version: str | None = None,
    domain: str | None = None,
    model_version: int | None = None,
    ir_version: int | None = None,
) -> None:
    fields: dict[p.HeaderField, tuple[str, str | int | None]] = {
        "producer_name": ("producer", producer_name),
        "producer_version": ("producer's version", producer_version),
        "domain": ("domain", domain),
        "model_version": ("model's version", model_version),
        "format_version": ("IR version", ir_version),
    }
    for field, (noun, new) in fields.items():
        old = getattr(step.model, field)
        if new is None:
            continue
        if isinstance(old, str):
            names.check_text(new, noun)
        else:
            _check_version(new, noun, lowest=int(field == "format_version"))
        if new != old:
            step.label = "Edit the header" if step.primitives else f"Set the {noun} to {quoted(str(new))}"
            step.do(p.SetHeader(step.model, field, old, new))


def _check_version(version: object, noun: str, lowest: int) -> None:
    if type(version) is not int or not lowest <= version < 2**63:
        raise EditError(f"The {noun} is a whole number from {lowest} up, not {shorten(ascii(version), 40)}.")


def set_opset(step: Step, domain: str, version: int | None, function: Function | None = None) -> None:
    """Only the import changes: no node is converted."""
    names.check_text(domain, "domain")
    model = step.model
    owner, same = function or model, editing_rules(model.format).same_domain
    shown = quoted(domain) if domain else "the default domain"
    if version is None:
        for root in [function] if function else [model.graph, *model.side_graphs]:
            if user := next((node for graph in root.walk() for node in graph.nodes if same(node.domain, domain)), None):
                raise EditError(f"{names.describe(user)} is of {shown}, so that import must stay.")
        new = tuple(each for each in owner.opsets if not same(each[0], domain))
        step.label = f"Remove the import of {shown}"
    else:
        _check_version(version, "opset's version", lowest=1)
        new = tuple((name, version if same(name, domain) else number) for name, number in owner.opsets)
        if not any(same(name, domain) for name, _ in new):
            new += ((domain, version),)
        step.label = f"Import {shown} at version {version}"
    if new != owner.opsets:
        step.do(p.SetHeader(owner, "opsets", owner.opsets, new))


def set_doc(step: Step, text: str, of: Element | None = None) -> None:
    names.check_text(text, "doc")
    element = of or step.model
    _set_notes(step, element, element.notes._replace(doc=text), "Set the doc")


def set_metadata(step: Step, key: str, text: str | None, of: Element | None = None) -> None:
    """An entry keeps its place. Where an invalid model repeats the key, one is left."""
    names.check_text(key, "key")
    names.check_text("" if text is None else text, "metadata value")
    element = of or step.model
    old = element.notes.metadata
    others = [entry for entry in old if entry[0] != key]
    at = next((at for at, entry in enumerate(old) if entry[0] == key), len(others))
    others[at:at] = [] if text is None else [(key, text)]
    action = f"{'Remove' if text is None else 'Set'} the metadata {quoted(key)}"
    _set_notes(step, element, element.notes._replace(metadata=tuple(others)), action)


def replace_metadata(step: Step, entries: Sequence[tuple[str, str]], of: Element | None = None) -> None:
    element = of or step.model
    new = tuple((key, text) for key, text in entries)
    for key, text in set(new) - set(element.notes.metadata):  # what the file holds need not be valid
        names.check_text(key, "key")
        names.check_text(text, "metadata value")
    _set_notes(step, element, element.notes._replace(metadata=new), "Edit the metadata")


def _set_notes(step: Step, element: Element, new: Notes, action: str) -> None:
    if new != element.notes:
        subject = names.describe(element) if isinstance(element, Node) else quoted(element.name)
        step.label = f"{action} of {'the model' if isinstance(element, Model) else subject}"
        step.do(p.SetNotes(element, element.edited_notes, new))
