"""Figures and planar scenes as pictures for a page, drawn by matplotlib, which needs no window."""

import base64
import io
from typing import Any

import numpy as np

from ..colours import Tone, on_paper
from .plots import Figure
from .scene import Arrow, Curve, Label, Link, Marker, Patch, Pin, Scene, Slot

_INK = on_paper(Tone.INK)
_SHAPES = {"dot": "o", "ring": "o", "diamond": "D", "square": "s", "cross": "x", "triangle": "^"}
_MANY = 500  # markers, beyond which they are drawn as pixels
_STYLE: Any = {
    "font.size": 9,
    "svg.hashsalt": "locuslab",
    "text.parse_math": False,
    "axes.edgecolor": on_paper(Tone.GUIDE),
    "grid.color": "#eaecf1",
    "axes.axisbelow": True,
}


def picture(subject: Figure | Scene) -> str:
    """Draw a figure or a planar scene, and return it as a data URI of SVG."""
    import matplotlib
    from matplotlib.figure import Figure as Page

    with matplotlib.rc_context(_STYLE):
        page = Page((4.8, 3.2 if isinstance(subject, Figure) else 4.0), layout="constrained")
        axes = page.add_subplot()
        if isinstance(subject, Figure):
            _plot(axes, subject)
        else:
            _draw(axes, subject)
        keys = {str(line.get_gid()): line for line in axes.lines if line.get_gid()}
        if keys:
            page.legend(
                keys.values(),
                keys,
                loc="outside lower center",
                ncols=min(len(keys), 4 if max(map(len, keys)) < 16 else 2),
                frameon=False,
            )
        for line in axes.lines:
            line.set_gid(None)
        data = io.BytesIO()
        page.savefig(data, format="svg", dpi=200, metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(data.getvalue()).decode()}"


def _plot(axes: Any, figure: Figure) -> None:
    for series in figure.series:
        many = series.shape is not None and np.size(series.x) > _MANY
        style = {"linestyle": "--" if series.dashed else "-"}
        marks = {"linestyle": "none", "marker": _SHAPES[series.shape or "dot"], "markersize": 1.5 if many else 5}
        axes.plot(
            series.x,
            series.y,
            color=on_paper(series.colour),
            gid=series.legend,
            rasterized=many,
            **(marks if series.shape else style),
        )
    axes.set(xlabel=figure.x, ylabel=figure.y)
    axes.grid()


def _draw(axes: Any, scene: Scene) -> None:
    from matplotlib.lines import Line2D

    for item in scene.items:
        if isinstance(item, Curve):
            style: dict[str, Any] = {
                "ls": "--" if item.dashed else "-",
                "color": on_paper(item.colour),
                "lw": 0.75 * item.width,
            }
            line = Line2D(*np.transpose(item.points)[:2], gid=item.legend, **style)
            (axes.add_line if item.framed else axes.add_artist)(line)
        elif isinstance(item, Link):
            x, y = np.transpose(item.points)[:2]
            weight = {"linewidth": 1.5, "alpha": 0.25} if item.ghost else {"linewidth": 6 * item.width}
            axes.plot([*x, x[0]], [*y, y[0]], color=on_paper(item.colour), solid_capstyle="round", **weight)
            if not item.ghost:
                axes.fill(x, y, color=on_paper(item.colour), alpha=0.5, linewidth=0)
        elif isinstance(item, Slot):
            for colour, width in ((on_paper(item.colour), 9), ("white", 5)):
                axes.plot(*np.transpose(item.points)[:2], color=colour, linewidth=width, solid_capstyle="round")
            if item.block is not None:
                axes.plot(*np.asarray(item.block)[:2], "s", color=on_paper(item.block_colour), markersize=12)
        elif isinstance(item, Patch):
            for polygon in item.polygons:
                axes.fill(*np.transpose(polygon)[:2], color=on_paper(item.colour), alpha=0.2, linewidth=0)
        elif isinstance(item, Arrow):
            start, colour = np.asarray(item.position, float)[:2], on_paper(item.colour)
            tip = start + np.asarray(item.vector)[:2]
            axes.annotate("", tip, start, arrowprops={"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0})
            axes.annotate(item.text, tip, (3, 3), textcoords="offset points", color=colour)
            axes.plot(*tip, "-", color=colour, gid=item.legend)  # for the legend, and to keep the tip in view
        elif isinstance(item, Marker):
            axes.plot(
                *np.asarray(item.position)[:2],
                _SHAPES[item.shape],
                color=on_paper(item.colour),
                markersize=6,
                gid=item.legend,
            )
        elif isinstance(item, Pin):
            axes.plot(
                *np.asarray(item.position)[:2],
                "^" if item.grounded else "o",
                color=_INK,
                markerfacecolor="white",
                zorder=3,
            )
            axes.annotate(item.name, np.asarray(item.position)[:2], (6, 6), textcoords="offset points")
        elif isinstance(item, Label) and item.text:
            axes.annotate(
                item.text,
                np.asarray(item.position)[:2],
                18 * np.asarray(item.away)[:2] / (np.linalg.norm(item.away) or 1.0),
                textcoords="offset points",
                ha="center",
                va="center",
                color="#626c7e",
            )
    if scene.extent is not None:
        axes.update_datalim(np.asarray(scene.extent)[:, :2])
    axes.autoscale_view()
    axes.set_aspect("equal")
    axes.set_axis_off()
