"""The inverse of `packing`. Objects are allocated and filled; nothing that the file names is called."""

from __future__ import annotations

import json
import pkgutil
import sys
import weakref
from array import array
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from netwright.codecs.storage import Span
from netwright.graph import numpy_dtype
from netwright.progress import Progress
from netwright.recovery.frames import Frame
from netwright.recovery.packing import CONTAINERS, class_name

_UNMADE = object()


class _Row(NamedTuple):
    kind: Any
    """A class, or the word for a kind of raw data."""
    fields: list[str]
    content: list[Any]


@cache
def _kind(name: str) -> Any:
    if ":" not in name:
        return name
    if container := next((each for each in CONTAINERS if class_name(each) == name), None):
        return container
    found = pkgutil.resolve_name(name) if name.startswith("netwright.") else None
    if not isinstance(found, type) or class_name(found) != name:
        raise ValueError(f"{name} is no part of a document")
    return found


class Unpacker:
    def __init__(self, known: list[Any]) -> None:
        self._objects = known
        self._rows: dict[int, _Row] = {}
        # Codecs tell an edited attribute from the one that they read by identity, so equal scalars are made one object.
        self._json = json.JSONDecoder(parse_int=cache(int), parse_float=cache(float))
        self.borrowed: list[Span] = []
        """The spans whose bytes are in the journal itself."""

    def unpack(self, frame: Frame, progress: Progress) -> Any:
        first, self._rows = len(self._objects), {}
        for line in frame.lines.read().splitlines():
            progress(0)
            kinds, rows = self._json.decode(line.decode())
            kinds = [(_kind(name), fields) for name, *fields in kinds]
            for kind, *content in rows:
                row = self._rows[len(self._objects)] = _Row(kinds[kind][0], kinds[kind][1], content)
                self._objects.append(self._begin(row, frame.data))
        filled = [(self._objects[number], row) for number, row in self._rows.items() if isinstance(row.kind, type)]
        for number, (thing, row) in enumerate(filled):
            if not number & 1023:
                progress(number / len(filled))
            for field, value in zip(row.fields, row.content, strict=False):
                object.__setattr__(thing, field, self._resolve(value))
        for thing, row in filled:  # only now can everything be hashed
            self._add_items(thing, row)
        for number, row in self._rows.items():
            if row.kind == "place":
                Span.__init__(self._objects[number], *map(self._resolve, row.content))
        return self._resolve([first])

    def _begin(self, row: _Row, data: Span) -> Any:
        """The object if it is a leaf, and otherwise an empty one, since objects refer to each other in circles."""
        kind, content = row.kind, row.content
        if isinstance(kind, str):
            return self._leaf(kind, content, data)
        if issubclass(kind, Enum):
            return kind[content[0]]
        if issubclass(kind, tuple | frozenset):
            return _UNMADE
        if kind in CONTAINERS:
            return kind()
        base: Any = next(each for each in (list, dict, set, object) if issubclass(kind, each))
        return base.__new__(kind)

    def _leaf(self, kind: str, content: list[Any], data: Span) -> Any:
        leaf: list[Any] = [kind, *content]
        match leaf:
            case "place", *_:
                return Span.__new__(Span)
            case "path", text:
                return Path(text)
            case "span", offset, length:
                self.borrowed.append(Span(data.store, data.offset + offset, length))
                return self.borrowed[-1]
            case "bytes", offset, length:
                return data.read(offset, length)
            case "array", offset, length, code:
                return array(code, data.read(offset, length))
            case "strings", shape, items:
                strings = np.array(items, object).reshape(shape)
                strings.flags.writeable = False
                return strings
            case "numbers", offset, length, dtype, shape, scalar:
                values = np.frombuffer(data.read(offset, length), numpy_dtype(dtype)).reshape(shape)
                return values[()] if scalar else values
        raise ValueError(f"{kind} is no kind of data")

    def _resolve(self, value: Any) -> Any:
        if type(value) is not list:
            return sys.intern(value) if type(value) is str else value
        [number] = value
        if self._objects[number] is _UNMADE:
            kind, _, content = self._rows[number]
            base: Any = tuple if issubclass(kind, tuple) else frozenset
            self._objects[number] = base.__new__(kind, map(self._resolve, content))
        return self._objects[number]

    def _add_items(self, thing: Any, row: _Row) -> None:
        items = map(self._resolve, row.content[len(row.fields) :])
        if isinstance(thing, list):
            list.extend(thing, items)
        elif isinstance(thing, set):
            set.update(thing, items)
        elif isinstance(thing, dict):
            dict.update(thing, zip(items, items, strict=True))
        elif isinstance(thing, weakref.WeakKeyDictionary):
            thing.update(zip(items, items, strict=True))
