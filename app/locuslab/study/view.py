"""A study's `[view]`: the plots that the user chose, and where the camera stands. It changes no result."""

from locuslab.plugin import Flag, Group, Interval, Items, Number, Text, Vector

MOST_PLOTS = 8

_NAME = Text("", 400)

_PLOT = Group(
    {
        "x": _NAME,
        "y": Items([], _NAME, most=1000),
        "figure": _NAME,
        "closed": Flag(False),
        "log_x": Flag(False, optional=True),
        "log_y": Flag(False, optional=True),
        "equal_scales": Flag(False, optional=True),
        "x_range": Interval([0, 1], optional=True),
        "y_range": Interval([0, 1], optional=True),
    }
)
_CAMERA = Group(
    {
        "flat": Flag(False),
        "perspective": Flag(False),
        "azimuth": Number(0),
        "elevation": Number(0, -90, 90),
        "centre": Vector([0, 0, 0], optional=True),
        "height": Number(1, positive=True, optional=True),
    },
    optional=True,
)

VIEW = Group(
    {"plots": Items([], _PLOT, most=MOST_PLOTS), "camera": _CAMERA},
    shown=False,
    help="The window writes the plots and the camera here when it saves the study.",
)
