"""Use the sketcher's tools and handles without a window."""

import numpy as np

import locuslab
from locuslab import Study
from locuslab.plugin import Ask, Gesture, Handle, Job, Pin, Select, Typed
from locuslab.study.presentation import present
from locuslab.study.solving import solve_job

PROBLEM = Study.new("linkage").problem
TOOLS = {tool.name: tool for tool in PROBLEM.tools}


def shown(study):
    """What the window would show, also of a study that is refused."""
    return present(study, solve_job(study, search=False).run())


def pins(presentation, point=None):
    items = presentation.items_at(point or presentation.seed)
    return {item.name: np.array([*item.position, 0]) for item in items if isinstance(item, Pin)}


def _place(place):
    return np.array([*place, 0.0][:3], float)


def answered(study, ask, text=None):
    """With no text, the proposal is taken."""
    text = ask.text if text is None else text
    stored = ask.setting.from_text(text) if ask.setting else None
    return study.replace(ask.apply(Typed(stored, study.read(ask.setting, stored)) if ask.setting else text))


def used(study, tool, start, end=None, text=None, point=None, selected=(), pixel=0.1):
    now, end = shown(study), start if end is None else end
    gesture = Gesture(_place(start), _place(end), pixel, lambda place: place.round(1), selected=selected)
    outcome = TOOLS[tool].act(now.result, point or now.seed, gesture)
    if isinstance(outcome, Select):
        return outcome.pins
    return answered(study, outcome, text) if isinstance(outcome, Ask) else study.replace(outcome)


def handle_of(study, name):
    now = shown(study)
    return next(item for item in now.items_at(now.seed) if isinstance(item, Handle) and item.name.endswith(name))


def dragged(study, name, place):
    handle = handle_of(study, name)
    changes = handle.drag(_place(handle.position), _place(place))
    return study.replace(changes.run() if isinstance(changes, Job) else changes)


def moved(study, share):
    """The study as it is stored with the cursor a share of the way along its first branch."""
    result = locuslab.solve(study, search=False)
    return study.replace(PROBLEM.pose(result, result.branches[0].at_length(share * result.branches[0].length)))


def commanded(study, title):
    command = next(each for each in PROBLEM.commands if each.title == title)
    return study.replace(command.act(locuslab.solve(study, search=False)))
