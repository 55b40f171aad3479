"""The lines in which a setting with its range, or a condition on a score, is chosen."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Generic, NamedTuple, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QToolButton, QVBoxLayout, QWidget

from locuslab.errors import PluginError, StudyError
from locuslab.explore.designs import Span
from locuslab.explore.scores import RELATIONS, Condition, Score, scores_of
from locuslab.plugin import Number, capitalised, with_full_stop
from locuslab.study import Study

from ..widgets.controls import Choices, IconButton, label, styled
from .numbers import Variable, variables_of


class Offer(NamedTuple):
    """What the open study lets the user choose from."""

    study: Study
    variables: Mapping[str, Variable]
    scores: Mapping[str, Score]

    @classmethod
    def of(cls, study: Study) -> "Offer":
        """A study that is too incomplete to say has nothing to offer. Solving it says why."""
        variables, scores = [], {}
        with suppress(StudyError, PluginError):
            variables = variables_of(study)
            scores = scores_of(study)
        return cls(study, {each.path: each for each in variables}, scores)


def in_words(error: BaseException, offer: Offer) -> str:
    """Return an error as a sentence, with a setting under the name that the user chose it by."""
    if not isinstance(error, StudyError):
        return f"{str(error).rstrip('.')}."
    name = offer.variables[error.key].label if error.key in offer.variables else error.key
    return capitalised(with_full_stop(f"{name}: {error.cause}" if name else error.cause))


class Picker(Choices):
    """A drop-down list of labelled keys, which keeps its choice when the list is renewed."""

    def __init__(self, name: str, labels: Mapping[str, str] | None = None, letters: int = 8) -> None:
        super().__init__(name)
        if labels is None:
            self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            self.setMinimumContentsLength(letters)
        self._labels: Mapping[str, str] = {}
        self.renew(labels or {})

    def renew(self, labels: Mapping[str, str], preferred: Sequence[str] = ()) -> bool:
        """Offer these labels by their keys. Return whether the choice was lost, and a `preferred` one taken."""
        key = self.key
        if list(labels.items()) != list(self._labels.items()):
            self._labels = labels
            self.clear()
            for each, words in labels.items():
                self.addItem(words, each)
            self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        self.setCurrentIndex(self.findData(next((each for each in (key, *preferred, *labels) if each in labels), None)))
        return self.key != key

    @property
    def key(self) -> str | None:
        return self.currentData()


class NumberLine(QLineEdit):
    """A short field for a number, which may be a formula or have a unit."""

    def __init__(self, name: str, text: str = "") -> None:
        super().__init__(text)
        self.setAccessibleName(name)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 6) + 14)

    def show_value(self, value: float) -> None:
        self.setText(f"{value:.6g}")
        self.setCursorPosition(0)

    def value(self, study: Study, owner: str, unit: str = "", whole: bool = False) -> float:
        """Read the number. Raises `StudyError`, which names the field and its `owner`."""
        number = Number(0, unit=unit, whole=whole)
        try:
            if not self.text().strip():
                raise StudyError("type a number")
            return float(study.read(number, number.from_text(self.text())))
        except StudyError as error:
            raise StudyError(error.cause, f"{owner}, {self.accessibleName().lower()}") from None


class Line(QWidget):
    """Some controls side by side."""

    changed = Signal()

    def lay_out(self, *widgets: QWidget, stretched: QWidget) -> None:
        self.box = QHBoxLayout(self)
        self.box.setContentsMargins(0, 0, 0, 0)
        self.box.setSpacing(4)
        for widget in widgets:
            self.box.addWidget(widget, int(widget is stretched))
            if isinstance(widget, QLineEdit):
                widget.editingFinished.connect(lambda line=widget: self._typed(line))
            elif isinstance(widget, QComboBox):
                widget.activated.connect(self.changed)

    def _typed(self, line: QLineEdit) -> None:
        if line.isModified():
            line.setModified(False)
            self.changed.emit()

    def renew(self, offer: Offer, taken: Sequence[str | None] = ()) -> None:
        """Offer the open study's choices. If the line's own is gone, it takes one that is not `taken`."""
        raise NotImplementedError

    @property
    def key(self) -> str | None:
        """What it is about: a setting's path or a score's name."""
        raise NotImplementedError


class SpanLine(Line):
    """A setting, and the two ends of its range."""

    def __init__(self, name: str = "Setting", wide: bool = False) -> None:
        super().__init__()
        self._wide, self.setting = wide, Picker(name)
        self.low, self.high, self.unit, self.to = (
            NumberLine("From"),
            NumberLine("To"),
            label(role="faint"),
            label("to", "faint"),
        )
        self.unit.setMinimumWidth(24)
        self.setting.activated.connect(self.propose)
        self.lay_out(self.setting, self.low, self.to, self.high, self.unit, stretched=self.setting)

    @property
    def key(self) -> str | None:
        return self.setting.key

    @property
    def variable(self) -> Variable:
        """The chosen setting. Raises `StudyError` if the study has none."""
        if self.key is None:
            raise StudyError("the study has no number to vary; give one a name, under Parameters")
        return self._offer.variables[self.key]

    def renew(self, offer: Offer, taken: Sequence[str | None] = ()) -> None:
        self._offer, free = offer, [path for path in offer.variables if path not in taken]
        if self.setting.renew({path: each.label for path, each in offer.variables.items()}, free):
            self.propose()
        self.unit.setText(self.variable.unit if self.key else "")

    def propose(self) -> None:
        """Fill in a range for the chosen setting."""
        if self.key:
            for line, end in zip((self.low, self.high), self.variable.span(self._wide)):
                line.show_value(end)
            self.unit.setText(self.variable.unit)

    def number(self, line: NumberLine) -> float:
        """Read one of the fields in the setting's unit. Raises `StudyError`."""
        return line.value(self._offer.study, self.variable.label, self.variable.setting.unit)

    def span(self) -> Span:
        """Raises `StudyError`."""
        return Span(self.variable.path, self.number(self.low), self.number(self.high))


