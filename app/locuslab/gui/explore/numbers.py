"""The numbers of a study that can be varied, with ranges to propose for them. It needs no Qt."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from locuslab.host import blaming
from locuslab.plugin import LENGTH, Group, Number, Setting, Vector, unit_text, with_unit
from locuslab.plugin.settings.lists import Several
from locuslab.plugin.settings.single import DEGREES
from locuslab.study import Study

from ..state.form_entries import PARAMETERS, form_entries, is_grid, name_of

_MOST = 600


class Variable(NamedTuple):
    """A setting that is a number."""

    path: str
    label: str
    unit: str
    setting: Number
    value: float
    size: float
    """The study's largest length."""

    @property
    def heading(self) -> str:
        return with_unit(self.label, self.unit)

    def span(self, wide: bool) -> tuple[float, float]:
        """Propose a range: a `wide` one for a map, or else one round the value."""
        number, value = self.setting, self.value
        if number.unit == DEGREES:
            ends = (value - 45, value + 45) if not wide else number.slider or (value - 90, value + 90)
        elif number.unit == LENGTH and not number.positive:
            ends = value - self.size * (1 if wide else 0.2), value + self.size * (1 if wide else 0.2)
        elif number.unit == LENGTH and wide:
            ends = value / 10, max(2 * value, 1.6 * self.size)
        else:
            ends = (min(value / 2.5, value * 2.5), max(value / 2.5, value * 2.5)) if value else (-1, 1)
        return max(float(f"{ends[0]:.2g}"), number.low), min(float(f"{ends[1]:.2g}"), number.high)


def _within(study: Study, path: str, setting: Setting, label: str) -> Iterator[tuple[str, str]]:
    """Yield the path and the label of each number in a grid."""
    _, stored, value = study.lookup(path)
    if isinstance(setting, Number):
        yield path, label
    elif value is not None and isinstance(setting, Several | Vector | Group):
        keys = (
            setting.keys(stored)
            if isinstance(setting, Several)
            else setting.names
            if isinstance(setting, Vector)
            else setting.members(stored)
        )
        for key in keys:
            index, part = setting.part(stored, key)
            own = stored[index] if isinstance(index, int) else None
            words = own.get("name", int(key) + 1) if isinstance(own, dict) else int(key) + 1 if key.isdigit() else key
            yield from _within(study, f"{path}.{key}", part, f"{label} {words}")


def _only_shown(setting: Number) -> bool:
    """Tell whether a number changes no design, as a count of dots or a tolerance does not."""
    return setting.purpose == "tolerance" or (setting.purpose == "view" and setting.whole)


def variables_of(study: Study) -> list[Variable]:
    """List a study's numbers: its parameters, then those that have sliders, and last those in grids."""
    entries = sorted(form_entries(study), key=lambda entry: (entry.section != PARAMETERS, is_grid(entry.setting)))
    found: list[tuple[str, str, str]] = []
    for entry in (entry for entry in entries if not entry.switch and len(found) < _MOST):
        if isinstance(entry.setting, Number):
            found.append((entry.path, name_of(study, entry.path), entry.section))
        elif is_grid(entry.setting):
            found += (
                (*pair, entry.section)
                for pair in _within(study, entry.path, entry.setting, entry.label or entry.section)
            )
    with blaming(study.problem):
        locked = study.problem.locked(study.settings)
    repeats, variables = Counter(name for _, name, _ in found), []
    for path, name, section in found[:_MOST]:
        setting, _, value = study.lookup(path)
        if isinstance(setting, Number) and value is not None and path not in locked and not _only_shown(setting):
            is_part = repeats[name] > 1 or isinstance(study.lookup(path.partition(".")[0])[0], Group)
            words = f"{section}: {name[:1].lower()}{name[1:]}" if is_part else name
            variables.append(
                Variable(path, words, unit_text(setting.unit, study.length_unit), setting, float(value), 1.0)
            )
    size = max((abs(each.value) for each in variables if each.setting.unit == LENGTH), default=0.0) or 1.0
    return [each._replace(size=size) for each in variables]
