"""Read a user's file, up to a limit, and turn its bytes into text."""

from pathlib import Path

from bs4.dammit import UnicodeDammit

from .errors import StudyError

# After a byte order mark, the first that fits. A guess from the letters' frequencies misreads formulas and numbers.
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]


def read_at_most(path: Path, most: int) -> bytes:
    """Return a file's bytes. Raises `StudyError` if it cannot be read, or has more than `most` of them."""
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except (OSError, ValueError) as error:
        raise StudyError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None
    if len(data) > most:
        raise StudyError(f"the file is larger than {most:,} bytes, which is the limit")
    return data


def decode(data: bytes) -> str | None:
    """The text of a study or a table, with "\\n" for every line end.

    None if the bytes are not text, or not what their byte order mark says.
    """
    found = UnicodeDammit(data, user_encodings=_ENCODINGS)
    text = found.unicode_markup
    if text is None or "\0" in text or found.detector.sniffed_encoding not in (None, found.original_encoding):
        return None
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
