"""The two ways in which solving a study fails: the input is bad, or a plugin is."""

import difflib
from collections.abc import Iterable

Span = tuple[int, int]
"""The indices in a text at which a part of it starts and ends."""


class StudyError(ValueError):
    """Bad input: a study, a table or an argument that cannot be used.

    `cause` says what is wrong, `key` is the setting's path or the line, and `file` names the study. The message has all
    three. If the fault is in a formula, `span` may have the indices in its text at which the fault starts and ends, and
    `unknown` has the names in it that mean nothing.
    """

    def __init__(
        self, cause: str, key: str = "", file: str = "", *, span: Span | None = None, unknown: tuple[str, ...] = ()
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.key = key
        self.file = file
        self.span, self.unknown = span, unknown

    def __str__(self) -> str:
        return ": ".join(part for part in (self.file, self.key, self.cause) if part)

    def under(self, key: str) -> "StudyError":
        """Return the same error with `key` put before its path, as the table that holds `key` reports it."""
        path = f"{key}.{self.key}" if self.key else key
        return StudyError(self.cause, path, self.file, span=self.span, unknown=self.unknown)

    def in_file(self, file: str) -> "StudyError":
        """Return the same error naming `file`, unless it names one already."""
        return StudyError(self.cause, self.key, self.file or file, span=self.span, unknown=self.unknown)


class PluginError(RuntimeError):
    """A plugin's own code failed. The original exception is the `__cause__`."""


def excerpt(value: object, most: int = 40) -> str:
    """Return a user's value as a message quotes it: on one line, and cut to `most` characters."""
    try:
        text = str(value).lower() if isinstance(value, bool) else repr(value)
    except ValueError:  # Python will not write out an integer of thousands of digits
        return "a very long number"
    return text if len(text) <= most else text[: most - 1] + "…"


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return the end of a sentence about an unknown word: "; did you mean …?" with the nearest known one, or else all
    of them.
    """
    by_lower = {name.lower(): name for name in known}
    nearest = difflib.get_close_matches(word.lower()[:100], by_lower, n=1)
    if nearest:
        return f"; did you mean '{by_lower[nearest[0]]}'?"
    return f"; the choices are {', '.join(by_lower.values())}" if by_lower else ""
