"""The `locuslab` command. Qt is imported only to open the window or to draw a picture."""

import argparse
import gc
import io
import math
import os
import re
import sys
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from locuslab import engine
from locuslab.engine import ANGLE, Solutions
from locuslab.errors import PluginError, StudyError, excerpt, suggestion
from locuslab.plugin import Angle, CurveResult, Exporter, Number, Reading, Result
from locuslab.study import Study, examples, export, load, solve, solve_at
from locuslab.writing import write_atomically

from . import plugins

PICTURE_FORMATS = (".png", ".svg", ".gif")
ANSWERED, FAILED, BAD_INPUT = range(3)

_DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a console that lacks ° still gets the answer
    options = _parse(list(sys.argv[1:] if arguments is None else arguments))
    try:
        status = options.command(options)
        sys.stdout.flush()
        return status or ANSWERED
    except StudyError as error:
        return _complain(str(error), BAD_INPUT)
    except PluginError as error:
        return _complain(str(error), FAILED)
    except BrokenPipeError:  # the reader has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return ANSWERED
    except OSError as error:
        return _complain(
            f"{error.filename}: cannot be written: {error.strerror}" if error.filename else str(error), FAILED
        )
    except ImportError as error:
        return _complain(f"a library is missing: {error}. In a clone, installer/launch.py installs it.", FAILED)
    except KeyboardInterrupt:
        return _complain("interrupted", FAILED)


