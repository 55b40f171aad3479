"""Work out the changes of a handle's drag in the background, so that the pointer never waits for them."""

from collections.abc import Callable

from locuslab.jobs import Job, Runner, Task
from locuslab.plugin import Changes


class DragJobs:
    """Does the newest job of a drag when the one before it has ended. `on_end` gets each task that was not dropped."""

    def __init__(self, runner: Runner, on_end: Callable[[Task[Changes]], object]) -> None:
        self._runner, self._on_end, self._wanted = runner, on_end, set[Task[Changes]]()
        self.then: Callable[[], object] | None = None
        """What is to be called when the last job has ended."""

    @property
    def busy(self) -> bool:
        """Whether any changes are still to come."""
        return bool(self._wanted)

    def start(self, job: Job[Changes]) -> None:
        self._wanted.add(task := Task(job, self._ended))
        self._runner.supersede(task, patience=None)

    def cancel(self) -> None:
        """Drop all that is still to come."""
        self._wanted.clear()
        self.then = None
        self._runner.cancel_all()

    def close(self) -> None:
        self.cancel()
        self._runner.close()

    def _ended(self, task: Task[Changes]) -> None:
        wanted = task in self._wanted and not task.cancelled
        self._wanted.discard(task)
        if wanted:
            self._on_end(task)
        if self.then and not self._wanted:
            self.then()
