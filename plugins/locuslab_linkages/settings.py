"""The settings for analysis and export, which every kind of linkage has."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from locuslab.plugin import LENGTH, Choice, Coordinate, Flag, Length, Name, Named, Number, Setting, Values, Vector

MOST_STEPS = 36_000


def analysis_settings(
    dimensions: Callable[[Values], Sequence[str]],
    slides: Callable[[Values], bool],
    all_circuits: bool,
    driven: Callable[[Values], bool] = lambda p: False,
) -> dict[str, Setting]:
    """Declare the settings of a linkage's analysis.

    The functions give the names of the dimensions, whether the input is a length, and whether drives set the pace.
    """
    tolerance = "The band round each traced path holds it for every mix of errors within these, to first order."
    settings = {
        "speed": Number(
            60,
            -1e6,
            1e6,
            unit="rpm",
            slider=(-300, 300),
            label="Speed",
            section="Analysis",
            help="The input's steady speed, anticlockwise, for rates and forces. At zero, forces are static.",
            shown=lambda p: not (slides(p) or driven(p)),
        ),
        "slide_speed": Number(
            1,
            -1e12,
            1e12,
            unit=f"{LENGTH}/s",
            label="Speed",
            section="Analysis",
            help="A sliding input's steady speed, for velocities, accelerations and forces.",
            shown=lambda p: slides(p) and not driven(p),
        ),
        "arrows": Choice(
            "none",
            ("none", "velocity", "acceleration", "both"),
            section="Analysis",
            help="The vectors to draw at each moving joint.",
        ),
        "assemblies": Flag(
            False,
            label="Show every assembly at this input",
            section="Analysis",
            help="The others are ghosts. A click on one's ring assembles the linkage that way.",
        ),
        "all_circuits": Flag(
            all_circuits,
            label="Show every circuit's path",
            section="Analysis",
            help="Otherwise the viewport and the plots have only the circuit that is assembled.",
        ),
        "straight": Number(
            0.5,
            0.001,
            10,
            unit="%",
            slider=(0.05, 2),
            optional=True,
            label="Find a straight stretch",
            section="Analysis",
            help="The longest of each traced path that a band holds, whose width is this share of its length.",
        ),
        "straight_through": Vector(
            [0, 0],
            Coordinate(0),
            "xy",
            optional=True,
            label="It passes a chosen place",
            section="Analysis",
            shown=lambda p: p.straight is not None,
            help="The stretch holds the point of each path that is nearest to here. Drag its knob to choose one.",
        ),
        "timing_dots": Number(
            24,
            0,
            720,
            whole=True,
            slider=(0, 72),
            section="Analysis",
            help="How many even steps of the input, or of time, are marked on each path. Far apart, they mean speed.",
        ),
        "labels": Flag(True, label="Show the lengths", section="Analysis", help="Drag one, or double-click and type."),
        "tolerance": Number(0, 0, unit=LENGTH, label="All ±", section="Tolerances", help=tolerance),
        "tolerances": Named(
            {},
            Number(0, 0, unit=LENGTH),
            among=dimensions,
            in_formulas=False,
            most=1000,
            section="Tolerances",
            hint="Give one length its own…",
            help=tolerance,
        ),
        "steps": Number(
            360,
            2,
            MOST_STEPS,
            whole=True,
            slider=(12, 720),
            section="Export",
            help="Into how many even steps the table divides a turn of the input, or a sliding input's travel.",
        ),
        "hole": Length(
            3,
            optional=True,
            label="Hole diameter",
            section="Export",
            help="In the DXF and for masses. By default, half the width.",
        ),
        "width": Length(
            6,
            optional=True,
            label="Link width",
            section="Export",
            help="In the DXF and for masses. By default, twice the hole, or a round number that suits the lengths.",
        ),
        "kerf": Length(
            0.2,
            optional=True,
            label="Allow for the kerf",
            section="Export",
            help="The width of the cut. In the DXF of the parts, each line moves into the waste by half of it.",
        ),
        "bed": Vector(
            [600, 400],
            Length(400),
            ("width", "height"),
            optional=True,
            label="Fit the parts on a bed",
            section="Export",
            help="The room on a cutter's sheet or a printer's bed. Parts that it cannot hold go on further ones.",
        ),
        "print_thickness": Length(
            3,
            optional=True,
            label="Printed thickness",
            section="Export",
            help="In the STL. By default, half the width.",
        ),
    }
    return {
        key: replace(
            setting,
            purpose="tolerance" if setting.section == "Tolerances" else "view",
            seldom_used=setting.section != "Analysis",
        )
        for key, setting in settings.items()
    }


def centre_settings(links: Callable[[Values], Sequence[str]], moves: Callable[[Values], bool]) -> dict[str, Setting]:
    """Declare the settings of instant centres. The functions give the moving links, and whether there are any."""
    view: dict[str, Any] = {"section": "Analysis", "purpose": "view"}
    return {
        "instant_centres": Flag(
            False, label="Show the instant centres", help="Each link's, relative to the ground.", **view
        ),
        "centrodes": Name(
            "",
            links,
            optional=True,
            label="Show a link's centrodes",
            shown=moves,
            help="The paths of its instant centre on the ground and on the link. The second rolls on the first.",
            **view,
        ),
    }
