"""The manual in the window, and the bar that greets a newcomer."""

from PySide6.QtCore import QUrl
from PySide6.QtGui import QTextDocument

from locuslab.gui.dialogs.manual import ROOT, page_html
from locuslab.host import registry
from locuslab.study import examples
from support.pointer import click, run, until


def test_help_opens_the_problem_types_page_whose_links_and_pictures_work(pair):
    run(pair, pair.commands.manual_page)
    page = pair.manual.page
    assert page.toPlainText().startswith("Surface pairs")
    assert page.document().resource(QTextDocument.ResourceType.ImageResource, QUrl("images/surfaces.png")).width() > 500
    page.anchorClicked.emit(QUrl("#exports"))
    assert page.verticalScrollBar().value() > 0
    click(pair.manual.contents)
    page.anchorClicked.emit(QUrl("docs/forces.md"))
    page.anchorClicked.emit(QUrl("linkages.md#tools"))
    assert page.toPlainText().startswith("Planar linkages")
    click(pair.manual.back)
    assert page.toPlainText().startswith("Forces")


def test_html_in_a_page_stays_text():
    assert "<script" not in page_html("<script>x</script> and <img src='http://example.org/a.png'>")


def test_every_bundled_type_has_its_page_and_its_invitation_an_example():
    problems = registry().problems.values()
    assert all((ROOT / "docs" / problem.manual).is_file() for problem in problems)
    assert {problem.invitation[1] for problem in problems if problem.invitation} < {*examples()}


def test_a_newcomers_choice_opens_a_playing_example_and_puts_the_bar_away(pair):
    run(pair, pair.commands.welcome)
    assert len(pair.welcome.buttons) == 6
    click(pair.welcome.buttons["Analyse a linkage"])
    until(lambda: pair.session.study.type == "linkage" and pair.session.playing)
    assert not pair.welcome.isVisible()


def test_a_closed_manual_is_not_laid_out_for_a_new_theme_and_opens_in_it(open_window):
    window = open_window("double-rocker")
    window.show_manual("how-to.md")
    window.manual.close()
    window.choose_theme("dark")
    assert window.manual is None
    window.show_manual("how-to.md")
    assert window.theme.accent in window.manual.page.document().defaultStyleSheet()
    window.choose_theme("light")
    assert window.theme.accent in window.manual.page.document().defaultStyleSheet()
