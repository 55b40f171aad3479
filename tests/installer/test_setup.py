import importlib
import os
import shutil
import subprocess
import sys

import pytest

from support.samples import ROOT


@pytest.fixture
def libraries(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "installer")
    module = importlib.import_module("system_libraries")
    monkeypatch.setattr(module, "_loads", lambda library: "cursor" not in library)
    monkeypatch.setattr(module.shutil, "which", lambda program: program == "apt-get")
    return module


def test_without_the_right_to_install_the_exact_line_is_printed(libraries, monkeypatch, capsys):
    monkeypatch.setattr(libraries, "_as_root", lambda: None)
    with pytest.raises(SystemExit):
        libraries.install(libraries.missing(screen=True), needed=True)
    line = "sudo apt-get update && sudo apt-get install -y --no-install-recommends libxcb-cursor0 xvfb xauth git\n"
    assert line in capsys.readouterr().err


def test_root_installs_only_what_is_missing(libraries, monkeypatch):
    ran = []
    monkeypatch.setattr(libraries, "_as_root", list)
    monkeypatch.setattr(
        subprocess, "run", lambda command, **_: ran.append(command) or subprocess.CompletedProcess(command, 0)
    )
    libraries.install(libraries.missing(screen=False), needed=True)
    assert ran[-1][-5:] == ["apt-get", "install", "-y", "--no-install-recommends", "libxcb-cursor0"]


def test_an_install_from_a_git_url_runs_outside_the_checkout(tmp_path):
    """pip builds the wheel and installs that, so this tries the wheel too."""
    clone, target = tmp_path / "clone", tmp_path / "target"
    for name in ("app", "plugins", "resources", "docs"):
        shutil.copytree(ROOT / name, clone / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, clone)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        subprocess.run([*git, *command], cwd=clone, check=True, capture_output=True)
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--target", str(target)]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *options, f"git+{clone.as_uri()}"], check=True, capture_output=True
    )
    shutil.rmtree(clone)
    program = (
        "import sys; from locuslab.cli import main; main(['run', 'hoecken', '--out', 'a.png']);"
        "from locuslab.gui.widgets.theme import RESOURCES; assert (RESOURCES / 'shaders' / 'mesh.vert').is_file();"
        "from locuslab.gui.dialogs.manual import ROOT; assert (ROOT / 'docs' / 'images' / 'window.png').is_file();"
        "assert (ROOT / 'README.md').is_file();"
        "files = [module.__file__ for name, module in sys.modules.items() if name.startswith('locuslab')];"
        "print(*files, sep='\\n', file=sys.stderr)"
    )
    environment = os.environ | {"PYTHONPATH": str(target)}
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert "2 circuits" in done.stdout
    assert (tmp_path / "a.png").exists()
    assert all(file.startswith(str(target)) for file in done.stderr.splitlines())
