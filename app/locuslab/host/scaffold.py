"""Write a new plugin's package from the template."""

import re
import shutil
from importlib import resources
from pathlib import Path
from string import Template

from locuslab.errors import StudyError, excerpt
from locuslab.plugin import API_VERSION

from .registry import registry
from .sources import name_of


def new(folder: Path) -> str:
    """Write a plugin named after `folder` into it, and return its problem type's name.

    Raises `StudyError` or `OSError`.
    """
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", folder.name) or len(folder.name) > 60:
        cause = "a plugin's name has up to 60 letters, digits and single dashes, and begins with a letter"
        raise StudyError(f"{cause}, unlike {excerpt(folder.name)}")
    name = name_of(folder.name)
    if name in registry().problems or any(plugin.name == name for plugin in registry().plugins):
        raise StudyError(f"the name '{name}' is taken by an installed plugin or problem type")
    if folder.exists():
        raise StudyError("exists already", file=str(folder))
    kind = "".join(map(str.capitalize, name.split("-")))
    words = {
        "name": name,
        "module": f"locuslab_{name.replace('-', '_')}",
        "kind": f"{kind}Problem" if kind != "Curve" and kind[0].isalpha() else "OwnProblem",
        "title": name.replace("-", " ").capitalize(),
        "api": str(API_VERSION),
    }
    template = Path(str(resources.files("locuslab_resources") / "template"))
    folder.mkdir(parents=True)
    try:
        for source in template.rglob("*.in"):
            target = folder / source.relative_to(template).with_suffix("").as_posix().replace("MODULE", words["module"])
            target.parent.mkdir(exist_ok=True)
            target.write_text(Template(source.read_text("utf-8")).substitute(words), "utf-8")
    except OSError:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return name
