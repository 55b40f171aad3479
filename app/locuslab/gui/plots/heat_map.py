"""Colour a plugin's heat map, and read values from it."""

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter

from locuslab.plugin import Floats, HeatMap
from locuslab.study.export import Cell, cell_text

from ..viewport.render import ink
from ..widgets.theme import Theme

_COLOUR_MAP = "viridis"  # even in lightness, and readable with each kind of colour blindness
_BAR = 96, 8  # pixels
_CATEGORY_ALPHA = 150  # of 255, so that lines over the cells stand out


def category_colour(index: int, theme: Theme) -> QColor:
    """Return the colour of a category. Past the end of the theme's palette, its colours come again darker."""
    colour = theme.branch(index).darker(100 + 70 * (index // len(theme.branches)))
    colour.setAlpha(_CATEGORY_ALPHA)
    return colour


def blank_colour(index: int, theme: Theme) -> QColor:
    """Return the grey of a reason for which cells have no value. Each is stronger than the one before."""
    return ink.faded(theme.text, 1 - 0.9 * 0.76**index)


class Cells:
    """A `HeatMap` as arrays, with its extent and its colour scale."""

    def __init__(self, heat_map: HeatMap) -> None:
        self.heat_map = heat_map
        self._x, self._y, self._values = (np.asarray(each, float) for each in (heat_map.x, heat_map.y, heat_map.values))
        self._step = np.array([self._x[1] - self._x[0], self._y[1] - self._y[0]])
        self.first, self.last = np.array([self._x[0], self._y[0]]), np.array([self._x[-1], self._y[-1]])
        """The centres of two opposite corner cells."""
        self.corners: Floats = np.array([self.first - self._step / 2, self.last + self._step / 2])
        finite = self._values[np.isfinite(self._values)]
        self._scale = (float(finite.min()), float(finite.max())) if finite.size else None

    def rectangle(self) -> QRectF:
        """Return what the cells cover, in the plot's own units."""
        return QRectF(QPointF(*self.corners[0]), QPointF(*self.corners[1]))

    def colours(self, theme: Theme) -> NDArray[np.uint8]:
        """Return the RGBA of each cell, with the shape (rows, columns, 4). A cell that is not solved is clear."""
        if categories := self.heat_map.categories:
            table = np.array([category_colour(index, theme).getRgb() for index in range(len(categories))], np.uint8)
            indices = np.nan_to_num(self._values)
        else:
            table = pg.colormap.get(_COLOUR_MAP).getLookupTable(nPts=256, alpha=True)
            low, high = self._scale or (0, 0)
            indices = np.nan_to_num(255 * (self._values.clip(low, high) - low) / (high - low or 1)).round()
        colours = table[indices.astype(int)]
        colours[np.isnan(self._values)] = 0
        for index, mask in enumerate(self.heat_map.blanks.values()):
            colours[np.asarray(mask, bool)] = blank_colour(index, theme).getRgb()
        return colours

    def index_at(self, place: Floats) -> tuple[int, int] | None:
        """Return the row and the column of the cell at a place, if there is one."""
        column, row = np.floor((place - self.corners[0]) / self._step)
        return (int(row), int(column)) if 0 <= column < self._x.size and 0 <= row < self._y.size else None

    def words_at(self, place: Floats) -> str:
        """Name the cell at a place and its value, or return "" if there is no cell."""
        if not (index := self.index_at(place)):
            return ""
        reason = next((words for words, mask in self.heat_map.blanks.items() if np.asarray(mask)[index]), "not solved")
        words = ": ".join(
            filter(None, (self.heat_map.label, cell_text(self._shown(float(self._values[index]))) or reason))
        )
        return f"{words}  at {self._x[index[1]]:.5g}, {self._y[index[0]]:.5g}"

    def legend(self, theme: Theme) -> list[tuple[str, QColor]]:
        """Return each category and each reason for a blank, with its colour."""
        categories = [(name, category_colour(index, theme)) for index, name in enumerate(self.heat_map.categories)]
        return [*categories, *((name, blank_colour(index, theme)) for index, name in enumerate(self.heat_map.blanks))]

    def rows(self) -> list[list[Cell]]:
        """Return x, y and the value of every cell."""
        return [
            [x, y, self._shown(value)]
            for y, values in zip(self._y.tolist(), self._values.tolist())
            for x, value in zip(self._x.tolist(), values)
        ]

    def _shown(self, value: float) -> Cell:
        if np.isnan(value):
            return ""
        return self.heat_map.categories[int(value)] if self.heat_map.categories else value

    def paint_colour_bar(self, painter: QPainter, start: QPointF, theme: Theme) -> float:
        """Paint the label and the scale of amounts on one line from `start`. Return where it ends on the right."""
        if self.heat_map.categories or self._scale is None:
            return start.x()
        low, high = self._scale
        words = f"{self.heat_map.label}  {low:.4g}".strip()
        left = ink.text(painter, start, words, theme.faint, (0, 0.5)).right()
        bar = QRectF(left, start.y() - _BAR[1] / 2, *_BAR)
        gradient = QLinearGradient(bar.topLeft(), bar.topRight())
        gradient.setStops(pg.colormap.get(_COLOUR_MAP).getGradient().stops()[:: 15 if high > low else 256])
        painter.setPen(Qt.PenStyle.NoPen)
        painter.fillRect(bar, gradient)
        return ink.text(painter, QPointF(bar.right(), start.y()), f"{high:.4g}", theme.faint, (0, 0.5)).right()
