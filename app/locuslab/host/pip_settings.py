"""The user's pip settings, without those that would change what is installed or where.

pip has no way to unset one line of its configuration files. So it is told to read none of them, and is given the
settings that are kept, such as indexes, proxies and certificates, as environment variables.
"""

import ast
import os
import re
from pathlib import Path

from locuslab.engine import Control
from locuslab.errors import PluginError

from . import children

_DROPPED = {
    *("target", "prefix", "root", "user", "python", "src", "source", "source-dir", "source-directory"),
    *("platform", "python-version", "implementation", "abi"),
    *("dry-run", "no-deps", "no-dependencies", "only-deps", "only-dependencies", "ignore-installed", "force-reinstall"),
    *("requirement", "requirements-from-script", "editable", "group", "report"),
}
_SECTIONS = "global", "install"  # each overrides the one before it, and the environment overrides both
_LISTED = re.compile(r"""([\w:-]+)\.([\w-]+)=(['"].*['"])""")


def environment(python: Path, control: Control) -> dict[str, str]:
    """The environment in which to run `python -m pip install`. Raises `PluginError` or `Cancelled`."""
    own = {key: value for key, value in os.environ.items() if _option(key) not in _DROPPED}
    stated = {_option(key) for key, value in own.items() if value}
    kept = {key: value for key, value in _configured(python, own, control).items() if key not in _DROPPED | stated}
    variables = {f"PIP_{key.upper().replace('-', '_')}": value for key, value in kept.items()}
    return own | variables | {"PIP_CONFIG_FILE": os.devnull}


def _option(variable: str) -> str:
    """The option of pip that an environment variable sets. Empty if it sets none."""
    return variable[4:].lower().replace("_", "-").removeprefix("--") if variable.startswith("PIP_") else ""


def _configured(python: Path, own: dict[str, str], control: Control) -> dict[str, str]:
    """What pip's configuration files set for `pip install`, by option."""
    lines: list[str] = []
    command: list[str | Path] = [python, "-I", "-X", "utf8", "-m", "pip", "--python", python, "config", "list"]
    if children.run(command, lines.append, control, environment=own | {"PIP_QUIET": "0"}):
        raise PluginError(f"pip cannot read its configuration. {' '.join(lines[-3:])}")
    listed = [found.groups() for found in map(_LISTED.fullmatch, lines) if found]
    settings: dict[str, str] = {}
    for wanted in _SECTIONS:
        settings |= {
            key: value for section, key, text in listed if section == wanted and (value := ast.literal_eval(text))
        }
    return settings
