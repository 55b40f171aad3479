"""A window's process keeps no spare heaps, huge pages or libraries' source, and collects its cycles at rest."""

import gc
import platform
import subprocess
import sys
from types import ModuleType

import pytest
from PySide6.QtTest import QTest

from locuslab.gui.state import memory
from support.pointer import until

COUNT_HEAPS = """
import ctypes, sys, threading
from locuslab.gui.state.memory import share_one_heap

if sys.argv[1] == "shared":
    share_one_heap()
together = threading.Barrier(4)
threads = [threading.Thread(target=lambda: (bytes(10_000), together.wait())) for _ in range(4)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
ctypes.CDLL(None).malloc_stats()
"""
SHOW_STATUS = """
from locuslab.gui.state.memory import use_small_pages

use_small_pages()
print(open("/proc/self/status").read())
"""
LIST_KEPT_SOURCE = """
import linecache
import locuslab.gui.shell.application
import scipy.stats

print(*linecache.cache, sep="\\n")
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc gives threads heaps of their own")
def test_new_threads_get_no_heap_of_their_own():
    def heaps(how):
        return subprocess.run([sys.executable, "-c", COUNT_HEAPS, how], capture_output=True).stderr.count(b"Arena")

    assert heaps("usual") - heaps("shared") >= 3


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has transparent huge pages")
def test_huge_pages_are_turned_off():
    assert b"THP_enabled:\t0" in subprocess.check_output([sys.executable, "-c", SHOW_STATUS])


def test_the_source_of_libraries_is_not_kept():
    kept = subprocess.check_output([sys.executable, "-c", LIST_KEPT_SOURCE], text=True).splitlines()
    assert not [path for path in kept if "scipy" in path or "pyqtgraph" in path]


def test_a_full_collection_waits_until_a_drag_has_ended(linkage, monkeypatch, request):
    usual = gc.get_threshold()
    request.addfinalizer(lambda: gc.set_threshold(*usual))
    monkeypatch.setattr(memory, "_REST_MS", 5)
    monkeypatch.setattr(memory, "_frozen_modules", len(sys.modules))
    memory.collect_at_rest(linkage.session)
    linkage.session.begin_drag("Drag")
    gc.collect()
    for _ in range(20):
        gc.collect(1)
    QTest.qWait(50)
    assert gc.get_count()[2] >= 20
    linkage.session.end_drag()
    until(lambda: gc.get_count()[2] < 20)


def test_only_a_large_library_that_is_loaded_late_is_left_out_of_later_collections(linkage, monkeypatch, request):
    usual, frozen = gc.get_threshold(), []
    request.addfinalizer(lambda: gc.set_threshold(*usual))
    monkeypatch.setattr(memory, "_REST_MS", 5)
    monkeypatch.setattr(memory, "_frozen_modules", len(sys.modules))
    monkeypatch.setattr(gc, "freeze", lambda: frozen.append(len(sys.modules)))
    memory.collect_at_rest(linkage.session)
    for number in range(300):
        monkeypatch.setitem(sys.modules, f"late_library.part_{number}", ModuleType("part"))
        if number == 20:
            QTest.qWait(50)
            assert not frozen
    until(lambda: frozen)
    QTest.qWait(50)
    assert len(frozen) == 1
