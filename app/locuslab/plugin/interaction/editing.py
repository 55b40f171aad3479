"""How the pointer edits a study: handles to pull, tools that act on a click or a stroke, and marks on sliders."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from numpy.typing import ArrayLike

from locuslab.engine import Floats, Point
from locuslab.jobs import Job

from ..colours import Colour, Tone
from ..settings.single import Setting

Changes = Mapping[str, Any]
"""New stored values by path, as `Study.replace` takes them."""


class Stored(NamedTuple):
    """A value for `Changes` that stands for what the study has at another path.

    It moves a value without turning a formula into a number.
    """

    path: str


class Added(NamedTuple):
    """A value for `Changes` that brings a new name into a top-level table of names, as at "parameters.k".

    A plain value is refused there, since its name may be a slip.
    """

    value: Any


class Renamed(NamedTuple):
    """A value for `Changes` at the path "measures". It makes their formulas follow parts that have new names."""

    names: Mapping[str, str]
    """Each new name, by the old."""
    points: bool = False
    """Whether they are the names of points, and not of numbers."""


class Typed(NamedTuple):
    """The answer to an `Ask` that has a setting: what the study would store, formulas and all, and its value."""

    stored: Any
    value: Any


@dataclass(frozen=True, eq=False)
class Ask:
    """A question that the user answers in a line of text. `apply` may raise `StudyError`, and it is asked again."""

    prompt: str
    text: str
    apply: Callable[[Any], Changes]
    """Given the typed text, or with a `setting` a `Typed`, return the changes."""
    setting: Setting | None = None
    """The setting as which the text is read, with the study's parameters and units."""
    proposes: bool = False
    """Whether `text` is a proposal, which Enter applies as it is. Otherwise unchanged text changes nothing."""
    reframes: bool = False
    """Whether the answer changes the scale of the whole scene, so that the view should be fitted to it again."""


class Select(NamedTuple):
    """What a `Tool` returns to select the `Pin`s of these names, and nothing else."""

    pins: Sequence[str]


class Along(NamedTuple):
    """A `Handle`'s track: the line through the handle in this direction."""

    direction: ArrayLike


class Around(NamedTuple):
    """A `Handle`'s track: the handle's circle about this axis through this centre."""

    centre: ArrayLike
    axis: ArrayLike


class Drive(NamedTuple):
    """Move the cursor along its branch until a variable has this value, or as far towards it as it goes."""

    variable: str
    value: float


@dataclass(frozen=True, eq=False)
class Handle:
    """A part of a scene that the user can pull.

    `drag` gets where it was grabbed and where that spot is now, as arrays of three coordinates, and returns `Changes`
    or a `Drive`. It runs on the window's thread, so if the changes must be solved for, it returns a `Job` that gives
    them. Those are applied as they are, without rounding.

    A knob is grabbed at its position, an arrow from `path`'s start to its position, and a ring or an invisible grip
    anywhere on `path`. With `label`, the `Label` of that name is the handle. One with a `group` shows only
    while that group is chosen. `drag` may refuse by raising `StudyError`.
    """

    name: str
    position: ArrayLike
    drag: Callable[[Floats, Floats], Changes | Drive | Job[Changes]]
    hint: str = ""
    track: Along | Around | None = None
    style: Literal["knob", "arrow", "ring", "grip"] = "knob"
    path: ArrayLike | None = None
    colour: Colour = Tone.INK
    group: str = ""
    label: str = ""
    rounds: Literal["values", "place"] = "values"
    """What is rounded to the pointer's aim, or snapped to the grid: the values that `drag` gives, or what it gets."""
    shows: str = ""
    """The path whose value is shown during the drag. By default, every one that `drag` gives."""
    typed: str | Callable[[], Ask] | None = None
    """What a double click lets the user type: the setting at a path, or the answer to a question."""
    removal: Callable[[], Changes] | None = None
    """In a `Canvas`: what takes its subject away, on a right click or Delete. It may raise `StudyError`."""


@dataclass(frozen=True, eq=False)
class Gesture:
    """A stroke of the pointer. A click starts where it ends. In space, its places are as deep as the view's middle."""

    start: Floats
    end: Floats
    pixel: float
    """The length that one pixel stands for."""
    tidy: Callable[[Floats], Floats]
    """Rounds a place to what the pointer can aim at, or snaps it to the grid."""
    label: str = ""
    """The name of the `Label` on which it began."""
    selected: Sequence[str] = ()
    """The names of the selected `Pin`s."""
    selected_link: str = ""
    """The name of the selected `Link`, if one is."""
    path: Sequence[Floats] = ()
    """Each place that the pointer passed."""
    sights: Sequence[Floats] = ()
    """The direction of the line of sight through `start`, and through `end`."""


@dataclass(frozen=True, eq=False)
class Tool:
    """A way to edit by clicks and strokes, with a button by the viewport.

    `act` gets the result, the cursor and the `Gesture`, and returns `Changes`, an `Ask` or a `Select`. It may refuse by
    raising `StudyError`.
    """

    name: str
    icon: str
    """The icon's name among the Material Design Icons."""
    hint: str
    act: Callable[[Any, Point | None, Gesture], Changes | Ask | Select]
    key: str = ""
    offer: str = ""
    """The words, such as "Delete", by which a right click on a part offers a click of this tool there.

    It is offered only if `act` does not refuse that click, and changes something.
    """
    group: str = ""
    """The name of a button whose menu it shares with other tools. By default it has a button of its own."""
    gesture: Literal["stroke", "box", "two clicks", "freehand"] = "stroke"
    """How it is made and shown: a drag along a line or round a box, two clicks as well as a drag, or a drawn curve."""
    spatial: bool = False
    """Whether it works in the 3D view, by the gesture's `sights`. Otherwise choosing it turns the view flat."""
    shown: Callable[[Any], bool] = lambda p: True
    """Given the study's settings, say whether the tool is offered."""


@dataclass(frozen=True, eq=False)
class Action:
    """A command that starts a new study from the open one, for whichever problem types it `applies` to.

    `make` gets the open study's table, its result and the cursor, and returns the new study's table, or a `Job`
    that does. It runs on a background thread.
    """

    title: str
    icon: str
    applies: Callable[[Any], bool]
    """Given the open study's `Problem`, say whether the action is offered."""
    make: Callable[[dict[str, Any], Any, Point | None], Mapping[str, Any] | Job[Mapping[str, Any]]]
    in_place: bool = False
    """Whether the new study takes the open one's place, as one undo step that keeps its file and its comments."""
    moves: Mapping[str, str] = field(default_factory=dict)
    """For each top-level key that an action in place does away with, the path that takes over its comments."""
    button: bool = True
    """Whether it is in the tool bar as well as in the menu."""


@dataclass(frozen=True, eq=False)
class Command:
    """An edit of the open study, offered in the Edit menu.

    `act` gets the result, and returns the changes or a `Job` that works them out, or else a `Point` to which the cursor
    goes. It runs on a background thread, and may raise `StudyError`.
    The command is offered while `enabled` is true of the result.
    """

    title: str
    icon: str
    hint: str
    act: Callable[[Any], Changes | Job[Changes] | Point]
    enabled: Callable[[Any], bool] = lambda result: True
    button: bool = True
    """Whether it is in the tool bar as well as in the menu."""


@dataclass(frozen=True, order=True)
class Mark:
    """A value on a slider at which something happens. A barrier has a `side`, -1 or 1, which is shaded."""

    value: float
    text: str
    side: int = 0
    snaps: bool = False
    """Whether a drag that comes near takes the mark's exact value."""
