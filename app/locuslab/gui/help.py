"""What the Help menu shows."""

import html
import inspect
from collections.abc import Iterable, Iterator, Mapping
from importlib import metadata

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTextBrowser, QVBoxLayout, QWidget

from locuslab.plugin import Group, Problem, Setting, Variants
from locuslab.study.study import common_settings

_CONTROLS = {
    "Left-drag": "Pull a handle. On empty space, orbit in 3D and pan in 2D. On a plot, move the cursor.",
    "Click": "Go to that point of a curve, or show a surface's arrows and rings.",
    "Double-click": "Type a label's length, or a joint's place.",
    "Middle-, right- or Shift-drag": "Pan.",
    "Wheel": "Zoom to the pointer.",
    "F": "Fit the viewport and the plots.",
    "3": "Show a planar scene in 3D, or flat again.",
    "U": "Show or hide the boxes that the search left unresolved.",
    "N": "Snap to the grid, or stop.",
    "H": "Pin the result as a ghost, to compare with. Shift+H clears the ghosts.",
    "Space": "Play or pause.",
    ", and .": "Step back and forward.",
    "Esc": "Cancel a drag, put a tool down, or take back what was typed in a field.",
}


def show_problem(parent: QWidget, problem: Problem) -> None:
    paragraphs = "".join(
        f"<p>{html.escape(text)}</p>" for text in inspect.cleandoc(problem.__doc__ or "").split("\n\n")
    )
    settings = {**problem.settings, **common_settings(problem)}
    _show(parent, problem.title or problem.name, paragraphs + _table(dict(_settings(settings)).items()))


def show_controls(parent: QWidget) -> None:
    _show(parent, "Mouse and keys", _table(_CONTROLS.items()))


def show_about(parent: QWidget) -> None:
    versions = [(name, metadata.version(name)) for name in ("PySide6-Essentials", "numba", "casadi", "numpy")]
    _show(
        parent,
        f"LocusLab {metadata.version('locuslab')}",
        "<p>Explore the curves that equations define.</p>" + _table(versions),
    )


def _settings(settings: Mapping[str, Setting]) -> Iterator[tuple[str, str]]:
    for key, setting in settings.items():
        if isinstance(setting, Group):
            for own in setting.kinds.values() if isinstance(setting, Variants) else ():
                yield from _settings(own)
            yield from _settings(setting.settings)
        elif setting.help:
            yield key, setting.help


def _table(rows: Iterable[tuple[str, str]]) -> str:
    cells = (f"<tr><td><b>{html.escape(name)}</b></td><td>{html.escape(text)}</td></tr>" for name, text in rows)
    return f"<table cellpadding=4>{''.join(cells)}</table>"


def _show(parent: QWidget, title: str, body: str) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    page = QTextBrowser()
    page.document().setDocumentMargin(14)
    page.setHtml(f"<h2>{html.escape(title)}</h2>{body}")
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.close)
    layout = QVBoxLayout(dialog)
    layout.addWidget(page)
    layout.addWidget(buttons)
    dialog.resize(600, 460)
    dialog.show()
