"""Plugins as strangers write them, and real wheels of them."""

import inspect
import os
import re
import zipfile

from support.samples import ROOT, Kepler

KEPLER = f"""
import numpy as np
from locuslab.plugin import CurveProblem, Number, Variable, hookimpl


{inspect.getsource(Kepler)}

@hookimpl
def locuslab_problem_types():
    return [Kepler()]
"""


def with_residual(*lines):
    return re.sub(r"return \[x\.eccentric.*", "\n        ".join(lines), KEPLER)


def guide():
    """The plugin of the guide, at each of its steps."""
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "plugins.md").read_text("utf-8"), re.S)
    first, *methods = blocks
    head, tail = first.split("\n\n@hookimpl")
    return [f"{head}\n{chr(10).join(methods[:count])}\n\n@hookimpl{tail}" for count in range(len(blocks))]


def wheel(folder, name, version="1.0", code=KEPLER, requires=(), plugin=True, module=""):
    stem = name.replace("-", "_")
    module = module or stem
    info, path = f"{stem}-{version}.dist-info", folder / f"{stem}-{version}-py3-none-any.whl"
    facts = [
        f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}",
        *(f"Requires-Dist: {each}" for each in requires),
    ]
    files = {
        f"{module}.py": code,
        f"{info}/METADATA": "\n".join(facts) + "\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": f"[locuslab]\n{name} = {module}\n" * plugin,
    }
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for file, text in {**files, f"{info}/RECORD": "".join(f"{file},,\n" for file in files)}.items():
            archive.writestr(file, text)
    return path


def use_index(monkeypatch, folder):
    """pip finds packages in this folder alone, and builds with the tools that are installed."""
    folder.mkdir(exist_ok=True)
    settings = {"NO_INDEX": "1", "FIND_LINKS": str(folder), "NO_BUILD_ISOLATION": "0", "CONFIG_FILE": os.devnull}
    for key, value in settings.items():
        monkeypatch.setenv(f"PIP_{key}", value)
    return folder


def slow_project(folder):
    """Building it writes its process's id to the file `pid`, and then never ends."""
    folder.mkdir()
    backend = 'requires = []\nbuild-backend = "slow"\nbackend-path = ["."]'
    (folder / "pyproject.toml").write_text(f"[build-system]\n{backend}\n")
    (folder / "slow.py").write_text("import os, time\nopen('pid', 'w').write(str(os.getpid()))\ntime.sleep(600)\n")
    return folder


def contents(folder):
    """Of every file but the locks."""
    files = (path for path in folder.rglob("*") if path.is_file() and not path.name.endswith(".lock"))
    return {path: path.read_bytes() for path in files if path.name != "settings.ini"}


BARS = """
from locuslab.plugin import Imported, Importer, Job, Progress, StudyError, hookimpl


def read(path):
    def work(control):
        yield Progress(text="reading")
        kind, *lengths = path.read_text().split()
        if len(lengths) != 4:
            raise StudyError("it must have four lengths")
        table = dict(zip(("ground", "input", "coupler", "output"), map(float, lengths)), type="fourbar")
        return Imported(table, ["The file has no unit."])

    return Job(work)


@hookimpl
def locuslab_importers():
    return [Importer("bars", "Bar lengths", [".bars"], read, lambda path: path.read_text().startswith("bars"))]
"""
"""A plugin that only imports: files such as "bars 4 1 3.5 3", as four-bars."""
