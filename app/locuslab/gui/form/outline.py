"""Which rows a study's form has. It is built again only when these change."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from locuslab.plugin import Group, Setting, Vector
from locuslab.study import Study
from locuslab.study.parameters import PARAMETER
from locuslab.study.study import COMMON

PARAMETERS, ABOUT = "Parameters", "About this study"


class Entry(NamedTuple):
    section: str
    path: str
    setting: Setting
    label: str  # only on the first row of a vector
    part: str = ""  # the row's name within a vector
    help: str = ""
    switch: bool = False  # the row turns an optional setting on and off


def outline(study: Study) -> list[Entry]:
    entries = list(_entries(study, study.problem.settings, "", study.problem.title or "Settings"))
    entries += [Entry(PARAMETERS, f"parameters.{name}", PARAMETER, name) for name in study.parameters]
    about = {key: setting for key, setting in COMMON.items() if key != "parameters"}
    return entries + list(_entries(study, about, "", ABOUT))


def _label(key: str, setting: Setting) -> str:
    return setting.label or key.replace("_", " ").capitalize()


def _entries(study: Study, settings: Mapping[str, Setting], prefix: str, section: str) -> Iterator[Entry]:
    for key, setting in settings.items():
        path, label, heading = prefix + key, _label(key, setting), setting.section or section
        if setting.optional:
            yield Entry(heading, path, setting, label, help=setting.help, switch=True)
            if study.lookup(path)[2] is None:
                continue
            label = ""
        if isinstance(setting, Group):
            yield from _entries(study, setting.members(study.lookup(path)[1]), f"{path}.", _label(key, setting))
            continue
        for number, (part, leaf) in enumerate(_leaves(setting)):
            yield Entry(heading, ".".join([path, *part]), leaf, "" if number else label, " ".join(part), setting.help)


def _leaves(setting: Setting) -> Iterator[tuple[tuple[str, ...], Setting]]:
    if isinstance(setting, Vector):
        for name in setting.names:
            yield from (((name, *part), leaf) for part, leaf in _leaves(setting.item))
    else:
        yield (), setting


def name_of(study: Study, path: str) -> str:
    """A setting's name in a few words, such as "Position x"."""
    parts = path.split(".")
    if parts[0] == "parameters":
        return parts[-1]
    for depth, key in enumerate(parts):
        setting = study.lookup(".".join(parts[: depth + 1]))[0]
        if not isinstance(setting, Group):
            label = key.replace("_", " ").capitalize() if setting.optional else _label(key, setting)
            return " ".join([label, *parts[depth + 1 :]])
    return path
