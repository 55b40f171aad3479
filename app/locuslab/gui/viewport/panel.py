"""The viewport with its bar of controls and its messages."""

import sys
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QMenu, QSplitter, QToolButton, QVBoxLayout, QWidget

from locuslab.plugin import CurveResult
from locuslab.study.importing import notes_of

from ..panels.notices import Notice, Notices
from ..state.playback import Playback
from ..state.session import Session
from ..widgets.controls import Readout, action_button, complain, strip, styled, tooltip
from ..widgets.icons import icon
from ..widgets.theme import Theme
from ..workers.solver import Phase
from .canvas import CanvasView
from .interaction.toolbox import Toolbox
from .view import Viewport

_PATIENCE_MS = 400  # how long an answer may lag behind its study before it is greyed
_PERSPECTIVE_ICON = "perspective-less"

_BEYOND_PROOF = "The boxes that are left hold singular points, or kinks or jumps of a formula. No search proves those."
_GET_OPENGL = {
    "win32": "Install the driver from your graphics card's maker.",
    "darwin": "It is part of macOS, but a virtual machine may need 3D acceleration turned on.",
}.get(sys.platform, "On Debian or Ubuntu: sudo apt install libgl1 libglx-mesa0 libgl1-mesa-dri.")


class ViewportPanel(QWidget):
    """The middle of the window: the viewport, its tools and controls, and any canvases. It writes the notices too."""

    def __init__(self, session: Session, playback: Playback, viewport: Viewport, actions: Sequence[QAction]) -> None:
        super().__init__()
        self._session, self._playback, self._viewport = session, playback, viewport
        self.caption = Readout(faint=True)
        self.caption.setFixedHeight(2 * self.fontMetrics().height())
        self.canvases: list[CanvasView] = []
        self._views = QSplitter(childrenCollapsible=False, handleWidth=1)
        self._views.addWidget(viewport)
        views = QWidget()
        row = QHBoxLayout(views)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self._views)
        self.notices = Notices()
        self._dismissed: set[str] = set()
        session.opened.connect(self._dismissed.clear)
        """It is the window's to place."""
        self.chips: dict[str, QToolButton] = {}
        self.handles_menu = QMenu("&Handles Of", self)
        self.perspective = QAction(icon(_PERSPECTIVE_ICON), "P&erspective", self)
        """Toggles the projection. It is offered only while the view is 3D."""
        self.perspective.setCheckable(True)
        self.perspective.setShortcut("5")
        self.perspective.setToolTip("Perspective (5)")
        self.perspective.setIconVisibleInMenu(False)
        self.perspective.triggered.connect(viewport.set_perspective)
        self.perspective_button = action_button(self.perspective, named=True)
        self.buttons = {action: action_button(action, named=True) for action in actions}
        self._opengl_dismissed = False
        holder = QWidget()
        self._chip_row = QHBoxLayout(holder)
        self._chip_row.setContentsMargins(0, 0, 4, 0)
        self._chip_row.setSpacing(4)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(strip(self.caption, holder, self.perspective_button, *self.buttons.values()))
        self.toolbox = Toolbox(session, viewport.sketcher)
        below = QHBoxLayout()
        below.addWidget(self.toolbox)
        below.addWidget(views, 1)
        layout.addLayout(below, 1)
        self._patience = QTimer(self, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self._on_slow)
        session.status_changed.connect(self.refresh)
        session.opened.connect(lambda: self._show_canvases(0))
        session.shown_changed.connect(self._on_answer)
        viewport.changed.connect(self._refresh_chips)
        viewport.changed.connect(self._offer_perspective)
        viewport.changed.connect(self.refresh)
        viewport.selection_changed.connect(self._write_caption)
        session.cursor_moved.connect(self._write_caption)
        self._offer_perspective()

    def _offer_perspective(self) -> None:
        spatial = not (self._viewport.camera.flat or self._viewport.picture.frame.blank)
        self.perspective.setEnabled(spatial)
        self.perspective.setChecked(self._viewport.perspective)
        self.perspective_button.setVisible(spatial)

    def set_theme(self, theme: Theme) -> None:
        for view in self.canvases:
            view.theme = theme
            view.update()
        self.perspective.setIcon(icon(_PERSPECTIVE_ICON))
        self.toolbox.rebuild()
        self.refresh()

    def _show_canvases(self, count: int) -> None:
        """Have this many canvases beside the viewport. They are kept for the next study that has as many."""
        before = [not view.isHidden() for view in self.canvases]
        for number in range(len(self.canvases), count):
            self.canvases.append(CanvasView(self._session, self._playback, self._viewport.picture.theme, number))
            self._views.addWidget(self.canvases[-1])
        for number, view in enumerate(self.canvases):
            view.setVisible(number < count)
        if count and sum(before) != count:
            self._views.setSizes(
                [round(1000 * (1.4 if place == 0 else place <= count)) for place in range(self._views.count())]
            )

    def _write_caption(self) -> None:
        """Say what the tool does, or what is selected, or else what the picture shows."""
        shown, tool, selection = self._session.shown, self._viewport.sketcher.tool, self._viewport.selection
        caption = (
            selection.words(thing, "   ") if (thing := selection.selected) else shown.scene.caption if shown else ""
        )
        words = f"{tool.name}: {tool.hint}" if tool else caption or self._session.study.description
        if words != self.caption.text():
            self.caption.setText(words)
            self.caption.setToolTip(tooltip(words))

    def refresh(self) -> None:
        session, theme = self._session, self._viewport.picture.theme
        shown, trouble, job = session.shown, session.trouble, session.solver.running
        self._write_caption()
        if not session.busy:
            self._patience.stop()
        elif not self._patience.isActive():
            self._patience.start()
        notices = []
        if trouble and trouble.cancelled:
            notices.append(Notice("information-outline", theme.accent, trouble.message, "Solve", session.solve, True))
        elif trouble:
            details = "Details" if trouble.details else ""
            show = partial(complain, self, trouble.message, trouble.details)
            notices.append(Notice("alert-circle-outline", theme.error, trouble.message, details, show, True))
        elif shown:
            warnings = filter(None, [*shown.result.warnings, session.side_trouble])
            curves = shown.result if isinstance(shown.result, CurveResult) else None
            if not shown.result.solved:
                notices.append(Notice("information-outline", theme.accent, shown.summary + ".", whole=True))
            if curves and curves.effort > 1 and curves.unresolved and not curves.exhausted:
                notices.append(Notice("information-outline", theme.accent, _BEYOND_PROOF))
            notes = notes_of(shown.study)
            notices += [
                Notice(
                    "alert-outline",
                    theme.warning,
                    text,
                    dismiss=partial(self._dismiss, text) if text in notes else None,
                )
                for text in warnings
            ]
        elif job and job.phase in (Phase.LOADING, Phase.COMPILING):
            notices.append(Notice("timer-sand", theme.accent, job.phase.value, whole=True))
        picture = self._viewport.picture
        if picture.frame.items and not (picture.camera.flat or picture.renderer or self._opengl_dismissed):
            text = (
                f"OpenGL is not available, so the 3D view is slow and plain. {_GET_OPENGL} Then start LocusLab again."
            )
            notices.append(Notice("alert-outline", theme.warning, text, "Dismiss", self._dismiss_opengl))
        self.notices.show_notices([notice for notice in notices if notice.text not in self._dismissed])

    def _dismiss(self, note: str) -> None:
        self._dismissed.add(note)
        self.refresh()

    def _dismiss_opengl(self) -> None:
        self._opengl_dismissed = True
        self.refresh()

    def _on_answer(self) -> None:
        if (shown := self._session.shown) and shown.result.solved:
            self._show_canvases(len(shown.canvases))
        self._patience.stop()
        self._viewport.set_outdated(False)

    def _on_slow(self) -> None:
        self._viewport.set_outdated(not self._session.up_to_date)
        self.refresh()

    def _refresh_chips(self) -> None:
        viewport = self._viewport
        if list(self.chips) != viewport.groups:
            for chip in self.chips.values():
                chip.hide()
                chip.defaultAction().deleteLater()
                chip.deleteLater()
            self.handles_menu.clear()
            self.chips = {group: self._add_chip(group) for group in viewport.groups}
        for group, chip in self.chips.items():
            chip.defaultAction().setChecked(group == viewport.group)
        self.handles_menu.menuAction().setVisible(bool(self.chips))

    def _add_chip(self, group: str) -> QToolButton:
        action = self.handles_menu.addAction(group.replace("&", "&&"))
        action.setCheckable(True)
        action.setIconText(group.replace("&", "&&"))
        action.setToolTip(tooltip("Show the handles that move and turn it. A click on it does the same."))
        action.triggered.connect(lambda checked: self._viewport.choose_group(group if checked else ""))
        chip = styled(action_button(action), "chip")
        self._chip_row.addWidget(chip)
        return chip
