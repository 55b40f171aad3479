"""Read a study's text as people save it."""

import codecs
import os
from pathlib import Path

from locuslab.errors import StudyError
from locuslab.reading import read_at_most

MAX_FILE_BYTES = 1_000_000

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def read_text(path: Path) -> str:
    """The file's text with plain line ends. Raises `StudyError`."""
    if os.path.exists(path) and not os.path.isfile(path):  # noqa: PTH110, PTH113 (they never raise)
        raise StudyError("this is a folder or a device, not a study file")
    data = read_at_most(path, MAX_FILE_BYTES)
    marked = [encoding for mark, encoding in _MARKS.items() if data.startswith(mark)]
    # A study is nearly all ASCII, too little else to guess from; what is not UTF-8 came from Windows.
    for encoding in marked[:1] or ["utf-8", "cp1252"]:
        try:
            text = data.decode(encoding)
        except UnicodeError:
            continue
        if "\0" not in text:
            return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    raise StudyError("this is not a text file; save the study as UTF-8")
