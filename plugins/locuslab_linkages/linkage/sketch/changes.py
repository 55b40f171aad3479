"""From a draft back to the study. Only what differs is stated, so that the study keeps its formulas and comments."""

import math
from typing import Any

from locuslab.plugin import Changes, Stored, Values

from ...model import offset_of
from ...model.plane import xy
from ..building.designing import mechanism_of
from ..building.lengths import Pair, is_offset, pair_of
from ..building.reading import shapes_of
from ..building.references import links_of
from .draft import Draft
from .fittings import Fittings

_UNMOVED = 1e-13  # of the size, or of the distance from the origin


def changes_of(draft: Draft) -> Changes:
    """Return the changes that make the study say what a draft does. Raises `StudyError`."""
    p, fittings = draft.settings, Fittings(draft)
    links = {name: joints for name, joints in draft.links.items() if joints}
    changes: dict[str, Any] = {}
    for table, kept in (("joints", draft.joints), ("slots", draft.slots)):
        changes |= {f"{table}.{name}": None for name in p[table] if name not in kept}
    changes |= {path: Stored(former) for path, former in draft.former.items()}
    changes |= (_joints(draft) if draft.redrawn else {}) | _slots(draft)
    if relinked := list(links.items()) != [(name, list(joints)) for name, joints in vars(p.links).items()]:
        changes["links"] = links
    locked = [joint for joint in draft.locked_joints if joint in draft.joints]
    locked += [key for pair in draft.locked if (key := _key(draft, pair))]
    locked += [offset_of(slot) for slot in draft.locked_offsets if slot in draft.slots]
    traced, untraced = ([joint for joint in own if joint in draft.joints] for own in (draft.traced, draft.untraced))
    for key, names in (("traced", traced), ("untraced", untraced), ("locked", locked)):
        changes |= {key: names or None} if names != list(p[key]) else {}
    before = mechanism_of(p).structure
    lost = (
        len(before.variables) - before.equations - fittings.freedoms
        if relinked or draft.added or len(draft.slots) != len(vars(p.slots))
        else 0
    )
    roles = fittings.roles(links, lost > 0 and not before.loose)
    keyed, lengths = _keyed(draft, locked)
    keeps_pose = draft.displaced and not lost and draft.pose.keys() == {*fittings.variables}
    if draft.redrawn or draft.states_pose:
        stated = keeps_pose or not draft.redrawn
        changes |= {"pose": draft.pose if stated else None, "pose_lengths": lengths if stated else None}
    changes |= fittings.changes | roles | (_centres(draft) if draft.redrawn else {}) | draft.added
    return changes | keyed | ({"measures": draft.renamed} if draft.renamed else {})


def _centres(draft: Draft) -> dict[str, Any]:
    close = _UNMOVED * 100 * max([draft.size, *map(abs, draft.centres.values())])
    return {
        f"masses.{link}.com": [_plain(part, close) for part in xy(place)]
        for link, place in draft.centres.items()
        if link in draft.links
        and f"masses.{link}" not in draft.removed
        and abs(place - complex(*draft.settings.masses[link].com)) > close
    }


def _old(draft: Draft, path: str) -> Any:
    table, _, name = draft.former.get(path, path).partition(".")
    return vars(draft.settings[table]).get(name)


def _joints(draft: Draft) -> dict[str, Any]:
    changes, close = {}, _UNMOVED * max([draft.size, *map(abs, draft.joints.values())])
    for name, place in draft.joints.items():
        old = _old(draft, path := f"joints.{name}")
        if old is None or path in draft.touched or abs(place - complex(*old)) > close:
            changes[path] = [_plain(part, close / 100) for part in xy(place)]
    return changes


def _slots(draft: Draft) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for name, slot in draft.slots.items():
        path, new = f"slots.{name}", vars(slot) | {"angle": _plain(slot.angle, 1e-13)}
        if (old := _old(draft, path)) is None:
            changes[path] = {key: value for key, value in new.items() if value is not None}
            continue
        if not (draft.redrawn and (path in draft.touched or abs(math.remainder(slot.angle - old.angle, 360)) > 1e-11)):
            del new["angle"]
        changes |= {f"{path}.{key}": value for key, value in new.items() if key == "angle" or value != old[key]}
    return changes


def _key(draft: Draft, pair: Pair) -> str | None:
    """None unless the joints are on one link."""
    ends = ([joint for joint in joints if joint in pair] for joints in draft.links.values())
    return next(("-".join(each) for each in ends if len(each) == 2), None)


def _keyed(draft: Draft, locked: list[str]) -> tuple[dict[str, Any], dict[str, float]]:
    """Return the draft's stated lengths and tolerances.

    They follow their joints' names, and go when they no longer apply.

    Gives the changes, and the lengths that are then stated.
    """
    p = draft.settings
    changes: dict[str, Any] = {}
    lengths: dict[str, float] = {}
    offsets = {
        offset_of(draft.former.get(f"slots.{slot}", slot).removeprefix("slots.")): offset_of(slot)
        for slot in draft.slots
    }
    for key in p.lengths:
        if is_offset(key):  # a new drawing has the true offset, and may count it from another joint
            new = None if draft.redrawn else offsets.get(key)
        else:
            pair = draft.keyed["lengths"].get(key, Pair())
            new = _key(draft, pair)
            new = key if new and pair == pair_of(key, links_of(p)) else new
        changes |= _moved("lengths", key, new)
        lengths |= {new: p.lengths[key]} if new else {}
    for key in filter(is_offset, p.tolerances):
        changes |= _moved("tolerances", key, offsets.get(key))
    if draft.keyed["tolerances"]:
        joints = Values({name: xy(place) for name, place in draft.joints.items()})
        distances = Values({key: length for key, length in lengths.items() if not is_offset(key)})
        tables = {"joints": joints, "links": Values(draft.links), "slots": Values({}), "lengths": distances}
        tables["cylinders"] = Values({})
        dimensions = shapes_of(Values({**tables, "locked": [entry for entry in locked if not is_offset(entry)]}))[1]
        names = {pair_of(name, draft.links): name for name in dimensions}
        for key, pair in draft.keyed["tolerances"].items():
            changes |= _moved("tolerances", key, names.get(pair))
    return changes, lengths


def _moved(table: str, old: str, new: str | None) -> dict[str, Any]:
    if old == new:
        return {}
    return {f"{table}.{old}": None} | ({f"{table}.{new}": Stored(f"{table}.{old}")} if new else {})


def _plain(value: float, slack: float) -> float:
    """The short decimal that a value is but for rounding, if there is one."""
    short = 0.0 if abs(value) <= slack else float(f"{value:.9g}")
    return short if abs(short - value) <= slack else value
