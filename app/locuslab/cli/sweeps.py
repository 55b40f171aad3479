"""The command that sweeps a study."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from locuslab.errors import StudyError, excerpt
from locuslab.explore import statistics
from locuslab.explore.scores import Condition
from locuslab.explore.sweeping import TIME_LIMIT, sweep_job
from locuslab.explore.variations import Plan
from locuslab.jobs import Progress
from locuslab.study import load

from .studies import with_settings

_BINS, _LONGEST_BAR = 12, 40
_OPTIONS = "vary", "samples", "seed", "workers", "scheduler", "out", "time_limit", "effort"


def add_options(parser: argparse.ArgumentParser) -> None:
    """Give the `sweep` command its own options."""
    forms = "FROM:TO:COUNT or a list; or at random, +-TOLERANCE, normal:MEAN:DEVIATION or uniform:LOW:HIGH"
    parser.add_argument("--vary", action="append", required=True, metavar="PATH=VALUES", help=forms)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.csv", help="an unfinished sweep goes on there")
    parser.add_argument("--samples", type=int, metavar="N", help="how many random designs; 1,000 by default")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="the seed of the random designs")
    parser.add_argument(
        "--require", action="append", default=[], metavar="CONDITION", help='count the designs with, say, "swing >= 99"'
    )
    parser.add_argument("--workers", type=int, metavar="N", help="the number of processes; by default, of cores")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster that has this scheduler")
    parser.add_argument("--time-limit", type=float, default=TIME_LIMIT, metavar="SECONDS", help="for one design")
    parser.set_defaults(command=sweep)


def _varied(assignments: list[str]) -> dict[str, str]:
    vary: dict[str, str] = {}
    for path, equals, text in (each.partition("=") for each in assignments):
        if not equals:
            raise StudyError(f"write PATH=FROM:TO:COUNT, not {excerpt(path)}", "vary")
        if path.strip() in vary:
            raise StudyError(f"{excerpt(path.strip())} is given twice", "vary")
        vary[path.strip()] = text
    return vary


def _show(progress: Progress) -> None:
    if sys.stderr.isatty():
        print(f"\r{progress.text:40}", end="\r" if progress.fraction != 1 else "\n", file=sys.stderr, flush=True)


def _histogram(spread: statistics.Spread) -> Iterator[str]:
    (counts, edges), values = spread.bins(_BINS), spread.values
    yield f"\n{spread.score.heading}: mean {values.mean():.6g}, standard deviation {spread.deviation:.3g}"
    for count, low, high in zip(counts, edges, edges[1:]) if len(counts) > 1 else ():
        yield f"  {low:11.6g} to {high:<11.6g} {count:7,} {'#' * round(_LONGEST_BAR * count / counts.max())}".rstrip()


def sweep(options: argparse.Namespace) -> None:
    """Do `locuslab sweep`: write the table, and print the yield and the histograms of random designs."""
    study = with_settings(load(options.study), options)
    try:
        plan = Plan.of(study, _varied(options.vary), options.samples, options.seed)
        conditions = [Condition.from_text(text) for text in options.require]
        table = sweep_job(
            study,
            plan,
            options.out,
            conditions,
            workers=options.workers,
            scheduler=options.scheduler,
            search=not options.no_search,
            effort=options.effort,
            time_limit=options.time_limit,
        ).run(report=_show)
    except KeyboardInterrupt:
        print(f"{options.out} keeps its rows, and the same command goes on from there.", file=sys.stderr)
        raise
    except StudyError as error:
        key = f"--{error.key.replace('_', '-')}" if error.key in _OPTIONS else error.key
        raise StudyError(error.cause, key, error.file) from None
    resumed = f", after the {table.resumed:,} rows that it had" if table.resumed else ""
    print(f"Saved {options.out}{resumed}. {statistics.verdict(table, conditions, plan.is_random)}")
    for spread in statistics.spreads(study, table) if plan.is_random else ():
        print(*_histogram(spread), sep="\n")
