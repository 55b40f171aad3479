"""Single settings. One declaration gives the validation, the form, `--set`, saving and the help.

A setting has a *stored* value, which is what the study's file says (a number may be a formula there),
and a value, which is what the plugin reads.
"""

import math
import numbers
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, Literal

from locuslab.engine import ANGLE, LENGTH
from locuslab.errors import StudyError, excerpt, suggestion
from locuslab.formulas import Definitions, Evaluated, Expression, decimal_points, parse
from locuslab.mechanics.conversion import conversion, is_unit

from .values import Values

DEGREES = "°"
LARGEST = 1e100  # so that squares and cubes stay finite

_PLAIN_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
# An amount before a unit: a mixed number, a number or a fraction, or a product that is set off by a space.
_AMOUNT = rf"[0-9]+ [0-9]+/[0-9]+|{_PLAIN_NUMBER.pattern}(?:/[0-9]+)?(?![eE][-+]?[0-9])|-?[\w.*/^()]*[\w)](?= )"
_WITH_UNIT = re.compile(rf"\s*({_AMOUNT})\s*([^\s\d.+*/^(#-][^+(#-]*?)\s*(?:#.*)?")


def _cannot_nest(table: Mapping[str, Any], accepts: Callable[[Any], bool]) -> Any:
    raise StudyError("only a study can hold another")


@dataclass
class Reading:
    """What `Setting.read` may use of the study round it, and where it reports warnings."""

    parameters: Mapping[str, float]
    """The values of the study's `[parameters]`, which formulas may name."""
    warnings: list[tuple[str, str]] = field(default_factory=list)  # a key and a sentence
    settings: Values = field(default_factory=lambda: Values({}))
    """The values of the study's other settings. Only a `dependent` setting gets them."""
    folder: Path | None = None
    """The folder of the study's file, from which relative paths start."""
    nested: Callable[[Mapping[str, Any], Callable[[Any], bool]], Any] = _cannot_nest
    """A function that reads a table as a study, given a test of which problem types are accepted."""

    definitions: Definitions = ()
    """The study's `[definitions]`, which formulas may use: each name, with any arguments, and its formula."""
    length_unit: str = ""
    """The study's unit of length, to which a length that is typed with a unit is converted."""
    measures: Definitions = ()
    """The study's `[measures]`: each name with its formula."""

    def read(self, setting: "Setting", stored: Any, key: str) -> Any:
        """Read the part of a larger setting that is at `key`, and name that key in its errors and warnings."""
        warned = len(self.warnings)
        try:
            value = setting.resolved(self.settings).read(stored, self)
        except StudyError as error:
            raise error.under(key) from None
        for index in range(warned, len(self.warnings)):
            inner, sentence = self.warnings[index]
            self.warnings[index] = f"{key}.{inner}" if inner else key, sentence
        return value


@dataclass(frozen=True)
class Setting:
    """One key of a study. One declaration gives its validation, its row in the form, `--set`, saving and its help.

    A setting has a *stored* value, which is what the study's file says (a number may be a formula there), and a value,
    which is what the plugin reads. A new kind of setting overrides `read`, and whatever else its stored form needs.
    """

    default: Any
    """The stored value in a new study, and in a file that leaves the key out."""
    _: KW_ONLY
    label: str = ""
    """The setting's name in the form. By default it is made from the key."""
    help: str = ""
    """A sentence or two for the tooltip and the Help page."""
    section: str = ""
    """The heading under which the form shows the setting."""
    required: bool = False
    """Whether a file must state the setting."""
    optional: bool = False
    """Whether the setting reads as None, and not as its default, when a file leaves it out."""
    shown: bool | Callable[[Values], bool] = True
    """Whether the form shows the setting, or a function that decides that from the study's settings."""
    purpose: Literal["shape", "tolerance", "view"] = "shape"
    """What the setting affects.

    Within a nested study, the form leaves out the "view" settings and lets only the "shape" settings be overridden.
    """

    seldom_used: bool = False
    """Whether few users need the setting. The form folds a section that has only such settings, until one is stated."""

    @property
    def dependent(self) -> bool:
        """Whether reading this setting needs the study's others.

        It is then read after them and after the dependent ones that are declared before it, and whenever they change.
        """
        return False

    def resolved(self, p: Values) -> "Setting":
        """Return the setting that a `dependent` one stands for in the settings `p`, such as a number in a unit."""
        return self

    def tidy(self, stored: Any) -> Any:
        """Return a private copy of a stored value, with built-in words in their proper letter case."""
        return stored

    def read(self, stored: Any, reading: Reading) -> Any:
        """Return the value that the plugin gets for a stored value. Raises `StudyError` if that is not valid."""
        raise NotImplementedError

    def from_text(self, text: str) -> Any:
        """Return the stored value that typed text means, for the form and for `--set`."""
        return text

    def to_text(self, stored: Any) -> str:
        """Return a stored value as the user would type it."""
        return f"{stored:.8g}" if isinstance(stored, float) else str(stored)

    def part(self, stored: Any, key: str) -> tuple[Any, "Setting"]:
        """Return the index in `stored` of the part named `key`, and that part's setting.

        Raises `StudyError` if there is none.
        """
        raise StudyError("there is no such part", key)

    def replaced(self, stored: Any, path: Sequence[str], value: Any) -> Any:
        """Return a copy of `stored` in which the part at `path` is `value`. An empty path replaces the whole."""
        if path:
            raise StudyError("there is no such part", path[0])
        return self.tidy(value)


