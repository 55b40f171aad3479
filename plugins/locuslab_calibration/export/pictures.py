"""Figures and the dial as pictures for a page, drawn by matplotlib, which needs no window."""

import base64
import io
from typing import Any

import numpy as np

from locuslab.plugin import Curve, Figure, Label, Link, Marker, Pin, Scene, Tone, on_paper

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
            page.legend(keys.values(), keys, loc="outside lower center", ncols=min(len(keys), 4), frameon=False)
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
    for item in scene.items:
        if isinstance(item, Curve):
            x, y = np.transpose(item.points)[:2]
            axes.plot(
                x,
                y,
                "--" if item.dashed else "-",
                color=on_paper(item.colour),
                linewidth=0.75 * item.width,
                gid=item.legend,
            )
        elif isinstance(item, Link):
            x, y = np.transpose(item.points)[:2]
            weight = {"linewidth": 1.5, "alpha": 0.25} if item.ghost else {"linewidth": 6}
            axes.plot([*x, x[0]], [*y, y[0]], color=on_paper(item.colour), solid_capstyle="round", **weight)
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
                18 * np.asarray(item.away)[:2],
                textcoords="offset points",
                ha="center",
                va="center",
                color="#626c7e",
            )
    if scene.extent is not None:
        axes.update_datalim(np.asarray(scene.extent)[:, :2])
    axes.set_aspect("equal")
    axes.set_axis_off()
