"""Which rows a study's form has. It is built again only when these change."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from locuslab.errors import StudyError
from locuslab.plugin import (
    LENGTH,
    Choice,
    Group,
    Items,
    Named,
    Nested,
    Number,
    Overrides,
    Setting,
    Values,
    Vector,
    unit_text,
    with_unit,
)
from locuslab.plugin.settings.lists import Several
from locuslab.study import Study
from locuslab.study.common import COMMON, LENGTH_UNIT, common_settings

from ..workers.outcomes import cause_of

UNITS, PARAMETERS, MEASURES, METHOD, ABOUT = "Units", "Parameters", "Measures", "Method", "About this study"

_MOST_PARTS_OPEN = 4


class Entry(NamedTuple):
    """One row of the form: a setting, with its path and the words for it."""

    section: str
    path: str
    setting: Setting
    label: str  # only on the first row of a vector
    part: str = ""  # the row's name within a vector
    help: str = ""
    switch: bool = False  # the row turns an optional setting on and off
    removable: bool = False  # it is a part of a list. The list's own entry comes after its parts, and adds one
    heads: bool = False  # it is the first row of a part that has a section of its own, and can remove that part


def form_entries(study: Study) -> list[Entry]:
    """List the rows of a study's form, in order."""
    common = common_settings(study.problem)
    own = _entries(study, study.problem.settings, "", study.problem.title or "Settings")
    entries = [*own, *_entries(study, common, "", ABOUT, Values({key: study.lookup(key)[2] for key in common}))]
    if any(_has_length(entry.setting) for entry in entries):
        return [entry._replace(section=UNITS) if entry.setting is LENGTH_UNIT else entry for entry in entries]
    return entries


def _has_length(setting: Setting) -> bool:
    if isinstance(setting, Group):
        return any(map(_has_length, setting.settings.values()))
    if isinstance(setting, Vector | Several):
        return _has_length(setting.item)
    return isinstance(setting, Number) and LENGTH in setting.unit


def rare_sections(study: Study, entries: Sequence[Entry]) -> set[str]:
    """Return the sections that are folded at first: those with only advanced settings, none of them in use.

    So are the sections of a study's parts, if it has many.
    """
    settings, stated = {**common_settings(study.problem), **study.problem.settings}, study.to_dict()

    def is_rare(entry: Entry) -> bool:
        key = entry.path.partition(".")[0]
        return (settings[key].seldom_used or entry.setting.seldom_used) and stated.get(
            key, settings[key].default
        ) == settings[key].default

    parts = [entry.section for entry in entries if entry.heads]
    rare = {entry.section for entry in entries} - {entry.section for entry in entries if not is_rare(entry)}
    return rare | {ABOUT, *(parts if len(parts) > _MOST_PARTS_OPEN else ())}


def label_of(key: str, setting: Setting) -> str:
    """Return a setting's own label, or one made from its key."""
    return setting.label or key.replace("_", " ").capitalize()


def is_grid(setting: Setting) -> bool:
    """Return whether a setting is edited in a grid of its own, as a list of tables is."""
    return isinstance(setting, Items | Named) and (
        setting.grid or (isinstance(setting, Items) and type(setting.item) is Group)
    )


def _entries(
    study: Study, settings: Mapping[str, Setting], prefix: str, section: str, p: Values | None = None
) -> Iterator[Entry]:
    """Yield the rows for some settings. The values `p`, by default the study's, decide which are shown."""
    for key, declared in settings.items():
        path, label, heading = prefix + key, label_of(key, declared), declared.section or section
        setting = declared.resolved(study.settings)
        if not (setting.shown(p or study.settings) if callable(setting.shown) else setting.shown):
            continue
        if setting.optional:
            yield Entry(heading, path, setting, label, help=setting.help, switch=True)
            if study.lookup(path)[2] is None:
                continue
            label = ""
        if isinstance(setting, Nested | Overrides):
            yield from _held(study.settings[key], path, setting, heading if setting.optional else label)
        elif isinstance(setting, Group):
            yield from _entries(study, setting.members(study.lookup(path)[1]), f"{path}.", label_of(key, setting), p)
        elif isinstance(setting, Named) and setting.implied:
            for name in setting.implied(study.settings):
                yield Entry(heading, f"{path}.{name}", setting.part({}, name)[1], name, help=setting.help)
        elif is_grid(setting):
            yield Entry(heading, path, setting, label, help=setting.help)
        elif isinstance(setting, Named) and isinstance(setting.item, Group):
            yield from _parts(study, path, setting, heading, p)
        elif isinstance(setting, Several):
            for name in setting.keys(study.lookup(path)[1]):
                own, item = name, setting.part(study.lookup(path)[1], name)[1]
                if isinstance(setting, Items):
                    own = str(int(name) + 1) if isinstance(setting.item, Number) else ""
                elif isinstance(item, Vector) and isinstance(item.item, Number):  # its one box has no place for a unit
                    own = with_unit(name, unit_text(item.item.unit, study.length_unit))
                yield Entry(heading, f"{path}.{name}", item, own, help=setting.help, removable=True)
            yield Entry(heading, path, setting, "", help=setting.help)
        else:
            for number, (part, leaf) in enumerate(_leaves(setting)):
                words = "" if number else label, " ".join(part), setting.help
                yield Entry(heading, ".".join([path, *part]), leaf, *words)


