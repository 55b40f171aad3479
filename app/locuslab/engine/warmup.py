"""Compile the kernels, or load them from the cache, before they are first needed."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from .continuation.tracer import Tracer
from .control import Control
from .jit import choice
from .jit.cache import folder
from .jit.entry import Kernel
from .kernels import entries
from .kernels.layout import FitProgram
from .model.enclosure import enclose
from .model.lanes import LaneTape, evaluate_lanes
from .model.prepare import prepare
from .model.program import Model
from .model.system import System
from .model.terms import Unknowns, fit_memory
from .model.variable import Variable
from .search.branch_and_prune import BUDGET, Search, whole_box
from .tracing import trace

_LONGEST_WAIT, _POLL = 600, 0.05  # seconds
# The exit codes of a process in which LLVM aborted, or machine code went astray. The last two are those of Windows.
_CRASHES = -signal.SIGABRT, -signal.SIGSEGV, -signal.SIGILL, 0xC0000005, 0xC0000409

_lock = threading.Lock()
_warm: set[bool] = set()
_warming: set[int] = set()


def is_compiled() -> bool:
    """Tell whether the kernels are in the cache. If not, `warm_up` takes many seconds."""
    return all(kernel.stored() for kernel in entries.ALL)


@cache
def _circle() -> System:
    def circle(numbers: Sequence[Any]) -> Model:
        return Model(lambda x: [x[0] ** 2 + x[1] ** 2 - 1])

    variables = {"x": Variable(-2, 2), "y": Variable(-2, 2)}
    return System(prepare(circle, (), variables), circle, (), variables)


def _call_tracing_kernels(search: bool = True) -> None:
    circle = trace(_circle(), [(1, 0)]).branches[0]
    circle.at_length(1.0)
    if search:
        circle.at_value("x", 0.5)  # not before the first curve, which most often can do without it
        _call_fitting_kernel()


def _call_fitting_kernel() -> None:
    none, floats, signals = np.zeros((0, 2), np.int64), np.zeros((0, 0)), Control().signals
    tapes = np.zeros((0, 4), np.uint32), np.zeros((0, 3, 4), np.int64), none, none, np.zeros(0)
    program = FitProgram(*tapes, floats, np.zeros(0, np.int64), np.zeros(0), 0, signals)
    entries.fit_starts(program, fit_memory(0, Unknowns((), 0, 0), 0, 0), floats, floats, floats, 0, np.zeros(1))


def _call_array_kernels() -> None:
    evaluate_lanes(LaneTape(np.zeros((0, 4), np.uint32), np.zeros(1, np.int64), np.zeros(0), 1, 1), np.ones((1, 1)))
    entries.solve_stack(np.ones((1, 1, 1)), np.ones((1, 1, 1)))
    entries.solve_norms(np.zeros((1, 2, 1, 2)), np.empty((1, 1)), np.empty((1, 1)), np.empty((1, 1)))


def _call_search_kernels() -> None:
    _call_array_kernels()  # a trace may need them too, and the other process has more to compile before that
    system, control = _circle(), Control()
    search = Search(system, control, BUDGET, whole_box(system))
    search.prune()
    enclose(system, whole_box(system))
    Tracer(system, control).cover(search.take_proved(), BUDGET)


@cache
def _compilers() -> list[subprocess.Popen[bytes]]:
    """Two processes fill the cache. In this one, numba would use one core, hold the GIL and keep half a gigabyte."""
    if is_compiled():
        return []
    environment, quiet = os.environ | {"LOCUSLAB_CACHE": str(folder().parent)}, subprocess.DEVNULL
    programs = (f"import {__name__} as warmup; warmup._call_{part}_kernels()" for part in ("tracing", "search"))
    try:
        return [
            subprocess.Popen(
                [sys.executable, "-P", "-c", each], env=environment, stdin=quiet, stdout=quiet, stderr=quiet
            )
            for each in programs
        ]
    except OSError:
        return []


def _wait_for(kernels: Sequence[Kernel]) -> None:
    """What the other processes fail to leave in the cache, as on a full disk, is compiled here at its first call."""
    with _lock:
        compilers, deadline = _compilers(), time.monotonic() + _LONGEST_WAIT
    while any(each.poll() is None for each in compilers) and not all(kernel.stored() for kernel in kernels):
        if time.monotonic() > deadline:
            for each in compilers:
                each.kill()
        time.sleep(_POLL)
    _heed_crashes(compilers)


def _heed_crashes(compilers: Sequence[subprocess.Popen[bytes]]) -> None:
    crashes = [each.returncode for each in compilers if each.returncode in _CRASHES]
    if crashes and not choice.requested() and choice.back_end() == "fast":  # compiling here would end this process too
        choice.give_up_fast(f"A process that compiled the kernels crashed, with exit code {crashes[0]}.")


def _is_compiling() -> bool:
    running = [each.poll() is None for each in _compilers()]
    _heed_crashes(_compilers())
    return any(running)


def trace_while_compiling() -> None:
    """Begin to compile the kernels if the cache lacks them, and until then let Python's interpreter trace.

    A small problem's curves then take a second or so. Searches still wait for machine code.
    """
    with _lock:
        if _is_compiling():
            for kernel in entries.TRACING:
                kernel.on_its_way = _is_compiling
            _warm.add(False)


def is_warm(search: bool) -> bool:
    return search in _warm


def is_warming() -> bool:
    """Tell whether any thread is compiling or loading kernels."""
    return bool(_warming)


def warm_up(search: bool = True) -> None:
    """Call each kernel, unless that has been done; without `search`, only those that trace."""
    if is_warm(search):
        return
    _warming.add(threading.get_ident())
    try:
        _call_kernels(search)
    finally:
        _warming.discard(threading.get_ident())


def _call_kernels(search: bool) -> None:
    _wait_for((entries.evaluate_points, entries.trace_seeds, entries.locate_on_branch, entries.check_points))
    _wait_for(entries.ARRAYS)
    _call_array_kernels()
    _call_tracing_kernels(search=False)
    _warm.add(False)
    if search:
        _wait_for(entries.ALL)
        _call_tracing_kernels()
        _call_search_kernels()
        _warm.add(True)
