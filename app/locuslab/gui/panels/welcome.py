"""The bar that offers a newcomer what they came to do, over the live example."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame, QGridLayout, QPushButton, QSizePolicy

from locuslab.host import registry

from ..widgets.controls import IconButton, label, literal, styled

_COLUMNS = 3


class Welcome(QFrame):
    """It has a button for each problem type's invitation, and one that opens a file."""

    def __init__(self, open_example: Callable[[str], object], open_file: Callable[[], object]) -> None:
        super().__init__()
        styled(self, "strip").setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        invitations = sorted(tuple(each.invitation) for each in registry().problems.values() if each.invitation)
        offers = {words: partial(open_example, example) for words, example in invitations}
        layout = QGridLayout(self)
        layout.setContentsMargins(10, 6, 4, 10)
        layout.addWidget(label("What would you like to do?", "heading"), 0, 0, 1, _COLUMNS)
        self.closer = IconButton("close", "Hide this. The Help menu shows it again.", self.hide)
        layout.addWidget(self.closer, 0, _COLUMNS)
        self.buttons: dict[str, QPushButton] = {}
        for number, (words, act) in enumerate([*offers.items(), ("Open a file…", open_file)]):
            button = self.buttons[words] = QPushButton(literal(words))
            button.clicked.connect(lambda *, act=act: act())
            layout.addWidget(button, 1 + number // _COLUMNS, number % _COLUMNS)
