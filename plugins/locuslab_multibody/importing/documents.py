"""Make a robot's XML safe to hand to MuJoCo, which would otherwise follow every path in it."""

from collections import Counter
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from locuslab.plugin import StudyError, counted, excerpt, listed, parse_xml, read_text

from ..mesh_files import EXTENSIONS

MOST_BODIES = 500

_MJCF_KEPT = {"compiler", "option", "default", "asset", "worldbody", "equality", "keyframe"}
_MJCF_NAMED = {
    "include": "included file",
    "attach": "attached model",
    "replicate": "replicated group",
    "composite": "composite object",
    "flexcomp": "flexible object",
    "plugin": "plugin",
}
_MJCF_FOREIGN = "file", "material", "meshdir", "texturedir", "assetdir", "user", "settotalmass", "hfield"
_MOST_PARENTS = 3  # of the robot's folder, in which a package may begin


class Document(NamedTuple):
    """A robot's XML without any path, and what was taken out of it."""

    xml: str
    meshes: dict[str, Path | None]
    """The file of each mesh by its name, or None if that is not there."""
    motors: list[str]
    """The names of the joints that have one."""
    notes: list[str]


def _mesh_file(folder: Path, stated: str) -> Path | None:
    """Find a mesh by a path, or by the end of a package's address, in a folder or a few above it."""
    scheme, found, rest = stated.replace("\\", "/").rpartition("://")
    path = PurePosixPath(rest)
    if path.suffix.lower() not in EXTENSIONS or scheme not in ("", "file", "package", "model") or len(path.parts) > 50:
        return None
    parts = [part for part in path.parts if part != "/"]
    places = [folder, *folder.parents[:_MOST_PARENTS]] if found else [folder]
    tails = (place.joinpath(*parts[skipped:]) for place in places for skipped in range(len(parts)))
    try:
        return next(
            (each for each in (*([folder / path] if scheme in ("", "file") else ()), *tails) if each.is_file()), None
        )
    except (OSError, ValueError):
        return None


def _root(path: Path, tag: str, body: str) -> Element:
    root = parse_xml(read_text(path))
    if root.tag != tag:
        raise StudyError(f"its root is {excerpt(root.tag)}, and not '{tag}'")
    if (count := sum(1 for _ in root.iter(body))) > MOST_BODIES:
        raise StudyError(f"it has {count:,} of the element '{body}', and the limit is {MOST_BODIES}")
    return root


def _remove(root: Element, unwanted: set[Element]) -> None:
    for parent in root.iter():
        parent[:] = [child for child in parent if child not in unwanted]


def urdf(path: Path) -> Document:
    """Read a URDF file. Raises `StudyError`."""
    root, meshes, notes = _root(path, "robot", "link"), dict[str, Path | None](), list[str]()
    if any("xacro" in each.tag for each in root.iter()):
        raise StudyError("it has xacro macros. Expand them with xacro first")
    motors = [each.get("name", "") for each in root.iterfind("transmission/joint")]
    if others := sorted({each.tag for each in root} - {"link", "joint", "material", "transmission"}):
        notes.append(f"Left out the elements {listed([*map(excerpt, others)])}.")
    root[:] = [each for each in root if each.tag in ("link", "joint")]
    for link in root.iterfind("link"):
        shown = "visual" if link.find("visual") is not None else "collision"
        link[:] = [each for each in link if each.tag in ("inertial", shown)]
    for shape in root.iterfind("link/*"):
        shape.attrib.clear()  # their names are often repeated, of which MuJoCo complains
    _remove(root, {*root.iter("material")})
    for number, mesh in enumerate(root.iter("mesh")):
        meshes[f"mesh{number}"] = _mesh_file(path.parent, mesh.get("filename", ""))
        mesh.set("filename", f"mesh{number}.stl")
    for limit in root.iterfind("joint/limit"):
        if limit.attrib.keys() & {"lower", "upper"}:  # the other is then zero, but MuJoCo would drop both
            limit.attrib = {"lower": "0", "upper": "0"} | limit.attrib
    for joint in root.iterfind("joint[@type='floating']"):
        joint.set("type", "fixed")
        notes.append(f"The floating joint {excerpt(joint.get('name'))} is fixed.")
    SubElement(SubElement(root, "mujoco"), "compiler", discardvisual="false", inertiafromgeom="false")
    return Document(tostring(root, "unicode"), meshes, motors, notes)


def mjcf(path: Path) -> Document:
    """Read an MJCF file. Raises `StudyError`."""
    root, meshes = _root(path, "mujoco", "body"), dict[str, Path | None]()
    folders = [each.get(key) for key in ("assetdir", "meshdir") for each in root.iterfind("compiler") if each.get(key)]
    for mesh in root.iterfind("asset/mesh"):
        stated = mesh.get("file", "").replace("\\", "/")
        mesh.set("name", name := mesh.get("name") or PurePosixPath(stated).stem)
        meshes[name] = _mesh_file(path.parent, str(PurePosixPath(*folders[-1:], stated)))  # type: ignore[arg-type]
    actuators = [*root.iterfind("actuator/*")]
    tendons = {each.get("name"): [joint.get("joint") for joint in each] for each in root.iterfind("tendon/fixed")}
    driven = (
        [each.get("joint") or each.get("jointinparent"), *tendons.get(each.get("tendon", ""), ())] for each in actuators
    )
    motors = [name for names in driven for name in names if name]
    lost = Counter(_MJCF_NAMED[each.tag] for each in root.iter() if each.tag in _MJCF_NAMED)
    lost["tendon"], lost["sensor"] = len(root.findall("tendon/*")), len(root.findall("sensor/*"))
    equalities = [each for each in root.iterfind("equality/*") if each.tag not in ("connect", "weld", "joint")]
    lost["other equality constraint"] = len(equalities)
    notes = [f"Left out {counted(count, noun)}." for noun, count in lost.items() if count]
    if root.find("compiler[@settotalmass]") is not None:
        notes.append("Left out the total mass to which the file scales its bodies.")
    root[:] = [each for each in root if each.tag in _MJCF_KEPT]
    assets = (each for each in root.iterfind("asset/*") if each.tag != "mesh")
    _remove(root, {*equalities, *assets, *(each for each in root.iter() if each.tag in _MJCF_NAMED)})
    for each in root.iter():
        each.attrib = {key: value for key, value in each.items() if key not in _MJCF_FOREIGN}
    for key in root.iterfind("keyframe/key"):
        key.attrib = {"qpos": key.attrib["qpos"]} if "qpos" in key.attrib else {}
    if root.find("worldbody//body") is None:
        raise StudyError("it has no body of its own. Included files are not read: open the one that has the bodies")
    return Document(tostring(root, "unicode"), meshes, motors, notes)
