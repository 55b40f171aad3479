"""A study's workspace: the limits of its inputs, and all that a point reaches within them."""

import math
from collections.abc import Iterator

import numpy as np

from locuslab.plugin import Control, Curve, Floats, Item, Patch, Row, Table, Tone, Values, listed, with_unit

from ...analysis.reach import Limits
from ...analysis.workspace import MOST_INPUTS, MOST_VARIABLES, Workspace, workspace
from ...model import Design, Kinematics
from ..building.designing import mechanism_of
from ..building.inputs import limits_of

_KEY = "workspace found"  # no setting's key has a space


def all_limits(p: Values, design: Design) -> Limits:
    """Return the limits of each of a design's inputs, in the order of the variables."""
    inputs = (name for name in design.structure.parts if name in design.inputs)
    return {name: limits_of(p, name) or (-math.inf, math.inf) for name in inputs}


def workspace_of(p: Values) -> Workspace | None:
    """Return the workspace that `Workspaces` has put among some settings, if it has."""
    return vars(p).get(_KEY)


def past_limits(p: Values, design: Design) -> str:
    """Say why a study's workspace is not sought, or return "" if it is."""
    inputs, count = len(design.inputs), len(design.structure.parts)
    if endless := [name for name in design.inputs if name in p.cylinders and not limits_of(p, name)]:
        return f"The workspace of {p.workspace} needs a stroke for each cylinder. Give one to {listed(endless)}."
    if 2 <= inputs <= MOST_INPUTS and count <= MOST_VARIABLES:
        return ""
    needs = f"from 2 to {MOST_INPUTS} inputs and at most {MOST_VARIABLES} variables"
    return f"The workspace of {p.workspace} is found for {needs}, and there are {inputs} and {count}."


class Workspaces:
    """Puts a study's workspace among its settings. It keeps the last one, which stays true while the inputs move."""

    def __init__(self) -> None:
        self._last: tuple[object, Workspace] | None = None

    @staticmethod
    def _key(p: Values, design: Design) -> object:
        mechanism = mechanism_of(p)
        structure = mechanism.structure
        return (
            structure.links,
            structure.slots,
            structure.cylinders,
            mechanism[1:],
            all_limits(p, design),
            p.workspace,
            vars(p.joints),
        )

    def known(self, p: Values, design: Design) -> Values | None:
        """Return the settings with their workspace, if that is the last one."""
        last = self._last
        return Values(vars(p) | {_KEY: last[1]}) if last and last[0] == self._key(p, design) else None

    def find(self, p: Values, design: Design, home: Floats, control: Control) -> Values:
        """Return the settings with all that their point reaches from the drawn pose `home`."""
        mechanism, place = Kinematics(mechanism_of(p)), home[: len(design.structure.parts)]
        found = workspace(mechanism, place, p.workspace, all_limits(p, design), control)
        self._last = self._key(p, design), found
        return Values(vars(p) | {_KEY: found})


def reach_table(found: Workspace, joint: str, unit: str) -> list[Table]:
    """Return the table of how far a workspace's traced boundary reaches to each side, if it has one."""
    if not found.rings:
        return []
    places = np.vstack(found.rings)
    ends = {
        "Right": places[:, 0].argmax(),
        "Left": places[:, 0].argmin(),
        "Up": places[:, 1].argmax(),
        "Down": places[:, 1].argmin(),
    }
    rows = [
        Row((side, *places[k].round(4 - int(np.log10(np.ptp(places)))).tolist()), subject=1 + (side in ("Up", "Down")))
        for side, k in ends.items()
    ]
    columns = f"Farthest that {joint} gets", *(with_unit(axis, unit) for axis in "xy")
    return [Table("Reach", columns, rows, note="These are the outermost of the boundary's traced points.")]


def shading(found: Workspace, joint: str) -> Iterator[Item]:
    """Yield a workspace's area and its boundary."""
    if found.rings:
        yield Patch(found.rings, Tone.GUIDE, f"Workspace of {joint}")
    yield from (Curve(ring, Tone.MUTED, 1.0) for ring in found.rings)
