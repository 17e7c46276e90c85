"""Strings, notes and opsets on the wire. Bytes that are not UTF-8 survive as lone surrogates."""

from collections.abc import Iterable

from onnx import OperatorSetIdProto

from netwright.codecs.onnx import tags
from netwright.codecs.onnx.wire import Body, Changes, Message, bodies, children, in_memory, patch, varint
from netwright.graph import Notes, Opsets


def decode(text: str | bytes) -> str:
    """Protobuf hands over a string field as bytes when it is not UTF-8."""
    return text if isinstance(text, str) else text.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def texts(message: Message, tag: int) -> list[str]:
    return [decode(body) for body in bodies(message, tag) if isinstance(body, bytes)]


def text(message: Message, tag: int) -> str:
    """A singular field. By protobuf's rules the last occurrence counts."""
    found = texts(message, tag)
    return found[-1] if found else ""


def text_changes(message: Message, wanted: dict[int, str]) -> dict[int, list[Body]]:
    """What gives the singular fields of `message` these texts. Those that already match are left alone."""
    return {tag: [encode(new)] if new else [] for tag, new in wanted.items() if new != text(message, tag)}


def with_texts(message: Message, wanted: dict[int, str]) -> Message:
    return patch(message, text_changes(message, wanted))


def entries(message: Message, tag: int) -> tuple[tuple[str, str], ...]:
    return tuple((text(each, tags.Entry.KEY), text(each, tags.Entry.VALUE)) for each in children(message, tag))


def encode_entries(message: Message, tag: int, wanted: Iterable[tuple[str, str]]) -> list[Body]:
    """Key-value pairs. Those that `message` already has keep their bytes."""
    known = dict(zip(entries(message, tag), children(message, tag), strict=True))
    return [
        known.get((key, value)) or patch(b"", {tags.Entry.KEY: [encode(key)], tags.Entry.VALUE: [encode(value)]})
        for key, value in wanted
    ]


def read_notes(message: Message, doc_tag: int, metadata_tag: int) -> Notes:
    return Notes(text(message, doc_tag), entries(message, metadata_tag))


def notes_changes(message: Message, doc_tag: int, metadata_tag: int, notes: Notes | None) -> Changes:
    """What gives `message` these notes. None stands for notes that no edit has touched."""
    if notes is None:
        return {}
    changes = text_changes(message, {doc_tag: notes.doc})
    if notes.metadata != entries(message, metadata_tag):
        changes[metadata_tag] = encode_entries(message, metadata_tag, notes.metadata)
    return changes


def read_opsets(message: Message, tag: int) -> Opsets:
    protos = (OperatorSetIdProto.FromString(in_memory(each)) for each in children(message, tag))
    return tuple((decode(proto.domain), proto.version) for proto in protos)


def opset_changes(message: Message, tag: int, opsets: Opsets) -> Changes:
    stored = read_opsets(message, tag)
    if opsets == stored:
        return {}
    known = {domain: each for (domain, _), each in zip(stored, children(message, tag), strict=True)}
    return {
        tag: [
            patch(
                known.get(domain) or patch(b"", {tags.Opset.DOMAIN: [encode(domain)]}),
                {tags.Opset.VERSION: [varint(version)]},
            )
            for domain, version in opsets
        ]
    }
