import pytest
from PySide6.QtCore import Qt

from locuslab import Study
from support.pointer import choose, click, drag, key, pixels_in, release, settle, type_into
from support.samples import Kepler


@pytest.mark.parametrize(("typed", "radius"), [("1,25", 1.25), ("sqrt(2)", 2**0.5), (" 0,5*2 ", 1)])
def test_typed_values(pair, typed, radius):
    type_into(pair, pair.form.field("b.radius").line, typed)
    assert pair.session.shown.study.settings.b.radius == radius


@pytest.mark.parametrize(("typed", "cause"), [("-1", "positive"), ("2 +", "ends too soon"), ("<b>", "'<'")])
def test_a_bad_value_marks_its_field_and_the_result_stays(pair, typed, cause):
    field, shown = pair.form.field("b.radius"), pair.session.shown
    type_into(pair, field.line, typed)
    assert field.line.property("invalid")
    assert pair.form.note.isVisible()
    assert cause in pair.form.note.words.text()
    assert pair.session.shown is shown
    assert not pair.isWindowModified()
    key(pair, Qt.Key.Key_Escape)
    assert field.line.text() == "1.5"
    assert not pair.form.note.isVisible()


def test_a_formula_is_checked_as_it_is_typed(pair):
    choose(pair, pair.form.field("b.shape").choices, "Implicit")
    field = pair.form.field("b.implicit")
    type_into(pair, field.line, "z - w2", enter=False)
    assert "w2" in field.error
    type_into(pair, field.line, "z = 0,5")
    assert pair.session.shown.result.branches[0]["z"] == pytest.approx(0.5)


def test_the_forms_are_switched_and_the_plots_show_the_parameter_planes(pair):
    for surface in "ab":
        choose(pair, pair.form.field(f"{surface}.form").choices, "Explicit")
    assert pair.session.shown.result.variables == ["u", "v", "s", "t"]
    assert [(dock.chart.plot.x, *dock.chart.plot.y) for dock in pair.docks.plots[:2]] == [("u", "v"), ("s", "t")]
    assert sum(branch.length for branch in pair.session.shown.result.branches) == pytest.approx(19.5059221200352)


def test_escape_cancels_a_sliders_drag(pair):
    slider = pair.form.field("b.radius").slider
    drag(pair, slider, (slider.knob_x, 9), (slider.knob_x - 15, 9), let_go=False)
    assert pair.session.shown.study.settings.b.radius < 1.2
    key(pair, Qt.Key.Key_Escape)
    release(slider)
    settle(pair)
    assert pair.session.shown.study.settings.b.radius == 1.5
    assert not pair.isWindowModified()


def test_a_parameter_is_added_used_slid_and_not_removed_while_used(linkage):
    type_into(linkage, linkage.form.field("parameters").line, "Crank = 10")
    type_into(linkage, linkage.form.field("input").line, "Crank")
    field = linkage.form.field("parameters.Crank")
    drag(linkage, field.slider, (field.slider.knob_x, 9), (field.slider.knob_x + 8, 9))
    assert linkage.session.study.settings.input == linkage.session.study.parameters["Crank"] > 10
    click(field.remove)
    assert "Crank cannot be removed while input uses it" in linkage.form.note.words.text()


def test_an_optional_setting_is_switched_off_and_on(linkage):
    for expected in (None, (17.5, 12.2)):
        click(linkage.form.field("coupler_point", switch=True).box, (7, 9))
        settle(linkage)
        assert linkage.session.shown.study.settings.coupler_point == expected


def test_the_smallest_plugin_gets_a_slider_a_curve_and_plots(open_window, install):
    install(Kepler())
    window = open_window(Study.new("kepler"))
    slider = window.form.field("eccentricity").slider
    drag(window, slider, (slider.knob_x, 9), (slider.width() + 30, 9))
    assert window.session.shown.study.settings.eccentricity == 0.99
    assert pixels_in(window.viewport, window.theme.branches[0]) > 500
    assert window.docks.plots[0].chart.traces


def test_undo_takes_back_refused_typing_only_if_that_came_last(pair):
    radius, height = (pair.form.field(f"b.{name}") for name in ("radius", "height"))
    type_into(pair, height.line, "6")
    type_into(pair, radius.line, "-1")
    pair.commands.undo.trigger()
    assert (radius.line.text(), radius.error, height.line.text()) == ("1.5", "", "6")
    type_into(pair, radius.line, "-1")
    type_into(pair, height.line, "5")
    pair.commands.undo.trigger()
    assert (radius.line.text(), height.line.text()) == ("-1", "6")
