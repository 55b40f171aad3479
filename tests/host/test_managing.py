"""The `plugins` commands, with the real pip."""

import subprocess
import sys
from importlib import metadata

import pytest

import locuslab
from locuslab import Study
from locuslab.cli import main
from locuslab.host import managing, registry, store
from support.strangers import KEPLER, contents, use_index, wheel


@pytest.fixture
def index(tmp_path, monkeypatch, plugin_folder):
    monkeypatch.chdir(tmp_path)
    return use_index(monkeypatch, tmp_path / "index")


@pytest.fixture
def plugins(capsys, index):
    def run(*words, status=0):
        registry.cache_clear()
        assert main(["plugins", *map(str, words)]) == status, capsys.readouterr()
        return "".join(capsys.readouterr())

    return run


def test_a_new_plugin_passes_its_checks_and_its_own_tests(plugins, tmp_path):
    plugins("new", "My_Ovals")
    assert "the residuals are recorded" in plugins("check", "My_Ovals")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=tmp_path / "My_Ovals", capture_output=True, text=True
    )
    assert "2 passed" in done.stdout, done.stdout


@pytest.mark.parametrize(
    "name, words", [("9 lives", "begins with a letter"), ("surfaces", "is taken"), ("index", "exists")]
)
def test_new_overwrites_nothing(plugins, name, words):
    assert words in plugins("new", name, status=2)


def test_it_installs_from_a_git_url(plugins, tmp_path):
    plugins("new", "ovals")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        subprocess.run([*git, *command], cwd="ovals", check=True, capture_output=True)
    url = (tmp_path / "ovals").rename(tmp_path / "ovals.git").as_uri()
    assert "with your rights" in plugins("install", url)
    assert f"git+{url}" in plugins("list")
    assert locuslab.solve(locuslab.load("ovals")).summary.startswith("1 loop")


def test_a_package_comes_with_its_own_dependencies_alone_and_is_updated_disabled_and_removed(
    plugins, index, plugin_folder
):
    wheel(index, "orbit-helper", code="VALUE = 1", plugin=False)
    code, requires = f"import orbit_helper\n{KEPLER}", ["locuslab", "numpy", "orbit-helper"]
    wheel(index, "locuslab-orbits", "1.0", code, requires)
    plugins("install", "locuslab-orbits")
    assert sorted(path.name for path in (plugin_folder / "orbits").glob("*.py")) == [
        "locuslab_orbits.py",
        "orbit_helper.py",
    ]
    assert not (plugin_folder / "orbits" / "numpy").exists()
    assert managing.needs_restart(registry().plugin("orbits"))
    wheel(index, "locuslab-orbits", "2.0", code.replace("0.6", "0.25"), requires)
    assert "Installed orbits 2.0" in plugins("update", "orbits")
    assert Study.new("kepler").settings.eccentricity == 0.25
    plugins("disable", "locuslab_orbits")
    assert plugins("list").splitlines()[-3].split() == ["orbits", "2.0", "disabled", "kepler", "locuslab-orbits"]
    plugins("update", "orbits")
    assert registry().plugin("orbits").state == "disabled"
    plugins("enable", "orbits")
    assert "kepler" in registry().problems
    plugins("remove", "orbits")
    assert "orbits" not in plugins("list")
    assert not contents(plugin_folder)


def test_a_single_file_is_copied_and_never_deleted(plugins, tmp_path, plugin_folder):
    (file := tmp_path / "Kepler.py").write_text(f"__version__ = '0.3'\n{KEPLER}")
    assert "Installed kepler 0.3" in plugins("install", file)
    (plugin_folder / "kepler.py").write_text(f"{KEPLER}# edited in place")
    plugins("update", "kepler")
    plugins("remove", "kepler")
    kept = {path.name: path.read_text() for path in store.removed().iterdir()}
    assert kept == {"kepler.py": f"{KEPLER}# edited in place", "kepler-2.py": file.read_text()}


