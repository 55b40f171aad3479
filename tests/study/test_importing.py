"""A plugin's importer opens another program's file as a study."""

import pickle

import pytest

import locuslab
from locuslab import cli
from locuslab.errors import PluginError, StudyError
from locuslab.host import registry
from locuslab.study.overwriting import objection
from support.strangers import BARS


@pytest.fixture
def file(plugin_folder, tmp_path):
    (plugin_folder / "bars.py").write_text(BARS)
    (file := tmp_path / "Hinge.BARS").write_text("bars 4 1 3.5 3")
    return file


def test_an_import_is_a_study_like_any_other(file, tmp_path):
    study = locuslab.load(file)
    assert study.settings.coupler == 3.5
    assert study.warnings == study.replace({"ground": 4.2}).warnings == ("The file has no unit.",)
    assert pickle.loads(pickle.dumps(study)).imported_from == file
    study.save(tmp_path / "hinge.locus")
    assert locuslab.load(tmp_path / "hinge.locus") == study
    assert objection(file, [study], None) == "the study was imported from that file"


def test_the_command_line_runs_it_and_gives_its_notes(file, capsys):
    assert cli.main(["run", str(file)]) == 0
    assert "The file has no unit." in capsys.readouterr().out


@pytest.mark.parametrize(
    "text, error, words",
    [
        ("bars 4 1", StudyError, r"Hinge.BARS: cannot be imported \(Bar lengths\): it must have four lengths"),
        ("bars 4 1 3 -3", StudyError, "Hinge.BARS: .*: output: must be"),
        ("rods 4 1 3 3", StudyError, r"no kind that can be imported \(Bar lengths\)"),
        ("bars 4 1 3 x", PluginError, r"The 'bars' plugin failed. ValueError.*bars.py, line"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(file, text, error, words):
    file.write_text(text)
    with pytest.raises(error, match=words):
        locuslab.load(file)


@pytest.mark.parametrize("answer", ["table", "Imported([table])", "Imported(table, 'one note')"])
def test_a_wrong_answer_names_the_plugin(file, plugin_folder, answer):
    (plugin_folder / "bars.py").write_text(BARS.replace('Imported(table, ["The file has no unit."])', answer))
    with pytest.raises(PluginError, match=r"'bars' plugin failed.*must be an Imported"):
        locuslab.load(file)


@pytest.mark.parametrize("extensions", ['".bars"', '["bars"]', '[".BARS"]', "[]", '[".toml"]', '[".a.locus"]'])
def test_an_importer_with_unusable_extensions_does_not_load(plugin_folder, extensions):
    (plugin_folder / "bars.py").write_text(BARS.replace('[".bars"]', extensions))
    assert "The importer 'bars'" in registry().failures["bars"]
