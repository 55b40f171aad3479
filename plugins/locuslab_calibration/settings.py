"""A calibration's keys."""

from collections.abc import Mapping
from typing import Any

from locuslab.plugin import (
    Angle,
    Choice,
    Choices,
    Coordinate,
    Flag,
    Group,
    Items,
    Name,
    Number,
    Setting,
    TableFile,
    Text,
    Values,
    Vector,
)

from .instrument.setup import READS
from .kinds import (
    BuiltMachine,
    BuiltMachines,
    InOwnUnits,
    MechanismStudy,
    Noise,
    OfInput,
    OfOutput,
    PlanTable,
    PoolTable,
    encoders,
)
from .mechanisms import UNKNOWN, outline_as_read, outline_of, shown_noise, table_columns, unit_of
from .model.measurement import roles, zero_of
from .model.observability import INDICES
from .poses import MOST_POSES, PoseList

MOST_VARIANTS, MOST_REPEATS = 50, 100

INDEX_LABELS = ("O1: volume", "O2: evenness", "O3: weakest direction", "O4: noise amplification", "O5: total error")


def _unknowns(p: Values) -> list[str]:
    mechanism = outline_as_read(p)
    return [*outline_of(p.mechanism).dimensions, *map(zero_of, roles(mechanism))]


def _one_input(p: Values) -> bool:
    return len(outline_of(p.mechanism).inputs) == 1


def _plan() -> Group:
    plan: dict[str, Any] = {"section": "Plan"}
    single: dict[str, Any] = {"section": "Plan", "shown": _one_input}
    pool = {
        "count": Number(
            24,
            1,
            MOST_POSES,
            whole=True,
            slider=(4, 72),
            label="Candidates",
            help="How many poses there are to choose from. Without a start, they lie evenly over the stroke or travel.",
            **plan,
        ),
        "start": OfInput(
            0,
            optional=True,
            slider=(-360, 360),
            label="Start them at an input",
            help="Without a stop, the candidates go from here round a turn, or to the end of a slide.",
            **plan,
        ),
        "stop": OfInput(
            90,
            optional=True,
            slider=(-360, 360),
            label="Stop them at an input",
            shown=lambda p: p.plan.pool.start is not None,
            help="The last candidate's input.",
            **plan,
        ),
    }
    settings = {
        "pool": PoolTable(pool, shown=lambda p: p.plan.poses is None),
        "ranges": InOwnUnits(
            {},
            Vector([-90, 90], Number(0), ("from", "to")),
            among=lambda p: outline_of(p.mechanism).inputs,
            unit=unit_of,
            in_formulas=False,
            shown=lambda p: not _one_input(p) and p.plan.poses is None,
            section="Ranges of the inputs",
            hint="Limit an input…",
            help="The candidates lie within these. An input with none uses its whole travel.",
        ),
        "poses": PoseList(
            [],
            optional=True,
            label="List the poses instead",
            help="Their inputs. With @2 after one, it is on side 2 of the dead points. The dial edits this list.",
            **plan,
        ),
        "choose": Number(
            8,
            1,
            MOST_POSES,
            whole=True,
            optional=True,
            slider=(1, 36),
            label="Choose only the best",
            help="How many of the poses to pick for the greatest observability.",
            **plan,
        ),
        "index": Choice(
            "o3",
            [name.lower() for name in INDICES],
            labels=INDEX_LABELS,
            help="The observability index that the choice makes greatest.",
            **plan,
        ),
        "sides": Choice(
            "drawn",
            ("drawn", "all"),
            labels=("The drawn one", "All"),
            help="A rocking input passes each value on several sides of its dead points.",
            **single,
        ),
        "margin": OfInput(0, 0, slider=(0, 30), help="How much input to keep from each dead point.", **single),
        "margin_from_tolerances": Flag(
            False,
            label="Widen it to suit the tolerances",
            help="To as far as the mechanism's tolerances can move each dead point.",
            **single,
        ),
        "limits": Flag(
            False,
            label="Read the output at its limits",
            help="Where it turns back. The input need not be read there.",
            **single,
        ),
        "stops": Flag(
            False,
            label="Read the input at its stops",
            help="Its dead points. The output need not be read there.",
            **single,
        ),
    }
    return PlanTable(settings, label="Plan")


def _instrument() -> Group:
    own: dict[str, Any] = {"section": "Instrument"}
    known = {"options": ("known", UNKNOWN), "labels": ("Known", "Unknown: fit it"), **own}
    settings = {
        "marker": Name(
            "",
            lambda p: outline_of(p.mechanism).markers,
            optional=True,
            label="Choose the marker's place",
            help="The joint, point or link that carries it. By default, a tracer, a platform or a flange.",
            **own,
        ),
        "reads": Choices(
            ["x", "y"],
            READS,
            help="Coordinates in the instrument's axes, rotations as Rx·Ry·Rz, or the distance from its origin.",
            **own,
        ),
        "frame": Choice("known", label="Its frame is", help="An unknown one may be anywhere, turned any way.", **known),
        "position": Vector([0, 0, 0], Coordinate(0), help="Its origin, if that is known or simulated.", **own),
        "rotation": Vector([0, 0, 0], Angle(0), help="Its axes as Rx·Ry·Rz, if they are known or simulated.", **own),
        "offset": Choice("known", label="The marker's offset is", help="Where it is on its link.", **known),
        "at": Vector(
            [0, 0, 0],
            Coordinate(0),
            label="Marker's offset",
            help="From its place, in its link's axes. A rough value will do, and improves the plan.",
            **own,
        ),
    }
    return Group(
        settings,
        optional=True,
        label="Read a marker, not an encoder",
        shown=lambda p: bool(outline_of(p.mechanism).markers),
        help="With a camera, a laser tracker or a draw wire.",
        **own,
    )


