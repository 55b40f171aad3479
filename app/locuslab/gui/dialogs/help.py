"""What the Help menu shows."""

import html
import inspect
from collections import defaultdict
from collections.abc import Iterable
from importlib import metadata

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTextBrowser, QVBoxLayout, QWidget

from locuslab.plugin import listed
from locuslab.study import Study

from ..state.form_entries import form_entries

_CONTROLS = {
    "Left-drag": "Pull a handle. On empty space, orbit in 3D and pan in 2D. On a plot, move the cursor.",
    "Point": "Name the thing under the pointer, or read a plot's values there.",
    "Click": "Select a thing, go to that point of a curve, or show a surface's arrows and rings.",
    "Right-click": "Offer what can be done to a thing or a plot.",
    "Double-click": "Type a label's length, or a joint's place.",
    "Middle-, right- or Shift-drag": "Pan.",
    "Wheel": "Zoom to the pointer. Over a plot's axis, zoom that axis alone.",
    "Ctrl-drag": "Zoom a plot to a box. A double click fits it again.",
    "Ctrl+K": "Find any command by a few letters.",
    "Ctrl+1, 2 and 3": "Look from the front, the right or the top. So does a click on the axes in the corner.",
    "In a formula": "Tab completes a name, Shift+Enter starts a new line, and Enter applies it.",
    "F": "Fit the viewport and the plots.",
    "3": "Show a planar scene in 3D, or flat again.",
    "5": "Show a 3D view in perspective, or orthographic again.",
    "U": "Show or hide the boxes that the search left unresolved.",
    "N": "Snap to the grid, or stop.",
    "H": "Pin the result as a ghost, to compare with. Shift+H clears the ghosts.",
    "Space": "Play or pause.",
    ", and .": "Step back and forward.",
    "F6": "Go to the next panel. Tab goes through its controls, and the arrow keys move a slider.",
    "Marks on a slider": "A tick is a value at which the curves change their kind; a flag is one beyond which, where "
    "the groove is shaded, something is lost. The slider's tooltip says what happens at each.",
    "Esc": "Cancel a drag, put a tool down, or take back what was typed in a field.",
}


def show_problem(parent: QWidget, study: Study) -> None:
    """Show what a study's problem type is for, and explain each setting that its form now has."""
    problem, sections = study.problem, defaultdict[str, dict[str, list[str]]](dict)
    for entry in (entry for entry in form_entries(study) if entry.help):
        names = sections[entry.section].setdefault(entry.help, [])
        names += [entry.label] if entry.label and entry.label not in names else []
    body = [f"<p>{html.escape(text)}</p>" for text in inspect.cleandoc(problem.__doc__ or "").split("\n\n")]
    for section, helps in sections.items():
        body += f"<h3>{html.escape(section)}</h3>", _table((listed(names), words) for words, names in helps.items())
    _show(parent, problem.title or problem.name, "".join(body))


def show_controls(parent: QWidget) -> None:
    """Show what the mouse and the keys do."""
    _show(parent, "Mouse and keys", _table(_CONTROLS.items()))


def show_about(parent: QWidget) -> None:
    """Show the About box."""
    versions = [(name, metadata.version(name)) for name in ("PySide6-Essentials", "numba", "casadi", "numpy")]
    _show(
        parent,
        f"LocusLab {metadata.version('locuslab')}",
        "<p>Explore the curves that equations define.</p>" + _table(versions),
    )


def _table(rows: Iterable[tuple[str, str]]) -> str:
    cells = (
        f"<tr><td width=30%><b>{html.escape(name)}</b></td><td>{html.escape(text)}</td></tr>" for name, text in rows
    )
    return f"<table cellpadding=4 width=100%>{''.join(cells)}</table>"


def _show(parent: QWidget, title: str, body: str) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    page = QTextBrowser()
    page.setAccessibleName(title)
    page.document().setDocumentMargin(14)
    page.setHtml(f"<h2>{html.escape(title)}</h2>{body}")
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.close)
    layout = QVBoxLayout(dialog)
    layout.addWidget(page)
    layout.addWidget(buttons)
    dialog.resize(640, 560)
    dialog.show()
