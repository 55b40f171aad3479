"""A design map: the kind of answer, or a score, at every point of a grid over two settings.

The grid is solved from coarse to fine, in runs along its rows. In a map of kinds, each design is traced from its
neighbour's branches, and is searched only at a run's ends and where the kind changes.
"""

import itertools
import math
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from locuslab.engine import Control
from locuslab.errors import PluginError, StudyError
from locuslab.host import blaming
from locuslab.jobs import Job, Progress
from locuslab.plugin import Floats, Number, Result
from locuslab.plugin.problem.asking import ask
from locuslab.study import Study

from .boundaries import Boundaries, Boundary
from .designs import Failure, Span, check_spans, solved
from .scores import Score, chosen
from .variations import Steps
from .workers import hired

MOST_CELLS_ALONG = 1000

_FIRST_ALONG = 4  # cells of the coarsest level
_RUN_SECONDS = 0.3
_SHOWN_EVERY = 0.15  # seconds
_WORTH_WORKERS = 1.5  # seconds of work, from which other processes pay for their start
_TIME_LIMIT = 120.0  # seconds

_Index = tuple[int, int]  # a row and a column


class Cell(NamedTuple):
    """What one design came to."""

    kind: str
    solved: bool
    """Whether there is anything to show."""
    value: float = math.nan
    proved: bool = False
    """Whether a search proved that it has no other branch."""


@dataclass(frozen=True, eq=False)
class DesignMap:
    """A map as far as it is solved."""

    spans: tuple[Span, Span]
    x: Floats
    y: Floats
    score: Score | None
    """What the cells' values are, or None in a map of kinds."""
    cells: np.ndarray
    """(rows, columns): a `Cell`, a `Failure`, or None for a design that is not solved yet."""
    boundaries: Sequence[Boundary] = ()
    remark: str = ""
    """Why there are no boundaries, or may be more."""
    finished: bool = False


@dataclass(frozen=True, eq=False)
class _Run:
    """Solves neighbouring designs in turn."""

    study: Study
    paths: tuple[str, str]
    x: Floats
    y: Floats
    score: str | None
    prove: bool

    def __call__(self, run: Sequence[_Index], control: Control | None = None) -> list[Cell | Failure]:
        places = [(float(self.x[column]), float(self.y[row])) for row, column in run]
        if self.score is not None:
            [score] = chosen(self.study, [self.score])
            return [self._scored(place, score, control) for place in places]
        cells: list[Cell | Failure] = []
        last: Result | None = None
        for number, place in enumerate(places):
            is_end = self.prove or number in (0, len(places) - 1)
            cell, last = self._cell(place, is_end, last, control)
            if number and isinstance(cell, Cell) and not _alike(cell, cells[-1]):
                traced = None if is_end else cell
                cell, last = (cell, last) if is_end else self._cell(place, True, last, control)
                if not (traced and _alike(traced, cell)):
                    self._look_back(places, cells, last, control)
            cells.append(cell)
        return cells

    def _cell(
        self, place: Sequence[float], search: bool, previous: Result | None, control: Control | None
    ) -> tuple[Cell | Failure, Result | None]:
        try:
            result = solved(self.study, self.paths, place, search, previous=previous, control=control)
            with blaming(result.problem):
                kind = ask(result.problem, "kind_of_answer", result)
            return Cell(kind, result.solved, proved=search and getattr(result, "coverage", "") == "proved"), result
        except (StudyError, PluginError) as error:
            return Failure.of(error), None

    def _look_back(
        self,
        places: Sequence[Sequence[float]],
        cells: list[Cell | Failure],
        ahead: Result | None,
        control: Control | None,
    ) -> None:
        """Search the designs before one that tracing may have missed, until one is as it was traced."""
        for number in range(len(cells) - 1, 0, -1):
            before = cells[number]
            if isinstance(before, Failure) or before.proved:
                return
            cells[number], ahead = self._cell(places[number], True, ahead, control)
            if _alike(cells[number], before):
                return

    def _scored(self, place: Sequence[float], score: Score, control: Control | None) -> Cell | Failure:
        """A figure that is of all the branches needs a search. So does a design in which the seeds find none."""
        cell, result = self._cell(place, self.prove or score.merit.of_every_branch, None, control)
        if result and not (result.solved or result.searched):
            cell, result = self._cell(place, True, None, control)
        try:
            return cell._replace(value=score.read(result)) if result and isinstance(cell, Cell) else cell
        except (StudyError, PluginError) as error:
            return Failure.of(error)


def _alike(one: Cell | Failure, other: Cell | Failure) -> bool:
    return isinstance(one, Cell) and isinstance(other, Cell) and one.kind == other.kind


def strides(shape: Sequence[int]) -> list[int]:
    """Return the spacing of the cells at each level, from the coarsest to one."""
    return [2**power for power in range(math.ceil(math.log2(max(max(shape) / _FIRST_ALONG, 1))), -1, -1)]


def _rows(shape: Sequence[int], stride: int, coarsest: int) -> Iterator[list[_Index]]:
    """Yield the cells that a level adds, row by row."""
    for row in range(0, shape[0], stride):
        has_some = stride < coarsest and row % (2 * stride) == 0
        yield [(row, column) for column in range(stride * has_some, shape[1], stride * (1 + has_some))]


