"""Run jobs on a background thread, and give up on those that will not stop.

Python cannot kill a thread. So when a cancelled job runs on, the runner reports it as `Abandoned`, leaves its thread
behind, and goes on with a new one. All the threads are daemons, so none keeps the process alive.
"""

import ctypes
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import Any
from weakref import WeakKeyDictionary

from locuslab import engine
from locuslab.engine import Cancelled
from locuslab.engine.control import this_thread

from .collection import collector_paused
from .giving_way import GivingWay
from .job import Progress
from .task import Abandoned, Task

Deliver = Callable[[Callable[[], object]], object]

_exit_waits: WeakKeyDictionary[threading.Thread, float] = WeakKeyDictionary()


class Runner:
    """A queue of tasks, and a thread that does them in order. Any thread may call its methods.

    `deliver` gets each call of a task's `on_partial` or `on_end`, and must arrange for it to be made later, in order,
    on the owner's thread: `queue.put` will do. `plugin_in` names the third-party plugin whose code a stack frame runs,
    or gives "". If the runner `gives_way`, its jobs pause for a moment whenever the owner's thread is slow to make such
    a call. The other arguments are in seconds, and None means never:

    - `grace`: how long a cancelled task may run on before it is abandoned.
    - `overtake_after`: how long a task holds up the queue. It then goes on beside the next; with 0, all run at once.
    - `time_limit`: how long a task may run before it is cancelled.
    - `exit_wait`: how long `wait_for_threads` lets a cancelled task tidy up.

    No task is overtaken, timed out or abandoned while the engine compiles, since any other would have to wait too.
    """

    def __init__(
        self,
        name: str,
        deliver: Deliver,
        *,
        plugin_in: Callable[[FrameType], str] = lambda frame: "",
        gives_way: bool = False,
        grace: float | None = 1.0,
        overtake_after: float | None = None,
        time_limit: float | None = None,
        exit_wait: float = 0.2,
    ) -> None:
        self._name, self._deliver, self._plugin_in = name, deliver, plugin_in
        self._grace, self._overtake_after, self._time_limit = grace, overtake_after, time_limit
        self._exit_wait, self._gives_way = exit_wait, gives_way
        self._changed = threading.Condition()
        self._waiting: deque[Task[Any]] = deque()
        self._running: dict[Task[Any], threading.Thread] = {}
        self._timers: dict[Task[Any], list[threading.Timer]] = {}
        self._thread: threading.Thread | None = None  # the one that serves the queue
        self._began = 0.0  # when the latest task started
        self._closed = False

    @property
    def tasks(self) -> list[Task[Any]]:
        """The tasks that have not ended, oldest first."""
        with self._changed:
            return [*self._running, *self._waiting]

    def submit(self, task: Task[Any]) -> None:
        """Put a task at the end of the queue. A closed runner ends it as cancelled."""
        with self._changed:
            self._waiting.append(task)
            if self._closed:
                self.cancel(task)
            self._serve()

    def supersede(self, task: Task[Any], patience: float | None = 0.0) -> None:
        """Submit a task in place of all that wait, as when only the newest question matters.

        A running task is cancelled too, if it has taken `patience` seconds. With None, it is left to finish.
        """
        with self._changed:
            impatient = patience is not None and time.monotonic() - self._began >= patience
            for earlier in self.tasks if impatient else list(self._waiting):
                self.cancel(earlier)
            self.submit(task)

    def cancel(self, task: Task[Any]) -> None:
        """Ask a task to stop, without waiting for it. Nothing more is heard of it but its end."""
        with self._changed:
            if task.cancelled:
                return
            task.control.cancel()
            if task in self._running:
                self._after(self._grace, self._abandon, task)
            elif task in self._waiting:
                self._waiting.remove(task)
                self._end(task, None, Cancelled())

    def cancel_all(self) -> None:
        """Cancel every task that runs or waits."""
        with self._changed:
            for task in self.tasks:
                self.cancel(task)

    def close(self) -> None:
        """Cancel every task, take no more, and let the thread end."""
        with self._changed:
            self._closed, self._thread = True, None
            self.cancel_all()
            self._changed.notify_all()

    def _serve(self) -> None:
        if self._waiting and self._thread is None and not self._closed:
            self._thread = threading.Thread(target=self._work, name=self._name, daemon=True)
            _exit_waits[self._thread] = self._exit_wait
            self._thread.start()
        self._changed.notify_all()

    def _work(self) -> None:
        give_way = GivingWay(self._deliver) if self._gives_way else None
        while self._do_next(give_way):
            pass

    def _do_next(self, give_way: GivingWay | None) -> bool:
        """Wait for a task and do it. Return False if this thread no longer serves the queue."""
        me = threading.current_thread()
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._thread is not me)
            if self._thread is not me:
                return False
            task, self._began = self._waiting.popleft(), time.monotonic()
            self._running[task] = me
            self._after(self._time_limit, self._time_out, task)
            if self._overtake_after == 0:
                self._overtake(task)
            else:
                self._after(self._overtake_after, self._overtake, task)
        this_thread.pause = partial(_at_check, task, give_way)
        try:
            self._end(task, task.job.run(task.control, partial(self._report, task)), None)
        except BaseException as error:  # a plugin may even call sys.exit
            self._end(task, None, error)
        this_thread.pause = None  # which lets go of the task and its result
        return True

    def _report(self, task: Task[Any], report: Any) -> None:
        if isinstance(report, Progress):
            task.progress = report
        elif task.on_partial:
            self._deliver(partial(_pass_on, task, report))

    def _end(self, task: Task[Any], value: Any, error: BaseException | None) -> None:
        with self._changed:
            if task.ended:  # it was abandoned
                return
            task.end(value, error)
            self._running.pop(task, None)
            for timer in self._timers.pop(task, ()):
                timer.cancel()
            if task.on_end:
                self._deliver(partial(task.on_end, task))

    def _after(self, seconds: float | None, act: Callable[[Task[Any]], None], task: Task[Any]) -> None:
        """Call `act` after so many seconds, if the task is still running."""

        def ring() -> None:
            with self._changed:
                if task.ended:
                    return
                if engine.is_warming():
                    self._after(seconds, act, task)
                else:
                    act(task)

        if seconds is not None:
            timer = threading.Timer(seconds, ring)
            timer.daemon = True
            self._timers.setdefault(task, []).append(timer)
            timer.start()

    def _overtake(self, task: Task[Any]) -> None:
        if self._running[task] is self._thread:
            self._thread = None
            self._serve()

    def _time_out(self, task: Task[Any]) -> None:
        task.timed_out = not task.cancelled
        self.cancel(task)

    def _abandon(self, task: Task[Any]) -> None:
        self._overtake(task)
        self._end(task, None, Abandoned(self._interrupt_plugin(self._running[task])))

    def _interrupt_plugin(self, thread: threading.Thread) -> str:
        """If a thread is in a third party's code, raise `Cancelled` there to end any loop, and name the plugin."""
        frames = frames_of(thread)
        plugin = next(filter(None, map(self._plugin_in, frames)), "")
        if plugin and not any("importlib" in frame.f_code.co_filename for frame in frames):  # half an import is worse
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(Cancelled))
        return plugin


def _at_check(task: Task[Any], give_way: GivingWay | None) -> None:
    """Stop an abandoned task at the check of any control, since not every call into the engine is given its own."""
    if task.ended:
        raise Cancelled
    if give_way:
        give_way()


def frames_of(thread: threading.Thread) -> list[FrameType]:
    """Return the frames that another thread is in, innermost first."""
    with collector_paused():  # Python 3.11 may collect while it makes a frame, and the thread may then leave that one
        innermost = sys._current_frames().get(thread.ident or 0)
        return [frame for frame, _ in traceback.walk_stack(innermost)] if innermost else []


def _pass_on(task: Task[Any], partial_result: Any) -> None:
    if task.on_partial and not task.cancelled:
        task.on_partial(partial_result)


def wait_for_threads() -> bool:
    """Before exiting, give the threads of the closed runners their `exit_wait`. Return whether all have ended."""
    began, threads = time.monotonic(), list(_exit_waits.items())
    for thread, seconds in threads:
        thread.join(max(0.0, began + seconds - time.monotonic()))
    return not any(thread.is_alive() for thread, _ in threads)
