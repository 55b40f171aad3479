"""Make all that is fitted to a draft's joints and links follow their new names, and go when they do."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from locuslab.plugin import Stored, in_formulas

from ...model import GROUND, unknowns
from ..building.loading import is_slot_friction, load_formulas
from ..building.reading import default_input, input_of
from ..building.references import variables_of
from .draft import BETWEEN_JOINTS, Draft

Follow = Callable[[str], str | None]
"""Gives a part's name in the draft from its name in the study, or None if it is gone."""


class Fittings:
    """The changes to a study's cylinders, gears, masses, loads, springs, friction, inputs and output."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._p = draft, draft.settings
        self._names = draft.renamed.names if draft.renamed and not draft.renamed.points else {}
        self.changes: dict[str, Any] = {}
        kept = {table: self._between_joints(table) for table in BETWEEN_JOINTS}
        self.cylinders = [*kept["cylinders"], *self._added("cylinders")]
        self.variables = unknowns(draft.links, draft.slots, self.cylinders)
        gears = len(self._gears()) + len(self._added("gears"))
        pins = sum(map(len, draft.links.values())) - sum(bool(draft.links_at(joint)) for joint in draft.joints)
        slots = sum(2 if slot.block else 1 for slot in draft.slots.values())
        self.freedoms = 3 * (len(draft.links) - 1) - 2 * pins - slots - gears
        """By Grübler's count."""
        self._loads()
        self._rekey("masses", self._link)
        self._rekey("friction", self._rubbing)
        self._rekey("circles", self._joint)
        self._rekey("drives", self._variable)
        self._chosen("centrodes", self._link)
        self._chosen("workspace", self._moving_joint)

    def _added(self, table: str) -> list[str]:
        return [
            path.partition(".")[2]
            for path in self._draft.added
            if path.startswith(f"{table}.") and path.count(".") == 1
        ]

    def _joint(self, old: str) -> str | None:
        new = self._draft.new_joint_names.get(old, old)
        return new if new in self._draft.joints else None

    def _moving_joint(self, old: str) -> str | None:
        return None if (new := self._joint(old)) in self._draft.links[GROUND] else new

    def _link(self, old: str) -> str | None:
        return new if (new := self._names.get(old, old)) in self._draft.links else None

    def _link_or_slot(self, old: str) -> str | None:
        return new if (new := self._names.get(old, old)) in self._draft.slots else self._link(old)

    def _variable(self, old: str) -> str | None:
        return new if (new := self._names.get(old, old)) in self.variables else None

    def _rubbing(self, old: str) -> str | None:
        if is_slot_friction(self._p, old):
            return self._link_or_slot(old)
        return new if (new := self._joint(old)) and len(self._draft.links_at(new)) > 1 else None

    def _move(self, table: str, old: str, new: str | None) -> str | None:
        """Give an entry of a table a new key, or with none take it out. Return the key that it then has."""
        new = None if f"{table}.{old}" in self._draft.removed else new
        if new != old:
            self.changes[f"{table}.{old}"] = None
            self.changes |= {f"{table}.{new}": Stored(f"{table}.{old}")} if new else {}
        return new

    def _rekey(self, table: str, follow: Follow) -> None:
        for old in self._p[table]:
            self._move(table, old, follow(old))

    def _chosen(self, key: str, follow: Follow) -> None:
        if self._p[key] and (new := follow(self._p[key])) != self._p[key]:
            self.changes[key] = new

    def _refer(self, table: str, old: str, references: Mapping[str, Any], sound: bool) -> str | None:
        """Keep an entry with these references, if it is `sound`. Return its name."""
        name = self._names.get(old, old) if table == "cylinders" else old
        if new := self._move(table, old, name if sound else None):
            for key, value in references.items():
                self.changes |= {f"{table}.{new}.{key}": value} if value != self._p[table][old][key] else {}
        return new

    def _between_joints(self, table: str) -> list[str]:
        names = []
        for name, part in vars(self._p[table]).items():
            ends = tuple(map(self._joint, part.joints))
            first, second = (set(self._draft.links_at(end)) if end else set() for end in ends)
            names.append(self._refer(table, name, {"joints": ends}, bool(first and second) and not first & second))
        return [name for name in names if name]

    def _gears(self) -> list[str]:
        names = []
        for name, gear in vars(self._p.gears).items():
            pair, carrier = tuple(map(self._link_or_slot, gear.links)), self._link(gear.carrier)
            names.append(self._refer("gears", name, {"links": pair, "carrier": carrier}, all((*pair, carrier))))
        return [name for name in names if name]

    def _loads(self) -> None:
        """A load goes with its joint or its link, and also with a slot or a cylinder whose speed it opposes."""
        p, renamed = self._p, self._draft.renamed
        gone = [f"diff({in_formulas(name)}," for name in variables_of(p) if not self._variable(name)]
        orphans = {path.split(".")[1] for path, each in load_formulas(p) if any(part in each.text for part in gone)}
        for name, load in vars(p.loads).items():
            at = {"joint": load.joint and self._joint(load.joint), "link": load.link and self._link(load.link)}
            self._refer("loads", name, at, None not in at.values() and name not in orphans)
        if renamed:
            texts = ((path, formula.text, formula.renamed(renamed)) for path, formula in load_formulas(p))
            self.changes |= {path: new for path, old, new in texts if new != old}

    def roles(self, links: Mapping[str, Sequence[str]], loses_freedoms: bool) -> dict[str, Any]:
        """Return the changes to the input, the held inputs, their ranges and the output."""
        draft, p, variables = self._draft, self._p, self.variables
        input = draft.input if draft.input in variables else None
        on_ground = any(joint in links.get(GROUND, ()) for name in variables for joint in links.get(name, ()))
        if input is None and (on_ground or self.cylinders):
            input = default_input(
                links, [name for name in variables if name != draft.output] or variables, self.cylinders
            )
        held = [name for name in draft.held if name in variables and name != input]
        held = held[: max(self.freedoms - 1, 0)] if loses_freedoms else held
        inputs, former = [input, *held] if held else [], self._variable(input_of(p))
        for table, kept in (("inputs", inputs), ("limits", variables)):
            for old in p[table]:
                self._move(table, old, new if (new := self._variable(old)) in kept else None)
        stated = {self._variable(old) for old in p.inputs}
        changes: dict[str, Any] = {
            f"inputs.{name}": 0 for name in held if name not in stated and name not in self.cylinders
        }
        if p.stroke and former != (input or former):
            changes |= {"stroke": None} | ({f"limits.{former}": Stored("stroke")} if former in held else {})
        elif p.stroke and former is None:
            changes |= {"stroke": None}
        output = self._output(input)
        return changes | {key: name for key, name in (("input", input), ("output", output)) if name != p[key]}

    def _output(self, input: str | None) -> str | None:
        old, p = self._draft.output, self._p
        if old is None or (old == p.output and old not in (*variables_of(p), *p.joints)):  # it may be a measure
            return old
        is_joint = old not in variables_of(p) and old not in self.variables
        new = self._moving_joint(old) if is_joint else self._variable(old)
        return None if new == input else new
