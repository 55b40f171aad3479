"""From a draft back to the study. Only what differs is stated, so that the study keeps its formulas and comments."""

import math
from typing import Any

from locuslab.plugin import Changes, Stored, Values

from ..model import GROUND
from ..view.pose import xy
from .draft import Draft
from .drawing import default_input, links_of, shapes_of
from .lengths import Pair, pair_of

_UNMOVED = 1e-13  # of the size, or of the distance from the origin


def changes_of(draft: Draft) -> Changes:
    """Raises `StudyError`."""
    p, variables = draft.settings, draft.variables
    links = {name: joints for name, joints in draft.links.items() if joints}
    changes: dict[str, Any] = {"pose": None}
    for table, kept in (("joints", draft.joints), ("slots", draft.slots)):
        changes |= {f"{table}.{name}": None for name in p[table] if name not in kept}
    changes |= {path: Stored(former) for path, former in draft.former.items()}
    changes |= _joints(draft) | _slots(draft)
    if list(links.items()) != [(name, list(joints)) for name, joints in vars(p.links).items()]:
        changes["links"] = links
    locked = [joint for joint in draft.pinned if joint in draft.joints]
    locked += [key for pair in draft.locked if (key := _key(draft, pair))]
    for key, names in (("traced", [joint for joint in draft.traced if joint in draft.joints]), ("locked", locked)):
        changes |= {key: names or None} if names != list(p[key]) else {}
    input = draft.input if draft.input in variables else None
    if input is None and any(joint in links.get(GROUND, ()) for name in variables for joint in links.get(name, ())):
        input = default_input(links, variables)
    for key, name in (("input", input), ("output", draft.output if draft.output in variables else None)):
        changes |= {key: name} if name != p[key] else {}
    return changes | _keyed(draft, locked)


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
        if path not in draft.touched and abs(math.remainder(slot.angle - old.angle, 360)) < 1e-11:
            del new["angle"]
        changes |= {f"{path}.{key}": value for key, value in new.items() if key == "angle" or value != old[key]}
    return changes


def _key(draft: Draft, pair: Pair) -> str | None:
    """None unless the joints are on one link."""
    ends = ([joint for joint in joints if joint in pair] for joints in draft.links.values())
    return next(("-".join(each) for each in ends if len(each) == 2), None)


def _keyed(draft: Draft, locked: list[str]) -> dict[str, Any]:
    """Stated lengths and tolerances follow their joints' names, and go when they no longer apply."""
    p = draft.settings
    changes: dict[str, Any] = {}
    lengths: dict[str, float] = {}
    for key in p.lengths:
        pair = draft.keyed["lengths"].get(key, Pair())
        new = _key(draft, pair)
        new = key if new and pair == pair_of(key, links_of(p)) else new
        changes |= _moved("lengths", key, new)
        lengths |= {new: p.lengths[key]} if new else {}
    if vars(p.tolerances):
        joints = Values({name: xy(place) for name, place in draft.joints.items()})
        tables = {"joints": joints, "links": Values(draft.links), "slots": Values({}), "lengths": Values(lengths)}
        names = {pair_of(name, draft.links): name for name in shapes_of(Values({**tables, "locked": locked}))[1]}
        for key, pair in draft.keyed["tolerances"].items():
            changes |= _moved("tolerances", key, names.get(pair))
    return changes


def _moved(table: str, old: str, new: str | None) -> dict[str, Any]:
    if old == new:
        return {}
    return {f"{table}.{old}": None} | ({f"{table}.{new}": Stored(f"{table}.{old}")} if new else {})


def _plain(value: float, slack: float) -> float:
    """The short decimal that a value is but for rounding, if there is one."""
    short = 0.0 if abs(value) <= slack else float(f"{value:.9g}")
    return short if abs(short - value) <= slack else value
