"""Sweeps: their table, their file, and what a bad design or a killed process costs."""

import csv
import math
import os
import subprocess
import sys
import time

import psutil
import pytest

import locuslab
from locuslab import StudyError, cli
from locuslab.explore.variations import Plan
from locuslab.explore.workers import hired
from support.strangers import KEPLER

GRID = {"input": "-4:20:4", "coupler": [30, 35, 200]}


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_table_has_a_row_for_each_design_whatever_the_workers(tmp_path):
    study = locuslab.load("crank-rocker").replace({"measures": {"height": "y(B)", "angle": "output"}})
    table = locuslab.sweep(study, GRID, tmp_path / "two.csv", workers=2)
    assert table.to_csv() == locuslab.sweep(study, GRID, workers=1).to_csv()
    assert table.columns[:8] == (
        "input",
        "coupler",
        "summary",
        "error",
        "height min",
        "height max",
        "angle min",
        "angle max",
    )
    rows = list(table)
    assert [(row["input"], row["coupler"]) for row in rows] == [(a, b) for a in (-4, 4, 12, 20) for b in (30, 35, 200)]
    assert [row["error"] for row in rows] == ["input: must be positive, not -4.0"] * 3 + [""] * 9
    result = locuslab.solve(study)
    assert (rows[7]["summary"], rows[7]["angle max"]) == (result.summary, result.measures["angle"]["max"])
    assert rows[7]["swing (deg)"] == pytest.approx(48.24587)
    assert math.isnan(rows[8]["height max"])
    assert (table.errors, len(table), [each.name for each in tmp_path.glob("two*")]) == (3, 12, ["two.csv"])


def test_a_tolerance_study_has_its_yield_and_its_histogram(tmp_path, capsys):
    arguments = ["--vary", "input=+-0.3", "--samples", "400", "--require", "swing >= 48.24587", "--no-search"]
    out = tmp_path / "t.csv"
    assert cli.main(["sweep", "crank-rocker", *arguments, "--out", str(out)]) == 0
    rows, printed = rows_of(out), capsys.readouterr().out
    assert all((float(row["input"]) > 12) == (row["passes"] == "1") for row in rows)
    assert f"a yield of {sum(row['passes'] == '1' for row in rows) / 400:.1%}" in printed
    assert math.sqrt(sum((float(row["input"]) - 12) ** 2 for row in rows) / 400) == pytest.approx(0.1, rel=0.15)
    assert "Swing (°): mean 48.2" in printed
    assert "#" * 40 in printed


def test_a_plan_can_begin_at_any_design():
    plan = Plan.of(
        locuslab.load("crank-rocker"),
        {"input": "uniform:5:6", "assembly": "left,right", "ground": "1in:2in:3"},
        1500,
        3,
    )
    designs = list(plan.designs())
    assert len(designs) == plan.count == 9000
    assert designs[1500] == [designs[0][0], "left", 38.1]
    assert list(plan.designs(2700)) == designs[2700:]


def test_a_killed_sweep_goes_on_where_it_stopped(tmp_path):
    out, vary = tmp_path / "t.csv", {"input": "5:15:30", "coupler": "30:40:20"}
    options = [part for path, text in vary.items() for part in ("--vary", f"{path}={text}")]
    process = psutil.Popen(
        [sys.executable, "-m", "locuslab", "sweep", "crank-rocker", *options, "--workers", "1", "--out", out]
    )
    while process.poll() is None and not (out.exists() and out.stat().st_size > 1000):
        time.sleep(0.01)
    for each in (*process.children(), process):
        each.kill()
    process.wait()
    with out.open("ab") as file:
        file.write(b"7.1,3")  # it was killed in the middle of a row
    left = out.read_bytes()
    with pytest.raises(StudyError, match="another sweep that is unfinished"):
        locuslab.sweep("crank-rocker", {"input": "5:15:31"}, out)
    assert out.read_bytes() == left
    table = locuslab.sweep("crank-rocker", vary, out)
    assert 0 < table.resumed < 600
    assert out.read_bytes() == locuslab.sweep("crank-rocker", vary).to_csv()


def test_a_design_that_crashes_raises_or_hangs_costs_one_row(plugin_folder):
    by_value = "{0.3: lambda: os._exit(1), 0.5: lambda: 1 / 0, 0.7: lambda: time.sleep(99)}"
    faults = f"        import os, time\n        {by_value}.get(p.eccentricity, int)()\n"
    (plugin_folder / "kepler.py").write_text(KEPLER.replace("def seeds(self, p):\n", f"def seeds(self, p):\n{faults}"))
    errors = [
        row["error"]
        for row in locuslab.sweep(locuslab.Study.new("kepler"), {"eccentricity": "0.1:0.9:9"}, time_limit=5, workers=1)
    ]
    assert [bool(error) for error in errors] == [number in (3, 5, 7) for number in range(1, 10)]
    assert "ended abruptly" in errors[2]
    assert "ZeroDivisionError" in errors[4]
    assert "time limit" in errors[6]


def test_a_script_needs_no_guard_round_its_main_code(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import locuslab\nprint(len(locuslab.sweep('crank-rocker', {'input': [9, 10]})))"
    )
    assert subprocess.run([sys.executable, script], capture_output=True, text=True).stdout == "2\n"


def test_text_stays_text_in_the_table():
    table = locuslab.sweep("crank-rocker", {"title": ["=1+1", "two\nlines"]}, workers=1, search=False)
    assert [row["title"] for row in table] == ["'=1+1", "two lines"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--vary", "inpt=1:2:3"], "did you mean 'input'"),
        (["--vary", "input=1:2"], "write FROM:TO:COUNT"),
        (["--vary", "input=1:2:0"], "whole number from 1"),
        (["--vary", "input=1:x:3"], "unknown name 'x'"),
        (["--vary", "assembly=1:2:3"], "is no number"),
        (["--vary", "input"], "--vary: write PATH="),
        (["--vary", "input=1,2", "--vary", "input=3"], "given twice"),
        (["--vary", "input=1:2:100000", "--vary", "ground=1:2:100000"], "the limit is 100,000,000"),
        (["--vary", "input=normal:12:-1"], "negative"),
        (["--vary", "input=1,2", "--samples", "5"], "--samples: no setting is random"),
        (["--vary", "input=1,2", "--require", "swng > 1"], "did you mean 'swing'"),
        (["--vary", "input=1,2", "--require", "swing"], "a condition is"),
        (["--vary", "input=1,2", "--workers", "0"], "--workers: must be"),
        (["--vary", "input=1,2", "--out", "table.xlsx"], "must be .csv"),
    ],
)
def test_bad_arguments_are_refused_before_any_file_is_made(arguments, words, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli.main(["sweep", "crank-rocker", "--out", "t.csv", *arguments]) == 2
    assert words in capsys.readouterr().err
    assert not list(tmp_path.glob("t*"))


def test_a_workers_start_is_no_part_of_the_time_limit():
    table = locuslab.sweep("crank-rocker", {"input": "9:12:6"}, time_limit=2, workers=2)
    assert [row["error"] for row in table if row["error"]] == []


@pytest.mark.skipif(not hasattr(os, "nice"), reason="Windows has no niceness")
def test_workers_yield_the_cores_to_the_window():
    with hired(1) as workers:
        assert workers.submit(os.nice, 0).result() >= min(os.nice(0) + 1, 19)
