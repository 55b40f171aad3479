"""Material Design icons, from the font that QtAwesome ships.

QtAwesome itself is not imported: it loads eight more fonts and every class of Qt, which slows each start, and its icons
run Python at every repaint.
"""

import importlib.util
import json
from functools import cache
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

_SIZES = (16, 18, 32, 36, 72)
_FILL = 0.875  # the share of an icon that its font's em takes
_UNKNOWN = "puzzle-outline"  # for a plugin that names an icon which there is not


def icon(name: str, colour: str | None = None) -> QIcon:
    """Return the Material Design icon of that name, by default in the present theme's colour of text."""
    palette, role = QApplication.palette(), QPalette.ColorRole.Text
    return _icon(name, colour or palette.color(role).name(), palette.color(QPalette.ColorGroup.Disabled, role).name())


@cache
def _typeface() -> tuple[str, dict[str, str]]:
    """The font's family, and each icon's code in hexadecimal."""
    package = importlib.util.find_spec("qtawesome")
    assert package
    assert package.origin
    folder = Path(package.origin).parent / "fonts"
    font, codes = (max(folder.glob(f"materialdesignicons6-webfont*.{kind}")) for kind in ("ttf", "json"))
    number = QFontDatabase.addApplicationFontFromData(font.read_bytes())
    return next(iter(QFontDatabase.applicationFontFamilies(number)), ""), json.loads(codes.read_bytes())


@cache
def _icon(name: str, colour: str, disabled: str) -> QIcon:
    family, codes = _typeface()
    glyph, font, made = chr(int(codes.get(name, codes[_UNKNOWN]), 16)), QFont(family), QIcon()
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    for mode, ink in ((QIcon.Mode.Normal, colour), (QIcon.Mode.Disabled, disabled)):
        for size in _SIZES:
            pixmap = QPixmap(size, size)
            pixmap.fill(Qt.GlobalColor.transparent)
            font.setPixelSize(round(_FILL * size))
            with QPainter(pixmap) as painter:
                painter.setFont(font)
                painter.setPen(QColor(ink))
                painter.drawText(pixmap.rect(), Qt.AlignmentFlag.AlignCenter, glyph)
            made.addPixmap(pixmap, mode)
    return made
