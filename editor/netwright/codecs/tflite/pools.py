"""The tables that others point into by index, whose rows can be shared: buffers and operator codes."""

import math
from collections.abc import Iterable, Set

from netwright.codecs.tflite.flatbuffer import Record


class Pool:
    """A row goes when an edit has taken its last user. One that never had any stays."""

    def __init__(self, originals: list[Record], used: Set[int], field: str) -> None:
        """`used` are the indices that the file pointed to, with the field of this name."""
        self.originals = originals
        self._field = field
        self._places = {id(row): index for index, row in enumerate(originals)}
        self._rows: dict[int, tuple[Record, Record | None]] = {
            id(row): (row, None) for index, row in enumerate(originals) if index not in used
        }
        self._pointers: list[tuple[Record, Record]] = []
        self._moves: dict[int, int] = {}

    def point(self, holder: Record, row: Record | None, instead_of: Record | None = None) -> None:
        """`finish` gives `holder` the index of `row`, which takes the place of `instead_of` if that has gone."""
        if row is not None:
            self._rows.setdefault(id(row), (row, instead_of))
            self._pointers.append((holder, row))
        elif holder.get(self._field):
            del holder[self._field]

    def finish(self) -> list[Record]:
        def place(key: int) -> float:
            former = id(self._rows[key][1])
            return self._places.get(key if key in self._places or former in self._rows else former, math.inf)

        indices = {key: index for index, key in enumerate(sorted(self._rows, key=place))}
        self._moves = {int(place(key)): index for key, index in indices.items() if place(key) < math.inf}
        for holder, row in self._pointers:
            if indices[id(row)] != holder.get(self._field, 0):
                holder[self._field] = indices[id(row)]
        return [self._rows[key][0] for key in indices]

    def moved(self, indices: Iterable[int]) -> list[int]:
        """Where these rows of the file are after `finish`, without those that have gone."""
        return [self._moves[index] for index in indices if index in self._moves]