@dataclass(frozen=True)
class Number(Setting):
    """A number from `low` to `high`, read as a float. The study may state it as a formula, or with a unit."""

    low: float = -math.inf
    high: float = math.inf
    _: KW_ONLY
    unit: str = ""
    """The unit that the form shows beside the number. `LENGTH` stands for the study's own unit of length."""
    positive: bool = False
    """Whether zero and negative numbers are refused."""
    whole: bool = False
    """Whether fractions are refused."""
    slider: tuple[float, float] | None = None
    """The slider's ends. By default they are `low` and `high`, or else they follow the value."""

    def tidy(self, stored: Any) -> Any:
        if type(stored) in (float, int, bool) or not isinstance(stored, numbers.Real):
            return stored
        return int(stored) if isinstance(stored, numbers.Integral) else float(stored)

    def read(self, stored: Any, reading: Reading) -> float:
        if type(stored) is str:
            value = self._evaluate(stored, reading)
        elif type(stored) in (float, int):
            value = stored
        else:
            raise StudyError(f"must be a number or a formula in quotes, not {excerpt(stored)}")
        if not abs(value) <= LARGEST:
            raise StudyError(f"must be a finite number no larger than {LARGEST:g}, not {_quoted(stored, value)}")
        if self.positive and value < 1 / LARGEST:
            least = "positive" if value <= 0 else f"at least {1 / LARGEST:g}"
            raise StudyError(f"must be {least}, not {_quoted(stored, value)}")
        if not self.low <= value <= self.high:
            bound = f"at least {self.low:g}" if value < self.low else f"at most {self.high:g}"
            raise StudyError(f"must be {bound}, not {_quoted(stored, value)}")
        if self.whole and value % 1:
            raise StudyError(f"must be a whole number, not {_quoted(stored, value)}")
        return value if isinstance(value, float) else float(value)

    def _evaluate(self, text: str, reading: Reading) -> float:
        formula = self._converted(text, reading)
        parsed = parse(formula, False, reading.definitions)
        value = Evaluated.of(Expression.bind(parsed, (), reading.parameters))
        angular = parsed.functions & {"asin", "acos", "atan", "atan2"} or {"pi", "π"} & {*map(str.lower, parsed.names)}
        if self.unit == DEGREES and angular and 0 < abs(value) <= 2 * math.pi and "180" not in text and formula == text:
            sentence = f"is in degrees, so {excerpt(text)} is {value:.4g}°; as radians it would be "
            reading.warnings.append(("", f"{sentence}{math.degrees(value):.4g}°."))
        return value

    def _converted(self, text: str, reading: Reading) -> str:
        """Return a number with a unit as a formula in the setting's own unit, and any other text as it is."""
        if not (match := _WITH_UNIT.fullmatch(text)):
            return text
        number, stated = match[1].replace(" ", " + "), match[2]
        own_names = {*reading.parameters, *(head for head, _ in reading.definitions)}
        wanted = self.unit.replace(LENGTH, reading.length_unit or "?").replace(ANGLE, "rad")
        if taken := own_names.intersection(re.findall(r"\w+", stated)):
            if f" {stated}" in text and conversion(stated, wanted):
                sentence = f"is {excerpt(text)}, in which {min(taken)} is the study's own name and not a unit."
                reading.warnings.append(("", sentence))
            return text
        if factor := 1 if stated == wanted else conversion(stated, wanted):
            return number if factor == 1 else f"({number})*{factor!r}"
        if not is_unit(stated):
            return text
        if "?" in wanted:
            raise StudyError(f"{excerpt(text)} has a unit, so the study needs a length unit to convert it to")
        if not wanted:  # it is more likely a parameter that is yet to be made
            return text
        raise StudyError(f"{excerpt(stated)} cannot be converted to {wanted}", span=match.span(2))

    def from_text(self, text: str) -> Any:
        text = decimal_points(text.strip().replace("−", "-"))
        if self.unit == DEGREES:
            text = text.removesuffix(DEGREES).strip()
        if not _PLAIN_NUMBER.fullmatch(text):
            return text
        return int(text) if text.lstrip("+-").isdigit() and len(text) < 16 else float(text)


