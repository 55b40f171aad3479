import gc
import threading

from locuslab.jobs.collection import collector_paused
from locuslab.jobs.runner import frames_of


def test_the_collector_resumes_when_the_last_of_overlapping_pauses_ends():
    first, second = collector_paused(), collector_paused()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    assert not gc.isenabled()
    second.__exit__(None, None, None)
    assert gc.isenabled()


def test_nothing_is_collected_while_frames_are_made():
    def deep(depth):
        if depth:
            return deep(depth - 1)
        arrived.set()
        return leave.wait()

    def note(phase, info):
        collections.append(phase)

    arrived, leave, collections, usual = threading.Event(), threading.Event(), [], gc.get_threshold()
    (thread := threading.Thread(target=deep, args=(500,))).start()
    arrived.wait()
    gc.callbacks.append(note)
    gc.set_threshold(10)
    try:
        frames = frames_of(thread)
    finally:
        gc.set_threshold(*usual)
        gc.callbacks.remove(note)
        leave.set()
    assert sum(frame.f_code.co_name == "deep" for frame in frames) == 501
    assert len(collections) < 20  # just before and after; there would be a hundred
