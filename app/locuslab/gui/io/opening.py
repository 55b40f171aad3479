"""Make the document for a file, an example or an import."""

import os
from collections.abc import Generator
from pathlib import Path
from typing import Any

from locuslab.engine import Control
from locuslab.errors import PluginError, StudyError
from locuslab.host import registry
from locuslab.host.declarations import STUDY_EXTENSIONS
from locuslab.jobs import Job
from locuslab.plugin import Extra
from locuslab.study import examples, load
from locuslab.study.examples import load_job

from ..state.document import Document
from ..state.preferences import Preferences


def opening(source: str | Path) -> Job[Document]:
    """Return the job that opens a file, or an example by its name. It raises `StudyError` or `PluginError`.

    An imported file gives an unsaved document with no path, so Save can never write over that file.
    """
    loading = load_job(source)

    def work(control: Control) -> Generator[Any, None, Document]:
        study = yield from loading.steps(control)
        if study.imported_from:
            return Document(study, unsaved=True)
        if Path(source).is_file():
            return Document(study, Path(os.path.realpath(source)))
        return Document(study, example=str(source))

    return Job(work, loading.title)


def opening_with(extra: Extra, source: str | Path) -> Job[Document]:
    """Return the job that installs an extra, and then opens the file that needs it."""

    def work(control: Control) -> Generator[Any, None, Document]:
        from locuslab.host import extras

        try:
            extras.install(extra, lambda line: None, control)
        except (PluginError, OSError) as error:
            raise StudyError(f"{extra.title} could not be installed. {error}") from None
        return (yield from opening(source).steps(control))

    return Job(work, f"Installing {extra.title}")


def first_document(preferences: Preferences) -> tuple[Document, str]:
    """Return the last study or else the first example, and why the last study did not open, if it did not."""
    trouble = ""
    try:
        if last := preferences.get("last", ""):
            return opening(last).run(), ""
    except (StudyError, PluginError) as error:
        trouble = f"The last study could not be opened.\n\n{error}"
    name, path = next(iter(examples().items()))
    return Document(load(path), example=name), trouble


def file_filters() -> str:
    """Return the Open dialog's filters: studies, and each kind of file that a plugin imports."""
    kinds = [("Studies", STUDY_EXTENSIONS), *((each.title, each.extensions) for each in registry().importers)]
    if len(kinds) > 1:
        kinds.insert(0, ("All that LocusLab opens", tuple(each for _, extensions in kinds for each in extensions)))
    filters = [f"{title.replace(';', ',')} ({' '.join(f'*{each}' for each in endings)})" for title, endings in kinds]
    return ";;".join([*filters, "All files (*)"])