class ConditionLine(Line):
    """A score, a relation and a value."""

    def __init__(self, relations: Mapping[str, str] = RELATIONS) -> None:
        super().__init__()
        self.score, self.relation = Picker("Figure"), Picker("Relation", relations)
        self.value, self.unit = NumberLine("Value"), label(role="faint")
        self.unit.setMinimumWidth(24)
        self.lay_out(self.score, self.relation, self.value, self.unit, stretched=self.score)
        self.changed.connect(self._show)

    @property
    def key(self) -> str | None:
        return self.score.key

    def renew(self, offer: Offer, taken: Sequence[str | None] = ()) -> None:
        self._offer, free = offer, [name for name in offer.scores if name not in taken]
        self.score.renew({name: each.merit.label for name, each in offer.scores.items()}, free)
        self._show()

    def _show(self) -> None:
        has_value = self.relation.key in RELATIONS
        self.value.setVisible(has_value)
        self.unit.setText(self._offer.scores[self.key].unit if self.key and has_value else "")

    def condition(self) -> Condition:
        """Raises `StudyError`."""
        if self.key is None or self.relation.key is None:
            raise StudyError("the study has no figure to judge by; add a measure")
        score, relation = self._offer.scores[self.key], self.relation.key
        value = self.value.value(self._offer.study, score.merit.label, score.unit) if relation in RELATIONS else 0.0
        return Condition(self.key, relation, value)


_Line = TypeVar("_Line", bound=Line)


class Lines(QWidget, Generic[_Line]):
    """A heading with lines below it, which the user adds and removes."""

    def __init__(self, heading: str, adding: str, make: Callable[[], _Line], least: int = 0) -> None:
        super().__init__()
        self.lines: list[_Line] = []
        self._make, self._least = make, least
        self._offer: Offer | None = None
        self.adder = styled(QToolButton(), "chip")
        self.adder.setText(adding)
        self.adder.clicked.connect(self.add)
        top, self._column = QHBoxLayout(), QVBoxLayout(self)
        top.addWidget(label(heading, "heading"), 1)
        top.addWidget(self.adder)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(3)
        self._column.addLayout(top)

    def renew(self, offer: Offer) -> None:
        self._offer = offer
        for line in self.lines:
            line.renew(offer, [each.key for each in self.lines])
        while len(self.lines) < self._least:
            self.add()

    def add(self) -> None:
        assert self._offer
        line = self._make()
        line.box.addWidget(IconButton("close", "Remove this line", lambda: self.remove(line)))
        self._column.addWidget(line)
        line.renew(self._offer, [each.key for each in self.lines])
        self.lines.append(line)

    def remove(self, line: _Line) -> None:
        self.lines.remove(line)
        line.hide()
        line.deleteLater()
