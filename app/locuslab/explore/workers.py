"""Solve batches of designs in other processes: this machine's, or a Dask cluster's.

Answers come back in order, and only a few batches are under way at once, so memory does not grow with the work. A batch
that ends its worker or outlasts the time limit is tried again one design at a time, and only the culprit is lost.
"""

import itertools
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Future, wait
from contextlib import contextmanager
from typing import Any, TypeVar

from locuslab import engine
from locuslab.engine import Control
from locuslab.errors import StudyError, excerpt
from locuslab.study import Study

from .designs import Failure

MOST_WORKERS = 256

_POLL = 0.05  # seconds
_AHEAD = 3  # batches for each worker
_IDLE = 20  # seconds after which a worker leaves
_GRACE = 120  # seconds beyond the limit, for a worker that is too stuck to say so
_CONNECTING = 10  # seconds
_NICENESS = 5
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")

_Design = TypeVar("_Design")
_Answer = TypeVar("_Answer")


def _greet(study: Study) -> None:
    """Show that a worker can read the study, and have it load the solver."""
    engine.warm_up()


def _serve(parent: int) -> None:
    """Have a worker yield the cores to its parent's window, and end when its parent does, even if that is killed."""
    if hasattr(os, "nice"):
        os.nice(_NICENESS)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _timed(work: Callable[[Sequence[Any]], list[Any]], batch: Sequence[Any], limit: float) -> tuple[Any, float]:
    """Return a batch's answers and their seconds, or None after the `limit`, which counts neither waiting nor starting.

    The work has a thread of its own, so that one which hangs does not keep a cluster's worker from further batches.
    """
    engine.warm_up()
    began, outcome = time.perf_counter(), Future[list[Any]]()

    def run() -> None:
        try:
            engine.keep_to_one_core()
            outcome.set_result(work(batch))
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    done = wait([outcome], min(limit, threading.TIMEOUT_MAX)).done
    return outcome.result() if done else None, time.perf_counter() - began


class Workers:
    """Processes on this machine. They start with the first batch."""

    deaths: tuple[type[BaseException], ...] = (BrokenExecutor,)

    def __init__(self, count: int | None = None) -> None:
        import loky

        if count is not None and not (isinstance(count, int) and 1 <= count <= MOST_WORKERS):
            raise StudyError(f"must be a whole number from 1 to {MOST_WORKERS}, not {excerpt(count)}", "workers")
        self.count: int = count or min(loky.cpu_count(), MOST_WORKERS)
        self.seconds_each: float | None = None
        """How long a design took in the latest batch."""
        self._executor: Any = None

    def submit(self, function: Callable[..., _Answer], *arguments: Any) -> Future[_Answer]:
        import loky

        if self._executor is None:
            if not engine.is_compiled():  # or each worker would compile the solver
                engine.warm_up()
            self._executor = loky.ProcessPoolExecutor(
                self.count, timeout=_IDLE, env=_ONE_THREAD, initializer=_serve, initargs=(os.getpid(),)
            )
        try:
            return self._executor.submit(function, *arguments)
        except BrokenExecutor as error:
            failed: Future[_Answer] = Future()
            failed.set_exception(error)
            return failed

    def abandon(self, futures: Iterable[Future[Any]]) -> None:
        """Stop the work on some futures, which must be all that are under way."""
        if self._executor is not None:
            self._executor.shutdown(wait=False, kill_workers=True)
            self._executor = None

    def close(self) -> None:
        self.abandon(())

    def greet(self, study: Study) -> Future[None]:
        """Start the workers. The future fails if they cannot read the study."""
        return self.submit(_greet, study)

    def batches(self, designs: Iterator[_Design], seconds: float, most: int) -> Iterator[list[_Design]]:
        """Divide designs into batches that each take about so long, by the pace so far."""
        while batch := list(itertools.islice(designs, min(int(seconds / (self.seconds_each or seconds)) or 1, most))):
            yield batch

    def answers(
        self,
        work: Callable[[Sequence[_Design]], Sequence[Any]],
        batches: Iterable[Sequence[_Design]],
        time_limit: float,
        control: Control,
    ) -> Generator[tuple[Sequence[_Design], Sequence[Any]], None, None]:
        """Yield each batch with what `work` gives for it: an answer or a `Failure` for each design."""
        batches, running = iter(batches), deque[tuple[Sequence[_Design], Future[Any]]]()
        try:
            while True:
                for batch in itertools.islice(batches, _AHEAD * self.count - len(running)):
                    running.append((batch, self.submit(_timed, work, batch, time_limit)))
                if not running:
                    return
                batch, outcome = running[0][0], self._outcome(running[0][1], time_limit, control)
                if isinstance(outcome, Failure):
                    self.abandon(future for _, future in running)
                    batches = itertools.chain([each for each, _ in running][1:], batches)
                    running.clear()
                    yield batch, [self._alone(work, design, time_limit, control) for design in batch]
                else:
                    running.popleft()
                    yield batch, outcome
        finally:
            if running:
                self.abandon(future for _, future in running)

    def _alone(self, work: Callable[..., Sequence[Any]], design: Any, time_limit: float, control: Control) -> Any:
        outcome = self._outcome(future := self.submit(_timed, work, [design], time_limit), time_limit, control)
        if isinstance(outcome, Failure):
            self.abandon([future])
            return outcome
        return outcome[0]

    def _outcome(self, future: Future[Any], time_limit: float, control: Control) -> list[Any] | Failure:
        try:
            answers, seconds = future.result() if finished(future, control, time_limit + _GRACE) else (None, 0.0)
        except self.deaths:
            return Failure("the process that solved it ended abruptly")
        if answers is None:
            return Failure(f"it took longer than the time limit of {time_limit:g} s")
        self.seconds_each = seconds / len(answers) + 1e-9
        return answers


