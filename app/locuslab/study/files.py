"""Read a study's text as people save it."""

import os
import re
from pathlib import Path

from locuslab.errors import StudyError
from locuslab.reading import decode, read_at_most

MAX_FILE_BYTES = 1_000_000


def read_text(path: Path) -> str:
    """Return a study file's text with plain line ends. Raises `StudyError` if it is too large or is not text."""
    if os.path.exists(path) and not os.path.isfile(path):  # noqa: PTH110, PTH113 (they never raise)
        raise StudyError("this is a folder or a device, not a study file")
    text = decode(read_at_most(path, MAX_FILE_BYTES))
    if text is None:
        raise StudyError("this is not a text file; save the study as UTF-8")
    if re.search("[\x80-\x9f]", text):  # no letters, but bytes of a code page that saving would garble
        raise StudyError("this file's encoding is not known; save the study as UTF-8")
    return text
