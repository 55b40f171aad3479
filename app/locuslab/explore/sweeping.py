"""Solve a study for many values of some settings, into a table with a row for each design."""

import hashlib
import math
import os
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from locuslab.engine import Control
from locuslab.errors import PluginError, StudyError, excerpt, suggestion
from locuslab.host import blaming
from locuslab.jobs import Job, Progress
from locuslab.plugin import Floats, with_unit
from locuslab.study import Study
from locuslab.study.export import Cell, plain_heading
from locuslab.study.overwriting import objection
from locuslab.study.solving import checked_effort, opened

from .designs import Failure, solved
from .scores import Condition, Score, chosen, scores_of
from .sweep_file import SweepFile
from .variations import Plan
from .workers import finished, hired

PASSES = "passes"
TIME_LIMIT = 600.0

_BATCH_SECONDS, _LARGEST_BATCH = 0.2, 500
_WORDS = "summary", "error"


class SweepTable:
    """The table of a finished sweep. Going through it gives each row as a dict, and `table[column]` is an array.

    If the sweep has a file, the rows are read from there when they are asked for.
    """

    def __init__(self, file: SweepFile, columns: Sequence[str], count: int, paths: int, resumed: int) -> None:
        self._file, self._count, self._paths = file, count, paths
        self.columns = tuple(columns)
        """The varied paths, "summary", "error", the figures, and "passes" if there are conditions."""
        self.resumed = resumed
        """How many rows an earlier, unfinished run had left in the file."""

    def __len__(self) -> int:
        return self._count

    def _cell(self, index: int, text: str) -> Cell:
        try:
            return text if 0 <= index - self._paths < len(_WORDS) else float(text or "nan")
        except ValueError:
            return text

    def __iter__(self) -> Iterator[dict[str, Cell]]:
        """Yield each row by column. A figure that a design lacks is NaN."""
        for row in self._file.rows():
            yield {column: self._cell(index, text) for index, (column, text) in enumerate(zip(self.columns, row))}

    def __getitem__(self, column: str) -> Floats:
        if column not in self.columns:
            raise KeyError(f"there is no column {excerpt(column)}{suggestion(column, self.columns)}")
        index = self.columns.index(column)
        return np.array([self._cell(index, row[index]) for row in self._file.rows()])

    @property
    def errors(self) -> int:
        """How many designs were refused or failed."""
        return sum(bool(row[self._paths + 1]) for row in self._file.rows())

    @property
    def passed(self) -> int:
        """How many designs have no error and meet every condition. Over the length, that is the yield."""
        if self.columns[-1] != PASSES:
            return len(self) - self.errors
        return sum(row[-1] == "1" for row in self._file.rows())

    def to_csv(self) -> bytes:
        """Return the table as a CSV file."""
        return self._file.contents()

    def __repr__(self) -> str:
        return f"<sweep of {len(self):,} designs: {', '.join(self.columns)}>"


def tabled(study: Study) -> dict[str, Score]:
    """Return the scores that a sweep's table has, by the headings of their columns."""
    scores = (
        each for each in scores_of(study).values() if not (each.of_measure and each.name.endswith((" range", " rms")))
    )
    return {each.name if each.of_measure else plain_heading(with_unit(each.name, each.unit)): each for each in scores}


@dataclass(frozen=True)
class _Work:
    """What a worker needs to make the rows of some designs."""

    study: Study
    paths: tuple[str, ...]
    conditions: tuple[Condition, ...]
    search: bool
    effort: float

    def __call__(self, designs: Sequence[Sequence[Any]]) -> list[list[Cell] | Failure]:
        """Return each design's summary, error and figures."""
        scores, judged = tabled(self.study).values(), chosen(self.study, [each.score for each in self.conditions])
        return [self._row(values, scores, judged) for values in designs]

    def _row(self, values: Sequence[Any], scores: Iterable[Score], judged: Sequence[Score]) -> list[Cell] | Failure:
        try:
            result = solved(self.study, self.paths, values, self.search, effort=self.effort)
            numbers = [each.own(result) if each.of_measure else each.read(result) for each in scores]
            passes = all(condition.holds(score.read(result)) for condition, score in zip(self.conditions, judged))
            with blaming(self.study.problem):
                return [result.summary, "", *("" if math.isnan(each) else each for each in numbers), int(passes)]
        except (StudyError, PluginError) as error:
            return Failure.of(error)


