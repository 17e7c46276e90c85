"""What is remembered from one start to the next."""

from __future__ import annotations

from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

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


@dataclass(frozen=True)
class Arrangement:
    """Which panels are on show."""

    side: bool = True
    inspector: bool = True
    bottom: str = ""
    bottom_height: int = 280


Record = TypeVar("Record", Preferences, Arrangement)


class Settings:
    """With `remember` off, as for a screenshot, nothing is written and the window's layout is the default."""

    def __init__(self, remember: bool = True) -> None:
        self._store = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "netwright", "netwright")
        self._remember = remember
        self._preferences = self._read_record("preferences", Preferences)

    @property
    def preferences(self) -> Preferences:
        return self._preferences

    @preferences.setter
    def preferences(self, preferences: Preferences) -> None:
        self._preferences = preferences
        self._write_record("preferences", preferences)

    @property
    def arrangement(self) -> Arrangement:
        return self._read_record("arrangement", Arrangement) if self._remember else Arrangement()

    @arrangement.setter
    def arrangement(self, arrangement: Arrangement) -> None:
        self._write_record("arrangement", arrangement)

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

    def _read_record(self, section: str, kind: type[Record]) -> Record:
        stored: dict[str, Any] = {
            field.name: self._store.value(f"{section}/{field.name}", field.default, type(field.default))
            for field in fields(kind)
        }
        return kind(**stored)

    def _write_record(self, section: str, record: Preferences | Arrangement) -> None:
        for name, value in asdict(record).items():
            self._write(f"{section}/{name}", value)

    def _write(self, key: str, value: object) -> None:
        if self._remember:
            self._store.setValue("version", VERSION)
            self._store.setValue(key, value)
