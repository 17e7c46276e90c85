"""What is remembered from one start to the next."""

from __future__ import annotations

from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QSettings

VERSION = 1
_MOST_RECENT = 12


@dataclass(frozen=True)
class Preferences:
    theme: str = "system"
    horizontal: bool = False
    names: bool = False
    attributes: bool = False
    minimap: bool = True


class Settings:
    """With `remember` off, as for a screenshot, nothing is written and the window's layout is the default."""

    def __init__(self, remember: bool = True) -> None:
        self._store = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "netwright", "netwright")
        self._remember = remember
        stored: dict[str, Any] = {
            field.name: self._store.value(f"preferences/{field.name}", field.default, type(field.default))
            for field in fields(Preferences)
        }
        self._preferences = Preferences(**stored)

    @property
    def preferences(self) -> Preferences:
        return self._preferences

    @preferences.setter
    def preferences(self, preferences: Preferences) -> None:
        self._preferences = preferences
        for name, value in asdict(preferences).items():
            self._write(f"preferences/{name}", value)

    def recent_files(self) -> list[Path]:
        stored = self._store.value("recent", [], list)
        return [Path(each) for each in stored if each] if isinstance(stored, list) else []

    def add_recent_file(self, path: Path) -> None:
        paths = dict.fromkeys([path, *self.recent_files()])
        self._write("recent", [str(each) for each in paths][:_MOST_RECENT])

    def clear_recent_files(self) -> None:
        self._write("recent", [])

    def layout(self, part: str) -> QByteArray:
        stored = self._store.value(f"layout/{part}") if self._remember else None
        return stored if isinstance(stored, QByteArray) else QByteArray()

    def set_layout(self, part: str, state: QByteArray) -> None:
        self._write(f"layout/{part}", state)

    def _write(self, key: str, value: object) -> None:
        if self._remember:
            self._store.setValue("version", VERSION)
            self._store.setValue(key, value)
