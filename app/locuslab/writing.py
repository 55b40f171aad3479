"""Write a file whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Give a file to write, which takes the place of `path` only if the block ends without an exception.

    Raises `OSError`, naming `path`.
    """
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.tmp")
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise PermissionError(errno.EACCES, "it is read-only" if target.is_file() else "it is not a file")
        try:
            with temporary.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def write_atomically(path: Path, data: bytes | Iterable[bytes]) -> None:
    """Write a file, which afterwards holds either what it held or all of `data`, whatever happens. Raises `OSError`.

    Data in pieces is written as it comes, and whatever making a piece raises is passed on.
    """
    with replacing(path) as file:
        file.writelines([data] if isinstance(data, bytes | bytearray) else data)
