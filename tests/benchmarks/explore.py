"""Design maps and sweeps, beside a re-trace and beside one worker.

The targets: a 100 × 100 map of a four-bar shows its first picture in 0.2 s and costs no more for a design than a
re-trace; two workers are 1.7 times as fast as one; ten times the designs take ten times as long in the same memory.
"""

import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import psutil

import locuslab
from locuslab.explore import map_views
from locuslab.explore.designs import Span
from locuslab.explore.maps import DesignMap, design_map
from locuslab.explore.sweeping import sweep_job
from locuslab.explore.variations import Plan

SPANS = Span("input", 2, 80), Span("coupler", 2, 80)


def retrace(study):
    """The seconds for an edit and a re-trace, as a drag across the same plane makes them."""
    result, began = None, time.perf_counter()
    for coupler in np.linspace(2, 80, 20):
        for input in np.linspace(2, 80, 100):
            result = locuslab.solve(study.replace({"input": input, "coupler": coupler}), search=False, previous=result)
    return (time.perf_counter() - began) / 2000


def mapped(study, score):
    pictures, began = [], time.perf_counter()

    def draw(step):
        if isinstance(step, DesignMap):
            map_views.figure_of(step, "xy", [])
            pictures.append(time.perf_counter() - began)

    design_map(study, *SPANS, score).run(report=draw)
    return pictures[0], (time.perf_counter() - began) / 10_000


def swept(study, count, workers):
    """The seconds in all and until the first row, and the greatest resident megabytes of all the processes."""
    memory, done, rows, own = [], threading.Event(), [], psutil.Process()

    def watch():
        while not done.wait(0.5):
            memory.append(sum(each.memory_info().rss for each in (own, *own.children()) if each.is_running()) / 1e6)

    threading.Thread(target=watch).start()
    with tempfile.TemporaryDirectory() as folder:
        plan, began = (
            Plan.of(study, {"input": f"5:20:{count // 100}", "coupler": "25:50:100"}, None, 0),
            time.perf_counter(),
        )
        job = sweep_job(study, plan, Path(folder, "t.csv"), workers=workers)
        job.run(
            report=lambda progress: rows.append(time.perf_counter() - began) if progress.fraction and not rows else 0
        )
        seconds, size = time.perf_counter() - began, Path(folder, "t.csv").stat().st_size
    done.set()
    print(
        f"  {count:6,} designs, {workers} workers   {seconds:6.2f} s, {rows[0]:.2f} s to start"
        f"   {max(memory):.0f} MB   {size / count:.0f} bytes a row"
    )
    return seconds, rows[0]


def main():
    study = locuslab.load("crank-rocker")
    locuslab.solve(study)
    for score in (None, "swing", "transmission"):
        before, (first, each), after = retrace(study), mapped(study, score), retrace(study)
        peer = (before + after) / 2
        print(
            f"  map of {score or 'kinds':13} first picture {first:.3f} s   {1e3 * each:.2f} ms a design"
            f"   re-trace {1e3 * peer:.2f} ms   {each / peer:.2f} times"
        )
    (few, start), (many, _), (alone, _) = swept(study, 1000, 2), swept(study, 10_000, 2), swept(study, 10_000, 1)
    print(f"  two workers are {alone / many:.2f} times as fast as one")
    running = (many - start) / (few - start)
    print(f"  ten times the designs take {many / few:.1f} times as long, or {running:.1f} without the start")
