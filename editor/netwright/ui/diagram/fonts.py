"""The fonts of the picture, with widths that any thread can ask for."""

import unicodedata
from enum import Enum
from functools import cache

from PySide6.QtGui import QFont, QFontMetricsF


class Font(Enum):
    """The pixel size, and whether it is bold."""

    TITLE = 13, False
    GROUP = 13, True
    ROW = 11, False
    ROW_LABEL = 11, True
    EDGE = 10, False

    def qt(self) -> QFont:
        size, bold = self.value
        font = QFont()
        font.setPixelSize(size)
        font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
        # Widths must add up and scale evenly, since boxes are sized once for every zoom.
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        font.setKerning(False)
        return font

    def width(self, text: str) -> float:
        return sum(map(_widths(self).__getitem__, text))


class _Widths(dict[str, float]):
    def __init__(self, font: Font) -> None:
        metrics = QFontMetricsF(font.qt())
        super().__init__({each: metrics.horizontalAdvance(each) for each in (*map(chr, range(32, 127)), *"×…·›")})
        self._em: int = font.value[0]

    def __missing__(self, character: str) -> float:
        # Measuring these would load fallback fonts, which takes long. The painter elides what does not fit.
        return self._em * (1.05 if unicodedata.east_asian_width(character) in "WF" else 0.72)


_widths = cache(_Widths)