@pytest.mark.parametrize(
    "name, options, words",
    [
        ("locuslab-kepler", {"requires": ["numpy<1"]}, "needs another version of a package"),
        ("locuslab-kepler", {"requires": ["no-such-package"]}, "no-such-package"),
        ("locuslab-kepler", {"code": "raise ValueError('broken')"}, "does not load. ValueError: broken"),
        ("locuslab-kepler", {"code": "import os; os._exit(3)"}, "ended the process, with status 3"),
        ("locuslab-kepler", {"plugin": False}, "not a LocusLab plugin"),
        ("locuslab-other", {"code": KEPLER.replace('"kepler"', '"fourbar"')}, "already taken by the plugin 'linkages'"),
        ("locuslab-surfaces", {}, "is taken by a part of LocusLab"),
        ("pluggy", {"version": "0.1"}, "another version"),
        ("pluggy", {"version": metadata.version("pluggy")}, "cannot replace"),
    ],
)
def test_a_failed_install_names_its_cause_and_leaves_the_old_version(plugins, index, home, name, options, words):
    (home / "plugins" / "kepler.py").write_text(KEPLER)
    before = contents(home)
    assert words in plugins("install", wheel(index, name, **options), status=1)
    assert contents(home) == before
    assert "active  kepler" in plugins("list")


@pytest.mark.parametrize("spec", ["--pre", "./nowhere", "gone.whl", "index", "two words", ""])
def test_what_names_no_plugin_never_reaches_pip(plugins, spec):
    assert "Traceback" not in plugins("install", "--", spec, status=2)


@pytest.mark.parametrize("command", ["remove", "disable", "update"])
def test_a_bundled_plugin_stays(plugins, command):
    assert "'surfaces'" in plugins(command, "surfaces", status=2)
    assert "did you mean 'surfaces'" in plugins(command, "surfcaes", status=2)


def test_an_update_that_was_killed_between_its_two_renames_keeps_the_old_version(plugins, index, plugin_folder):
    plugins("install", wheel(index, "locuslab-kepler"))
    (plugin_folder / "kepler").rename(plugin_folder / ".old-kepler")
    assert "active  kepler" in plugins("list")


def test_notes_that_cannot_be_read_count_as_none(plugins, home):
    (home / "plugins" / "kepler.py").write_text(KEPLER)
    (home / "plugins.json").write_bytes(b'{"kepler": 7, \xff')
    assert "active  kepler" in plugins("list")
    assert "Disabled" in plugins("disable", "kepler")


@pytest.mark.parametrize(
    "old, new, words, status",
    [
        (
            "np.sin",
            "__import__('math').sin",
            "fall back to a callback, which is slow and proves nothing, because it needs a plain",
            0,
        ),
        ('[{"mean": 0, "eccentric": 0}]', "[]", "FAIL  a new kepler: has seeds that reach a branch? No", 1),
        (
            "    def seeds",
            "    def scene_at(self, result, point):\n"
            "        return [__import__('locuslab').plugin.Marker((0, 0), colour='red')]\n\n    def seeds",
            "colour must be a Tone",
            1,
        ),
        ('"kepler"\n', '"kepler"\n    title = "Kepler",\n', "a title in 'kepler' must be text", 1),
        ('"kepler"\n', '"kepler"\n    actions = None\n', "must be a list of Action", 1),
        ("[Kepler()]", "[Kepler]", "where an instance is needed", 1),
        ("import numpy as np", "class Odd(Exception):\n    __str__ = None\nraise Odd()", "Odd (kepler.py, line 4)", 1),
        ("np.sin", "np.sine", "AttributeError", 1),
        (
            "    def seeds",
            "    def scene_at(self, result, point):\n        return ['circle']\n\n    def seeds",
            "can be shown? No",
            1,
        ),
    ],
)
def test_check_says_what_is_wrong_and_why_a_residual_is_slow(plugins, tmp_path, old, new, words, status):
    (tmp_path / "kepler.py").write_text(KEPLER.replace(old, new))
    assert words in plugins("check", "kepler.py", status=status)


