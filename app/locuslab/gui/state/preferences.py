"""What the window remembers between starts. A value that cannot be read counts as absent."""

import json
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QByteArray, QSettings

from locuslab import folders

_RECENT_KEPT = 10
_Value = TypeVar("_Value")


class Preferences:
    """The user's choices and recent files, kept in a settings file."""

    def __init__(self) -> None:
        self._settings = QSettings(str(folders.home() / "settings.ini"), QSettings.Format.IniFormat)

    def get(self, key: str, default: _Value) -> _Value:
        try:
            value = json.loads(str(self._settings.value(key)))
        except (ValueError, RecursionError):
            return default
        return value if isinstance(value, type(default)) else default

    def set(self, key: str, value: Any) -> None:
        self._settings.setValue(key, json.dumps(value))
        self._settings.sync()

    def get_bytes(self, key: str) -> QByteArray:
        return QByteArray.fromBase64(self.get(key, "").encode())

    def set_bytes(self, key: str, value: QByteArray) -> None:
        self.set(key, bytes(value.toBase64().data()).decode())

    @property
    def recent(self) -> list[Path]:
        stored: list[Any] = self.get("recent", [])
        return [Path(path) for path in stored if isinstance(path, str)]

    def remember(self, path: Path) -> None:
        self.set("recent", [str(each) for each in dict.fromkeys([path, *self.recent])][:_RECENT_KEPT])