def sweep(
    study: Study | str | os.PathLike[str],
    vary: Mapping[str, Sequence[Any] | Floats | str],
    out: str | os.PathLike[str] | None = None,
    *,
    samples: int | None = None,
    seed: int = 0,
    require: Sequence[str] = (),
    workers: int | None = None,
    scheduler: str | None = None,
    search: bool = True,
    effort: float = 1.0,
    time_limit: float = TIME_LIMIT,
    control: Control | None = None,
) -> SweepTable:
    """Solve a study for every combination of some settings' values, and return the table.

    The table is the same however many workers there are. A design that is refused, fails, crashes its worker or
    outlasts the time limit gets a row with an error.

    Args:
        study: A study, or the file or example that `load` would open.
        vary: For each path, a list of values or a text: "FROM:TO:COUNT", or for random values "±TOLERANCE" (three
            deviations round the study's own value), "normal:MEAN:DEVIATION" or "uniform:LOW:HIGH". The last path
            varies fastest.
        out: A CSV file to which the rows are added as they come. If the same sweep left it unfinished, it goes on.
        samples: How many random designs there are at each point of the grid. The default is 1,000.
        seed: The same seed gives the same samples.
        require: Conditions such as "swing >= 99", with angles in degrees, which the column "passes" judges.
        workers: The number of processes. The default is one for each core.
        scheduler: The address of a Dask scheduler, whose workers then do the work.
        search: Whether to search for every branch, as in `solve`.
        effort: Multiplies the search's budget.
        time_limit: The seconds that one design may take.
        control: Lets another thread cancel the sweep.

    Raises:
        StudyError: The arguments are bad, or the workers cannot read the study.
        OSError: The file cannot be written.
        Cancelled: `control` was cancelled.
    """
    study = opened(study)
    plan, conditions = Plan.of(study, vary, samples, seed), [require] if isinstance(require, str) else require
    return sweep_job(
        study,
        plan,
        None if out is None else Path(out),
        [Condition.from_text(text) for text in conditions],
        workers=workers,
        scheduler=scheduler,
        search=search,
        effort=effort,
        time_limit=time_limit,
    ).run(control)


def sweep_job(
    study: Study,
    plan: Plan,
    out: Path | None,
    conditions: Sequence[Condition] = (),
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    search: bool = True,
    effort: float = 1.0,
    time_limit: float = TIME_LIMIT,
) -> Job[SweepTable]:
    """Return the job that does what `sweep` does, and yields its progress."""
    work = _Work(study, tuple(plan.variations), tuple(conditions), search, checked_effort(effort))
    return Job(partial(_sweeping, work, plan, out, (workers, scheduler), time_limit), "Sweeping")


def _check(work: _Work, out: Path | None, time_limit: float) -> None:
    study = work.study
    chosen(study, [each.score for each in work.conditions])
    if not time_limit > 0:
        raise StudyError(f"must be positive, not {excerpt(time_limit)}", "time_limit")
    if out and out.suffix.lower() != ".csv":
        raise StudyError("a sweep's table is a CSV file, so its extension must be .csv", "out", str(out))
    if out and (cause := objection(out, [study], Path(study.source) if study.source else None)):
        raise StudyError(f"{cause}; choose another name", "out", str(out))


def _sweeping(
    work: _Work, plan: Plan, out: Path | None, staff: tuple[int | None, str | None], time_limit: float, control: Control
) -> Generator[Progress, None, SweepTable]:
    _check(work, out, time_limit)
    study, figures = work.study, [*tabled(work.study), *([PASSES] if work.conditions else [])]
    columns, failed = [*work.paths, *_WORDS, *figures], ["" if name != PASSES else 0 for name in figures]
    identity = repr([study.to_dict(), plan, work.conditions, work.search, work.effort, columns])
    file = SweepFile(out, columns, hashlib.sha256(identity.encode()).hexdigest())
    with hired(*staff) as workers:
        yield Progress(text="waiting for the workers")
        finished(greeting := workers.greet(study), control)
        if error := greeting.exception():
            cause = " ".join(str(error.__cause__ or error).strip('"\n ').splitlines()[-1:])
            raise StudyError(f"the workers cannot read the study; its plugin must be installed for them ({cause})")
        done = resumed = file.begin()
        batches = workers.batches(plan.designs(done), _BATCH_SECONDS, _LARGEST_BATCH)
        with closing(workers.answers(work, batches, time_limit, control)) as answers:
            for designs, rows in answers:
                cells = (["", row.words, *failed] if isinstance(row, Failure) else row for row in rows)
                file.add([[*map(_as_cell, values), *row][: len(columns)] for values, row in zip(designs, cells)])
                done += len(designs)
                yield Progress(done / plan.count, f"{done:,} of {plan.count:,} designs")
    file.finish()
    return SweepTable(file, columns, plan.count, len(work.paths), resumed)


def _as_cell(value: Any) -> Cell:
    return value if isinstance(value, str | int | float) else str(value)
