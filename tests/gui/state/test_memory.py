"""Threads that come and go leave no heaps behind."""

import platform
import subprocess
import sys

import pytest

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


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc gives threads heaps of their own")
def test_new_threads_get_no_heap_of_their_own():
    def heaps(how):
        return subprocess.run([sys.executable, "-c", COUNT_HEAPS, how], capture_output=True).stderr.count(b"Arena")

    assert heaps("usual") - heaps("shared") >= 3
