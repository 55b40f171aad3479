"""The commands that open, solve, draw and list studies."""

import argparse
import gc
import math
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from locuslab import engine
from locuslab.engine import ANGLE, Solutions
from locuslab.errors import StudyError, excerpt, suggestion
from locuslab.host.declarations import STUDY_EXTENSIONS
from locuslab.plugin import Angle, CurveResult, Exporter, Number, Result, Sheet
from locuslab.plugin.extra import MissingExtra
from locuslab.plugin.settings.compound import split_list
from locuslab.study import Study, examples, export, load, solve, solve_at
from locuslab.study.common import reading_of
from locuslab.study.examples import file_of
from locuslab.study.overwriting import files_of, harmless, objection
from locuslab.study.report import report
from locuslab.study.workbook import EXTENSION as XLSX
from locuslab.study.workbook import from_csv
from locuslab.writing import write_atomically

from .status import ANSWERED, BAD_INPUT, complain

PICTURE_FORMATS = (".png", ".svg", ".gif")

_DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def _check_extension(path: Path | None, formats: Sequence[str]) -> None:
    if path and path.suffix.lower() not in formats:
        raise StudyError(f"the extension must be one of {', '.join(dict.fromkeys(formats))}", "--out", str(path))


def _exporter(study: Study, options: argparse.Namespace) -> Exporter | None:
    """The problem type's own export that is asked for, by its name or by an extension that only it has."""
    own, standard = (
        {each.name: each for each in study.problem.exporters},
        (*export.TEXT_FORMATS, *PICTURE_FORMATS),
    )
    if options.exporter is None:
        _check_extension(options.out, [*standard, XLSX, *(each.extension for each in own.values())])
        extension = options.out.suffix.lower() if options.out else ""
        return next((each for each in own.values() if each.extension == extension and extension not in standard), None)
    if (exporter := own.get(options.exporter.lower())) is None:
        cause = f"{study.type} has no export {excerpt(options.exporter)}{suggestion(options.exporter, own)}"
        raise StudyError(cause, "--as", study.source)
    if options.out is None:
        raise StudyError("needs --out", "--as", study.source)
    _check_extension(options.out, [exporter.extension, *[XLSX] * (exporter.extension == ".csv")])
    return exporter


def _check_target(options: argparse.Namespace, studies: Sequence[Study], exporter: Exporter | None = None) -> None:
    if options.out and (cause := objection(options.out, studies, file_of(options.study), exporter)):
        raise StudyError(f"{cause}; export to another name", "--out", str(options.out))


def _warn_of_namesakes(study: Study, text: str) -> None:
    """Warn if a typed path names a file in the working folder, though it is sought from the study's."""
    files = [sheet for sheet in files_of(study) if isinstance(sheet, Sheet) and sheet.origin]
    if os.path.isfile(text) and os.path.realpath(text) not in [sheet.origin for sheet in files]:  # noqa: PTH113
        for sheet in (sheet for sheet in files if sheet.name == Path(text).name):
            sentence = f"{text} is sought from the study's folder, as {sheet.origin}"
            complain(f"{sentence}. For the one in this folder, give its whole path.", ANSWERED)


def with_settings(study: Study, options: argparse.Namespace) -> Study:
    """Return a study with the changes of `--set`."""
    for assignment in options.set:
        path, equals, text = assignment.partition("=")
        if not equals:
            raise StudyError(f"write PATH=VALUE, not {excerpt(assignment)}", "--set", study.source)
        setting, _, _ = study.lookup(path.strip())
        text = text.strip()
        text = text[1:-1] if len(text) > 1 and text[0] == text[-1] in "\"'" else text
        if text and len(split_list(text)) == 1 and study._names_parameter(path.strip(), text):
            setting = study.lookup(f"parameters.{path.strip()}")[0]
        study = study.replace({path.strip(): None if setting.optional and not text else setting.from_text(text)})
        _warn_of_namesakes(study, text)
    return study


def _solved(study: Study, search: bool, effort: float = 1.0) -> Result:
    if sys.stderr.isatty() and not engine.is_compiled():
        print("Compiling the solver. This happens once.", file=sys.stderr)
    return solve(study, search, effort=effort)


