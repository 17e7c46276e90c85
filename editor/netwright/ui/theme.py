"""The light and dark themes. We keep our own palettes, since Qt's colour schemes do nothing on some platforms."""

from __future__ import annotations

import tomllib
from functools import cache
from string import Template

from PySide6.QtCore import QByteArray, QRect, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QIconEngine, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from netwright.paths import RESOURCES

_Role = QPalette.ColorRole
_PALETTE = {
    "window": (_Role.Window,),
    "field": (_Role.Base, _Role.ToolTipBase, _Role.Light),
    "stripe": (_Role.AlternateBase,),
    "button": (_Role.Button,),
    "text": (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText),
    "muted": (_Role.PlaceholderText,),
    "border": (_Role.Mid, _Role.Midlight, _Role.Dark, _Role.Shadow),
    "accent": (_Role.Highlight, _Role.Link, _Role.LinkVisited, _Role.Accent),
    "on_accent": (_Role.HighlightedText,),
}


class Theme:
    """The colours in `resources/themes/NAME.toml`."""

    def __init__(self, name: str) -> None:
        table = tomllib.loads((RESOURCES / "themes" / f"{name}.toml").read_text("utf-8"))
        self.name = name
        self.color = {key: QColor(value) for key, value in table["color"].items()}
        self.category = {key: QColor(value) for key, value in table["category"].items()}

    def palette(self) -> QPalette:
        palette = QPalette(self.color["button"], self.color["window"])
        for key, roles in _PALETTE.items():
            for role in roles:
                palette.setColor(role, self.color[key])
        for role in _PALETTE["text"]:
            palette.setColor(QPalette.ColorGroup.Disabled, role, self.color["disabled"])
        return palette

    def style_sheet(self) -> str:
        template = Template((RESOURCES / "themes" / "style.qss").read_text("utf-8"))
        colors = {key: color.name() for key, color in self.color.items()}
        return template.substitute(colors)


named = cache(Theme)
_current = "light"


def current() -> Theme:
    return named(_current)


def apply(choice: str) -> None:
    """Give the application the "light", "dark" or "system" theme."""
    global _current
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    _current = choice if choice in ("light", "dark") else "dark" if system_is_dark else "light"
    if not application.styleSheet():
        application.setStyle("Fusion")
    application.setPalette(current().palette())
    application.setStyleSheet(current().style_sheet())


@cache
def icon(name: str) -> QIcon:
    """`resources/icons/NAME.svg`, sharp at any scale, and always in the current theme's colours."""
    return QIcon(_TintedIcon(name))


class _TintedIcon(QIconEngine):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name
        self._pixmaps: dict[object, QPixmap] = {}

    def clone(self) -> QIconEngine:
        return _TintedIcon(self._name)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        key = {QIcon.Mode.Disabled: "disabled", QIcon.Mode.Selected: "on_accent"}.get(mode, "icon")
        _renderer(self._name, current().color[key].name()).render(painter, rect)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        key = size.width(), size.height(), mode, current().name
        if key not in self._pixmaps:
            pixmap = self._pixmaps[key] = QPixmap(size)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                self.paint(painter, pixmap.rect(), mode, state)
        return self._pixmaps[key]


@cache
def _renderer(name: str, color: str) -> QSvgRenderer:
    drawing = (RESOURCES / "icons" / f"{name}.svg").read_text("utf-8")
    return QSvgRenderer(QByteArray(drawing.replace("currentColor", color).encode()))
