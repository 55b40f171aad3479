import numpy as np
import pytest

from locuslab.engine.search import proof
from support.pointer import choose, click, move, pixels_in, press, release, settle, type_into, until
from support.samples import study_of


def slider_pixel(slider, value):
    low, high = slider.span
    return 8 + (slider.width() - 16) * (value - low) / (high - low), slider.height() / 2


def colour_of_largest(window):
    shown = window.session.shown
    return shown.colours[max(shown.result.branches, key=lambda branch: branch.length).index]


def test_a_loop_appears_in_a_drag_when_it_is_born_and_the_other_keeps_its_colour(open_window):
    equation = "(x^2 + y^2 - 4) * ((x - 0.3)^2 + (y - 0.2)^2 - k/100)"
    ranges = {"x": [-3, 3], "y": [-3, 3]}
    window = open_window(
        study_of(type="equations", equations=[equation], parameters={"k": -1}, variables=ranges, start={"x": 2})
    )
    slider, colour = window.form.field("parameters.k").slider, colour_of_largest(window)
    press(slider, slider_pixel(slider, -1))
    for value in np.linspace(-1, 1, 8):
        move(slider, slider_pixel(slider, value))
        settle(window)
        assert len(window.session.shown.result.branches) == 1 + (window.session.study.parameters["k"] > 0)
        assert window.session.dragging
        assert colour_of_largest(window) == colour
    release(slider, slider_pixel(slider, 1))
    settle(window)
    assert window.status.answer.text() == "2 loops, proved complete"


def test_unresolved_boxes_are_shown_on_request(open_window):
    window = open_window("viviani")
    show, _ = window.status.offers
    assert window.status.answer.text() == "1 loop, proved complete except round 1 crossing"
    before = pixels_in(window.viewport, window.theme.warning)
    click(show)
    assert pixels_in(window.viewport, window.theme.warning) > before + 20
    type_into(window, window.form.field("b.radius").line, "0.8")
    assert not any(button.isVisible() for button in window.status.offers)


def test_search_harder_proves_what_the_usual_budget_could_not(open_window, monkeypatch):
    monkeypatch.setattr(proof, "BUDGET", 50_000)
    window = open_window("ellipsoid-cylinder")
    assert window.session.shown.result.coverage == "partial"
    click(window.status.offers[1])
    settle(window)
    assert window.status.answer.text() == "2 loops, proved complete"


def test_an_isolated_point_is_drawn_and_listed(open_window):
    window = open_window(study_of(type="equations", equations=["x^2 + y^2"], variables={"x": [-1, 2], "y": [-1, 2]}))
    view = window.tables.views["Special points"]
    assert [row.cells for row in view.rows.table.rows] == [("–", "Isolated point", 0, 0)]
    click(view.viewport(), (30, 8))
    assert window.session.cursor is None
    assert window.status.answer.text().startswith("1 isolated point")


def test_solve_at_lists_the_assemblies_and_follows_the_study(linkage):
    click(linkage.menus.tool_bar.widgetForAction(linkage.commands.solve_at))
    dialog = linkage.solve_at
    until(lambda: dialog.verdict.text() == "2 solutions at input = 60°, proved complete.")
    other = next(k for k, row in enumerate(dialog.table.rows.table.rows) if row.cells[0] == 2)
    click(dialog.table.viewport(), (30, dialog.table.rowViewportPosition(other) + 6))
    assert (linkage.session.cursor.branch, np.degrees(linkage.session.cursor["input"])) == (1, pytest.approx(60))
    linkage.session.edit({"coupler": 5, "output": 24})
    until(lambda: dialog.verdict.text() == "There is no solution at input = 60°, as is proved.")


def test_the_methods_are_chosen_and_compared_in_the_form(pair):
    pair.form.ensureWidgetVisible(pair.form.field("solver.compare").box)
    choose(pair, pair.form.field("solver.method").choices, "Tangent ODE")
    assert "by the tangent ODE" in pair.status.answer.text()
    assert pair.session.shown.result.max_residual > 1e-11
    click(pair.form.field("solver.compare").box, (8, 8))
    settle(pair)
    chart = pair.docks.plots[2].chart
    assert chart.plot.y == ("residual.corrector", "residual.tangent", "residual.stabilised")
    assert len(chart.traces) == 6
