import pytest

from locuslab import Study
from support.pointer import choose, click, pixel_of, settle, type_into


@pytest.fixture
def new(open_window):
    return open_window(Study.new("equations"))


def test_a_system_is_typed_from_nothing(new):
    type_into(new, new.form.field("variables").line, "z = -1, 1")
    type_into(new, new.form.field("equations.0").line, "x^2 + y^2 = 1")
    assert new.status.answer.text() == "The solutions fill a surface"
    type_into(new, new.form.field("equations").line, "z = x*y")
    assert new.status.answer.text() == "1 loop, proved complete"
    assert not new.viewport.camera.flat


def test_any_two_or_three_variables_are_the_axes(open_window):
    window = open_window("bratu")
    choose(window, window.form.field("axes.1").choices, "u1")
    assert window.viewport.picture.frame.scene.axes == ["lam", "u1"]
    assert window.viewport.camera.flat
    choose(window, window.form.field("axes").choices, "u3")
    assert window.viewport.picture.frame.scene.axes == ["lam", "u1", "u3"]
    assert not window.viewport.camera.flat
    click(window.form.field("axes.0").remove)
    settle(window)
    assert window.viewport.picture.frame.scene.axes == ["u1", "u3"]


def test_axes_of_very_different_size_both_fill_the_view_and_can_be_clicked(new):
    new.session.edit(
        {"equations": ["(x/1000)^2 + (1000*y)^2 = 1"], "variables": {"x": [-2e3, 2e3], "y": [-2e-3, 2e-3]}}
    )
    settle(new)
    width, height = abs(pixel_of(new, (1000, 1e-3)) - pixel_of(new, (0, 0)))
    assert width > new.viewport.width() / 6
    assert height > new.viewport.height() / 6
    click(new.viewport, pixel_of(new, (600, -8e-4)))
    assert list(new.session.cursor.values.values()) == pytest.approx([600, -8e-4], rel=0.03)


def test_what_is_in_use_or_unknown_is_refused_at_its_field(new):
    before = new.session.study
    click(new.form.field("variables.x").remove)
    assert "cannot be removed" in new.form.note.words.text()
    type_into(new, new.form.field("equations").line, "w = 1")
    assert "'w'" in new.form.field("equations").error
    assert new.session.study is before


def test_a_homotopy_is_set_up_by_pointer(new):
    type_into(new, new.form.field("equations").line, "y = 1")
    choose(new, new.form.field("start").choices, "x")
    type_into(new, new.form.field("start.x").line, "1.5")
    choose(new, new.form.field("mode").choices, "Solve by homotopy")
    [row] = new.tables.views["Solutions"].rows.table.rows
    assert row.cells == ("The guess", pytest.approx(1.324717957244746), pytest.approx(1))


def test_a_refused_equation_applies_once_its_parameter_is_added(new):
    type_into(new, new.form.field("equations.0").line, "x^2 + y^2 = r^2")
    type_into(new, new.form.field("parameters").line, "r = 1")
    settle(new)
    assert new.session.shown.result.branches[0].length == pytest.approx(6.283185307)
