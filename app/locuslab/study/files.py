"""Read text as people save it, and write a file whole or not at all."""

import codecs
import errno
import os
import secrets
import shutil
from pathlib import Path

from locuslab.errors import StudyError

MAX_FILE_BYTES = 1_000_000

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def read_text(path: Path) -> str:
    """The file's text with plain line ends. Raises `StudyError`."""
    try:
        if path.exists() and not path.is_file():
            raise StudyError("this is a folder or a device, not a study file")
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise StudyError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None
    if len(data) > MAX_FILE_BYTES:
        raise StudyError(f"the file is larger than {MAX_FILE_BYTES:,} bytes, which is the limit")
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


def write_atomically(path: Path, data: bytes) -> None:
    """Whatever happens, the file afterwards holds either what it held or all of `data`. Raises `OSError`."""
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.tmp")
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise PermissionError(errno.EACCES, "it is read-only" if target.is_file() else "it is not a file")
        try:
            with temporary.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
