"""Install a package with pip into an environment that is layered on the app's.

pip there sees the app's packages, so it does not fetch them again; it cannot change them, since they are outside its
environment; and constraints keep it from putting other versions in front of them.
"""

import json
import os
import sys
import sysconfig
import venv
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from locuslab.engine import Control
from locuslab.errors import PluginError

from . import children, pip_settings
from .children import Log
from .modules import app_path

_LAYER = "locuslab-layer.pth"
_NATIVE = "lib-dynload", "DLLs"


def versions(path: Iterable[str]) -> dict[str, str]:
    """Return the versions of the packages on a path, by their canonical names."""
    found: dict[str, str] = {}
    for distribution in metadata.distributions(path=list(path)):
        try:
            found.setdefault(canonicalize_name(distribution.name), str(Version(distribution.version)))
        except (InvalidVersion, TypeError, AttributeError):  # a broken one constrains nothing
            continue
    return found


def _packages_path() -> list[str]:
    """Return the app's path without the standard library, since pip's build isolation removes whatever a .pth file
    adds.
    """
    own = {Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)}
    places = (Path(each) for each in app_path())
    return [str(each) for each in places if each not in own and each.suffix != ".zip" and each.name not in _NATIVE]


def fetch(spec: str, work: Path, pinned: dict[str, str], log: Log, control: Control) -> tuple[Path, str]:
    """Install what `spec` names. Return the new packages' folder and the requested one's name. Raises `PluginError`."""
    root, own = work / "environment", versions(app_path())
    venv.EnvBuilder(clear=True, symlinks=os.name != "nt").create(root)
    paths = sysconfig.get_paths("venv", {"base": str(root), "platbase": str(root)})
    packages, python = Path(paths["purelib"]), Path(paths["scripts"]) / ("python.exe" if os.name == "nt" else "python")
    (packages / _LAYER).write_text(f"import sys; sys.path.extend({_packages_path()!a})\n")
    (work / "constraints.txt").write_text("".join(f"{name}=={version}\n" for name, version in (pinned | own).items()))
    options = [
        "--no-input",
        "--no-user",
        "--disable-pip-version-check",
        "--no-warn-script-location",
        "--progress-bar=off",
    ]
    files = ["--constraint", str(work / "constraints.txt"), "--report", str(work / "report.json")]
    lines: list[str] = []

    def keep(line: str) -> None:
        lines.append(line)
        if not line.startswith("Requirement already satisfied"):
            log(line)

    command: list[str | Path] = [python, "-I", "-X", "utf8", "-u", "-m", "pip", "install", *options, *files, "--", spec]
    if children.run(command, keep, control, environment=pip_settings.environment(python, control)):
        raise PluginError(_cause(lines))
    (packages / _LAYER).unlink()
    installed = json.loads((work / "report.json").read_bytes())["install"]
    names = [each["metadata"]["name"] for each in installed if each.get("requested")]
    clashes = sorted(own.keys() & versions([str(packages)]).keys())
    if clashes or not names:
        what = ", ".join(clashes) if names else spec
        raise PluginError(f"LocusLab has {what} already, in {sys.prefix}, and a plugin cannot replace that.")
    return packages, names[0]


def _cause(lines: list[str]) -> str:
    """Pick from pip's log the lines that say why it failed."""
    conflicts = [line.strip() for line in lines if " depends on " in line or "requested (constraint)" in line]
    if any("(constraint)" in line for line in conflicts):
        words = "; ".join(conflicts[:4]).replace("The user requested (constraint)", "LocusLab or a plugin has")
        return f"It needs another version of a package than the one that is in use: {words}."
    errors = [line.strip() for line in lines if line.strip().lower().startswith(("error", "fatal"))]
    return f"pip failed. {errors[-1] if errors else 'Its log says why.'}"
