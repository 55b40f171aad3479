"""The plots and the camera that the user chose for one study, as its `[view]` stores them. It needs no Qt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from locuslab.plugin import Figure, Plot
from locuslab.plugin.problem.measure_views import MEASURES
from locuslab.plugin.view.plots import SOLVER_GROUP
from locuslab.study import Study
from locuslab.study.common import common_settings
from locuslab.study.presentation import Presentation

USUAL_PLOTS = 3
_MEASURES_PLOTTED = 2


class PlotChoice(NamedTuple):
    """What the user chose in one plot's dock. Whatever is left empty is the problem type's choice."""

    x: str = ""
    y: tuple[str, ...] = ()
    figure: str = ""
    closed: bool = False
    log_x: bool | None = None
    log_y: bool | None = None
    equal_scales: bool | None = None
    x_range: tuple[float, float] | None = None
    """The ends of the axis, if the user has zoomed. On a logarithmic axis they are powers of ten."""
    y_range: tuple[float, float] | None = None

    @property
    def unzoomed(self) -> "PlotChoice":
        """The same choice with fitted ranges."""
        return self._replace(x_range=None, y_range=None)


class CameraChoice(NamedTuple):
    """How the user turned the view. Unless it has a `centre` and a `height` in the scene's units, it is fitted."""

    flat: bool = False
    perspective: bool = False
    azimuth: float = 0.0
    elevation: float = 0.0
    centre: tuple[float, ...] | None = None
    height: float | None = None


@dataclass(frozen=True)
class StudyView:
    """All the choices. `plots` has those of each dock by its number."""

    plots: Mapping[int, PlotChoice] = field(default_factory=dict)
    camera: CameraChoice | None = None

    @classmethod
    def of(cls, study: Study) -> "StudyView":
        """Return the view that a study stores."""
        if "view" not in common_settings(study.problem):
            return cls()
        view = study.lookup("view")[2]
        plots = {number: PlotChoice(**vars(each)) for number, each in enumerate(view.plots)}
        return cls(_stated(plots), view.camera and CameraChoice(**vars(view.camera)))

    def stored_in(self, study: Study) -> Study:
        """Return a study that stores this view."""
        if "view" not in common_settings(study.problem) or self == self.of(study):
            return study
        plots = [_table(self.plot(number)) for number in range(max(self.plots, default=-1) + 1)]
        table = {"plots": plots} if plots else {}
        return study.replace({"view": table | ({"camera": _table(self.camera)} if self.camera else {}) or None})

    def plot(self, number: int) -> PlotChoice:
        """Return the choice in a dock, which is empty if the user made none."""
        return self.plots.get(number, PlotChoice())

    def with_plot(self, number: int, choice: PlotChoice) -> "StudyView":
        """Return the view with another choice in one dock."""
        return replace(self, plots=_stated({**self.plots, number: choice}))

    def renamed(self, names: Mapping[str, str]) -> "StudyView":
        """Return the view with its plots following parts that have new names, as "B.x" follows B."""

        def follow(quantity: str) -> str:
            part, dot, rest = quantity.partition(".")
            return names.get(part, part) + dot + rest

        plots = {
            number: each._replace(x=follow(each.x), y=tuple(map(follow, each.y))) for number, each in self.plots.items()
        }
        return replace(self, plots=plots)

    @property
    def worth_saving(self) -> Mapping[int, PlotChoice]:
        """What counts as an unsaved change: the plots, but not a zoom or the camera."""
        return _stated({number: each.unzoomed for number, each in self.plots.items()})


def _stated(plots: Mapping[int, PlotChoice]) -> dict[int, PlotChoice]:
    return {number: choice for number, choice in plots.items() if choice != PlotChoice()}


def _table(choice: Any) -> Any:
    return {key: value for key, value in choice._asdict().items() if value != choice._field_defaults[key]}


def default_plots(shown: Presentation) -> list[Plot | Figure]:
    """Return what the docks show until the user chooses: the newest measures, and then the problem type's plots.

    A plot of residuals is left out, unless it compares the methods.
    """
    own = [plot for plot in shown.plots if plot.rivals or shown.quantities[plot.y[0]].group != SOLVER_GROUP]
    measures = [name for name, quantity in shown.quantities.items() if quantity.group == MEASURES]
    across = usual_across(shown)
    plots = [*(Plot(across, (name,)) for name in measures[::-1][:_MEASURES_PLOTTED]), *own]
    if rivals := next((plot for plot in own if plot.rivals), None):
        plots.remove(rivals)
        plots.insert(USUAL_PLOTS - 1, rivals)
    return [*plots, *shown.figures]


def usual_across(shown: Presentation) -> str:
    """Return the name of the quantity against which others are plotted unless the user says otherwise."""
    return shown.plots[0].x if shown.plots else next(iter(shown.quantities), "")


def resolved(
    choice: PlotChoice, number: int, shown: Presentation, defaults: Sequence[Plot | Figure]
) -> Plot | Figure | None:
    """Return what a dock shows. A choice that names what the answer lacks gives way to the default, if there is one."""
    if figure := next((each for each in shown.figures if each.title == choice.figure), None):
        return figure
    if choice.y and {choice.x, *choice.y} <= shown.quantities.keys():
        return Plot(choice.x, choice.y, next((each.rivals for each in shown.plots if each.y == choice.y), ""))
    return defaults[number] if number < min(len(defaults), USUAL_PLOTS) else None


def further_plot(shown: Presentation, taken: Sequence[Plot | Figure | None]) -> PlotChoice:
    """Return a choice for a dock that the user adds: something that no other dock shows, if there is anything."""
    across, defaults = usual_across(shown), default_plots(shown)
    plotted = {across, *(name for each in taken if isinstance(each, Plot) for name in each.y)}
    others = [Plot(across, (name,)) for name in shown.quantities if name not in plotted]
    fresh = next((each for each in (*defaults, *others) if each not in taken), next(iter(defaults), None))
    if isinstance(fresh, Figure):
        return PlotChoice(figure=fresh.title)
    return PlotChoice(fresh.x, fresh.y) if fresh else PlotChoice()
