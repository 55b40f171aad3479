"""The `synthesis` problem type."""

import cmath
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from locuslab.plugin import (
    Action,
    Adjusts,
    Branch,
    Card,
    Changes,
    Curve,
    Figure,
    Floats,
    Handle,
    Item,
    Job,
    Link,
    Marker,
    Pin,
    Point,
    Problem,
    Quantity,
    Request,
    Result,
    Scene,
    Slot,
    StudyError,
    Table,
    Tone,
    Values,
    capitalised,
    counted,
    round_up,
    rounded,
)

from .answer import SynthesisResult, output_marks
from .searches import Searches
from .solving import Solving
from .stating.reading import task_of
from .stating.settings import SETTINGS
from .stating.starting import fit_to_a_target
from .stating.tools import TOOLS, even_timing
from .view import cards, exact, tables, targets
from .view.targets import xy
from .words import error_in_words

_WORTH_A_WORD = 0.1  # of the task's size, for a stray
_EMPTY_SHEET = [(-100, -70), (100, 70)]
_FIRST_STEP = "Choose Draw Path and draw what a point must do, or Add Pose to place a body."


class Synthesis(Problem):
    """Linkages from what they must do: follow a path, guide a body through poses, or make an output follow an input.

    State the task with the tools beside the viewport. Candidates come as cards, and the engine has checked each for
    circuit, branch and order defects. Click a card to choose it, and Open to go on with it as an ordinary linkage. Drag
    a target, and the chosen linkage follows.

    With three or four poses, drag a pin of the four-bar and its partner follows. With five, the tables list every
    dyad, and say why an exact four-bar is rejected.
    """

    name = "synthesis"
    title = "Linkage synthesis"
    manual = "synthesis.md"
    invitation = "Design a linkage", "foot-path"
    settings = SETTINGS
    starter = {"length_unit": "mm"}
    starter_title = "Empty"
    templates = "foot-path", "lid-hinge", "five-poses", "logarithm", "quick-swing"
    tools = TOOLS
    actions = (Action("Fit to a Target", "target", lambda other: isinstance(other, Adjusts), fit_to_a_target),)

    def __init__(self) -> None:
        self._searches = Searches()

    def solve(self, p: Values, request: Request) -> Job[Result]:
        return Job(lambda control: Solving(self, p, request, self._searches, control).steps(), "Searching for linkages")

    def searches(self, p: Values) -> bool:
        return False

    def hurries(self, p: Values) -> bool:
        return True

    def automatic(self, p: Values) -> Changes:
        count = len(p.poses if p.task == "poses" else p.points)
        changes: dict[str, Any] = {"timing": even_timing(p, count, p.task == "path" and p.closed)}
        if p.linkage:
            changes["tracer"] = list(p.linkage.settings.joints)[-1]
        try:
            task = task_of(p, "")
        except StudyError:
            return changes
        size, centre = round_up(task.size), task.centre
        box = [[rounded(middle + side * size, size / 10) for side in (-1, 1)] for middle in (centre.real, centre.imag)]
        changes |= {"shortest_link": size / 10, "longest_link": 2 * size, "pivot_region": box, "pin_region": box}
        return changes | {"tolerance": 1 if task.angular else size / 100, "link_tolerance": size / 500}

    def summary(self, result: SynthesisResult) -> str:
        answer, task = result.answer, result.answer.task
        if task is None:
            return "The task is not stated yet" if not result.warnings else "The task cannot be solved as it is stated"
        if answer.by_hand and answer.by_hand.fault:
            return f"With these pivots {answer.by_hand.fault}"
        if result.hurried and answer.shown:
            faults = "".join(f"; {words}" for words in answer.shown.breaches.values())
            return f"Following the task. Largest error: {cards.error_of(answer.shown, task)}{faults}"
        if result.hurried:
            return "No linkage follows this; the search begins when the drag ends"
        if not answer.candidates:
            return "No linkage was found that meets the task" if answer.finished else "No linkage yet"
        best, found = answer.candidates[0], counted(len(answer.candidates), "linkage")
        error = cards.error_of(best, task)
        quality = "is exact" if error == "none" else f"is within {error}"
        if task.kind != "poses" and best.stray > max(3 * best.largest, _WORTH_A_WORD * task.error_size):
            quality += f", but strays {error_in_words(best.stray, task, 2)} between the targets"
        return f"{found} without a defect{'' if answer.finished else ' so far'}. The best {quality}"

    def scene(self, result: SynthesisResult) -> Scene:
        answer, items = result.answer, [*exact.items(result), *targets.items(result)]
        shown, linkage, caption = answer.shown, answer.linkage, ""
        axes = [f"{axis} ({result.length_unit})" if result.length_unit else axis for axis in "xyz"]
        if not (items or linkage):
            first_step = result.settings.task in ("path", "poses") and not result.warnings
            return Scene((), True, axes, _FIRST_STEP if first_step else "", _EMPTY_SHEET)
        if not (linkage and answer.task):
            return Scene(items, True, axes)
        branch = result.branches[0]
        if answer.task.traced:
            tracer = shown.proposal.tracer if shown else "P"
            items.append(
                Curve(branch[f"joints.{tracer}"], 0, 2.0, branch=0, legend="Tracer's path", framed=bool(shown))
            )
        elif shown:
            marks = output_marks(shown, answer.task)
            items += [Marker(xy(mark), "cross", targets.TARGET, "Target") for mark in marks[:: len(marks) // 7 + 1]]
        if answer.by_hand and answer.by_hand.fault:
            caption = f"Rejected: {answer.by_hand.fault}."
        elif shown and shown.breaches:
            caption = f"{capitalised(' and '.join(shown.breaches.values()))}."
        swept = xy(np.concatenate([path[::6] for path in shown.motion.whole.joints.values()])) if shown else None
        return Scene(items, True, axes, caption, swept)

    def scene_at(self, result: SynthesisResult, point: Point) -> Sequence[Item]:
        answer, linkage, p = result.answer, result.answer.linkage, result.settings
        assert linkage
        own = linkage.problem.scene_at(linkage, point)
        items: list[Item] = [
            each
            for each in own
            if isinstance(each, Link | Slot | Pin) or (isinstance(each, Handle) and each.name == "input")
        ]
        if p.task == "poses":
            tracer, link = (
                (answer.shown.proposal.tracer, answer.shown.proposal.link) if answer.shown else ("P", "coupler")
            )
            first, second = linkage.settings.links[link][:2]
            now = complex(*(point[f"joints.{second}"] - point[f"joints.{first}"]))
            drawn = complex(*linkage.settings.joints[second]) - complex(*linkage.settings.joints[first])
            turn = cmath.rect(1, cmath.phase(now / drawn) + math.radians(p.poses[0][2]))
            items += targets.body(p, complex(*point[f"joints.{tracer}"]), turn, Tone.FIRST, 1.6)
        return items

    def start(self, result: SynthesisResult) -> Point | None:
        linkage = result.answer.linkage
        return linkage.problem.start(linkage) if linkage else None

    def clock(self, result: Any, branch: Branch) -> Floats:
        return result.answer.linkage.problem.clock(result.answer.linkage, branch)

    def play_direction(self, result: SynthesisResult) -> tuple[str, float] | None:
        shown = result.answer.shown
        return shown and (shown.motion.study.settings.input, math.copysign(1, shown.proposal.turns[-1]))

    def quantities(self, result: SynthesisResult) -> Sequence[Quantity]:
        linkage = result.answer.linkage
        return linkage.problem.quantities(linkage) if linkage else ()

    def cards(self, result: SynthesisResult) -> Sequence[Card]:
        return list(cards.cards(result))

    def figures(self, result: SynthesisResult) -> Sequence[Figure]:
        shown, task = result.answer.shown, result.answer.task
        own = [tables.function_figure(shown, task)] if shown and task and not task.traced else []
        return [*own, cards.trade(result)]

    def tables(self, result: SynthesisResult) -> Sequence[Table]:
        return list(tables.tables(result))
