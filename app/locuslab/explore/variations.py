"""The designs of a sweep: a grid of values, random samples, or samples at each point of a grid."""

import itertools
import math
import numbers
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from locuslab.errors import StudyError, excerpt
from locuslab.plugin import Number, Setting, split_list
from locuslab.study import Study

MOST_DESIGNS = 100_000_000

_DRAWN_AT_ONCE = 1024
_FORMS = "FROM:TO:COUNT, a list, ±TOLERANCE, normal:MEAN:DEVIATION or uniform:LOW:HIGH"


class Steps(NamedTuple):
    """Evenly spaced values. They are not listed, since there may be millions."""

    first: float
    last: float
    number: int

    def at(self, index: int) -> float:
        share = index / max(self.number - 1, 1)
        digits = 14 - math.floor(math.log10(max(abs(self.first), abs(self.last), 1e-300)))
        return round(self.first * (1 - share) + self.last * share, digits) + 0.0


class Listed(NamedTuple):
    """Stored values of any kind."""

    stored: tuple[Any, ...]

    @property
    def number(self) -> int:
        return len(self.stored)

    def at(self, index: int) -> Any:
        return self.stored[index]


class Random(NamedTuple):
    """A distribution: "normal" with its mean and its deviation, or "uniform" with its two ends."""

    kind: str
    first: float
    second: float


Variation = Steps | Listed | Random


def variation_of(study: Study, path: str, given: Any) -> Variation:
    """Read how one setting varies, from a list of values or from a text such as "1:2:11". Raises `StudyError`."""
    setting, _, value = study.lookup(path)
    try:
        if isinstance(given, str):
            return _from_text(study, setting, value, given.strip())
        if isinstance(given, numbers.Real | Mapping) or not len(given):
            raise StudyError(f"needs a list of values, or a text such as '1:2:11', not {excerpt(given)}")
        return Listed(tuple(given.tolist() if isinstance(given, np.ndarray) else given))
    except StudyError as error:
        raise StudyError(error.cause, path, study.source) from None


def _from_text(study: Study, setting: Setting, value: Any, text: str) -> Variation:
    def number(part: str) -> float:
        if not isinstance(setting, Number):
            raise StudyError("is no number, so list its values with commas between them")
        loose = Number(0, unit=setting.unit)  # a value that the setting refuses costs only its own rows
        return float(study.read(loose, loose.from_text(part)))

    kind, *parts = (part.strip() for part in text.split(":"))
    if not parts and text.startswith(("±", "+-")):
        tolerance = number(text.removeprefix("±").removeprefix("+-"))
        if value is None:
            raise StudyError("has no value of its own, round which a tolerance could lie")
        variation = Random("normal", float(value), tolerance / 3)
    elif len(parts) == 2 and kind.lower() in ("normal", "uniform"):
        variation = Random(kind.lower(), number(parts[0]), number(parts[1]))
    elif len(parts) == 2:
        if not (parts[1].isdecimal() and len(parts[1]) < 12 and int(parts[1]) > 0):
            raise StudyError(f"the count in FROM:TO:COUNT must be a whole number from 1, not {excerpt(parts[1])}")
        return Steps(number(kind), number(parts[0]), int(parts[1]))
    elif parts or not all(split_list(text)):
        raise StudyError(f"write {_FORMS}, not {excerpt(text)}")
    else:
        return Listed(tuple(map(setting.from_text, split_list(text))))
    if variation.second < (variation.first if variation.kind == "uniform" else 0):
        raise StudyError(f"the spread in {excerpt(text)} is negative")
    return variation


@dataclass(frozen=True)
class Plan:
    """The designs of a sweep, in order. The last grid varies fastest, and the samples faster still."""

    variations: Mapping[str, Variation]
    samples: int
    seed: int

    @classmethod
    def of(cls, study: Study, vary: Mapping[str, Any], samples: int | None, seed: int) -> "Plan":
        """Check what a sweep is to vary. Raises `StudyError`."""
        if not vary:
            raise StudyError("name at least one setting to vary", "vary", study.source)
        variations = {path: variation_of(study, path, given) for path, given in vary.items()}
        is_random = any(isinstance(each, Random) for each in variations.values())
        if samples is not None and not is_random:
            raise StudyError("no setting is random; vary one by ±TOLERANCE, normal:… or uniform:…", "samples")
        for key, value, least in (("samples", 1 if samples is None else samples, 1), ("seed", seed, 0)):
            if not isinstance(value, numbers.Integral) or value < least:
                raise StudyError(f"must be a whole number from {least}, not {excerpt(value)}", key)
        plan = cls(variations, int(samples or 1000) if is_random else 1, int(seed))
        if plan.count > MOST_DESIGNS:
            raise StudyError(f"that is {plan.count:,} designs, and the limit is {MOST_DESIGNS:,}", "vary", study.source)
        return plan

    @property
    def _grids(self) -> dict[str, Steps | Listed]:
        return {path: each for path, each in self.variations.items() if not isinstance(each, Random)}

    @property
    def count(self) -> int:
        return self.samples * math.prod(each.number for each in self._grids.values())

    @property
    def is_random(self) -> bool:
        return len(self._grids) < len(self.variations)

    def designs(self, start: int = 0) -> Iterator[Sequence[Any]]:
        """Yield the values of each design from one on. Every point of the grid gets the same samples."""
        first, skipped = divmod(start, self.samples)
        for point in range(first, self.count // self.samples):
            values = {}
            for path, grid in reversed(self._grids.items()):
                point, index = divmod(point, grid.number)
                values[path] = grid.at(index)
            for drawn in itertools.islice(self._draws(), skipped, self.samples):
                yield [values[path] if path in values else drawn[path] for path in self.variations]
            skipped = 0

    def _draws(self) -> Iterator[dict[str, float]]:
        randoms = {path: each for path, each in self.variations.items() if isinstance(each, Random)}
        while not randoms:
            yield {}
        source = np.random.default_rng(self.seed)
        while True:
            columns = [getattr(source, kind)(*two, _DRAWN_AT_ONCE).tolist() for kind, *two in randoms.values()]
            yield from (dict(zip(randoms, row)) for row in zip(*columns))
