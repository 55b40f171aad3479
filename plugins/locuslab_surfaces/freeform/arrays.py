"""A setting for hundreds of numbers in nested lists, which are read at once and are not recorded one by one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from locuslab.plugin import Floats, Number, Reading, Setting, StudyError, Vector, excerpt, split_list

MOST_NUMBERS = 120_000


@dataclass(frozen=True)
class Array:
    """Numbers that can be hashed."""

    shape: tuple[int, ...]
    data: bytes

    @property
    def values(self) -> Floats:
        return np.frombuffer(self.data).reshape(self.shape)


@dataclass(frozen=True)
class Numbers(Setting):
    """Lists that are nested `depth` deep, and equally long at each depth, of an `item`. They are read as an `Array`."""

    item: Number | Vector
    depth: int = 1

    @property
    def _inner(self) -> Setting:
        return replace(self, depth=self.depth - 1) if self.depth > 1 else self.item

    def tidy(self, stored: Any) -> Any:
        if isinstance(stored, np.ndarray):
            return stored.tolist()
        if not isinstance(stored, list | tuple):
            return stored
        return [part if type(part) is float else self.tidy(part) for part in stored]

    def read(self, stored: Any, reading: Reading) -> Array:
        if not isinstance(stored, list | tuple) or not stored:
            raise StudyError(f"must be a list in square brackets that is not empty, not {excerpt(stored)}")
        cells = np.array(stored, object) if self._is_even(stored) else np.array(None)
        if cells.size > MOST_NUMBERS:
            raise StudyError(f"there are {cells.size:,} numbers, and the limit is {MOST_NUMBERS:,}")
        values = cells.astype(float) if {*map(type, cells.ravel())} == {float} else None
        if values is None or not self._allows(values):
            values = self._one_by_one(stored, reading)
        return Array(values.shape, values.tobytes())

    def _is_even(self, stored: Any) -> bool:
        """Tell whether lists are nested just as they should be."""
        level, width = [stored], len(self.item.names) if isinstance(self.item, Vector) else 0
        for depth in range(self.depth + bool(width)):
            lengths = {len(each) if isinstance(each, list) else 0 for each in level}
            if len(lengths) > 1 or 0 in lengths or (depth == self.depth and lengths != {width}):
                return False
            level = [part for each in level for part in each]
        return not any(isinstance(each, list) for each in level)

    def _allows(self, values: Floats) -> bool:
        number = self.item.item if isinstance(self.item, Vector) else self.item
        try:
            for extreme in (values.min(), values.max()):
                number.read(float(extreme), Reading({}))
        except StudyError:
            return False
        return not getattr(number, "whole", False)

    def _one_by_one(self, stored: Sequence[Any], reading: Reading) -> Floats:
        """Read formulas and units too, or name the part that is wrong."""
        parts = [reading.read(self._inner, part, str(index)) for index, part in enumerate(stored)]
        for index, part in enumerate(parts if self.depth > 1 else ()):
            if part.shape != parts[0].shape:
                raise StudyError(f"has {part.shape[0]} entries, and the first row has {parts[0].shape[0]}", str(index))
        return np.array([part.values for part in parts] if self.depth > 1 else parts, float)

    def from_text(self, text: str) -> list[Any]:
        return [self._inner.from_text(part) for part in split_list(text)]

    def to_text(self, stored: Any) -> str:
        nested = not isinstance(self._inner, Number)
        return ", ".join(f"[{text}]" if nested else text for text in map(self._inner.to_text, stored))

    def part(self, stored: Any, key: str) -> tuple[int, Setting]:
        count = len(stored) if isinstance(stored, list) else 0
        if not (key.isdecimal() and int(key) < count):
            raise StudyError(f"there is no such part; there are {count}, counted from 0", key)
        return int(key), self._inner

    def replaced(self, stored: Any, path: Sequence[str], value: Any) -> Any:
        if not path:
            return self.tidy(value)
        index, inner = self.part(stored, path[0])
        try:
            return [*stored[:index], inner.replaced(stored[index], path[1:], value), *stored[index + 1 :]]
        except StudyError as error:
            raise error.under(path[0]) from None
