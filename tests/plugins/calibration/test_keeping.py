"""No export replaces a user's measurements, and it is plain which were read."""

import shutil
from pathlib import Path

import pytest

import locuslab
from locuslab.cli import main
from support.samples import CASES


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder, with a fit, its readings, and a plan of the same machine."""
    folder = (tmp_path / "rig").resolve()
    folder.mkdir()
    for path in (CASES / "calibration").glob("fit_noisy.*"):
        shutil.copy(path, folder)
    locuslab.load(folder / "fit_noisy.toml").replace({"readings": ""}).save(folder / "plan.locus")
    monkeypatch.chdir(folder)
    return folder


def assert_kept(capsys, file, words, *arguments):
    before = Path(file).read_bytes()
    assert main(list(arguments)) == 2
    assert words in capsys.readouterr().err
    assert Path(file).read_bytes() == before


@pytest.mark.parametrize("export", [(), ("--as", "sheet"), ("--as", "readings")])
@pytest.mark.parametrize(
    "name", ["fit_noisy.csv", "../rig/fit_noisy.csv", "no/../fit_noisy.csv", "soft.csv", "hard.csv"]
)
def test_no_spelling_or_link_replaces_the_readings(capsys, name, export):
    Path("soft.csv").symlink_to("fit_noisy.csv")
    Path("hard.csv").hardlink_to("fit_noisy.csv")
    assert_kept(capsys, "fit_noisy.csv", "the study reads that file", "run", "fit_noisy.toml", "--out", name, *export)


@pytest.mark.parametrize(("command", "name"), [("run", "a.json"), ("run", "a.html"), ("render", "a.png")])
def test_no_format_replaces_the_study(capsys, command, name):
    Path(name).symlink_to("fit_noisy.toml")
    assert_kept(capsys, "fit_noisy.toml", "it is the study itself", command, "fit_noisy.toml", "--out", name)


def test_the_readings_that_a_setting_stands_in_for_are_kept(capsys):
    arguments = "run", "fit_noisy.toml", "--set", "readings=", "--out", "fit_noisy.csv"
    assert_kept(capsys, "fit_noisy.csv", "the study reads that file", *arguments)


def test_another_studys_readings_are_kept(capsys):
    assert_kept(capsys, "fit_noisy.csv", "holds measurements", "run", "plan.locus", "--out", "fit_noisy.csv")


@pytest.mark.parametrize("entry", ["109.48", "109,48", "refused", "1O9"])
@pytest.mark.parametrize("export", [("plan.locus", "--as", "sheet"), ("plan.locus",), ("crank-rocker",)])
def test_a_sheet_with_one_entry_is_kept(capsys, entry, export):
    assert main(["run", "plan.locus", "--as", "sheet", "--out", "sheet.csv"]) == 0
    Path("sheet.csv").write_text(Path("sheet.csv").read_text().replace(",,", f",{entry},", 1))
    assert_kept(capsys, "sheet.csv", "holds measurements", "run", *export, "--out", "sheet.csv")


@pytest.mark.parametrize(
    "export",
    [
        ("plan.locus", "--as", "sheet"),
        ("limits-as-readings", "--as", "sheet"),
        ("fit_noisy.toml", "--as", "readings"),
        ("fit_noisy.toml",),
        ("crank-rocker",),
        ("crank-rocker", "--as", "steps"),
    ],
)
def test_an_export_may_be_made_again(export):
    assert [main(["run", *export, "--out", "out.csv"]) for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("name", ["out.html", "out.json"])
def test_so_may_one_that_is_no_table(name):
    assert [main(["run", "fit_noisy.toml", "--out", name]) for _ in range(2)] == [0, 0]


def test_exported_readings_are_kept_from_other_exports(capsys):
    assert main(["run", "fit_noisy.toml", "--as", "readings", "--out", "out.csv"]) == 0
    assert_kept(capsys, "out.csv", "holds measurements", "run", "plan.locus", "--as", "sheet", "--out", "out.csv")


def test_the_summary_names_the_file_that_was_read(folder, monkeypatch, capsys):
    (folder.parent / "fit_noisy.csv").write_text("input,output\n0,109\n")
    monkeypatch.chdir(folder.parent)
    assert main(["run", "rig/plan.locus", "--set", "readings=fit_noisy.csv"]) == 0
    printed = capsys.readouterr()
    assert f"from {folder / 'fit_noisy.csv'}" in printed.out
    assert "is sought from the study's folder" in printed.err


def test_a_link_to_a_study_reads_and_saves_as_its_target(folder):
    (folder.parent / "fit_noisy.csv").write_text("input,output\n0,109\n")
    (link := folder.parent / "link.toml").symlink_to(folder / "fit_noisy.toml")
    study = locuslab.load(link)
    assert locuslab.solve(study).to_dict()["fit"]["readings"] == 24
    study.save(link)
    assert locuslab.load(folder / "fit_noisy.toml").to_dict()["readings"] == "fit_noisy.csv"
