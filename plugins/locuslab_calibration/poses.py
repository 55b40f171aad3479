"""The setting that lists poses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from locuslab.plugin import (
    ANGLE,
    Angle,
    Items,
    Number,
    Reading,
    Setting,
    StudyError,
    excerpt,
    split_list,
    suggestion,
)

from .mechanisms import outline_as_read
from .model.measurement import roles

MOST_POSES = 1000
SIDE = "side"

_SIDE = Number(1, 1, 1000, whole=True)
_INPUT = Number(0)


@dataclass(frozen=True)
class _Pose(Setting):
    """One item of a `PoseList`, as a path names it. Its parts are its inputs, by index or by name, and its side."""

    def tidy(self, stored: Any) -> Any:
        if hasattr(stored, "tolist"):
            stored = stored.tolist()
        if isinstance(stored, Mapping):
            return {key: self.tidy(part) for key, part in stored.items()}
        return [*map(self.tidy, stored)] if isinstance(stored, list | tuple) else _INPUT.tidy(stored)

    def read(self, stored: Any, reading: Reading) -> Any:
        """Return the pose in the shape in which it is stored, with its formulas evaluated."""
        if isinstance(stored, dict):
            return {key: reading.read(_INPUT, part, key) for key, part in stored.items()}
        return (_INPUTS if isinstance(stored, list) else _INPUT).read(stored, reading)

    def from_text(self, text: str) -> Any:
        if text.strip().startswith("["):
            return [*map(Angle(0).from_text, split_list(text))]
        value, at, side = text.partition("@")
        return {"input": Angle(0).from_text(value), SIDE: _SIDE.from_text(side)} if at else Angle(0).from_text(value)

    def to_text(self, stored: Any) -> str:
        if isinstance(stored, Mapping):
            inputs = [part for key, part in stored.items() if key != SIDE]
            side = f" @{stored[SIDE]}" if SIDE in stored else ""
            return self.to_text(inputs[0] if len(inputs) == 1 else inputs) + side
        return f"[{', '.join(map(self.to_text, stored))}]" if isinstance(stored, list) else _INPUT.to_text(stored)

    def part(self, stored: Any, key: str) -> tuple[Any, Setting]:
        if isinstance(stored, list):
            return _INPUTS.part(stored, key)
        if not isinstance(stored, dict):
            raise StudyError('this pose is one number; change it whole, as in "30 @2"', key)
        keys = {SIDE: SIDE} | {name.lower(): name for name in stored}
        if key.lower() not in keys:
            raise StudyError(f"unknown key{suggestion(key, keys)}", key)
        return keys[key.lower()], _SIDE if key.lower() == SIDE else _INPUT

    def replaced(self, stored: Any, path: Sequence[str], value: Any) -> Any:
        """Return the pose with one part changed. A value of None takes the part out."""
        if not path:
            return self.tidy(value)
        if isinstance(stored, list):
            return _INPUTS.replaced(stored, path, value)
        key, part = self.part(stored, path[0])
        changed = stored | {key: part.replaced(stored.get(key), path[1:], value)}
        return {name: each for name, each in changed.items() if each is not None}


_POSE, _INPUTS = _Pose(0), Items([], _INPUT)
_POSES = Items([], _POSE)


@dataclass(frozen=True)
class PoseList(Setting):
    """A list of poses. Each is a number, a list with one for each input, or a table of inputs and perhaps a `side`.

    It is read as pairs of the inputs and the side, counted from 0. Typed, "30 @2" is on side 2.
    """

    @property
    def dependent(self) -> bool:
        return True

    def tidy(self, stored: Any) -> Any:
        return _POSE.tidy(stored)

    def read(self, stored: Any, reading: Reading) -> tuple[tuple[tuple[float, ...], int], ...]:
        if not isinstance(stored, list):
            raise StudyError(f"must be a list in square brackets, not {excerpt(stored)}")
        if len(stored) > MOST_POSES:
            raise StudyError(f"there are {len(stored):,}, and the limit is {MOST_POSES:,}")
        mechanism = outline_as_read(reading.settings)
        names = roles(mechanism)[: len(mechanism.inputs)]
        numbers = [Angle(0) if mechanism.variables[name].unit == ANGLE else Number(0) for name in mechanism.inputs]
        poses = []
        for index, pose in enumerate(stored):
            try:
                inputs, side = _parts(pose, names, mechanism.inputs)
            except StudyError as error:
                raise error.under(str(index)) from None
            values = tuple(reading.read(number, part, str(index)) for number, part in zip(numbers, inputs))
            poses.append((values, round(reading.read(_SIDE, side, f"{index}.{SIDE}")) - 1))
        return tuple(poses)

    def from_text(self, text: str) -> list[Any]:
        text = text.strip()
        parts = split_list(f"[{text}]" if "]," in text and "[[" not in text else text)
        return [_POSE.from_text(part) for part in parts if part]

    def to_text(self, stored: Any) -> str:
        return ", ".join(map(_POSE.to_text, stored))

    def part(self, stored: Any, key: str) -> tuple[int, Setting]:
        if not stored:
            raise StudyError("the plan lists no poses; give the whole list first", key)
        return _POSES.part(stored, key)

    def replaced(self, stored: Any, path: Sequence[str], value: Any) -> Any:
        if not path:
            return self.tidy(value)
        self.part(stored, path[0])
        return _POSES.replaced(stored, path, value)


def _parts(pose: Any, names: Sequence[str], variables: Sequence[str]) -> tuple[list[Any], Any]:
    """Split a stored pose into its inputs, in order, and its side. Raises `StudyError` if one is missing or unknown."""
    if not isinstance(pose, dict):
        inputs = pose if isinstance(pose, list) else [pose]
        if len(inputs) != len(names):
            raise StudyError(f"needs a value for each input: {', '.join(names)}")
        return inputs, 1
    aliases = {name.lower(): role for role, variable in zip(names, variables) for name in (variable, role)}
    for key in pose:
        if key.lower() not in (*aliases, SIDE):
            raise StudyError(f"unknown key{suggestion(key, [*names, SIDE])}", key)
    given = {aliases.get(key.lower(), SIDE): value for key, value in pose.items()}
    for role in names:
        if role not in given:
            raise StudyError("is missing", role)
    return [given[role] for role in names], given.get(SIDE, 1)


def stored_pose(inputs: Sequence[Any], side: int) -> Any:
    """Return a pose as a study stores it, from its inputs in the study's units and its side counted from 0."""
    if len(inputs) > 1:
        return list(inputs)
    return {"input": inputs[0], SIDE: side + 1} if side else inputs[0]
