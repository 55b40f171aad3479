"""Numbers and lists of things, in words."""

from collections.abc import Iterable

_MOST_LISTED = 6


def plural(noun: str) -> str:
    """Return the regular plural of an English noun."""
    if noun.endswith("y") and noun[-2:-1] not in "aeou":
        return f"{noun[:-1]}ies"
    return noun + ("es" if noun.endswith(("ch", "sh", "s", "x")) else "s")


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, as in "1 loop" or "1,200 branches"."""
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def listed(words: Iterable[str]) -> str:
    """Join words as in "a, b and c". A long list ends in "and 7 more"."""
    named = list(words)
    if len(named) > _MOST_LISTED:
        named[_MOST_LISTED - 1 :] = [f"{len(named) - _MOST_LISTED + 1} more"]
    return " and ".join(filter(None, [", ".join(named[:-1]), *named[-1:]]))


def capitalised(words: str) -> str:
    """Return words with their first letter in upper case. Unlike `str.capitalize`, it leaves the rest as it is."""
    return words[:1].upper() + words[1:]


def with_full_stop(words: str) -> str:
    """Return words with a full stop after them, unless they end in a question, as an error's suggestion does."""
    return words if words.endswith("?") else f"{words}."
