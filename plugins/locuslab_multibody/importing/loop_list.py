"""The YAML file beside a URDF robot, which closes its loops and names its motors."""

from pathlib import Path
from typing import Any, NamedTuple

import yaml

from locuslab.plugin import StudyError, excerpt, read_text

_MOST_BYTES = 100_000
_KINDS = {"3d": False, "6d": True}


class LoopList(NamedTuple):
    """What URDF itself cannot say."""

    loops: tuple[tuple[str, str, bool], ...] = ()
    """Two links whose frames meet, and whether they are welded."""
    motors: tuple[str, ...] = ()
    replaced: tuple[tuple[str, str], ...] = ()
    """Joints with the type that each really has, such as SPHERICAL or UJOINT_XY."""


def _words(value: Any, key: str, count: int | None = None) -> list[str]:
    if not (isinstance(value, list) and all(isinstance(each, str) for each in value)):
        raise StudyError("must be a list of names", key)
    if count is not None and len(value) != count:
        raise StudyError(f"has {len(value)} entries, and needs {count}", key)
    return value


def _read(file: Path) -> LoopList | None:
    try:
        table = yaml.load(read_text(file, _MOST_BYTES), yaml.BaseLoader)  # which makes only text, lists and tables
    except (yaml.YAMLError, RecursionError) as error:
        raise StudyError(f"it is not valid YAML: {' '.join(str(error).split())[:200]}") from None
    if not (isinstance(table, dict) and {"closed_loop", "name_mot"} & {*table}):
        return None
    if not isinstance(pairs := table.get("closed_loop") or [], list):
        raise StudyError("must be a list of pairs of links", "closed_loop")
    ends = [_words(pair, "closed_loop", 2) for pair in pairs]
    kinds = [kind.lower() for kind in _words(table.get("type") or ["6d"] * len(pairs), "type", len(pairs))]
    if unknown := [kind for kind in kinds if kind not in _KINDS]:
        raise StudyError(f"must be 3d or 6d, not {excerpt(unknown[0])}", "type")
    joints = _words(table.get("joint_name") or [], "joint_name")
    return LoopList(
        tuple((first, second, _KINDS[kind]) for (first, second), kind in zip(ends, kinds)),
        tuple(_words(table.get("name_mot") or [], "name_mot")),
        tuple(zip(joints, map(str.upper, _words(table.get("joint_type") or [], "joint_type", len(joints))))),
    )


def beside(robot: Path) -> LoopList:
    """Return the loop list that has a robot's name, which is empty if there is none. Raises `StudyError`."""
    for file in (robot.with_suffix(ending) for ending in (".yaml", ".yml")):
        try:
            if file.is_file() and (found := _read(file)):
                return found
        except StudyError as error:
            raise StudyError(str(error), file.name) from None
    return LoopList()
