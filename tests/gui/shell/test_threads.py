"""The window's thread does not wait for a job's."""

import threading
from functools import cached_property


class Slow:
    def __init__(self, work):
        self._work = work

    @cached_property
    def value(self):
        return self._work()


def test_a_cached_property_is_read_while_a_job_works_out_that_of_another_object(linkage):
    begun, read = threading.Event(), threading.Event()
    theirs, ours = Slow(lambda: begun.set() or read.wait(10)), Slow(object)
    job = threading.Thread(target=lambda: theirs.value)
    job.start()
    begun.wait()
    assert ours.value is ours.value
    read.set()
    job.join()
    assert theirs.value, "the job gave up before the window's thread got its value"