def _complain(message: str, status: int) -> int:
    print(f"locuslab: {message}", file=sys.stderr)
    return status


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="locuslab",
        usage="locuslab [STUDY] | locuslab COMMAND ...",
        description="Explore the curves that equations define. With no command, open the window.",
    )
    parser.add_argument("--version", action="version", version=f"LocusLab {metadata.version('locuslab')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog="locuslab")

    solving = argparse.ArgumentParser(add_help=False)
    solving.add_argument("study", metavar="STUDY", help="a study file, or the name of an example")
    solving.add_argument(
        "--set", action="append", default=[], metavar="PATH=VALUE", help="change a setting, as in b.radius=1.4"
    )
    solving.add_argument("--no-search", action="store_true", help="trace only the branches through the seeds")
    solving.add_argument("--effort", type=float, default=1, metavar="N", help="search with N times the usual budget")

    window = commands.add_parser("open", help="open the window")
    window.add_argument("study", metavar="STUDY", nargs="?")
    window.set_defaults(command=_open)

    run = commands.add_parser("run", parents=[solving], help="solve a study and print the answer")
    run.add_argument("--json", action="store_true", help="print the whole result as JSON, and nothing else")
    run.add_argument("--out", type=Path, metavar="FILE", help="export by the extension, such as .csv or .png")
    run.add_argument("--as", dest="exporter", metavar="NAME", help="choose one of the problem type's own exports")
    run.add_argument("--at", metavar="VARIABLE=VALUE", help="also find every solution there; angles are in degrees")
    run.set_defaults(command=_run)

    render = commands.add_parser("render", parents=[solving], help="save a picture of a solved study")
    render.add_argument("--out", type=Path, metavar="FILE", required=True, help="a .png, .svg or .gif file")
    render.add_argument("--theme", choices=("light", "dark"), default="light")
    render.set_defaults(command=_render)

    commands.add_parser("examples", help="list the bundled studies").set_defaults(command=_examples)
    plugins.add_commands(commands)
    if not arguments or not (arguments[0] in commands.choices or arguments[0].startswith("-")):
        if len(arguments) > 1:
            parser.error(f"unknown command {excerpt(arguments[0])}{suggestion(arguments[0], commands.choices)}")
        arguments = ["open", *arguments]
    return parser.parse_args(arguments)


def _check_extension(path: Path | None, formats: Sequence[str]) -> None:
    if path and path.suffix.lower() not in formats:
        raise StudyError(f"the extension must be one of {', '.join(dict.fromkeys(formats))}", "--out", str(path))


def _exporter(study: Study, options: argparse.Namespace) -> Exporter | None:
    """The problem type's own export that is asked for, by its name or by an extension that only it has."""
    own, standard = {each.name: each for each in study.problem.exporters}, (*export.TEXT_FORMATS, *PICTURE_FORMATS)
    if options.exporter is None:
        _check_extension(options.out, [*standard, *(each.extension for each in own.values())])
        extension = options.out.suffix.lower() if options.out else ""
        return next((each for each in own.values() if each.extension == extension and extension not in standard), None)
    if (exporter := own.get(options.exporter.lower())) is None:
        cause = f"{study.type} has no export {excerpt(options.exporter)}{suggestion(options.exporter, own)}"
        raise StudyError(cause, "--as", study.source)
    if options.out is None:
        raise StudyError("needs --out", "--as", study.source)
    _check_extension(options.out, [exporter.extension])
    return exporter


def _load(options: argparse.Namespace) -> Study:
    study = load(options.study)
    for assignment in options.set:
        path, equals, text = assignment.partition("=")
        if not equals:
            raise StudyError(f"write PATH=VALUE, not {excerpt(assignment)}", "--set", study.source)
        setting, _, _ = study.lookup(path.strip())
        text = text.strip()
        text = text[1:-1] if len(text) > 1 and text[0] == text[-1] in "\"'" else text
        study = study.replace({path.strip(): None if setting.optional and not text else setting.from_text(text)})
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
    number = Angle(0) if span and span.unit == ANGLE else Number(0)
    reading = Reading(study.parameters)
    try:
        value = number.read(number.from_text(text), reading)
    except StudyError as error:
        raise StudyError(error.cause, "--at", study.source) from None
    for _, sentence in reading.warnings:
        _complain(f"--at {sentence}", ANSWERED)
    return solve_at(study, variable, math.radians(value) if isinstance(number, Angle) else value, effort=options.effort)


def _print_report(study: Study, result: Result, at: Solutions | None = None) -> None:
    name = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", study.title or study.source)  # a title must not steer the terminal
    print(f"{name} ({study.type})\n{export.report(result, at)}", flush=True)


def _draw(study: Study, result: Result, path: Path, theme: str = "light") -> None:
    from locuslab.gui.headless import render

    render(study, result, path, theme)


def _run(options: argparse.Namespace) -> None:
    study = _load(options)
    exporter = _exporter(study, options)
    result = _solved(study, not options.no_search, options.effort)
    at = _solve_at(study, result, options) if options.at else None
    if exporter:
        try:
            write_atomically(options.out, export.own_file(result, exporter, study.problem.start(result)))
        except StudyError as error:
            raise error.in_file(study.source) from None
    elif options.out and options.out.suffix.lower() in PICTURE_FORMATS:
        _draw(study, result, options.out)
    elif options.out:
        write_atomically(options.out, export.text_file(result, options.out.suffix.lower(), at))
    if options.json:
        sys.stdout.write(export.as_json(result, at))
    else:
        _print_report(study, result, at)


def _render(options: argparse.Namespace) -> None:
    _check_extension(options.out, PICTURE_FORMATS)
    study = _load(options)
    _draw(study, _solved(study, not options.no_search, options.effort), options.out, options.theme)
    print(f"Saved {options.out}")


def _examples(options: argparse.Namespace) -> None:
    found = examples()
    for name, path in found.items():
        try:
            study = load(path)
            print(f"{name:{max(map(len, found))}}  {study.type:12} {study.title}")
        except StudyError as error:
            _complain(str(error), BAD_INPUT)


def _open(options: argparse.Namespace) -> int:
    has_display = sys.platform in ("win32", "darwin") or any(map(os.environ.get, _DISPLAYS))
    if has_display:
        gc.disable()  # until the window is up: starting makes many objects, and next to no garbage
    try:
        return _open_or_draw(options, has_display)
    finally:
        gc.enable()


def _open_or_draw(options: argparse.Namespace, has_display: bool) -> int:
    name = options.study or next(iter(examples()))
    study = load(name)
    if has_display:
        from locuslab.gui.application import run

        return run(options.study)
    result = _solved(study, search=True)
    _print_report(study, result)
    folder = Path.cwd() if os.access(Path.cwd(), os.W_OK) else Path.home()
    picture = folder / f"locuslab-{Path(name).stem}.png"
    _draw(study, result, picture)
    print(f"\nThere is no display, so the window was not opened. A picture is saved in {picture}")
    return ANSWERED
