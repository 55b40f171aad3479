"""Make a study from another program's file, through a plugin's `Importer`."""

import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from locuslab.engine import Control
from locuslab.errors import StudyError
from locuslab.host import blaming, registry
from locuslab.jobs import steps_of
from locuslab.plugin import Imported, Importer, Question
from locuslab.plugin.extra import MissingExtra
from locuslab.plugin.problem.slips import kind_of, wrong_answer

from .study import Study, imported_study


def importer_of(file: Path) -> Importer | None:
    """Return the first importer that takes this file, or None if it is to be read as a study.

    Raises `StudyError` if importers know the file's extension but none recognises the file.
    """
    if not os.path.isfile(file):  # noqa: PTH113 (never raises)
        return None
    name = file.name.lower()
    candidates = [importer for importer in registry().importers if name.endswith(tuple(importer.extensions))]
    for importer in candidates:
        with blaming(importer), suppress(OSError):
            if importer.recognises(file):
                return importer
    if candidates:
        raise StudyError(
            f"this file is of no kind that can be imported ({', '.join(each.title for each in candidates)})"
        )
    return None


def import_steps(importer: Importer, file: Path, source: str, control: Control) -> Generator[Any, None, Study]:
    """Import a file as a part of a job. `source` names it in messages. Raises `StudyError` or `PluginError`."""
    with _naming_the_format(importer):
        with blaming(importer):
            try:
                imported = yield from steps_of(importer.read(file), control)
            except OSError as error:
                raise StudyError(f"cannot be read: {error.strerror or error}") from None
            _check(importer, imported)
        return imported_study(imported, file, source)


def questions_of(study: Study) -> Sequence[Question]:
    """Return what the file from which a study was imported leaves open."""
    return study._origin.questions


def notes_of(study: Study) -> Sequence[str]:
    """Return those of a study's warnings that say what its import left out or assumed."""
    return study._origin.notes


def answered(study: Study, question: Question, option: int) -> Study:
    """Import a study's file again, with another answer to one of its questions. Raises as `import_steps` does."""
    file = study.imported_from
    if file is None or (importer := importer_of(file)) is None:
        raise StudyError("the file can no longer be imported", file=study.source)
    with _naming_the_format(importer):
        with blaming(importer):
            _check(importer, imported := question.answer(option))
        return imported_study(imported, file, study.source)


@contextmanager
def _naming_the_format(importer: Importer) -> Iterator[None]:
    try:
        yield
    except MissingExtra:
        raise
    except StudyError as error:
        cause = ": ".join(filter(None, (error.key, error.cause)))
        raise StudyError(f"cannot be imported ({importer.title}): {cause}") from None


def _check(importer: Importer, imported: object) -> None:
    if not isinstance(imported, Imported):
        raise wrong_answer(importer.read, kind_of(imported), "an Imported, or a Job that gives one")
    if not hasattr(imported.table, "items"):
        raise wrong_answer(importer.read, f"{kind_of(imported.table)} as its table", "an Imported that holds a dict")
    if isinstance(imported.notes, str) or not all(isinstance(note, str) for note in imported.notes):
        raise wrong_answer(importer.read, f"{kind_of(imported.notes)} as its notes", "an Imported with a list of text")
