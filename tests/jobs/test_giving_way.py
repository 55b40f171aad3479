"""A job pauses while its owner's thread is slow to reply."""

from types import SimpleNamespace

import pytest

from locuslab.jobs import giving_way


def test_a_job_waits_for_a_late_reply_but_not_for_ever(monkeypatch):
    calls, waits, clock = [], [], SimpleNamespace(now=100.0)
    monkeypatch.setattr(giving_way, "time", SimpleNamespace(monotonic=lambda: clock.now))
    pause = giving_way.GivingWay(calls.append)
    monkeypatch.setattr(pause._replied, "wait", waits.append)
    for clock.now in (100.0, 100.01, 100.04, 100.1, 101.0):
        pause()
    assert (len(calls), waits) == (1, [pytest.approx(0.2)])
    calls.pop()()
    pause()
    assert len(calls) == 1
