"""Read a user's file, up to a limit, and turn its bytes into text."""

import io
from pathlib import Path
from xml.etree.ElementTree import Element

from bs4.dammit import UnicodeDammit

from .errors import StudyError

MOST_IMPORTED_BYTES, DEEPEST_XML = 10_000_000, 200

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


def read_text(path: Path, most: int = MOST_IMPORTED_BYTES) -> str:
    """Return the text of a user's file of at most so many bytes. Raises `StudyError`."""
    if (text := decode(read_at_most(path, most))) is None:
        raise StudyError("it is not a text file")
    return text


def parse_xml(text: str) -> Element:
    """Return the root of an XML document that is nested at most 200 deep. Raises `StudyError`.

    One that declares entities is refused, and nothing is fetched.
    """
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import ParseError, iterparse

    depth = 0
    try:
        for event, element in iterparse(io.StringIO(text.lstrip()), ("start", "end")):
            depth, root = depth + (1 if event == "start" else -1), element
            if depth > DEEPEST_XML:
                raise StudyError(f"its elements are nested more than {DEEPEST_XML} deep, which is the limit")
    except DefusedXmlException:
        raise StudyError("it declares XML entities, which are not read") from None
    except ParseError as error:
        raise StudyError(f"it is not well-formed XML: {error}") from None
    return root
