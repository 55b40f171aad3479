"""A sweep on a real Dask cluster, started by the two commands of the manual."""

import json
import subprocess
import sys
import time

import pytest

import locuslab
from locuslab.engine import Control
from locuslab.explore.designs import Failure
from locuslab.explore.sweeping import sweep_job
from locuslab.explore.variations import Plan
from locuslab.explore.workers import hired

VARY = {"input": "-1:15:30", "coupler": "30:40:20"}
QUIET = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and two workers."""
    processes, file = [], tmp_path / "scheduler.json"

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *QUIET]
        processes.append(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0", "--scheduler-file", str(file))
        while not (file.exists() and file.read_text().endswith("}")):
            assert processes[0].poll() is None
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        for _ in range(2):
            start("worker", address, "--nthreads", "1", "--no-nanny")
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_worker_that_is_killed_in_mid_sweep_changes_nothing(cluster, tmp_path):
    from distributed import Client

    address, workers = cluster
    with Client(address) as client:
        client.wait_for_workers(2, timeout=120)
    study = locuslab.load("crank-rocker")

    def kill_one(progress):
        if 0.3 < (progress.fraction or 0) < 0.9:
            workers[0].kill()

    table = sweep_job(study, Plan.of(study, VARY, None, 0), tmp_path / "t.csv", scheduler=address).run(report=kill_one)
    assert [worker.poll() is None for worker in workers] == [False, True]
    assert table.to_csv() == locuslab.sweep(study, VARY, workers=1).to_csv()


def test_a_design_that_hangs_keeps_no_worker_from_the_others(cluster):
    def work(batch):
        time.sleep(99 * (1 in batch))
        return list(batch)

    with hired(None, cluster[0]) as workers:
        answers = [each for _, (each,) in workers.answers(work, [[k] for k in range(6)], 1, Control())]
    assert [isinstance(each, Failure) for each in answers] == [k == 1 for k in range(6)]
