"""The light and the dark theme."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from importlib import resources
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from locuslab.jobs.collection import collector_paused
from locuslab.plugin import Colour, Tone
from locuslab.plugin.colours import PAPER_BRANCHES, PAPER_TONES

RESOURCES = resources.files("locuslab_resources")


@dataclass(frozen=True, eq=False)
class Theme:
    """The colours of the window, as "#rrggbb", by their roles."""

    name: str
    panel: str
    canvas: str
    field: str
    hover: str
    line: str
    grid: str
    text: str
    faint: str
    accent: str
    selection: str
    error: str
    warning: str
    branches: tuple[str, ...]
    quantities: tuple[str, ...]
    tones: Mapping[Tone, str]

    def branch(self, slot: int) -> QColor:
        return QColor(self.branches[slot % len(self.branches)])

    def quantity(self, number: int) -> QColor:
        """Return the colour of one of the quantities that share a plot. None of these is a branch's."""
        return QColor(self.quantities[number % len(self.quantities)])

    def colour(self, colour: Colour) -> QColor:
        return QColor(self.tones[colour]) if isinstance(colour, Tone) else self.branch(colour)


def _tones(*colours: str) -> dict[Tone, str]:
    return dict(zip(Tone, colours, strict=True))


LIGHT = Theme(
    name="light",
    panel="#f3f4f7",
    canvas="#ffffff",
    field="#ffffff",
    hover="#e4e7ed",
    line="#d3d7df",
    grid="#eaecf1",
    text="#1f2633",
    faint="#626c7e",
    accent="#2567d1",
    selection="#dbe7fb",
    error="#c42b2b",
    warning="#a96500",
    branches=PAPER_BRANCHES,
    quantities=("#3b4cc0", "#c2185b", "#5a8f00", "#8e44ad", "#00838f", "#795548"),
    tones=PAPER_TONES,
)

DARK = Theme(
    name="dark",
    panel="#22262e",
    canvas="#171a20",
    field="#171a20",
    hover="#323844",
    line="#3a414e",
    grid="#252a33",
    text="#e3e7ee",
    faint="#9aa4b5",
    accent="#6ba3ff",
    selection="#2b3d5c",
    error="#ff8080",
    warning="#f0b44c",
    branches=("#ff8a3d", "#56b4e9", "#2fcb9e", "#e597c3", "#f0e442", "#7f95ff"),
    quantities=("#9aa8ff", "#ff6f9c", "#b2d65a", "#cf9bf2", "#5fd6e0", "#c9a78f"),
    tones=_tones(
        "#e3e7ee", "#6b7587", "#454d5c", "#7499c7", "#c4a670", "#4aa592", "#f0707f", "#55c785", "#6ba3ff", "#ff6369"
    ),
)

THEMES = {theme.name: theme for theme in (LIGHT, DARK)}


def resolve(choice: str) -> Theme:
    """Return the theme of that name, or else the one that suits the system."""
    return THEMES.get(choice) or (DARK if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT)


def apply(theme: Theme) -> None:
    """Give the whole application a theme's palette and style sheet."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.panel))
    for colour, roles in (
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText)),
        (theme.panel, (role.Window, role.Button, role.AlternateBase, role.ToolTipBase)),
        (theme.field, (role.Base,)),
        (theme.selection, (role.Highlight,)),
        (theme.accent, (role.Accent, role.Link)),
        (theme.warning, (role.BrightText,)),
        (theme.error, (role.LinkVisited,)),
        (theme.faint, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.tones[Tone.MUTED]))
    sheet = Template((RESOURCES / "window.qss").read_text("utf-8")).substitute(
        asdict(theme), muted=theme.tones[Tone.MUTED], icons=str(RESOURCES / "icons").replace("\\", "/")
    )
    with collector_paused():  # Qt walks a list of all the widgets, and crashes if Python collects one of them meanwhile
        application.setPalette(palette)
        if sheet != application.styleSheet():
            application.setStyleSheet("")  # from one sheet to another, Qt restyles a widget once for each ancestor
            application.setStyleSheet(sheet)
