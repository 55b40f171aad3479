"""Build the installer for this platform into dist/. Run it as: python3 installer/launch.py --installer

It bundles conda-forge's Python, of the version that runs this, and the wheels at the locked versions.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from importlib import metadata
from pathlib import Path

import uninstaller

ROOT = Path(__file__).resolve().parent.parent
DIST = ROOT / "dist"
CONSTRUCTOR = "3.14.0"  # uninstaller.py changes this version's template


def constructor() -> Path:
    """The one on the path if it has the pinned version, or else one that is fetched once into dist."""
    tools = DIST / f"constructor-{CONSTRUCTOR}"
    places = os.pathsep.join([str(tools / "bin"), str(tools / "Scripts"), os.environ.get("PATH", "")])
    found = shutil.which("constructor", path=places)
    if (
        not found
        or CONSTRUCTOR not in subprocess.run([found, "--version"], capture_output=True, text=True).stdout.split()
    ):
        manager = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
        if manager is None:
            sys.exit(
                f"Building the installer needs constructor {CONSTRUCTOR}, or micromamba, mamba or conda to fetch it."
            )
        channel = ["--override-channels", "--channel", "conda-forge"]
        packages = [f"constructor=={CONSTRUCTOR}", "conda-standalone"]
        subprocess.run([manager, "create", "--yes", "--quiet", "--prefix", tools, *channel, *packages], check=True)
    return Path(shutil.which("constructor", path=places) or "")


def nsis_template(tool: Path) -> str:
    """The template of the constructor that is in a Windows environment's Scripts folder."""
    return (tool.parents[1] / "Lib" / "site-packages" / "constructor" / "nsis" / "main.nsi.tmpl").read_text("utf-8")


def gather_wheels(target: Path) -> None:
    """Put the wheels of LocusLab and of the packages that it needs into a folder."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--quiet", "--only-binary=:all:", "--constraint", "requirements.lock", "--wheel-dir", folder]
        subprocess.run([sys.executable, "-m", "pip", "wheel", *options, "."], cwd=ROOT, check=True)
        with zipfile.ZipFile(target, "w") as archive:
            for wheel in sorted(Path(folder).glob("*.whl")):
                archive.write(wheel, wheel.name)


def draw_icons(folder: Path) -> None:
    """Write the application's icon in the formats that the installers need."""
    from PIL import Image
    from PySide6.QtGui import QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    image = QImage(512, 512, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ROOT / "resources" / "locuslab_resources" / "icons" / "locuslab.svg")).render(painter)
    image.save(str(folder / "locuslab.png"))
    for extension in (".ico", ".icns"):
        Image.open(folder / "locuslab.png").save(folder / f"locuslab{extension}")


def main() -> None:
    """Build the installer for this platform."""
    DIST.mkdir(exist_ok=True)
    tool = constructor()
    with tempfile.TemporaryDirectory(dir=DIST) as work:
        recipe = Path(shutil.copytree(ROOT / "installer" / "recipe", Path(work) / "recipe"))
        shutil.copy(ROOT / "LICENSE", recipe / "LICENSE.txt")
        gather_wheels(recipe / "wheels.zip")
        draw_icons(recipe)
        if sys.platform == "win32":
            (recipe / "main.nsi.tmpl").write_text(uninstaller.mended(nsis_template(tool)), "utf-8")
        versions = {
            "LOCUSLAB_VERSION": metadata.version("locuslab"),
            "LOCUSLAB_PYTHON": "{}.{}".format(*sys.version_info),
        }
        options: list[str | Path] = ["--output-dir", DIST, "--cache-dir", DIST / "cache"]
        subprocess.run([tool, recipe, *options], env=os.environ | versions, check=True)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"The installer could not be built: {Path(error.cmd[0]).name} failed. Its message is above.")