def _values(study: Study, span: Span, count: int) -> Floats:
    setting = study.lookup(span.path)[0]
    if isinstance(setting, Number) and setting.whole:
        low, high = math.ceil(span.low), math.floor(span.high)
        if high <= low:
            raise StudyError("its range must hold two whole numbers", span.path)
        return np.arange(low, high + 1, math.ceil((high - low + 1) / count), dtype=float)
    return np.array([Steps(span.low, span.high, count).at(index) for index in range(count)])


def design_map(
    study: Study, across: Span, up: Span, score: str | None = None, count: int = 100, prove: bool = False
) -> Job[DesignMap]:
    """Return the job that makes a map, and yields it as it fills in. It may raise `StudyError`.

    The map has `count` designs each way, and is of a `score` by its name, or else of kinds. With `prove`, every design
    is searched.
    """
    return Job(lambda control: _Mapping(study, (across, up), score, count, prove, control).steps(), "Mapping")


class _Mapping:
    """One map while it is made."""

    def __init__(
        self, study: Study, spans: tuple[Span, Span], score: str | None, count: int, prove: bool, control: Control
    ) -> None:
        check_spans(study, spans)
        if not 2 <= count <= MOST_CELLS_ALONG:
            raise StudyError(f"a map has from 2 to {MOST_CELLS_ALONG:,} designs each way, not {count:,}")
        x, y = (_values(study, span, count) for span in spans)
        self._study, self._control = study, control
        self._map = DesignMap(
            spans, x, y, chosen(study, [score])[0] if score else None, np.full((len(y), len(x)), None)
        )
        self._work = _Run(study, (spans[0].path, spans[1].path), x, y, score, prove)
        self._done, self._seconds, self._shown = 0, 0.0, -math.inf

    def steps(self) -> Generator[DesignMap | Progress, None, DesignMap]:
        shape = self._map.cells.shape
        first, *finer = levels = strides(shape)
        for run in _rows(shape, first, first):
            self._solve_here(run)
            if self._seconds > _SHOWN_EVERY:
                yield from self._report()
        yield from self._report(now=True)
        runs = self._runs(row for stride in finer for row in _rows(shape, stride, levels[0]))
        boundaries = Boundaries(self._study, self._map.spans, self._control)
        with hired() as workers:
            is_long = self._seconds / self._done * self._map.cells.size > _WORTH_WORKERS
            greeting = workers.greet(self._study) if is_long else None
            for run in itertools.islice(runs, _FIRST_ALONG * 2):
                self._solve_here(run)
                yield from self._report()
            yield from self._draw(boundaries)
            # A plugin that only this process has is solved here throughout.
            while not (greeting and greeting.done() and not greeting.exception()) and (run := next(runs, [])):
                self._solve_here(run)
                yield from self._report()
            with closing(workers.answers(self._work, runs, _TIME_LIMIT, self._control)) as answers:
                for batch, cells in answers:
                    self._keep(batch, cells, len(batch) * (workers.seconds_each or 0.0))
                    yield from self._report()
        yield from self._draw(boundaries)
        return replace(self._map, finished=True)

    def _runs(self, rows: Iterator[list[_Index]]) -> Iterator[list[_Index]]:
        """Divide rows into runs that are short enough to show progress."""
        for row in filter(None, rows):
            parts = math.ceil(len(row) * self._seconds / self._done / _RUN_SECONDS)
            size = math.ceil(len(row) / max(parts, 1))
            yield from (row[start : start + size] for start in range(0, len(row), size))

    def _solve_here(self, run: Sequence[_Index]) -> None:
        began = time.perf_counter()
        self._keep(run, self._work(run, self._control), time.perf_counter() - began)

    def _keep(self, run: Sequence[_Index], cells: Sequence[Cell | Failure], seconds: float) -> None:
        for index, cell in zip(run, cells):
            self._map.cells[index] = cell
        self._done, self._seconds = self._done + len(run), self._seconds + seconds

    def _report(self, now: bool = False) -> Iterator[DesignMap | Progress]:
        size = self._map.cells.size
        yield Progress(self._done / size, f"{self._done:,} of {size:,} designs")
        if now or time.monotonic() > self._shown + _SHOWN_EVERY * max(size / 10_000, 1):
            self._shown = time.monotonic()
            yield replace(self._map, cells=self._map.cells.copy())

    def _draw(self, boundaries: Boundaries) -> Iterator[DesignMap | Progress]:
        boundaries.find(np.array(list(self._changes())).reshape(-1, 2, 2))
        self._map = replace(self._map, boundaries=tuple(boundaries.found), remark=boundaries.remark)
        yield from self._report(now=True)

    def _changes(self) -> Iterator[list[tuple[float, float]]]:
        """Yield each pair of solved designs that are next to each other and differ in kind."""
        cells, x, y = self._map.cells, self._map.x, self._map.y
        known = np.argwhere(np.not_equal(cells, np.array(None))).tolist()
        for axis, order in ((0, known), (1, sorted(known, key=lambda index: index[::-1]))):
            for one, other in itertools.pairwise(order):
                pair = cells[*one], cells[*other]
                if one[axis] == other[axis] and all(isinstance(each, Cell) for each in pair) and not _alike(*pair):
                    yield [(x[column], y[row]) for row, column in (one, other)]
