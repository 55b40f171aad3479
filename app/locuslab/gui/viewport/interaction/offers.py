"""The menu of a right click in the viewport: what can be done to the thing under the pointer."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

from locuslab.errors import PluginError, StudyError
from locuslab.gui.state.session import Session
from locuslab.gui.widgets.controls import complain, literal
from locuslab.host import blaming
from locuslab.plugin import Ask, Gesture, Pin, Select, Tool
from locuslab.plugin.measures.measurables import in_formulas
from locuslab.study.common import measurables_of

from . import pointing
from .pointing import Thing


def offered_tools(session: Session, click: Gesture) -> Iterator[Tool]:
    """Yield the tools that ask to be offered, and for which this click would do something."""
    shown = session.shown
    for tool in (tool for tool in session.study.problem.tools if tool.offer and session.up_to_date):
        with suppress(StudyError, PluginError), blaming(session.study.problem):
            assert shown
            outcome = tool.act(shown.result, session.cursor, click)
            if isinstance(outcome, Ask | Select) or session.study.replace(outcome) != session.study:
                yield tool


def add_readings(menu: QMenu, session: Session, thing: Thing, words: str, plot: Callable[[str], None]) -> None:
    """Add the entries that go to a thing, plot it, measure it, and copy its `words`."""
    if not (shown := session.shown):
        return
    if thing.point:
        menu.addAction("Move the Cursor Here", partial(session.go_to, thing.point))
    if names := pointing.own_quantities(thing, shown):
        plots = menu.addMenu("Plot")
        for name in names:
            plots.addAction(literal(shown.quantities[name].label), partial(plot, name))
    if measures := dict(_measures(session, thing)):
        measuring = menu.addMenu("Measure")
        for text, (name, formula) in measures.items():
            measuring.addAction(text, partial(_add_measure, menu, session, name, formula))
    menu.addAction("Copy Its Values", lambda: QGuiApplication.clipboard().setText(words))


def _measures(session: Session, thing: Thing) -> Iterator[tuple[str, tuple[str, str]]]:
    """Yield the words for each usual measure of a thing, with a name for it and its formula."""
    study, name = session.study, in_formulas(thing.name)
    offered = measurables_of(study.problem, study.settings)
    if isinstance(thing.item, Pin) and name in offered.points:
        for axis in "xyz"[: offered.dimension]:
            yield f"Travel in {axis}", (f"{name}_d{axis}", f"{axis}({name}) - drawn({axis}({name}))")
        for other in (other for other in offered.points if other != name):
            yield f"Distance to {other}", (f"{name}_to_{other}", f"distance({name}, {other})")
    elif name in offered.numbers:
        yield "Change from the Drawn Pose", (f"{name}_change", f"{name} - drawn({name})")
        if offered.over and (over := in_formulas(offered.over)) != name:
            yield f"Ratio to {over}", (f"{name}_ratio", f"diff({name}, {over})")


def _add_measure(menu: QMenu, session: Session, name: str, formula: str) -> None:
    setting, stored, _ = session.study.lookup("measures")
    try:
        session.edit({"measures": setting.added(stored, f"{name} = {formula}")}, f"Measure {name}")  # type: ignore[attr-defined]
    except StudyError as error:
        complain(menu.parentWidget() or menu, f"{name} was not added: {error.cause}.")
