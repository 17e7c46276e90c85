"""How a tensor of any rank lies in a table, and which of its elements are selected. Positions are flat indices."""

import math
from collections.abc import Iterator

import numpy as np

from netwright.codecs.npy import check_shape
from netwright.errors import EditError, Error
from netwright.graph import DTYPES, Array, PackedTensor, Tensor
from netwright.progress import Progress
from netwright.text import counted
from netwright.ui.tensors.cells import format_cells

MOST_COPIED = 1_000_000
_NEARBY = 1 << 16  # elements: reading this many costs about as much as reading one
_FORMATTED_AT_ONCE = 1024


class RawBytes(Tensor):
    """The data of a tensor whose element type is unknown."""

    def __init__(self, packed: PackedTensor) -> None:
        super().__init__("uint8", (packed.nbytes,))
        self._packed = packed

    @property
    def nbytes(self) -> int:
        return self.size

    def elements(self, start: int, stop: int) -> Array:
        return np.frombuffer(self._packed.read(start, min(stop, self.size) - start), np.uint8)


def coordinates(index: int, shape: tuple[int, ...]) -> list[int]:
    found = []
    for length in reversed(shape):
        index, position = divmod(index, length)
        found.append(position)
    return found[::-1]


def flat_index(positions: list[int], shape: tuple[int, ...]) -> int:
    index = 0
    for position, length in zip(positions, shape, strict=True):
        index = index * length + position
    return index


class Sheet:
    """One page at a time: the last two axes that are longer than 1, so that a 1×1 convolution is one matrix.

    A tensor with a single such axis is a list. It is wrapped into rows, and selected in runs like text.
    """

    def __init__(self, tensor: Tensor) -> None:
        self.tensor = RawBytes(tensor) if isinstance(tensor, PackedTensor) and tensor.dtype not in DTYPES else tensor
        check_shape(self.tensor)
        self.is_raw = self.tensor is not tensor
        self.axes = [axis for axis, length in enumerate(self.tensor.shape) if length > 1][-2:]
        self.is_list = len(self.axes) < 2
        self.page_size = math.prod(self.tensor.shape[axis] for axis in self.axes)
        self.columns = 1 if self.is_list else self.tensor.shape[self.axes[-1]]
        """For a list, the table sets as many as it has room for."""
        self.cursor = 0
        self.anchor = 0
        """The other end of the selection, on the cursor's page."""

    @property
    def rows(self) -> int:
        return -(-self.page_size // self.columns)

    @property
    def page_start(self) -> int:
        return self.cursor - self.cursor % self.page_size

    def cell_of(self, index: int) -> tuple[int, int]:
        return divmod(index % self.page_size, self.columns)

    def index_at(self, row: int, column: int) -> int:
        """The element on the cursor's page that is nearest to this cell."""
        row, column = max(0, min(row, self.rows - 1)), max(0, min(column, self.columns - 1))
        return self.page_start + min(row * self.columns + column, self.page_size - 1)

    def runs(self, rows: range, columns: range) -> list[range]:
        """The elements in a rectangle of the cursor's page, row by row."""
        start, end = self.page_start, self.page_start + self.page_size
        firsts = (start + row * self.columns for row in rows)
        return [range(first + columns.start, min(first + columns.stop, end)) for first in firsts]

    def selected_area(self) -> tuple[range, range]:
        """The rows and the columns that the selection touches."""
        rows, columns = (
            range(min(ends), max(ends) + 1)
            for ends in zip(self.cell_of(self.anchor), self.cell_of(self.cursor), strict=True)
        )
        return rows, range(self.columns) if self.is_list and len(rows) > 1 else columns

    def selected_span(self) -> range:
        """From the first selected element to the last."""
        if self.is_list:
            return range(min(self.anchor, self.cursor), max(self.anchor, self.cursor) + 1)
        rows, columns = self.selected_area()
        return range(self.index_at(rows[0], columns[0]), self.index_at(rows[-1], columns[-1]) + 1)

    def selected_runs(self) -> list[range]:
        """The selection, one run to a row of text. A list is one column."""
        rows, columns = (self.selected_span(), range(1)) if self.is_list else self.selected_area()
        if (count := len(rows) * len(columns)) > MOST_COPIED:
            raise Error(f"{count:,} values are selected, and the clipboard takes {MOST_COPIED:,}; use .npy for more.")
        return [self.selected_span()] if self.is_list else self.runs(rows, columns)

    def texts(self, runs: list[range]) -> list[list[str]]:
        return [self._format(values) for values in self._read(runs)]

    def as_text(self, runs: list[range], progress: Progress) -> str:
        """Rows of tab-separated values, as spreadsheets take them."""
        lines = []
        for done, values in enumerate(self._read(runs)):
            words = []
            for start in range(0, len(values), _FORMATTED_AT_ONCE):
                progress((done + start / len(values)) / len(runs))
                words += self._format(values[start : start + _FORMATTED_AT_ONCE])
            lines.append(("\n" if self.is_list else "\t").join(words))
        text = "\n".join(lines)
        return text + "\n" if text[-1:] in ("", "\n") else text  # or a last empty string would pass for no row

    def place(self, block: list[list[str]], corner: int) -> dict[int, str]:
        """Where pasted rows of texts go, if the first goes to `corner`."""
        row, column = self.cell_of(corner)
        if self.is_list:
            block = [[text for line in block for text in line]]
            limits = [(len(block[0]), self.page_size - corner, "value")]
        else:
            limits = [(len(block), self.rows - row, "row"), (max(map(len, block)), self.columns - column, "column")]
        for needed, room, noun in limits:
            if needed > room:
                raise EditError(f"The clipboard has {counted(needed, noun)}, and there is room for {room:,} from here.")
        return {
            corner + down * self.columns + across: text
            for down, line in enumerate(block)
            for across, text in enumerate(line)
        }

    def _read(self, runs: list[range]) -> Iterator[Array]:
        start, values = 0, np.empty(0)
        for run in runs:
            if run.stop > start + len(values):
                start = run.start
                values = self.tensor.elements(start, max(run.stop, min(runs[-1].stop, start + _NEARBY)))
            yield values[run.start - start : run.stop - start]

    def _format(self, values: Array) -> list[str]:
        return values.tobytes().hex(" ").split() if self.is_raw else format_cells(values)
