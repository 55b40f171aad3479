"""`locuslab plugins` and its commands."""

import argparse
import sys
from pathlib import Path
from typing import Any

from locuslab import testing
from locuslab.engine import Control
from locuslab.errors import PluginError
from locuslab.host import managing, registry, scaffold, store
from locuslab.study.report import aligned


def add_commands(commands: Any) -> None:
    """Add `locuslab plugins` and its subcommands to the parser."""
    parser = commands.add_parser("plugins", help="list, write, check, install and remove plugins")
    own = parser.add_subparsers(title="commands", metavar="COMMAND")
    parser.set_defaults(command=_list)
    for name, command, argument, words in (
        ("list", _list, None, "list the plugins, with their states"),
        ("new", _new, "NAME", "write a working plugin into the folder ./NAME"),
        ("check", _check, "PATH", "run the contract checks on a plugin's folder or file"),
        ("install", _install, "SPEC", "install from a folder, a wheel, a .py file, a git URL or a package name"),
        ("update", _update, "NAME", "install a plugin again from where it came"),
        ("enable", _enable, "NAME", "load a plugin again, also after it has crashed"),
        ("disable", _disable, "NAME", "keep a plugin, but do not load it"),
        ("remove", _remove, "NAME", "remove a plugin"),
    ):
        each = own.add_parser(name, help=words, description=f"{words.capitalize()}.")
        each.set_defaults(command=command)
        if argument:
            each.add_argument("subject", metavar=argument)


def _say(line: str) -> None:
    """Print a line without control characters, since a plugin's words must not steer the terminal."""
    print("".join(character if character.isprintable() else " " for character in line), flush=True)


def _list(options: argparse.Namespace) -> None:
    plugins = registry().plugins
    rows = [("Name", "Version", "State", "Problem types", "Origin")]
    rows += [
        (each.name, each.version or "-", each.state, ", ".join(each.types) or "-", each.origin) for each in plugins
    ]
    for line, error in zip(aligned(rows), ["", *(plugin.error for plugin in plugins)]):
        _say(line)
        if error:
            _say(f"    {error}")
    _say("")
    _say(f"A .py file in {store.folder()} is a plugin too.")


def _new(options: argparse.Namespace) -> None:
    folder = Path(options.subject)
    scaffold.new(folder)
    _say(f"Wrote {folder}. Next:")
    for command in (f"plugins check {folder}", f"plugins install {folder}", f"{folder / 'example.toml'}"):
        _say(f"  locuslab {command}")


def _check(options: argparse.Namespace) -> None:
    failed = 0
    for finding in testing.check(options.subject):
        _say(str(finding))
        failed += not finding.passed
    if failed:
        raise PluginError(f"{failed} of the checks failed")
    _say("Every check holds.")


def _installed(name: str) -> None:
    registry().reload()
    plugin = registry().plugin(name)
    _say(
        f"Installed {f'{name} {plugin.version}'.strip()}, with the problem types {', '.join(plugin.types) or '(none)'}."
    )


def _install(options: argparse.Namespace) -> None:
    print(managing.TRUST, file=sys.stderr)
    _installed(managing.install(options.subject, _say, Control()))


def _update(options: argparse.Namespace) -> None:
    _installed(managing.update(registry().plugin(options.subject), _say, Control()))


def _enable(options: argparse.Namespace) -> None:
    managing.set_enabled(registry().plugin(options.subject), True)
    registry().reload()
    plugin = registry().plugin(options.subject)
    if plugin.error:
        raise PluginError(f"'{plugin.name}' is enabled, but does not load. {plugin.error}")
    _say(f"Enabled {plugin.name}.")


def _disable(options: argparse.Namespace) -> None:
    plugin = registry().plugin(options.subject)
    managing.set_enabled(plugin, False)
    _say(f"Disabled {plugin.name}.")


def _remove(options: argparse.Namespace) -> None:
    plugin = registry().plugin(options.subject)
    kept = managing.remove(plugin)
    _say(f"Removed {plugin.name}." + (f" Its file is kept as {kept}." if kept else ""))
