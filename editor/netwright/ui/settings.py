"""What is remembered from one start to the next."""

from __future__ import annotations

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

import shiboken6
from PySide6.QtCore import QByteArray, QSettings

VERSION = 1
_MOST_RECENT = 12

_writer = ThreadPoolExecutor(1, "settings")
"""Qt flushes each write to the disk, which takes seconds while a download or a save keeps that busy."""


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
        _writer.submit(lambda: None).result()  # so that it reads what an earlier one is still writing
        self._store = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "netwright", "netwright")
        self._remember = remember
        self._preferences = self._read_record("preferences", Preferences)
        stored = self._store.value("recent", [], list)
        self._recent = [Path(each) for each in stored if each] if isinstance(stored, list) else []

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
        return list(self._recent)

    def add_recent_file(self, path: Path) -> None:
        self._set_recent(list(dict.fromkeys([path, *self._recent]))[:_MOST_RECENT])

    def clear_recent_files(self) -> None:
        self._set_recent([])

    def layout(self, part: str) -> QByteArray:
        stored = self._store.value(f"layout/{part}") if self._remember else None
        return stored if isinstance(stored, QByteArray) else QByteArray()

    def set_layout(self, part: str, state: QByteArray) -> None:
        self._write({f"layout/{part}": state})

    def _set_recent(self, paths: list[Path]) -> None:
        self._recent = paths
        self._write({"recent": [str(each) for each in paths]})

    def _read_record(self, section: str, kind: type[Record]) -> Record:
        stored: dict[str, Any] = {
            field.name: self._store.value(f"{section}/{field.name}", field.default, type(field.default))
            for field in fields(kind)
        }
        return kind(**stored)

    def _write_record(self, section: str, record: Preferences | Arrangement) -> None:
        self._write({f"{section}/{name}": value for name, value in asdict(record).items()})

    def _write(self, values: Mapping[str, object]) -> None:
        if self._remember:
            _writer.submit(_store_in, self._store.fileName(), {"version": VERSION, **values})


def _store_in(file: str, values: Mapping[str, object]) -> None:
    store = QSettings(file, QSettings.Format.IniFormat)
    for key, value in values.items():
        store.setValue(key, value)
    shiboken6.delete(store)  # which writes it; unlike `sync`, it lets the window run meanwhile
