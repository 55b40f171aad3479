"""The button in a plot's title bar that says what an axis shows, and opens the list of all that it could."""

from collections.abc import Collection

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QStyle, QStyleOptionComboBox, QStylePainter

from locuslab.plugin import Figure, Plot, unit_text
from locuslab.plugin.problem.measure_views import MEASURES
from locuslab.plugin.view.plots import SOLVER_GROUP
from locuslab.study.presentation import Presentation

from ..widgets.controls import Choices, styled
from ..widgets.search_list import Option, SearchList
from .series import titles

NEW_MEASURE = ("new measure",)
UNCHOSEN = "Quantity"

_TRIM, _SHORT = 32, 84  # pixels: of the button round its words, and of one that is not shortened
_OTHERS, _PLOTS = "Results", "Ready plots"
_PLACES = {MEASURES: -2, _PLOTS: -1, SOLVER_GROUP: 1}


def names_of(shown: Presentation, plotted: Plot | Figure) -> tuple[str, str]:
    """Return a few words for what a dock shows, and fewer that will do beside its key, or else ""."""
    if isinstance(plotted, Figure):
        return plotted.title, ""
    return (plotted.rivals, "") if plotted.rivals else titles([shown.quantities[name].label for name in plotted.y])


def options(shown: Presentation, ticked: Collection[str] | None, measurable: bool) -> list[Option]:
    """List what an axis could show: quantities by their names, and for the vertical one whole plots and figures too.

    `ticked` has the names on the vertical axis, and is None for the horizontal one.
    """
    unit = shown.study.length_unit
    found = [
        Option(
            name,
            each.label,
            each.group or _OTHERS,
            unit_text(each.unit, unit),
            None if ticked is None else name in ticked,
        )
        for name, each in shown.quantities.items()
    ]
    if ticked is not None:
        whole: list[Plot | Figure] = [*(plot for plot in shown.plots if len(plot.y) > 1), *shown.figures]
        found += [Option(each, names_of(shown, each)[0], _PLOTS) for each in whole]
        found += [Option(NEW_MEASURE, "New measure…", MEASURES)] if measurable else []
    return sorted(found, key=lambda option: _PLACES.get(option.group, 0))


class AxisPicker(Choices):
    """It looks like a drop-down list, and is only as wide as its words. A click opens its `list`."""

    def __init__(self, name: str, note: str = "") -> None:
        super().__init__(name)
        styled(self, "axis")
        self.setToolTip(f"{name}: choose any quantity")
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.words, self._brief = UNCHOSEN, ""
        self.list = SearchList(self, name, QSize(300, 420), note)
        self.open = lambda: None
        """What a click does."""

    def show_words(self, words: str, brief: str = "") -> None:
        """Show some words, or the `brief` ones while there is no room for those."""
        if words != self.words:
            self.words, self._brief = words, brief
            self.setAccessibleDescription(words)
            self.updateGeometry()
            self.update()

    @property
    def fitted_words(self) -> str:
        """The words as they are painted."""
        whole, brief = (
            self.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, self.width() - _TRIM + 2)
            for words in (self.words, self._brief)
        )
        return brief if brief and whole != self.words else whole

    def showPopup(self) -> None:
        self.open()

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self.words) + _TRIM, super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        """Let a long name be cut short, but never a short one."""
        return self.sizeHint().boundedTo(QSize(_SHORT, 1000))

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        option.currentText = self.fitted_words
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
