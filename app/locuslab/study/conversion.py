"""Give a study another table, even of another problem type, and keep what its author wrote beside the values."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from locuslab.errors import StudyError
from locuslab.plugin import Number

from . import toml
from .study import FORMAT, Study


def converted(study: Study, table: Mapping[str, Any], moves: Mapping[str, str]) -> Study:
    """The study that `table` states, in the text of `study`. Raises `StudyError`.

    `moves` gives, for a top-level key, the path of the one that takes over its comments. A comment or a formula that
    has no place in the new study is kept in a comment at its end.
    """
    wanted, old = Study.from_dict(table), study.to_text()
    table = {"format": FORMAT, **table}

    def is_faithful(text: str) -> bool:
        return Study.from_text(text) == wanted

    rest, comments = _without(old, moves)
    text = toml.write(table, rest, is_faithful)
    if is_faithful(commented := _with_comments(text, comments)):
        text = commented
    if left := [*_lost_comments(old, text), *_lost_formulas(study, text)]:
        text = "\n".join([text.rstrip("\n"), "", f"# From when this was a {study.type} study:", *left, ""])
    return Study.from_text(text, study.source)


def _without(text: str, moves: Mapping[str, str]) -> tuple[str, dict[str, tuple[str, str]]]:
    """Return the text without the keys that move, and the comments above and beside each of those by its new path."""
    import tomlkit
    from tomlkit.items import Comment, Null

    document, comments = tomlkit.parse(text), {}
    body = document.body
    for index, (key, item) in enumerate(list(body)):
        if key is None or key.key.lower() not in moves:
            continue
        first = index
        while first and isinstance(body[first - 1][1], Comment):
            first -= 1
        first = first or index  # comments that begin the file are about all of it
        above = "".join(comment.as_string() for _, comment in body[first:index])
        body[first:index] = [(None, Null())] * (index - first)
        comments[moves[key.key.lower()]] = above, item.trivia.comment
        del document[key]
    return tomlkit.dumps(document), comments


def _with_comments(text: str, comments: Mapping[str, tuple[str, str]]) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    for path, (above, beside) in comments.items():
        with suppress(KeyError):  # the new study has no such key
            item: Any = document
            for part in path.split("."):
                item = item[part]
            item.trivia.indent = above + item.trivia.indent
            item.trivia.comment_ws, item.trivia.comment = " " if beside else "", beside
    return tomlkit.dumps(document)


def _lost_comments(old: str, new: str) -> Iterator[str]:
    """Each comment that the new text lacks, with what stood before it on its line."""
    kept = Counter(comment for _, comment in toml.comments(new))
    for start, comment in toml.comments(old):
        kept[comment] -= 1
        if kept[comment] < 0:
            before = old[:start].rpartition("\n")[2].strip()
            yield f"# {before} {comment}" if before else comment


def _lost_formulas(study: Study, new: str) -> Iterator[str]:
    for path, text in _strings(study.to_dict()):
        with suppress(StudyError):  # the type is no setting
            if text not in new and isinstance(study.lookup(path)[0], Number):
                yield f"# {path} = {' '.join(text.split())}"


def _strings(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Yield the path and the value of every string in a table."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, Mapping | list):
        for key, part in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _strings(part, f"{path}.{key}" if path else str(key))
