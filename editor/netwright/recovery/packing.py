"""Any part of a document as plain data, so that no primitive and no codec needs code of its own in the journal.

Each object gets a number and a row: its kind, its attributes, then its items. A row holds what JSON holds, and `[n]`
for the object numbered n. Only Netwright's own classes and a few containers are allowed, and `unpacking` runs no code
of theirs.
"""

from __future__ import annotations

import json
import weakref
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from netwright.codecs.storage import RELOCATION, Span, Store
from netwright.edits.history import Findings
from netwright.graph import dtype_of
from netwright.graph.model import NameIndex
from netwright.recovery.frames import Piece

CONTAINERS = (tuple, frozenset, list, set, dict, Counter, weakref.WeakKeyDictionary, weakref.WeakSet)

_PLAIN = frozenset({type(None), bool, int, float, str})
_DROPPED = frozenset({NameIndex, Findings, weakref.ref})  # each is made again, or done without
_GROWING = frozenset({list, set, dict, array})
_LINE = 2000  # rows; JSON's encoder holds the interpreter for a whole line
_REGION = 20  # low bits of an id; a dict holds the interpreter while it grows, so each region has its own


def class_name(cls: type) -> str:
    return f"{cls.__module__}:{cls.__qualname__}"


class Packed(NamedTuple):
    root: int
    lines: list[bytes]
    data: list[Piece]


class Packer:
    """Packs each object once. `known` are those that the reader will have from elsewhere.

    A span is packed as a place if its store `lasts`, and otherwise with its bytes.
    """

    def __init__(self, known: list[object], lasts: Callable[[Store], bool]) -> None:
        self._objects = known  # kept alive, so that no other object can have the same id
        self._numbers: defaultdict[int, dict[int, int]] = defaultdict(dict)
        """By region and id."""
        self._lasts = lasts
        self._kinds: dict[tuple[object, ...], int] = {}
        self._data: list[Piece] = []
        self._size = 0

    def knows(self, thing: object) -> bool:
        self._index()
        return id(thing) in self._numbers[id(thing) >> _REGION]

    def _index(self) -> None:
        """Not before it is needed, since most models are only looked at."""
        if not self._numbers:
            for number, key in enumerate(map(id, self._objects)):
                self._numbers[key >> _REGION][key] = number

    def pack(self, root: object) -> Packed:
        """`root` and all that is new in it, as they are now. Raises `TypeError` for what has no form as data."""
        self._index()
        objects, lines = self._objects, []
        first = done = len(objects)
        self._data, self._size = [], 0
        self._refer((root,))
        while done < len(objects):
            self._kinds = {}
            rows: list[list[Any]] = []
            while done < len(objects) and len(rows) < _LINE:
                rows.append(self._row(objects[done]))
                done += 1
            kinds = [[each if isinstance(each, str) else class_name(each), *rest] for each, *rest in self._kinds]  # type: ignore[arg-type]
            lines.append(json.dumps([kinds, rows], separators=(",", ":")).encode() + b"\n")
        for number in range(first, done):
            if type(objects[number]) in _GROWING:  # the next step may share it, and add to it
                key = id(objects[number])
                del self._numbers[key >> _REGION][key]
                objects[number] = None
        return Packed(first, lines, self._data)

    def _refer(self, things: Iterable[Any]) -> list[Any]:
        numbers, objects, row = self._numbers, self._objects, []
        for thing in things:
            if type(thing) in _PLAIN:
                row.append(thing)
            elif (number := numbers[(key := id(thing)) >> _REGION].get(key)) is not None:
                row.append([number])
            elif type(thing) in _DROPPED:
                row.append(None)
            else:
                numbers[key >> _REGION][key] = number = len(objects)
                objects.append(thing)
                row.append([number])
        return row

    def _kind(self, *description: object) -> int:
        return self._kinds.setdefault(description, len(self._kinds))

    def _keep(self, piece: Piece) -> list[int]:
        self._data.append(piece)
        self._size += len(piece)
        return [self._size - len(piece), len(piece)]

    def _row(self, thing: Any) -> list[Any]:
        cls = type(thing)
        if cls is tuple or cls is list:
            return [self._kind(cls), *self._refer(thing)]
        if cls is bytes:
            return [self._kind("bytes"), *self._keep(thing)]
        if cls is Span:
            with RELOCATION:
                if self._lasts(thing.store):
                    return [self._kind("place"), *self._refer((thing.store, thing.offset, thing.length))]
            return [self._kind("span"), *self._keep(thing)]
        if not cls.__module__.startswith("netwright.") and cls not in CONTAINERS:
            return self._foreign(thing)
        if isinstance(thing, Enum):
            return [self._kind(cls), thing.name]
        state: Any = None if cls in CONTAINERS else object.__getstate__(thing)
        fields = (state[0] or {}) | state[1] if isinstance(state, tuple) else state or {}
        items: Iterable[Any] = ()
        if isinstance(thing, tuple | list | set | frozenset):
            items = thing
        elif isinstance(thing, dict | weakref.WeakKeyDictionary):
            items = _flat(thing)
        return [self._kind(cls, *fields), *self._refer([*fields.values(), *items])]

    def _foreign(self, thing: object) -> list[Any]:
        match thing:
            case Path():
                return [self._kind("path"), str(thing)]
            case array():
                return [self._kind("array"), *self._keep(thing.tobytes()), thing.typecode]
            case np.ndarray() if thing.dtype == object:
                return [self._kind("strings"), thing.shape, thing.ravel().tolist()]
            case np.ndarray() | np.generic():
                values = np.asarray(thing)
                place = self._keep(values.ravel().view(np.uint8).data)  # no copy: tensors never change
                return [self._kind("numbers"), *place, dtype_of(values), values.shape, isinstance(thing, np.generic)]
        raise TypeError(f"a journal cannot hold a {class_name(type(thing))}")


def _flat(mapping: Mapping[Any, Any] | weakref.WeakKeyDictionary[Any, Any]) -> Iterable[Any]:
    return chain.from_iterable(list(mapping.items()))  # a worker thread may be adding to a cache