def _solve_at(study: Study, result: Result, options: argparse.Namespace) -> Solutions:
    variable, equals, text = (part.strip() for part in options.at.partition("="))
    if not equals:
        raise StudyError(f"write VARIABLE=VALUE, not {excerpt(options.at)}", "--at", study.source)
    span = result.ranges.get(variable) if isinstance(result, CurveResult) else None
    number = Angle(0) if span and span.unit == ANGLE else Number(0, unit=span.unit if span else "")
    reading = reading_of(study._common, [])
    try:
        value = number.read(number.from_text(text), reading)
    except StudyError as error:
        raise StudyError(error.cause, "--at", study.source) from None
    for _, sentence in reading.warnings:
        complain(f"--at {sentence}", ANSWERED)
    return solve_at(study, variable, math.radians(value) if isinstance(number, Angle) else value, effort=options.effort)


def _print_report(study: Study, result: Result, at: Solutions | None = None) -> None:
    name = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", study.title or study.source)  # a title must not steer the terminal
    print(f"{name} ({study.type})\n{report(result, at)}", flush=True)


def _draw(study: Study, result: Result, path: Path, theme: str = "light") -> None:
    from locuslab.gui.io import headless

    headless.render(study, result, path, theme)


def run(options: argparse.Namespace) -> None:
    """Do `locuslab run`: solve a study, print its report, and write any export."""
    saved = load(options.study)
    study = with_settings(saved, options)
    exporter = _exporter(study, options)
    _check_target(options, (study, saved), exporter)
    result = _solved(study, not options.no_search, options.effort)
    at = _solve_at(study, result, options) if options.at else None
    if exporter:
        try:
            pieces = export.own_export(result, exporter, study.problem.start(result)).run()
            converted = options.out.suffix.lower() != exporter.extension
            write_atomically(options.out, from_csv(exporter.title, pieces) if converted else pieces)
        except StudyError as error:
            raise error.in_file(study.source) from None
    elif options.out and options.out.suffix.lower() in PICTURE_FORMATS:
        _draw(study, result, options.out)
    elif options.out:
        write_atomically(options.out, export.result_pieces(result, options.out.suffix.lower(), at))
    if options.json:
        sys.stdout.writelines(export.json_pieces(result, at))
    else:
        _print_report(study, result, at)


def render(options: argparse.Namespace) -> None:
    """Do `locuslab render`: solve a study and save a picture of it."""
    _check_extension(options.out, PICTURE_FORMATS)
    saved = load(options.study)
    study = with_settings(saved, options)
    _check_target(options, (study, saved))
    _draw(study, _solved(study, not options.no_search, options.effort), options.out, options.theme)
    print(f"Saved {options.out}")


def convert(options: argparse.Namespace) -> None:
    """Do `locuslab convert`: save the study that another program's file makes, and say what was left out."""
    _check_extension(options.out, STUDY_EXTENSIONS)
    study = load(options.study)
    _check_target(options, (study,))
    study.save(options.out)
    for sentence in study.warnings:
        complain(sentence, ANSWERED)
    print(f"Saved {options.out}")


def list_examples(options: argparse.Namespace) -> None:
    """Do `locuslab examples`: print each example's name, type and title."""
    found = examples()
    for name, path in found.items():
        try:
            study = load(path)
            print(f"{name:{max(map(len, found))}}  {study.type:12} {study.title}")
        except StudyError as error:
            complain(str(error), BAD_INPUT)


def open_window(options: argparse.Namespace) -> int:
    """Open the window, or without a display save a picture instead. Return the exit status."""
    has_display = sys.platform in ("win32", "darwin") or any(map(os.environ.get, _DISPLAYS))
    if has_display:
        gc.disable()  # until the window is up: starting makes many objects, and next to no garbage
    try:
        return _open_or_draw(options, has_display)
    finally:
        gc.enable()


def _open_or_draw(options: argparse.Namespace, has_display: bool) -> int:
    name = options.study or next(iter(examples()))
    if has_display:
        with suppress(MissingExtra):
            load(name)
        from locuslab.gui.shell import application

        return application.run(options.study)
    study = load(name)
    result = _solved(study, search=True)
    _print_report(study, result)
    folder = Path.cwd() if os.access(Path.cwd(), os.W_OK) else Path.home()
    picture = harmless(folder / f"locuslab-{Path(name).stem}.png", [study], file_of(name))
    _draw(study, result, picture)
    print(f"\nThere is no display, so the window was not opened. A picture is saved in {picture}")
    return ANSWERED
