"""Read a user's file, up to a limit."""

from pathlib import Path

from .errors import StudyError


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
