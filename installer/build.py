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

ROOT = Path(__file__).resolve().parent.parent
DIST = ROOT / "dist"


def constructor() -> Path:
    """The one on the path, or else one that is fetched once into dist/tools."""
    tools = DIST / "tools"
    places = os.pathsep.join([str(tools / "bin"), str(tools / "Scripts"), os.environ.get("PATH", "")])
    if not shutil.which("constructor", path=places):
        manager = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
        if manager is None:
            sys.exit("Building the installer needs constructor, or micromamba, mamba or conda to fetch that.")
        channel = ["--override-channels", "--channel", "conda-forge"]
        subprocess.run(
            [manager, "create", "--yes", "--quiet", "--prefix", tools, *channel, "constructor", "conda-standalone"],
            check=True,
        )
    return Path(shutil.which("constructor", path=places) or "")


def gather_wheels(target: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--quiet", "--only-binary=:all:", "--constraint", "requirements.lock", "--wheel-dir", folder]
        subprocess.run([sys.executable, "-m", "pip", "wheel", *options, "."], cwd=ROOT, check=True)
        with zipfile.ZipFile(target, "w") as archive:
            for wheel in sorted(Path(folder).glob("*.whl")):
                archive.write(wheel, wheel.name)


def draw_icons(folder: Path) -> None:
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
    DIST.mkdir(exist_ok=True)
    tool = constructor()
    with tempfile.TemporaryDirectory(dir=DIST) as work:
        recipe = Path(shutil.copytree(ROOT / "installer" / "recipe", Path(work) / "recipe"))
        shutil.copy(ROOT / "LICENSE", recipe / "LICENSE.txt")
        gather_wheels(recipe / "wheels.zip")
        draw_icons(recipe)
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
