"""Jobs on a background thread."""

import sys
import threading

import pytest

from locuslab import Cancelled
from locuslab.engine import Control
from locuslab.jobs import Abandoned, Job, Progress, Runner, Task
from support.mailbox import Mailbox


class Bench:
    def __init__(self, **options):
        self.mail, self.ended, self.partials = Mailbox(), [], []
        self.runner = Runner("test", self.mail.put, **options)
        self.started, self.gate = threading.Event(), threading.Event()

    def task(self, work):
        return Task(Job(work), self.ended.append, self.partials.append)

    def submit(self, work):
        self.runner.submit(task := self.task(work))
        return task

    def hold(self):
        """Start a task that ignores its control until the gate opens."""
        task = self.submit(lambda control: self.started.set() or self.gate.wait())
        assert self.started.wait(60)
        return task

    def finish(self, task):
        self.mail.until(lambda: task in self.ended)
        return task


@pytest.fixture
def bench():
    made = []
    yield lambda **options: made.append(Bench(**options)) or made[-1]
    for each in made:
        each.gate.set()
        each.runner.close()


def test_a_task_runs_on_another_thread_and_reports_on_the_owners(bench):
    def work(control):
        yield Progress(0.25)
        yield threading.current_thread()
        return 3

    b = bench()
    task = b.finish(b.submit(work))
    assert task.result() == 3
    assert task.progress == Progress(0.25)
    assert [thread.name for thread in b.partials] == ["test"]


def test_tasks_run_in_order_and_a_failure_ends_only_its_own(bench):
    b = bench()
    tasks = [b.submit(work) for work in (lambda control: 1 / 0, lambda control: sys.exit(), lambda control: 1)]
    b.finish(tasks[-1])
    assert b.ended == tasks
    assert [type(task.error) for task in tasks] == [ZeroDivisionError, SystemExit, type(None)]


def test_the_newest_supersedes_those_that_wait_and_a_running_one_may_finish(bench):
    b = bench()
    running, dropped, newest = b.hold(), b.task(lambda control: 1), b.task(lambda control: 2)
    b.runner.supersede(dropped, patience=None)
    b.runner.supersede(newest, patience=None)
    b.gate.set()
    assert b.finish(newest).result() == 2
    assert running.result() is True
    assert isinstance(dropped.error, Cancelled)


def test_partial_results_on_their_way_are_dropped_by_a_cancel(bench):
    def work(control):
        yield 1
        b.started.set()
        b.gate.wait()
        yield 2

    b = bench(grace=None)
    task = b.submit(work)
    assert b.started.wait(60)
    b.runner.cancel(task)
    b.gate.set()
    with pytest.raises(Cancelled):
        b.finish(task).result()
    assert b.partials == []


def test_a_task_that_ignores_a_cancel_is_abandoned_and_ends_only_once(bench):
    b = bench(grace=0.01)
    stuck, following = b.hold(), b.submit(lambda control: 1)
    thread = b.runner._running[stuck]
    b.runner.cancel(stuck)
    b.finish(following)
    b.gate.set()
    thread.join(60)
    assert isinstance(stuck.error, Abandoned)
    assert b.ended == [stuck, following]
    assert b.mail.empty()


def test_an_abandoned_task_stops_at_a_check_of_another_control(bench):
    def work(control):
        b.started.set()
        while not b.gate.wait(0.001):
            Control().check()

    b = bench(grace=0.01)
    stuck = b.submit(work)
    assert b.started.wait(60)
    thread = b.runner._running[stuck]
    b.runner.cancel(stuck)
    assert isinstance(b.finish(stuck).error, Abandoned)
    thread.join(60)
    assert not thread.is_alive()


def test_a_plugins_endless_loop_is_named_and_broken(bench):
    def spin(control):
        try:
            b.started.set()
            while True:
                pass
        finally:
            b.gate.set()

    b = bench(grace=0.01, plugin_in=lambda frame: "spinner" if frame.f_code is spin.__code__ else "")
    task = b.submit(spin)
    assert b.started.wait(60)
    b.runner.cancel(task)
    assert b.finish(task).error.plugin == "spinner"
    assert b.gate.wait(60)


@pytest.mark.parametrize("seconds", [0, 0.01])
def test_a_slow_task_is_overtaken_and_still_gives_its_result(bench, seconds):
    b = bench(overtake_after=seconds)
    slow = b.hold()
    b.finish(b.submit(lambda control: 1))
    assert b.runner.tasks == [slow]
    b.gate.set()
    assert b.finish(slow).result() is True


def test_a_task_past_the_time_limit_is_stopped(bench):
    b = bench(time_limit=0.01, grace=0.01)
    assert b.finish(b.submit(lambda control: b.gate.wait())).timed_out


def test_a_closed_runner_starts_nothing(bench):
    b = bench()
    b.runner.close()
    assert isinstance(b.finish(b.submit(lambda control: 1)).error, Cancelled)