class Cluster(Workers):
    """The workers of a Dask scheduler. Each needs LocusLab, the study's plugins, and the files that it names."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise StudyError('needs Dask: in a clone, run pip install ".[cluster]"', "scheduler") from None
        try:
            self._client = distributed.Client(address, timeout=_CONNECTING, set_as_default=False)
        except (OSError, ValueError) as error:
            raise StudyError(f"no Dask scheduler answers at {excerpt(address, 80)} ({error})", "scheduler") from None
        self._executor, self.seconds_each = self._client.get_executor(pure=False), None
        self.deaths, self._address = (distributed.KilledWorker,), address
        self._counted, self._count = -_IDLE - time.monotonic(), 1

    @property
    def count(self) -> int:  # type: ignore[override]
        """The number of threads on the cluster, whose workers may come and go."""
        if time.monotonic() > self._counted + 1:
            self._counted, self._count = time.monotonic(), max(sum(self._client.nthreads().values()), self._count)
        return self._count

    def submit(self, function: Callable[..., _Answer], *arguments: Any) -> Future[_Answer]:
        return self._executor.submit(function, *arguments)

    def _outcome(self, future: Future[Any], time_limit: float, control: Control) -> list[Any] | Failure:
        try:
            return super()._outcome(future, time_limit, control)
        except (CancelledError, OSError):
            raise StudyError(f"the scheduler at {excerpt(self._address, 80)} was lost", "scheduler") from None

    def abandon(self, futures: Iterable[Future[Any]]) -> None:
        for future in futures:
            future.cancel()

    def close(self) -> None:
        self._client.close()


def finished(future: Future[Any], control: Control, seconds: float = float("inf")) -> bool:
    """Wait for a future, and return whether it was done in time. Raises `Cancelled`."""
    deadline = time.monotonic() + seconds
    while not (future.done() or wait([future], _POLL).done):
        control.check()
        if time.monotonic() > deadline:
            return False
    return True


@contextmanager
def hired(count: int | None = None, scheduler: str | None = None) -> Iterator[Workers]:
    """Give so many workers on this machine, by default one for each core, or else a scheduler's."""
    if count is not None and scheduler:
        raise StudyError("a cluster has its own, so give either workers or a scheduler", "workers")
    workers = Cluster(scheduler) if scheduler else Workers(count)
    try:
        yield workers
    finally:
        workers.close()
