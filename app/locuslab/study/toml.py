"""Convert between a study's TOML text and its table, keeping the author's comments and layout."""

import re
import tomllib
from collections.abc import Callable, Mapping, MutableMapping
from typing import Any

from locuslab.errors import StudyError, excerpt
from locuslab.formulas import MAX_NESTING

_TOO_DEEP = f"tables or lists are nested more than {MAX_NESTING} deep, which is the limit"
# Parsing a dotted key takes time that grows with the square of its parts.
_LONG_KEY = re.compile(
    rf"""(?:^|[{{,])[ \t\[]*+(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){{{MAX_NESTING}}}""", re.M
)
_OUTSIDE_STRINGS = re.compile(r"""("{3}[\s\S]*?"{3}|'{3}[\s\S]*?'{3}|"(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?|#.*)|\xa0""")


def _plain_spaces(text: str) -> str:
    """Replace the no-break spaces of text pasted from a page, which TOML allows only in strings and comments."""
    return _OUTSIDE_STRINGS.sub(lambda found: found.group(1) or " ", text)


def comments(text: str) -> list[tuple[int, str]]:
    """Each comment, after the index in the text at which it begins."""
    found = _OUTSIDE_STRINGS.finditer(text)
    return [(each.start(), each.group().rstrip()) for each in found if each.group().startswith("#")]


def parse(text: str) -> dict[str, Any]:
    """Return the table that a study's text states. Raises `StudyError` naming the line."""
    if _LONG_KEY.search(text):
        raise StudyError(_TOO_DEEP)
    try:
        table = tomllib.loads(_plain_spaces(text))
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


def write(table: Mapping[str, Any], original: str, is_faithful: Callable[[str], bool]) -> str:
    """Return a table as TOML. What it shares with the `original` text keeps its comments, layout and spelling."""
    import tomlkit

    try:
        document = tomlkit.parse(_plain_spaces(original))
        _merge(document, table)
        text = tomlkit.dumps(document)
        if is_faithful(text):
            return text
    except (tomlkit.exceptions.TOMLKitError, StudyError):
        pass  # some layouts of dotted keys cannot be edited in place: the values matter more
    return tomlkit.dumps(table)


def _merge(target: MutableMapping[str, Any], table: Mapping[str, Any]) -> None:
    spelt = {key.lower(): key for key in target if key not in table and key.lower() not in target}
    wanted = {spelt.get(key, key): value for key, value in table.items()}
    for key in [key for key in target if key not in wanted]:
        del target[key]
    for key, value in wanted.items():
        if key in target:
            _update(target, key, value)
        else:
            target[key] = _laid_out(value)


def _update(holder: Any, key: str | int, value: Any) -> None:
    old = holder[key]
    if isinstance(value, Mapping) and isinstance(old, MutableMapping):
        _merge(old, value)
    elif isinstance(value, list) and isinstance(old, list) and len(old) == len(value):
        for index, part in enumerate(value):
            _update(old, index, part)
    elif old != value:
        holder[key] = _laid_out(value)


def _laid_out(value: Any) -> Any:
    """Prepare a value for writing, so that the text of a pasted table keeps its lines."""
    import tomlkit

    lines = isinstance(value, str) and "\n" in value.strip() and value == value.lstrip() and "\r" not in value
    return tomlkit.string(value, multiline=True) if lines else value
