"""What can be tried of the Windows installer on any system."""

import importlib
import json

import pytest

from support.samples import ROOT

RECIPE = ROOT / "installer" / "recipe"


@pytest.fixture
def module(monkeypatch):
    for folder in (RECIPE.parent, RECIPE):
        monkeypatch.syspath_prepend(folder)
    return importlib.import_module


def test_the_start_menu_entry_names_no_file():
    [item] = json.loads((RECIPE / "menu.json").read_bytes())["menu_items"]
    assert item["platforms"]["win"]["command"][-2:] == ["-m", "locuslab"]


def test_the_uninstaller_finds_its_script_and_deletes_no_whole_folder(module):
    uninstaller = module("uninstaller")
    text = uninstaller.mended('run "$INSTDIR\\pkgs\\pre_uninstall.bat"\n' + uninstaller._WHOLE_FOLDER)
    assert text.startswith('run "$INSTDIR\\pre_uninstall.bat"')
    assert "RMDir /r" not in text
    assert "RMDIR" not in text


def test_another_template_stops_the_build(module):
    with pytest.raises(ValueError, match="template has no"):
        module("uninstaller").mended('Section "Uninstall"')


def test_the_list_of_files_to_delete_has_no_study(module, monkeypatch, tmp_path):
    finish = module("finish")
    monkeypatch.setattr(finish, "PREFIX", tmp_path)
    monkeypatch.setattr(finish, "unregister", lambda: None)
    for name in ("python.exe", "Lib/json/é.py", "pkgs/urls", "_conda.exe", "mine.locus", "Lib/rig/readings.csv"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "conda-meta").mkdir()
    (tmp_path / "conda-meta" / "python.json").write_text(json.dumps({"files": ["python.exe", "Lib/json/é.py"]}))
    finish.retire()
    lines = (tmp_path / "installed-files.txt").read_text("utf-16-le").replace("\\", "/").splitlines()
    files = {"python.exe", "Lib/json/é.py", "pkgs/urls", "_conda.exe", "conda-meta/python.json"}
    assert {line[1:] for line in lines if line[0] == "f"} == files
    assert lines.index("fLib/json/é.py") < lines.index("dLib/json") < lines.index("dLib")
