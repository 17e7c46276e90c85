"""What a journal starts from, and how its reader knows that to be the same."""

import hashlib

from netwright.api import Document
from netwright.codecs.origin import Origin
from netwright.codecs.storage import FileStore, Span
from netwright.errors import DataError
from netwright.graph import NO_SOURCE

VERSION = 1
"""A journal names the document's classes and fields, so renaming one takes a new version and a migration.

The journals in tests/data must keep opening.
"""

SUFFIX = ".journal"

_SAMPLES, _SAMPLE = 16, 1 << 16


def constants() -> list[object]:
    """What is compared by identity, and so must not come back as a copy."""
    return [NO_SOURCE]


def as_opened(document: Document) -> list[object]:
    """The parts of an unedited document, in an order that opening the same file gives again."""
    model = document.model
    found = [*constants(), model, model.source, document.origin, *document.origin.stores]
    for graph in model.graphs():
        found += (graph, graph.source, *graph.nodes, *graph.values())
        found += [value.tensor for value in graph.initializers]
    return found


def files_of(origin: Origin) -> list[FileStore]:
    return [store for store in (origin.store, *origin.data_stores) if isinstance(store, FileStore)]


def identity(store: FileStore) -> str:
    """Its size, its time, and a digest of a megabyte from all over it. Unlike its stamp, this outlasts a restart."""
    digest, stride = hashlib.sha256(), max(store.size // _SAMPLES, _SAMPLE)
    try:
        for start in (*range(0, store.size, stride), max(store.size - _SAMPLE, 0)):
            digest.update(Span(store, start, min(_SAMPLE, store.size - start)).read())
    except DataError:
        return ""
    return f"{store.size} {store.stamp.modified} {digest.hexdigest()}"
