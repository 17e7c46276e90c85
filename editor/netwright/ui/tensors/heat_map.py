"""The heat map of a whole tensor."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QLinearGradient, QMouseEvent, QPainter, QPen

from netwright.analysis.heat_map import HeatMap, outlier
from netwright.analysis.statistics import Statistics
from netwright.graph import Array, Tensor
from netwright.ui import theme
from netwright.ui.tasks import Task, run_task
from netwright.ui.tensors.cells import format_rounded
from netwright.ui.tensors.plot import Plot
from netwright.ui.tensors.sheet import coordinates

_SMALLEST_TILE = 2  # pixels: a single one is too easily missed
_LARGEST_TILE = 48
_CROWDED = 8  # elements to a tile, beyond which the sign of the largest is noise that hides the pattern
_MOST_MARKS = 400  # beyond this, the tiles that are not finite are plain to see


class Scale(NamedTuple):
    """Colours part at `centre`: zero if there are both signs, and otherwise the mean."""

    low: float
    centre: float
    high: float

    @classmethod
    def of(cls, known: Statistics) -> "Scale":
        low, high = known.minimum or 0, known.maximum or 0
        return cls(low, 0 if low < 0 < high else known.mean or 0, high)

    def shares(self, values: Array) -> Array:
        """How far each value lies from the centre, from -1 to 1."""
        reach = max(self.high - self.centre, self.centre - self.low) or 1
        with np.errstate(all="ignore"):
            return np.asarray(np.clip((values - self.centre) / reach, -1, 1))


class HeatMapPlot(Plot):
    picked = Signal(object)
    """The flat index of the element behind the tile that was clicked."""
    failed = Signal(object)

    def __init__(self) -> None:
        super().__init__("Heat map")
        self._shown: tuple[Tensor, HeatMap] | None = None
        self._scale = Scale(0, 0, 0)
        self._fitted: tuple[object, HeatMap] | None = None
        self._marked = 0
        self._search: Task | None = None
        self.setCursor(Qt.CursorShape.CrossCursor)

    def show_map(self, tensor: Tensor, tiles: HeatMap, known: Statistics) -> None:
        self.clear()
        self._shown, self._scale = (tensor, tiles), Scale.of(known)

    def clear(self) -> None:
        self._stop_search()
        self._shown = self._fitted = None
        self.update()

    def mark(self, index: int) -> None:
        """Ring the tile of this element."""
        self._marked = index
        self.update()

    def area_of(self, index: int) -> QRectF:
        """Where the tile of this element is drawn."""
        tiles = self._tiles()
        return self._tile_area(tiles, *tiles.tile_of(index))

    def read_out(self) -> tuple[str, str] | None:
        if self._shown is None or (tile := self._tile_at(self.pointer)) is None:
            return None
        tiles = self._tiles()
        first, last = tiles.corners(tile)
        low, high = (format_rounded(float(each[tile])) for each in (tiles.low, tiles.high))
        place = str(coordinates(first, self._shown[0].shape))
        return place if first == last else f"near {place}", low if low == high else f"{low} to {high}"

    def paint_picture(self, painter: QPainter) -> None:
        if self._shown is None:
            return
        color, tiles = theme.current().color, self._tiles()
        below, above = self._scale.shares(tiles.low), self._scale.shares(tiles.high)
        pixels = self._colors(np.nan_to_num(np.where(above >= -below, above, below)))
        empty = tiles.low > tiles.high
        broken = ~empty & ~(np.isfinite(tiles.low) & np.isfinite(tiles.high))
        pixels[empty], pixels[broken] = color["window"].getRgb(), color["text"].getRgb()
        image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGBA8888)
        painter.drawImage(self._map_area(tiles), image)
        painter.setPen(color["border"])
        painter.drawRect(self._map_area(tiles).adjusted(-0.5, -0.5, 0.5, 0.5))
        if np.count_nonzero(broken) <= _MOST_MARKS:
            for row, column in np.argwhere(broken).tolist():
                centre = self._tile_area(tiles, row, column).center()
                painter.fillRect(self.snapped(QRectF(centre.x() - 2.5, centre.y() - 2.5, 5, 5)), color["text"])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(color["icon"], 1.2))
        painter.drawRoundedRect(self.area_of(self._marked).adjusted(-2, -2, 2, 2), 3, 3)

    def paint_scale(self, painter: QPainter, line: QRectF) -> None:
        if self._shown is None:
            return
        low, _, high = self._scale
        left, right = format_rounded(low), format_rounded(high)
        self.paint_ends(painter, line, left, right)
        advance, margin = self.fontMetrics().horizontalAdvance, line.height() / 2 - 2
        bar = line.adjusted(advance(left) + 8, margin, -advance(right) - 8, -margin)
        if bar.width() > 0 and low < high:
            gradient = QLinearGradient(bar.topLeft(), bar.topRight())
            stops = np.linspace(0, 1, 65)
            colors = self._colors(self._scale.shares(low * (1 - stops) + high * stops))
            gradient.setStops(
                [(stop, QColor(*rgba)) for stop, rgba in zip(stops.tolist(), colors.tolist(), strict=True)]
            )
            painter.fillRect(self.snapped(bar), gradient)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._shown and (tile := self._tile_at(event.position())):
            self._stop_search()
            search = partial(outlier, self._shown[0], self._tiles(), tile, self._scale.centre)
            self._search = run_task(self, search, self.picked.emit, self.failed.emit)

    def _stop_search(self) -> None:
        if self._search:
            self._search.abandon()
        self._search = None

    def _room(self) -> QRectF:
        return self.picture_area().adjusted(3, 3, -3, -3)  # for the ring

    def _tiles(self) -> HeatMap:
        """As many as there is room for: scaling the picture down would drop some."""
        assert self._shown
        most = int(self._room().height() / _SMALLEST_TILE), int(self._room().width() / _SMALLEST_TILE)
        if self._fitted is None or self._fitted[0] != most:
            self._fitted = most, self._shown[1].shrunk(*most)
        return self._fitted[1]

    def _map_area(self, tiles: HeatMap) -> QRectF:
        room = self._room()
        rows, columns = tiles.low.shape
        area = QRectF(0, 0, min(room.width(), columns * _LARGEST_TILE), min(room.height(), rows * _LARGEST_TILE))
        area.moveCenter(room.center())
        return self.snapped(area)

    def _tile_area(self, tiles: HeatMap, row: int, column: int) -> QRectF:
        area = self._map_area(tiles)
        height, width = area.height() / tiles.low.shape[0], area.width() / tiles.low.shape[1]
        return QRectF(area.x() + column * width, area.y() + row * height, width, height)

    def _tile_at(self, point: QPointF | None) -> tuple[int, int] | None:
        if point is None:
            return None
        tiles = self._tiles()
        first = self._tile_area(tiles, 0, 0)
        row, column = int((point.y() - first.y()) // first.height()), int((point.x() - first.x()) // first.width())
        inside = 0 <= row < tiles.low.shape[0] and 0 <= column < tiles.low.shape[1]
        return (row, column) if inside and not tiles.low[row, column] > tiles.high[row, column] else None

    def _colors(self, shares: Array) -> Array:
        """RGBA for each share: blue below the centre, red above it, and the background at it."""
        assert self._shown
        color = theme.current().color
        stops = np.array([color[name].getRgb() for name in ("accent", "field", "error")])
        if self._shown[0].size > _CROWDED * self._tiles().low.size:
            strength = -np.abs(shares)
        else:
            strength = np.sign(shares) * np.abs(shares) ** 0.7  # one outlier must not wash out all the rest
        channels = [np.interp(strength, (-1, 0, 1), channel) for channel in stops.T]
        return np.stack(channels, axis=-1).round().astype(np.uint8)
