"""What a model says about itself and its parts, as tables that can be compared key by key."""

import zlib
from collections.abc import Iterator, Mapping

from netwright.analysis.diff.labels import Labels
from netwright.graph import Function, Model, Notes
from netwright.text import byte_size


def header_entries(model: Model, labels: Labels) -> dict[str, object]:
    entries: dict[str, object] = {
        "format version": model.format_version,
        "producer": f"{model.producer_name} {model.producer_version}".strip() or None,
        "domain": model.domain or None,
        "version": model.model_version,
        "further graphs": len(model.side_graphs),
    }
    for key, _, inputs, outputs, _ in model.signatures:
        takes, gives = (", ".join(name for name, _ in side) for side in (inputs, outputs))
        entries[f"signature {key}"] = f"({takes}) gives ({gives})"
    for each in model.source.attachments():
        entries[f"attachment {each.name}"] = f"{byte_size(each.size)}, checksum {zlib.crc32(each.read()):08x}"
    return entries | opset_entries(model, labels) | note_entries(model.notes)


def opset_entries(owner: Model | Function, labels: Labels) -> dict[str, object]:
    return {f"opset {labels.domain(domain)}".strip(): version for domain, version in owner.opsets}


def note_entries(notes: Notes) -> dict[str, str]:
    """A key that is repeated has all its values."""
    entries = {"description": notes.doc} if notes.doc else {}
    for key, text in notes.metadata:
        name = f"metadata {key}"
        entries[name] = f"{entries[name]}, {text}" if name in entries else text
    return entries


def differing_entries(old: Mapping[str, object], new: Mapping[str, object]) -> Iterator[tuple[str, object, object]]:
    return ((key, old.get(key), new.get(key)) for key in {**old, **new} if old.get(key) != new.get(key))
