"""A job, run on the caller's thread."""

import numpy as np
import pytest

from locuslab import Cancelled, Control
from locuslab.plugin import Job, Progress


def counting(control):
    yield Progress(0.5, "half")
    yield "first"
    return "last"


def test_a_plain_function_is_a_job():
    assert Job(lambda control: 7).run() == 7


def test_reports_come_in_order_and_before_the_result():
    reports = []
    assert Job(counting).run(report=reports.append) == "last"
    assert reports == [Progress(0.5, "half"), "first"]


def test_a_job_can_be_a_part_of_another():
    def outer(control):
        return (yield from Job(counting).steps(control)).upper()

    reports = []
    assert Job(outer).run(report=reports.append) == "LAST"
    assert reports[-1] == "first"


def test_a_cancelled_job_stops_at_its_next_yield_and_tidies_up():
    control, log = Control(), []

    def work(control):
        try:
            yield 1
            log.append("went on")
        finally:
            log.append("tidied")

    with pytest.raises(Cancelled):
        Job(work).run(control, lambda report: control.cancel())
    assert log == ["tidied"]


@pytest.mark.parametrize("fraction", [-0.1, 50, float("nan"), "half"])
def test_a_fraction_out_of_range_is_refused(fraction):
    with pytest.raises(ValueError, match="from 0 to 1"):
        Progress(fraction)


def test_a_fraction_may_be_one_of_numpys_numbers():
    assert Progress(np.float32(0.5)).fraction == 0.5
