"""Compile the kernels, or load them from the cache, before they are first needed."""

import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

from .control import Control
from .enclosure import enclose
from .kernels import entries
from .model import Model
from .prepare import prepare
from .search import BUDGET, Search, whole_box
from .system import System
from .tracer import Tracer
from .tracing import trace
from .variable import Variable

_LONGEST_WAIT = 300  # seconds

_lock = threading.Lock()
_warm: set[bool] = set()
_warming: set[int] = set()


def is_compiled() -> bool:
    """Are the kernels in the cache? If not, `warm_up` takes many seconds."""
    return all(kernel.stored() for kernel in entries.ALL)


@cache
def _circle() -> System:
    def circle(numbers: Sequence[Any]) -> Model:
        return Model(lambda x: [x[0] ** 2 + x[1] ** 2 - 1])

    variables = {"x": Variable(-2, 2), "y": Variable(-2, 2)}
    return System(prepare(circle, (), variables), circle, (), variables)


def _call_search_kernels() -> None:
    system, control = _circle(), Control()
    search = Search(system, control, BUDGET, whole_box(system))
    search.prune()
    enclose(system, whole_box(system))
    Tracer(system, control).cover(search.take_proved(), BUDGET)


@cache
def _start_helper() -> subprocess.Popen[bytes] | None:
    """numba compiles on one core, so a second process puts the search's kernels in the cache meanwhile."""
    if is_compiled() or (os.cpu_count() or 1) < 2:
        return None
    command = [sys.executable, "-P", "-c", f"import {__name__} as warmup; warmup._call_search_kernels()"]
    try:
        return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    except OSError:  # then they are compiled here
        return None


def is_warm(search: bool) -> bool:
    return search in _warm


def is_warming() -> bool:
    """Is any thread compiling or loading kernels?"""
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
    with _lock:
        helper = _start_helper()
    circle = trace(_circle(), [(1, 0)]).branches[0]
    circle.at_length(1.0)
    _warm.add(False)
    if search:
        circle.at_value("x", 0.5)  # not before the first curve, which most often can do without it
        if helper:
            try:
                helper.wait(_LONGEST_WAIT)
            except subprocess.TimeoutExpired:
                helper.kill()
        _call_search_kernels()
        _warm.add(True)
