"""The manual, in a window of its own. It is read from the files that come with LocusLab, and needs no network."""

import itertools
import re
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QLineEdit, QTextBrowser, QVBoxLayout, QWidget

import locuslab
from locuslab.errors import StudyError
from locuslab.reading import read_text

from ..widgets.controls import IconButton, screen_area, strip
from ..widgets.theme import Theme

_PACKAGES = Path(locuslab.__file__).parents[1]
_INSTALLED = _PACKAGES / "locuslab_manual"
ROOT = _INSTALLED if (_INSTALLED / "docs").is_dir() else _PACKAGES.parent
"""The folder of README.md and docs: in an installed wheel, or else in the clone."""

_WIDTH, _WIDEST_PICTURE = 920, 840
_STYLE = """
    a {{ color: {0.accent}; text-decoration: none; }} h2 {{ margin-top: 22px; }}
    pre {{ background-color: {0.panel}; white-space: pre-wrap; }}
    th {{ background-color: {0.panel}; text-align: left; }}
    table {{ border-collapse: collapse; }} th, td {{ border: 1px solid {0.line}; padding: 5px; }}
"""


def page_html(text: str) -> str:
    """Return a Markdown page as HTML in which each heading has the anchor that links use. HTML in it stays text."""
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = markdown.parse(text)
    for opening, words in itertools.pairwise(tokens):
        if opening.type == "heading_open":
            opening.attrSet("id", re.sub(r"[^\w -]", "", words.content.lower()).replace(" ", "-"))
    return str(markdown.renderer.render(tokens, markdown.options, {}))


class _Browser(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        path = Path(self.source().resolved(QUrl(name)).toLocalFile())
        if kind == QTextDocument.ResourceType.ImageResource:
            picture, ratio = QImage(str(path)), self.devicePixelRatioF()
            if picture.width() > _WIDEST_PICTURE:
                picture = picture.scaledToWidth(
                    round(_WIDEST_PICTURE * ratio), Qt.TransformationMode.SmoothTransformation
                )
                picture.setDevicePixelRatio(ratio)
            return picture
        try:
            return page_html(read_text(path))
        except StudyError as error:
            return page_html(f"This page {error.cause}.")

    def doSetSource(self, name: QUrl | str, type: Any = None) -> None:
        super().doSetSource(self.source().resolved(QUrl(name)), QTextDocument.ResourceType.HtmlResource)


class Manual(QDialog):
    """A browser for the manual's pages, with Back, Contents and Find."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("LocusLab Manual")
        self.page, self.finder = _Browser(openLinks=False), QLineEdit(placeholderText="Find in this page")
        self.page.setAccessibleName("The manual")
        self.page.document().setDocumentMargin(24)
        self.page.anchorClicked.connect(self._follow)
        self.finder.setAccessibleName("Find in this page")
        self.finder.returnPressed.connect(self._find)
        self.back = IconButton("arrow-left", "Back", self.page.backward)
        self.back.setEnabled(False)
        self.page.backwardAvailable.connect(self.back.setEnabled)
        self.contents = IconButton(
            "table-of-contents", "Contents", lambda: self.open_page(ROOT / "README.md", "manual")
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(strip(self.back, self.contents, None, self.finder))
        layout.addWidget(self.page)
        self.resize(_WIDTH, min(800, screen_area(self).height() - 80))

    def set_theme(self, theme: Theme) -> None:
        self.page.document().setDefaultStyleSheet(_STYLE.format(theme))
        if not self.page.source().isEmpty():
            self.page.reload()

    def open_page(self, file: Path | str, anchor: str = "") -> None:
        """Show a file, or a page of the manual by its name, at one of its headings."""
        url = QUrl.fromLocalFile(ROOT / "docs" / file)
        if anchor:
            url.setFragment(anchor)
        self.page.setSource(url)
        self.show()
        self.raise_()

    def _follow(self, link: QUrl) -> None:
        if link.scheme() in ("http", "https"):
            QDesktopServices.openUrl(link)
        elif link.isRelative():
            self.page.setSource(link)

    def _find(self) -> None:
        if not self.page.find(self.finder.text()):
            self.page.moveCursor(self.page.textCursor().MoveOperation.Start)
            self.page.find(self.finder.text())