_REPORT = {
    "serial": Text("", label="Serial number", section="Report", help="That of the machine that was measured."),
    "operator": Text("", section="Report", help="Who took the readings."),
    "date": Text("", section="Report", help="When they were taken. The report also has the day on which it is made."),
    "accuracy": OfOutput(
        0.1,
        positive=True,
        optional=True,
        label="Require an accuracy",
        section="Report",
        help="The machine passes if the fit misses no pose by more. Poses that are kept back decide, if there are any.",
    ),
}

_SIMULATE = {
    "seed": Number(
        1,
        0,
        2**31,
        whole=True,
        slider=(1, 50),
        label="Random seed",
        section="Readings",
        help="Another number gives other noise.",
    ),
    "repeats": Number(
        1, 1, MOST_REPEATS, whole=True, slider=(1, 20), section="Readings", help="How many times each pose is read."
    ),
    "backlash": OfInput(
        0, 0, slider=(0, 2), section="Readings", shown=lambda p: p.backlash, help="The play that is simulated."
    ),
}

SETTINGS: Mapping[str, Setting] = {
    "mechanism": MechanismStudy(
        {"type": "fourbar", "ground": 4, "input": 1, "coupler": 3.5, "output": 3, "start": 60},
        lambda problem: problem.offers_mechanism,
        required=True,
        label="Drawing",
        help="A whole study of a mechanism: the drawing.",
    ),
    "instrument": _instrument(),
    "plan": _plan(),
    "noise": Noise(
        {},
        Number(0, 0, slider=(0, 0.5)),
        among=encoders,
        unit=unit_of,
        implied=shown_noise,
        in_formulas=False,
        section="Noise of the readings",
        help="The standard deviation of one reading. With it, rows are weighted and uncertainties are predicted.",
    ),
    "fixed": Items(
        [],
        Name("", _unknowns),
        section="Known by ruler",
        hint="Fix a dimension…",
        help="The dimensions that are taken to be as the drawing has them. With none, the fit chooses which to hold.",
    ),
    "uncertainty": InOwnUnits(
        {},
        Number(0.01, 0),
        among=lambda p: list(outline_as_read(p).dimensions),
        unit=lambda p, name: outline_as_read(p).dimensions[name].unit,
        in_formulas=False,
        section="Uncertainty of what is not fitted",
        seldom_used=True,
        hint="Give a ruler's standard error…",
        help="The standard error of a fixed or a held dimension. The intervals of the others then include it.",
    ),
    "zero_offsets": Flag(
        False,
        label="The encoders' zeros are unknown",
        section="Known by ruler",
        help="Find what each encoder reads where its angle or travel is zero, too.",
    ),
    "backlash": Flag(
        False,
        label="The input has backlash",
        section="Known by ruler",
        help="Read each pose from both directions, say which in a column named direction, and the play is fitted.",
    ),
    "readings": TableFile(
        "",
        table_columns,
        section="Readings",
        help="A table with the columns input and output, and perhaps kind: a CSV or XLSX file, or pasted cells.",
    ),
    "simulate": Group(
        _SIMULATE,
        optional=True,
        label="Simulate them",
        section="Readings",
        shown=lambda p: p.readings is None,
        help="Read the machine as built at the plan's poses, with the encoders' noise. Real readings take their place.",
    ),
    "drop_outliers": Flag(
        False, label="Leave suspected outliers out", section="Readings", help="They are named either way."
    ),
    "validation": Number(
        10,
        1,
        MOST_POSES,
        whole=True,
        optional=True,
        slider=(1, 50),
        label="Keep poses back to check the fit",
        section="Readings",
        help="So many, from all over the table, and at most half. The accuracy before and after is measured on them.",
    ),
    "predict": PoseList(
        [],
        optional=True,
        label="Predict the readings at some inputs",
        section="Readings",
        help="What would be read there, on the fitted machine.",
    ),
    "report": Group(_REPORT, label="Report"),
    "machine": BuiltMachine(
        {},
        "mechanism",
        optional=True,
        label="Try the plan on a machine",
        section="As built",
        help="The keys of the mechanism in which the machine as built differs from it.",
    ),
    "variants": BuiltMachines(
        {},
        BuiltMachine({}, "mechanism"),
        in_formulas=False,
        most=MOST_VARIANTS,
        section="Variants",
        hint="Add one, such as Long: input = 1.2",
        help="Further machines that share the plan, each with the keys in which it differs from the drawing.",
    ),
}
