"""The setting that lists poses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from locuslab.plugin import (
    ANGLE,
    Angle,
    Number,
    Reading,
    Setting,
    StudyError,
    excerpt,
    split_list,
    suggestion,
)

from .drawing import mechanism_of
from .model.rig import roles

MOST_POSES = 1000
SIDE = "side"

_SIDE = Number(1, 1, 1000, whole=True)


@dataclass(frozen=True)
class Poses(Setting):
    """Each is a number, a list with one for each input, or a table of the inputs by name and perhaps a `side`.

    It is read as pairs of the inputs and the side, counted from 0. Typed, "30 @2" is on side 2.
    """

    @property
    def dependent(self) -> bool:
        return True

    def tidy(self, stored: Any) -> Any:
        if hasattr(stored, "tolist"):
            stored = stored.tolist()
        if isinstance(stored, Mapping):
            return {key: self.tidy(part) for key, part in stored.items()}
        return [*map(self.tidy, stored)] if isinstance(stored, list | tuple) else _SIDE.tidy(stored)

    def read(self, stored: Any, reading: Reading) -> tuple[tuple[tuple[float, ...], int], ...]:
        if not isinstance(stored, list):
            raise StudyError(f"must be a list in square brackets, not {excerpt(stored)}")
        if len(stored) > MOST_POSES:
            raise StudyError(f"there are {len(stored):,}, and the limit is {MOST_POSES:,}")
        mechanism = mechanism_of(reading.settings.mechanism)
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
        def pose(words: str) -> Any:
            if words.startswith("["):
                return [*map(Angle(0).from_text, split_list(words))]
            value, at, side = words.partition("@")
            return (
                {"input": Angle(0).from_text(value), SIDE: _SIDE.from_text(side)} if at else Angle(0).from_text(value)
            )

        text = text.strip()
        return [pose(part) for part in split_list(f"[{text}]" if "]," in text and "[[" not in text else text) if part]

    def to_text(self, stored: Any) -> str:
        def text(pose: Any) -> str:
            if isinstance(pose, Mapping):
                inputs = [part for key, part in pose.items() if key != SIDE]
                return text(inputs[0] if len(inputs) == 1 else inputs) + (f" @{pose[SIDE]}" if SIDE in pose else "")
            return f"[{', '.join(map(text, pose))}]" if isinstance(pose, list) else _SIDE.to_text(pose)

        return ", ".join(map(text, stored))


def _parts(pose: Any, names: Sequence[str], variables: Sequence[str]) -> tuple[list[Any], Any]:
    if not isinstance(pose, dict):
        inputs = pose if isinstance(pose, list) else [pose]
        if len(inputs) != len(names):
            raise StudyError(f"needs a value for each input: {', '.join(names)}")
        return inputs, 1
    aliases = {name.lower(): role for role, variable in zip(names, variables) for name in (variable, role)}
    for key in (key for key in pose if key.lower() not in (*aliases, SIDE)):
        raise StudyError(f"unknown key{suggestion(key, [*names, SIDE])}", key)
    given = {aliases.get(key.lower(), SIDE): value for key, value in pose.items()}
    for role in (role for role in names if role not in given):
        raise StudyError("is missing", role)
    return [given[role] for role in names], given.get(SIDE, 1)


def stored_pose(inputs: Sequence[Any], side: int) -> Any:
    """The reverse of reading one."""
    if len(inputs) > 1:
        return list(inputs)
    return {"input": inputs[0], SIDE: side + 1} if side else inputs[0]
