"""Read a user's file, up to a limit, and turn its bytes into text."""

from pathlib import Path

from charset_normalizer import from_bytes

from .errors import StudyError

# Studies and tables are nearly all ASCII. Given more code pages to choose from, the library takes a lone ° or µ for a
# letter of another script. Latin-1 has a character for every byte, so a title in any script costs a table nothing.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]
_ANY_MESS, _NO_LANGUAGE = 100.0, 2.0  # formulas and columns of numbers are not prose in any language


def read_at_most(path: Path, most: int) -> bytes:
    """Raises `StudyError`."""
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except (OSError, ValueError) as error:
        raise StudyError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None
    if len(data) > most:
        raise StudyError(f"the file is larger than {most:,} bytes, which is the limit")
    return data


def decode(data: bytes) -> str | None:
    """The text of a study or a table, with "\\n" for every line end. None if the bytes are not text."""
    match = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=_ANY_MESS, language_threshold=_NO_LANGUAGE, preemptive_behaviour=False
    ).best()
    if match is None or "\0" in str(match):
        return None
    return str(match).lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
