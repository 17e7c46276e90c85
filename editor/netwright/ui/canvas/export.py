"""Pictures of a diagram, as files."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import shiboken6
from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRect, QSize, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from netwright.codecs.atomic import replacing
from netwright.errors import SaveError
from netwright.graph import Type, Value
from netwright.progress import Progress, portion
from netwright.text import quoted
from netwright.ui.canvas.culling import Window
from netwright.ui.canvas.painter import DiagramPainter
from netwright.ui.diagram.diagram import Area, Diagram
from netwright.ui.png_encoding import encode_png
from netwright.ui.theme import Theme

SUFFIXES = (".svg", ".png", ".pdf", ".json")

_MARGIN = 24
_LONGEST_PNG_SIDE = 32_767  # as far as Qt paints
_MOST_PNG_PIXELS = 120_000_000

_Paint = Callable[[QPaintDevice, float], None]


def check_suffix(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise SaveError(f"Cannot tell the kind of picture from {quoted(path.name)}; end it in {', '.join(SUFFIXES)}.")
    return suffix


def export(diagram: Diagram, path: Path, theme: Theme, inferred: Mapping[Value, Type], progress: Progress) -> None:
    """The suffix of `path` decides the format. Any thread may call this."""
    suffix = check_suffix(path)
    data = _geometry(diagram) if suffix == ".json" else _picture(diagram, suffix, theme, inferred, progress)
    with replacing(path) as file:
        file.write(data)


def _picture(diagram: Diagram, suffix: str, theme: Theme, inferred: Mapping[Value, Type], progress: Progress) -> bytes:
    bounds, drawing = diagram.bounds, DiagramPainter(diagram, theme, inferred, sprites=False)
    label_ends = (label.x + label.width for label in drawing.labels.within(bounds))
    area = Area(*bounds)._replace(right=max([bounds.right, *label_ends])).grown(_MARGIN)
    size = QSize(math.ceil(area.width), math.ceil(area.height))

    def paint(device: QPaintDevice, scale: float, progress: Progress = progress) -> None:
        painter = QPainter(device)
        try:
            painter.scale(scale, scale)
            painter.fillRect(QRect(0, 0, size.width(), size.height()), theme.color["canvas"])
            drawing.paint(painter, Window(area, 1), progress)
        finally:
            shiboken6.delete(painter)  # unlike `end`, it lets the window run while the whole file is written

    if suffix == ".png":
        image, scale = _blank_image(size)
        paint(image, scale, portion(progress, 0, 0.6))
        return encode_png(image, portion(progress, 0.6, 1))
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    {".svg": _svg, ".pdf": _pdf}[suffix](buffer, size, paint)
    return bytes(buffer.data().data())


def _svg(buffer: QBuffer, size: QSize, paint: _Paint) -> None:
    generator = QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setResolution(96)
    generator.setSize(size)
    generator.setViewBox(QRect(0, 0, size.width(), size.height()))
    generator.setTitle("Model graph")
    generator.setDescription("Drawn by Netwright")
    paint(generator, 1)


def _blank_image(size: QSize) -> tuple[QImage, int]:
    """One for a PNG, and its scale."""
    width, height = size.width(), size.height()
    fitting = [
        scale
        for scale in (2, 1)
        if max(width, height) * scale <= _LONGEST_PNG_SIDE and width * height * scale**2 <= _MOST_PNG_PIXELS
    ]
    if not fitting:
        raise SaveError(
            f"The picture would be {width:,} × {height:,} pixels, too large for a PNG; "
            "export it as SVG or PDF, or export a part of it."
        )
    return QImage(size * fitting[0], QImage.Format.Format_RGB32), fitting[0]


def _pdf(buffer: QBuffer, size: QSize, paint: _Paint) -> None:
    writer = QPdfWriter(buffer)
    writer.setCreator("Netwright")
    writer.setPdfVersion(QPdfWriter.PdfVersion.PdfVersion_1_6)  # the first to allow pages over 200 inches
    writer.setResolution(72)
    writer.setPageSize(QPageSize(QSizeF(size), QPageSize.Unit.Point, matchPolicy=QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    paint(writer, 1)


def _geometry(diagram: Diagram) -> bytes:
    contents, geometry = diagram.contents, diagram.geometry
    boxes = [
        {"label": face.title, "x": left, "y": top, "width": right - left, "height": bottom - top}
        for face, (left, top, right, bottom) in zip(contents.faces, geometry.boxes.tolist(), strict=True)
    ]
    routes = _Routes(diagram)
    drawing = {
        "nodes": [box for box, is_frame in zip(boxes, diagram.is_frame, strict=True) if not is_frame],
        "groups": [box for box, is_frame in zip(boxes, diagram.is_frame, strict=True) if is_frame],
        "edges": [
            {"value": edge.value.name, "points": routes.points(wire)} for wire, edge in enumerate(contents.edges)
        ],
    }
    return json.dumps(drawing).encode()


class _Routes:
    """Wires as lists of points. A straight run is its two ends, however many branches leave it."""

    def __init__(self, diagram: Diagram) -> None:
        self._geometry = geometry = diagram.geometry
        across, parent = int(geometry.horizontal), geometry.segment_parent
        self._straight = straight = geometry.segments[:, across] == geometry.segments[:, across + 2]
        self._run_start = np.where((parent >= 0) & straight & straight[parent], parent, np.arange(len(parent)))
        while not np.array_equal(further := self._run_start[self._run_start], self._run_start):
            self._run_start = further
        self._curves = geometry.sample(np.arange(len(parent)), 12).round(3)

    def points(self, wire: int) -> list[list[float]]:
        segment = int(self._geometry.wire_end[wire])
        backwards = [self._curves[segment, -1].tolist()]
        while segment >= 0:
            segment = int(self._run_start[segment])
            backwards += self._curves[segment, 0 if self._straight[segment] else -2 :: -1].tolist()
            segment = int(self._geometry.segment_parent[segment])
        return backwards[::-1]