def _quoted(stored: Any, value: float) -> str:
    return f"{excerpt(stored)}, which is {value:g}" if isinstance(stored, str) else excerpt(stored)


@dataclass(frozen=True, kw_only=True)
class Length(Number):
    """A positive length, in the study's `length_unit`."""

    unit: str = LENGTH
    positive: bool = True


@dataclass(frozen=True, kw_only=True)
class Coordinate(Number):
    """A signed distance, in the study's `length_unit`."""

    unit: str = LENGTH


@dataclass(frozen=True, kw_only=True)
class Angle(Number):
    """An angle in degrees, both in the study and as the plugin reads it."""

    unit: str = DEGREES
    slider: tuple[float, float] | None = (-180, 180)


@dataclass(frozen=True)
class Choice(Setting):
    """One of the lower-case words in `options`. The form shows `labels` in their place, if there are any."""

    options: Sequence[str]
    _: KW_ONLY
    labels: Sequence[str] = ()

    def tidy(self, stored: Any) -> Any:
        word = stored.strip().lower() if isinstance(stored, str) else None
        return word if word in self.options else stored

    def read(self, stored: Any, reading: Reading) -> str:
        if not isinstance(stored, str) or stored not in self.options:
            word = stored if isinstance(stored, str) else ""
            raise StudyError(f"{excerpt(stored)} is not a choice{suggestion(word, self.options)}")
        return stored


@dataclass(frozen=True)
class Flag(Setting):
    """A switch, read as True or False."""

    def read(self, stored: Any, reading: Reading) -> bool:
        if not isinstance(stored, bool):
            raise StudyError(f"must be true or false, not {excerpt(stored)}")
        return stored

    def tidy(self, stored: Any) -> Any:
        return {"true": True, "false": False}.get(stored.strip().lower(), stored) if isinstance(stored, str) else stored


@dataclass(frozen=True)
class Text(Setting):
    """Any text of up to `longest` characters."""

    longest: int = 200

    def read(self, stored: Any, reading: Reading) -> str:
        if not isinstance(stored, str):
            raise StudyError(f"must be text in quotes, not {excerpt(stored)}")
        if len(stored) > self.longest:
            raise StudyError(f"has {len(stored):,} characters, and the limit is {self.longest:,}")
        if re.search("[\ud800-\udfff]", stored):
            raise StudyError("holds bytes that are not text")
        return stored


@dataclass(frozen=True)
class Formula(Setting):
    """A formula of the user's, read as an `Expression`."""

    variables: Sequence[str] | Callable[[Values], Sequence[str]]
    """The names of the formula's variables, or a function that gives them from the study's other settings."""
    equation: bool = False
    """Whether the formula may have the form "a = b", which means a - b."""
    declared_in: str = field(default="", kw_only=True)
    """The key of a `Named` setting in which users declare the variables, so that the form can offer to add some."""

    @property
    def dependent(self) -> bool:
        return callable(self.variables)

    def text_of(self, stored: Any) -> str:
        """Return a stored formula's text. Raises `StudyError` if it is neither text nor a number."""
        if type(stored) is not str and not (type(stored) in (int, float) and abs(stored) <= LARGEST):
            raise StudyError(f"must be a formula in quotes, not {excerpt(stored)}")
        return str(stored)

    def read(self, stored: Any, reading: Reading) -> Expression:
        variables = self.variables(reading.settings) if callable(self.variables) else self.variables
        parsed = parse(self.text_of(stored), self.equation, reading.definitions)
        return Expression.bind(parsed, variables, reading.parameters)

    def from_text(self, text: str) -> str:
        return decimal_points(text.strip())
