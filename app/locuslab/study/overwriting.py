"""The files that no export may replace: the study, the tables that it reads, and sheets that are filled in."""

import itertools
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from locuslab.errors import StudyError
from locuslab.host import blaming, registry
from locuslab.plugin import Exporter, Sheet, Values

from .study import Study


def files_of(holder: object) -> Iterator[Sheet | Path]:
    """Every table and file among a study's settings, at any depth, with those of the studies that it holds."""
    if isinstance(holder, Sheet | Path):
        yield holder
    elif isinstance(holder, Study):
        yield from files_of(holder.settings)
    elif isinstance(holder, Values):
        yield from files_of(vars(holder))
    elif isinstance(holder, Mapping | list | tuple):
        for part in holder.values() if isinstance(holder, Mapping) else holder:
            yield from files_of(part)


def objection(target: Path, studies: Sequence[Study], file: Path | None, exporter: Exporter | None = None) -> str:
    """Why an export must not be written to `target`, for its use or for its contents. Empty if it may be."""
    return in_use(target, studies, file) or filled_in(target, exporter)


def in_use(target: Path, studies: Sequence[Study], file: Path | None) -> str:
    """Say what a study needs `target` for, if anything. No file is read.

    `studies` are the versions of the study whose tables must be kept, and `file` is where it is saved. Files are
    compared by identity, so any spelling or link of a path counts.
    """
    target = Path(os.path.realpath(target))  # as it is when it is written, even through a folder that does not exist
    if file and _is_same_file(target, file):
        return "it is the study itself"
    if any(study.imported_from and _is_same_file(target, study.imported_from) for study in studies):
        return "the study was imported from that file"
    if any(_is_same_file(target, each.origin if isinstance(each, Sheet) else each) for each in files_of([*studies])):
        return "the study reads that file"
    return ""


def filled_in(target: Path, exporter: Exporter | None) -> str:
    """Read `target`, and say so if it is a sheet that someone has filled in. `exporter` is None for a standard format.

    Every problem type is asked, since the sheet may belong to another type's study.
    """
    target = Path(os.path.realpath(target))
    if not os.path.isfile(target):  # noqa: PTH113 (never raises)
        return ""
    for problem in registry().problems.values():
        for protects in (each.protects for each in problem.exporters if each.protects):
            with suppress(StudyError), blaming(problem):  # what cannot be read as a table is no sheet
                if protects(Sheet(target), exporter.name if exporter else ""):
                    return "it holds measurements, which would be lost"
    return ""


def harmless(target: Path, studies: Sequence[Study], file: Path | None, exporter: Exporter | None = None) -> Path:
    """Return `target` if an export may be written there, and otherwise a numbered name beside it that no file has."""
    return numbered(target) if objection(target, studies, file, exporter) else target


def numbered(target: Path) -> Path:
    """Return a name beside `target`, with a number, that no file has."""
    paths = (target.with_stem(f"{target.stem}-{number}") for number in itertools.count(2))
    return next(path for path in paths if not os.path.lexists(path))


def _is_same_file(one: Path, other: Path | str) -> bool:
    try:
        return one.samefile(other)
    except (OSError, ValueError):
        return False