def _parts(study: Study, path: str, setting: Named, heading: str, p: Values | None) -> Iterator[Entry]:
    """Yield a section for each part of a table of tables, and a row that adds one if their names are known."""
    assert isinstance(setting.item, Group)
    if setting.among:
        yield Entry(heading, path, setting, "", help=setting.help)
    for name, stored in study.lookup(path)[1].items():
        kind = setting.item.label or label_of(path, setting)
        number = name.removeprefix(kind.lower().replace(" ", "_"))
        section = f"{kind} {number or 1}" if number != name and (number or "1").isdigit() else f"{kind} {name}"
        yield Entry(section, f"{path}.{name}", setting.item, "", help=setting.help, heads=True)
        yield from _entries(study, setting.item.members(stored), f"{path}.{name}.", section, p)


def _held(study: Study, path: str, setting: Nested | Overrides, heading: str) -> Iterator[Entry]:
    """Yield the rows of a study within the open one. Overrides have only its numbers and choices, in one section."""
    purposes = ("shape", "tolerance") if isinstance(setting, Nested) else ("shape",)
    own = {key: each for key, each in study.problem.settings.items() if each.purpose in purposes}
    own |= {"parameters": COMMON["parameters"]} if study.to_dict().get("parameters") else {}
    for entry in _entries(study, own, "", ""):
        if isinstance(setting, Nested):
            section = f"{heading}: {entry.section.lower()}" if entry.section else heading
            yield entry._replace(section=section, path=f"{path}.{entry.path}")
        elif isinstance(entry.setting, Number | Choice) and not entry.switch:
            label = entry.label or ("" if entry.part else name_of(study, entry.path))
            yield entry._replace(section=heading, path=f"{path}.{entry.path}", label=label, removable=False)


def _leaves(setting: Setting) -> Iterator[tuple[tuple[str, ...], Setting]]:
    if isinstance(setting, Vector):
        for name in setting.names:
            yield from (((name, *part), leaf) for part, leaf in _leaves(setting.item))
    else:
        yield (), setting


def name_of(study: Study, path: str) -> str:
    """Name the setting at a path in a few words, such as "Position x"."""
    parts = path.split(".")
    if (held := study.holder(path)) is not study:
        return name_of(held, ".".join(parts[1:]))
    for depth, key in enumerate(parts):
        setting = study.lookup(".".join(parts[: depth + 1]))[0]
        if isinstance(setting, Several) and depth + 1 < len(parts):
            return (
                " ".join([key.capitalize(), str(int(parts[depth + 1]) + 1), *parts[depth + 2 :]])
                if isinstance(setting, Items)
                else " ".join(parts[depth + 1 :])
            )
        if not isinstance(setting, Group):
            label = key.replace("_", " ").capitalize() if setting.optional else label_of(key, setting)
            return " ".join([label, *parts[depth + 1 :]])
    return path


def named_cause(study: Study, error: BaseException) -> str:
    """Return why something failed, after the name of the setting that is at fault if one is."""
    if not (isinstance(error, StudyError) and error.key):
        return cause_of(error)
    try:
        return f"{name_of(study, error.key)}: {error.cause}"
    except StudyError:  # a key of another study, such as the one that a command would make
        return f"{error.key}: {error.cause}"
