"""Work that may take long: a `Job` says what to do, and a `Runner` does it on another thread. Neither needs Qt."""

from .job import Job, Progress, map_partials, steps_of
from .runner import Runner, wait_for_threads
from .task import Abandoned, Task

__all__ = ["Abandoned", "Job", "Progress", "Runner", "Task", "map_partials", "steps_of", "wait_for_threads"]
