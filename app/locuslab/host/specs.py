"""What the user has named to install."""

import re
from pathlib import Path

from locuslab.errors import StudyError, excerpt

_GIT = re.compile(
    r"(ssh|git)://|\w+://.*\.git/?([@#].*)?$|https://(github\.com|gitlab\.com|codeberg\.org)/[^/]+/[^/.]+/?$"
)


def read_spec(text: str) -> str:
    """Return what the user typed as pip takes it. A path is made whole, so that it means the same for an update."""
    from packaging.requirements import InvalidRequirement, Requirement

    text = text.strip().strip("\"'")
    path = Path(text).expanduser() if not text.startswith("~") or text.startswith("~/") else Path(text)
    if text and len(text) < 1000 and "\0" not in text and "://" not in text and _exists(path):
        if path.is_dir() and not any((path / name).is_file() for name in ("pyproject.toml", "setup.py")):
            raise StudyError("this folder has no pyproject.toml, so it is not a package", file=text)
        return str(path.resolve())
    if found := re.fullmatch(r"(\w+@[\w.-]+):(?!//)(.+)", text):
        return f"git+ssh://{found[1]}/{found[2]}"
    if re.match(r"\w[\w+]*://", text):
        return f"git+{text}" if _GIT.match(text) else text
    if re.search(r"[/\\]|\.(py|whl|zip|tar\.gz)$", text) and " @ " not in text:
        raise StudyError("no such file or folder", file=text)
    try:
        return str(Requirement(text))
    except InvalidRequirement:
        raise StudyError(f"{excerpt(text)} is no folder, wheel, .py file, git URL or package name") from None


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:
        return False
