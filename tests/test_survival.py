"""Kills, full disks and damaged caches, in real processes."""

import os
import shutil
import subprocess
import sys
import time
from random import Random

import pytest

import locuslab
from locuslab.engine.jit import cache
from locuslab.engine.jit.fast import loader
from locuslab.engine.kernels import entries
from support.samples import FOURBAR

SAVING = """
import itertools, sys, locuslab
study = locuslab.load(sys.argv[1])
for number in itertools.count():
    study.replace({"ground": 4 + number % 2}).save(sys.argv[1])
    if not number:
        print(flush=True)
"""

FULL = """
import resource, signal, sys
from locuslab import cli
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
sys.exit(cli.main(sys.argv[1:]))
"""


def python(*arguments, **environment):
    command, pipe = [sys.executable, *map(str, arguments)], subprocess.PIPE
    return subprocess.Popen(command, env=os.environ | environment, stdout=pipe, stderr=pipe, text=True)


def test_a_kill_while_saving_leaves_the_old_study_or_the_new(tmp_path):
    file, chance = tmp_path / "a.locus", Random(0)
    file.write_text(f"# {'x' * 2000}\n{FOURBAR}")
    for _ in range(4):
        with python("-c", SAVING, file) as process:
            assert process.stdout.readline()
            time.sleep(chance.uniform(0, 0.05))
            process.kill()
        assert locuslab.load(file).settings.ground in (4, 5)
        assert "x" * 2000 in file.read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit on a file's size")
def test_a_write_that_runs_out_of_room_says_so_and_keeps_the_old_file(tmp_path):
    (file := tmp_path / "a.csv").write_text("old")
    process = python("-B", "-c", FULL, "run", "crank-rocker", "--out", file)
    assert f"{file}: cannot be written: File too large" in process.communicate()[1]
    assert process.returncode == 1
    assert file.read_text() == "old"
    assert [file.name for file in tmp_path.iterdir()] == ["a.csv"]


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-1], lambda data: data[:500] + b"?" + data[501:]]
)
def test_a_damaged_kernel_is_not_loaded(tmp_path, monkeypatch, damage):
    folder = shutil.copytree(cache.folder(), tmp_path / cache.folder().name)
    monkeypatch.setattr(loader, "folder", lambda: folder)
    assert locuslab.engine.is_compiled()
    (folder / "cover.o").write_bytes(damage((folder / "cover.o").read_bytes()))
    shutil.copy(folder / "sweep.o", folder / "prune.o")
    assert [kernel.name for kernel in entries.ALL if not kernel.stored()] == ["prune", "cover"]


def test_two_starts_at_once_mend_a_damaged_cache_and_both_answer(tmp_path):
    """One small kernel stands for an empty cache, which would take a minute."""
    folder = shutil.copytree(cache.folder(), tmp_path / cache.folder().name)
    (folder / "evaluate_points.o").write_bytes(b"\x7fELF" * 100)
    both = [python("-m", "locuslab", "run", "crank-rocker", LOCUSLAB_CACHE=str(tmp_path)) for _ in range(2)]
    for process in both:
        assert "2 circuits, proved complete" in process.communicate()[0]
    check = "import locuslab; print(locuslab.engine.is_compiled())"
    assert python("-c", check, LOCUSLAB_CACHE=str(tmp_path)).communicate()[0] == "True\n"
