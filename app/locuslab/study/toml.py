"""Between a study's text and its table."""

import re
import tomllib
from collections.abc import Mapping, MutableMapping
from typing import Any

from locuslab.errors import StudyError, excerpt
from locuslab.formulas import MAX_NESTING

_TOO_DEEP = f"tables or lists are nested more than {MAX_NESTING} deep, which is the limit"
# Parsing a dotted key takes time that grows with the square of its parts.
_LONG_KEY = re.compile(
    rf"""(?:^|[{{,])[ \t\[]*+(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){{{MAX_NESTING}}}""", re.M
)


def parse(text: str) -> dict[str, Any]:
    """Raises `StudyError` naming the line."""
    if _LONG_KEY.search(text):
        raise StudyError(_TOO_DEEP)
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _located(str(error), text) from None
    except RecursionError:
        raise StudyError(_TOO_DEEP) from None
    except ValueError:
        raise StudyError("a number has too many digits") from None
    level: list[Any] = [table]
    for _ in range(MAX_NESTING + 1):
        nests = (value.values() if isinstance(value, dict) else value for value in level)
        level = [value for nest in nests for value in nest if isinstance(value, dict | list)]
    if level:
        raise StudyError(_TOO_DEEP)
    return table


def _located(message: str, text: str) -> StudyError:
    cause, _, place = message.partition(" (at ")
    lines = text.rstrip("\n").split("\n")
    found = re.match(r"line (\d+)", place)
    number = min(int(found.group(1)), len(lines)) if found else len(lines)
    line = lines[number - 1].strip()
    if re.search(r"=\s*[-+]?\d+,\d+", line):
        cause = "write decimals with a point"
    elif re.search("[“”‘’]", line):
        cause = "write straight quotes"
    elif re.search(r"=\s*[^\W\d]", line) and cause == "Invalid value":
        cause = "words and formulas go in quotes"
    elif cause == "Cannot overwrite a value":
        cause = "the key is given twice"
    return StudyError(f"{excerpt(line, 60)} is not valid TOML: {cause[:1].lower()}{cause[1:]}", f"line {number}")


def write(table: Mapping[str, Any], original: str) -> str:
    """The table as text. What it shares with the `original` text keeps its comments and layout."""
    import tomlkit

    try:
        document = tomlkit.parse(original)
        _merge(document, table)
        text = tomlkit.dumps(document)
        if tomllib.loads(text) == table:
            return text
    except (tomlkit.exceptions.TOMLKitError, tomllib.TOMLDecodeError):
        pass  # some layouts of dotted keys cannot be edited in place: the values matter more
    return tomlkit.dumps(table)


def _merge(target: MutableMapping[str, Any], table: Mapping[str, Any]) -> None:
    for key in [key for key in target if key not in table]:
        del target[key]
    for key, value in table.items():
        if isinstance(value, Mapping) and isinstance(target.get(key), MutableMapping):
            _merge(target[key], value)
        elif key not in target or target[key] != value:
            target[key] = value
