"""The `locuslab` command. Qt is imported only to open the window or to draw a picture."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from locuslab.errors import PluginError, StudyError, excerpt, suggestion

from . import plugins, studies, sweeps
from .status import ANSWERED, BAD_INPUT, FAILED, complain


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the `locuslab` command with these arguments, or else the process's own, and return its exit status."""
    # Under pythonw, which the Windows menu entry starts, there are no standard streams.
    sys.stdout = sys.stdout or Path(os.devnull).open("w")  # noqa: SIM115
    sys.stderr = sys.stderr or Path(os.devnull).open("w")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a console that lacks ° still gets the answer
    options = _parse(list(sys.argv[1:] if arguments is None else arguments))
    try:
        status = options.command(options)
        sys.stdout.flush()
        return status or ANSWERED
    except StudyError as error:
        return complain(str(error), BAD_INPUT)
    except PluginError as error:
        return complain(str(error), FAILED)
    except BrokenPipeError:  # the reader has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return ANSWERED
    except OSError as error:
        return complain(
            f"{error.filename}: cannot be written: {error.strerror}" if error.filename else str(error), FAILED
        )
    except ImportError as error:
        return complain(f"a library is missing: {error}. In a clone, installer/launch.py installs it.", FAILED)
    except KeyboardInterrupt:
        return complain("interrupted", FAILED)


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
    window.set_defaults(command=studies.open_window)

    run = commands.add_parser("run", parents=[solving], help="solve a study and print the answer")
    run.add_argument("--json", action="store_true", help="print the whole result as JSON, and nothing else")
    run.add_argument("--out", type=Path, metavar="FILE", help="export by the extension, such as .csv or .png")
    run.add_argument("--as", dest="exporter", metavar="NAME", help="choose one of the problem type's own exports")
    run.add_argument("--at", metavar="VARIABLE=VALUE", help="also find every solution there; angles are in degrees")
    run.set_defaults(command=studies.run)

    render = commands.add_parser("render", parents=[solving], help="save a picture of a solved study")
    render.add_argument("--out", type=Path, metavar="FILE", required=True, help="a .png, .svg or .gif file")
    render.add_argument("--theme", choices=("light", "dark"), default="light")
    render.set_defaults(command=studies.render)

    convert = commands.add_parser("convert", help="save another program's file as a study")
    convert.add_argument("study", metavar="FILE", help="a file that LocusLab imports, such as a URDF robot")
    convert.add_argument("--out", type=Path, metavar="STUDY", required=True, help="a .locus or .toml file")
    convert.set_defaults(command=studies.convert)

    sweeps.add_options(commands.add_parser("sweep", parents=[solving], help="solve many designs into a table"))

    commands.add_parser("examples", help="list the bundled studies").set_defaults(command=studies.list_examples)
    plugins.add_commands(commands)
    if not arguments or not (arguments[0] in commands.choices or arguments[0].startswith("-")):
        if len(arguments) > 1:
            parser.error(f"unknown command {excerpt(arguments[0])}{suggestion(arguments[0], commands.choices)}")
        arguments = ["open", *arguments]
    return parser.parse_args(arguments)
