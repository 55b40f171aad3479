import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import locuslab
from locuslab.cli import main
from support.samples import CASES, Kepler


def without_display(*arguments, cwd=None, python=("-m", "locuslab")):
    environment = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    return subprocess.run(
        [sys.executable, *python, *map(str, arguments)], env=environment, cwd=cwd, capture_output=True, text=True
    )


def shows_both_loops(path):
    pixels = np.asarray(Image.open(path).convert("RGB"), int)
    return all((np.abs(pixels - colour).max(axis=2) < 12).sum() > 500 for colour in [(213, 94, 0), (0, 114, 178)])


def test_json_is_the_result_and_nothing_else(capsys):
    assert (
        main(["run", "ellipsoid-cylinder", "--json", "--set", "b.radius=1,4", "--set", "b.position=[0.1, 0, 1/4]"]) == 0
    )
    study = locuslab.load("ellipsoid-cylinder").replace({"b.radius": 1.4, "b.position": [0.1, 0, 0.25]})
    assert json.loads(capsys.readouterr().out) == locuslab.solve(study).to_dict()


def test_no_search_gives_the_drawn_circuit(capsys):
    assert main(["run", "crank-rocker", "--no-search"]) == 0
    assert "1 circuit, not searched for more" in capsys.readouterr().out


def test_no_solution_is_an_answer(capsys):
    assert main(["run", "crank-rocker", "--set", "ground=500"]) == 0
    assert "Cannot be assembled" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", str(CASES / "refusals" / "misspelt_key.toml")], "misspelt_key.toml: cuopler: unknown key"),
        ([str(CASES / "refusals" / "broken_toml.toml")], "broken_toml.toml: line 4"),
        (["run", "crank-roker"], "did you mean 'crank-rocker'"),
        (["run", "drag-link", "--set", "ground"], "PATH=VALUE"),
        (["run", "drag-link", "--set", "grund=1"], "drag-link: grund: unknown key"),
        (["run", "drag-link", "--set", "ground=nan"], "drag-link: ground: "),
        (["run", "drag-link", "--out", "a.docx"], "a.docx: --out: the extension"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(capsys, arguments, words):
    assert main(arguments) == 2
    out, err = capsys.readouterr()
    assert out == ""
    assert words in err
    assert err.count("\n") == 1


def test_other_failures_get_status_1(capsys, tmp_path, install):
    install(type("Broken", (Kepler,), {"seeds": lambda self, p: 1 / 0})())
    (tmp_path / "k.toml").write_text('type = "kepler"')
    assert main(["run", str(tmp_path / "k.toml")]) == 1
    assert main(["run", "drag-link", "--out", str(tmp_path / "absent" / "a.csv")]) == 1
    plugin, disk = capsys.readouterr().err.splitlines()
    assert "'kepler' plugin failed" in plugin
    assert "a.csv: cannot be written" in disk


def test_each_listed_example_runs(capsys):
    main(["examples"])
    names = [line.split()[0] for line in capsys.readouterr().out.splitlines()]
    assert names[0] == "ellipsoid-cylinder"
    assert {main(["run", name]) for name in names} == {0}


def test_run_exports_without_importing_qt(tmp_path):
    program = "import sys; from locuslab.cli import main; main(); assert 'PySide6' not in sys.modules"
    done = without_display("run", "drag-link", "--out", tmp_path / "a.json", python=("-c", program))
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads((tmp_path / "a.json").read_text())["mobility"] == 1


def test_render_needs_no_display(tmp_path):
    assert without_display("render", "crank-rocker", "--out", tmp_path / "a.png").returncode == 0
    assert shows_both_loops(tmp_path / "a.png")
    title = "title=<b>&</b>"
    assert without_display("render", "ellipsoid-cylinder", "--set", title, "--out", tmp_path / "a.svg").returncode == 0
    assert "<b>&</b> · 2 loops" in "".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())


def test_with_no_display_the_opening_example_is_solved_and_pictured(tmp_path):
    done = without_display(cwd=tmp_path)
    picture = tmp_path / "locuslab-ellipsoid-cylinder.png"
    assert done.returncode == 0
    assert "2 loops" in done.stdout
    assert str(picture) in done.stdout
    assert shows_both_loops(picture)


def test_a_later_start_does_not_compile_or_import_what_only_some_studies_need():
    program = (
        "import sys, locuslab; result = locuslab.solve(locuslab.load('crank-rocker'));"
        "print(result.coverage, locuslab.engine.is_compiled(), {'numba', 'scipy', 'matplotlib'} & sys.modules.keys())"
    )
    assert without_display(python=("-c", program)).stdout == "proved True set()\n"


def test_at_lists_every_solution_with_angles_in_degrees(capsys, tmp_path):
    assert main(["run", "crank-rocker", "--json", "--at", "input=90", "--out", str(tmp_path / "at.csv")]) == 0
    found = json.loads(capsys.readouterr().out)["at"]
    assert [point["joints"]["A"] for point in found["points"]] == [pytest.approx([0, 12])] * 2
    assert found["coverage"] == "proved"
    assert len((tmp_path / "at.csv").read_text().splitlines()) == 3


@pytest.mark.parametrize("option", [["--at", "input"], ["--at", "crank=1"], ["--at", "input=a"], ["--effort", "0"]])
def test_a_bad_question_is_bad_input(option, capsys):
    assert main(["run", "crank-rocker", *option]) == 2
    assert capsys.readouterr().err.count("\n") == 1


@pytest.mark.parametrize(("study", "status"), [("crank-rocker", 0), ("no-such-study", 2)])
def test_it_runs_with_no_standard_streams_as_under_pythonw(monkeypatch, study, status):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert main(["run", study, "--json"]) == status
    sys.stdout.close()
    sys.stderr.close()
