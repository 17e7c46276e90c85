"""Images as PNG. Qt's own writer takes four times as long for a file of the same size, and cannot be cancelled."""

import io
from collections.abc import Iterator

import png
from PySide6.QtGui import QImage

from netwright.progress import Progress, ignore_progress

_STRIP = 64  # rows that are converted at once; a picture may be too large to copy whole
_COMPRESSION = 3  # higher levels take twice the time to save a fifth


def encode_png(image: QImage, progress: Progress = ignore_progress) -> bytes:
    width, height = image.width(), image.height()

    def rows() -> Iterator[memoryview]:
        for top in range(0, height, _STRIP):
            progress(top / height)
            strip = image.copy(0, top, width, min(_STRIP, height - top)).convertToFormat(QImage.Format.Format_RGB888)
            pixels = memoryview(strip.constBits())
            yield from (pixels[start : start + 3 * width] for start in range(0, len(pixels), strip.bytesPerLine()))

    file = io.BytesIO()
    png.Writer(width, height, greyscale=False, compression=_COMPRESSION).write_packed(file, rows())
    return file.getvalue()