def test_a_project_builds_in_pips_isolated_environment(plugins, tmp_path, monkeypatch):
    monkeypatch.delenv("PIP_NO_BUILD_ISOLATION")
    made = wheel(project := tmp_path / "project", "locuslab-kepler")
    (project / "pyproject.toml").write_text(
        '[build-system]\nrequires = []\nbuild-backend = "own"\nbackend-path = ["."]'
    )
    (project / "own.py").write_text(
        f"import shutil\ndef build_wheel(to, *_):\n    shutil.copy({made.name!r}, to)\n    return {made.name!r}\n"
    )
    assert "Installed kepler 1.0" in plugins("install", project)


@pytest.mark.parametrize("replaced", [False, True])
def test_a_folder_that_the_user_put_among_the_plugins_is_never_deleted(plugins, index, plugin_folder, replaced):
    (plugin_folder / "kepler").mkdir()
    (plugin_folder / "kepler" / "work.py").write_text("the only copy")
    if replaced:
        plugins("install", wheel(index, "locuslab-kepler"))
    else:
        plugins("remove", "kepler")
    assert (store.removed() / "kepler" / "work.py").read_text() == "the only copy"


def test_plugins_agree_on_their_packages_but_one_may_outgrow_its_own(plugins, index):
    for version in ("1.0", "2.0", "3.0"):
        wheel(index, "helper", version, "", plugin=False)
    plugins("install", wheel(index, "locuslab-kepler", "1.0", requires=["helper==1.0"]))
    plugins("install", wheel(index, "locuslab-kepler", "2.0", requires=["helper==2.0"]))
    other = KEPLER.replace('"kepler"', '"other"')
    assert "another version" in plugins("install", wheel(index, "other", code=other, requires=["helper>2"]), status=1)
    plugins("install", wheel(index, "other", code=other, requires=["helper"]))
    assert (store.folder() / "other" / "helper-2.0.dist-info").exists()


def test_two_plugins_cannot_share_a_modules_name(plugins, index):
    plugins("install", wheel(index, "first", module="mine"))
    second = wheel(index, "second", code=KEPLER.replace('"kepler"', '"other"'), module="mine")
    assert "both have a module named 'mine'" in plugins("install", second, status=1)


def test_a_backup_copy_does_not_displace_its_original_and_a_damaged_plugin_spoils_no_other(
    plugins, index, plugin_folder
):
    plugins("install", wheel(index, "other", code=KEPLER.replace('"kepler"', '"other"')))
    next(plugin_folder.rglob("entry_points.txt")).write_text("[locuslab]\nnonsense")
    for name in ("kepler.py", "kepler copy.py"):
        (plugin_folder / name).write_text(KEPLER)
    plugins("list")
    assert registry().failures.keys() == {"kepler-copy", "other"}


@pytest.mark.parametrize(
    "setting",
    ["target = {}", "prefix = {}", "root = {}", "python = {}", "user = true", "dry-run = true", "no-deps = true"],
)
def test_pips_configuration_chooses_the_index_and_not_the_place(plugins, index, tmp_path, monkeypatch, setting):
    wheel(index, "orbit-sums", code="", plugin=False)
    wheel(index, "kepler", code=f"import orbit_sums\n{KEPLER}", requires=["orbit-sums"])
    line = setting.format(tmp_path / "elsewhere")
    (tmp_path / "pip.conf").write_text(f"[global]\nquiet = 1\n{line}\n[install]\nfind-links = {index}\n{line}\n")
    key, _, value = line.partition(" = ")
    monkeypatch.setenv(f"PIP_{key.upper().replace('-', '_')}", value)
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    monkeypatch.delenv("PIP_FIND_LINKS")
    plugins("install", "kepler")
    assert "kepler" in plugins("list")
    assert not (tmp_path / "elsewhere").exists()
