"""The bifurcation diagram, and the figures and tables that go with it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

import numpy as np

from locuslab.plugin import (
    Branch,
    Curve,
    CurveResult,
    Figure,
    Floats,
    Marker,
    MarkerShape,
    Point,
    Points,
    Quantity,
    Row,
    Scene,
    Series,
    SpecialPoint,
    Table,
    Tone,
)

from .field import Field
from .loci import BAUTIN, BOGDANOV_TAKENS, CUSP, FOLD, Bifurcations
from .rates import states_of, varied
from .stability import HOPF, NEUTRAL_SADDLE, character, criticality

COMPUTED = "The summary says whether the steady states are proved. All that follows from eigenvalues is only computed."

_MOST_LISTED = 6  # eigenvalues
_CODIMENSION_TWO: dict[str, tuple[str, MarkerShape]] = {
    CUSP: ("Cusp", "triangle"),
    BOGDANOV_TAKENS: ("Bogdanov-Takens", "square"),
    BAUTIN: ("Bautin", "diamond"),
}
_GROUP = "Stability"


def name_special(special: SpecialPoint) -> tuple[str, MarkerShape] | None:
    """Return what a special point of a bifurcation diagram is called, unless its usual name will do."""
    if special.kind == HOPF:
        kind = criticality(special.lyapunov)
        return f"Hopf, {kind}", "dot" if kind == "supercritical" else "triangle"
    return ("Neutral saddle", "ring") if special.kind == NEUTRAL_SADDLE else None


def _runs(flags: np.ndarray) -> Iterator[tuple[slice, bool]]:
    """Yield the stretches of a line in which a flag stays the same. Each reaches the start of the next."""
    for start, end in pairwise([0, *(np.flatnonzero(np.diff(flags)) + 1).tolist(), len(flags)]):
        if start < len(flags) - 1:
            yield slice(start, end + 1), bool(flags[start])


def _stretches(branch: Branch, field: Field) -> Iterator[tuple[slice, bool, str]]:
    """Yield each stretch of a branch, with whether it is dashed and what it is called."""
    for part, unstable in _runs(branch.unstable > 0):
        decays = unstable or (field.eigenvalues(branch.points[part])[:, 0].real < 0).any()
        yield part, unstable or not decays, "Unstable" if unstable else "Stable" if decays else "Neutral"


def diagram(result: CurveResult, field: Field, plain: Scene) -> Scene:
    """Return a scene of the branches with their stable parts solid and the others dashed."""
    items: list[Any] = []
    for item in plain.items:
        if isinstance(item, Curve) and item.branch is not None:
            branch, points = result.branches[item.branch], np.asarray(item.points)
            items += [
                replace(
                    item,
                    points=points[part],
                    arcs=branch.arcs[part],
                    dashed=dashed,
                    legend=name,
                    width=2.5 - 0.7 * dashed,
                )
                for part, dashed, name in _stretches(branch, field)
            ]
        elif not (isinstance(item, Marker) and item.legend in ("Boundary", "Neutral saddle")):
            items.append(item)
    return replace(plain, items=items)


def quantities(field: Field) -> list[Quantity]:
    """Return the leading eigenvalues, and the number of unstable ones."""
    spectrum = lru_cache(maxsize=8)(
        lambda at: field.eigenvalues(at.points) if isinstance(at, Points) else field.eigenvalues(at.place[None])[0]
    )

    def part(take: Any, rank: int, at: Point | Points) -> Any:
        return take(spectrum(at)[..., rank])

    listed = [
        Quantity(f"eigenvalue.{rank + 1}.{key}", f"λ{rank + 1} {words}", partial(part, take, rank), group=_GROUP)
        for rank in range(min(field.size, _MOST_LISTED))
        for key, words, take in (("real", "real part", np.real), ("imag", "imaginary part", np.imag))
    ]
    count = Quantity(
        "eigenvalue.unstable", "Unstable eigenvalues", lambda at: (spectrum(at).real > 0).sum(axis=-1), group=_GROUP
    )
    return [count, *listed]


def eigenvalue_figure(result: CurveResult, field: Field) -> Figure:
    """Plot the eigenvalues of every steady state in the complex plane, with rings on those at the cursor."""

    def at_cursor(point: Point) -> Floats:
        return field.eigenvalues(point.place[None]).T.copy().view(float)

    series, reach = [], 0.0
    for branch in result.branches:
        values = field.eigenvalues(branch.points)
        points = [point for point in branch for _ in range(field.size)]
        reach = max(reach, float(np.nanmax(np.abs(values.imag), initial=0)))
        series.append(Series(values.real.ravel(), values.imag.ravel(), branch.index, "dot", points=points))
    axis = Series([0, 0], [-1.1 * reach or -1, 1.1 * reach or 1], Tone.MUTED, dashed=True)
    return Figure("Eigenvalues", "Real part", "Imaginary part", [*series, axis] if series else [], at_cursor)


def diagram_figure(result: CurveResult, field: Field, axes: Sequence[str]) -> Figure:
    """Return the bifurcation diagram as a figure, which can be exported for a paper."""
    across, up = (result.quantity(name) for name in axes[:2])

    def place(at: Point | Points) -> tuple[Any, Any]:
        return across.shown(across.read(at)), up.shown(up.read(at))

    series = [
        Series(x[part], y[part], Tone.INK, legend=name, dashed=dashed, points=list(branch)[part])
        for branch in result.branches
        for x, y in [place(branch)]
        for part, dashed, name in _stretches(branch, field)
    ]
    for special in (each for each in result.special_points if each.kind not in ("boundary", NEUTRAL_SADDLE)):
        (name, shape), (x, y) = result.problem.name_special(special), place(special.point)  # type: ignore[attr-defined]
        series.append(Series([x], [y], Tone.DRIVEN if special.kind == HOPF else Tone.INK, shape, name))
    headings = [each.heading(result.length_unit) for each in (across, up)]
    return Figure(
        "Bifurcation diagram", headings[0], headings[1], series, place, logarithmic=(across.decades, up.decades)
    )


def loci_figure(result: CurveResult, found: Bifurcations) -> Figure:
    """Plot the loci in the two parameters. A click on one gives the second parameter its value there."""
    p, names = result.settings, list(found.variables)
    across, column, span = result.quantity(varied(p)), names.index(varied(p)), result.ranges[varied(p)]

    def line(places: Floats, digits: int, **look: Any) -> Series:
        changes = [{f"parameters.{names[-1]}": float(f"{value:.{digits}g}")} for value in places[:, -1]]
        return Series(across.shown(places[:, column]), places[:, -1], changes=changes, **look)

    series = [Series(across.shown(np.array([span.low, span.high])), [p.second.value] * 2, Tone.MUTED)]
    for locus in found.loci:
        if locus.lyapunov is None:
            series.append(line(locus.points, 4, colour=0, legend=FOLD.capitalize()))
            continue
        signs = np.sign(np.nan_to_num(locus.lyapunov))
        for part, subcritical in _runs(np.append(signs[:-1] + signs[1:], signs[-2] + signs[-1]) > 0):
            name = "Hopf, subcritical" if subcritical else "Hopf, supercritical" if signs.any() else "Hopf"
            series.append(line(locus.points[part], 4, colour=1, legend=name, dashed=subcritical))
    for kind, place in found.points:
        series.append(line(place[None], 10, legend=_CODIMENSION_TWO[kind][0], shape=_CODIMENSION_TWO[kind][1]))
    return Figure(
        "Two parameters",
        across.heading(result.length_unit),
        names[-1],
        series,
        lambda point: (across.shown(across.read(point)), p.second.value),
        logarithmic=(across.decades, found.variables[names[-1]].logarithmic),
    )


def bifurcation_table(result: CurveResult, plain: Table) -> Table:
    """Make the table of special points one of bifurcations: the parameter comes first, and the ends are left out."""
    first = 2 + result.variables.index(varied(result.settings))

    def arranged(cells: Sequence[Any], *added: Any) -> list[Any]:
        return [*cells[:2], cells[first], *added, *cells[2:first], *cells[first + 1 :]]

    rows = []
    for special, row in zip(result.special_points, plain.rows):
        numbers = (
            (special.frequency, 2 * np.pi / special.frequency, special.lyapunov) if special.kind == HOPF else "–––"
        )
        if special.kind != "boundary":
            rows.append(replace(row, cells=arranged(row.cells, *numbers), subject=2))
    columns = arranged(plain.columns, "Angular frequency", "Period", "Lyapunov")
    return Table("Bifurcations", columns, rows, "None on the branches that were found.", note=COMPUTED)


def codimension_two_table(result: CurveResult, found: Bifurcations) -> Table:
    """Tabulate the cusp, Bogdanov-Takens and Bautin points."""
    p, names = result.settings, list(found.variables)
    order = [varied(p), p.second.name, *states_of(p)]
    shown = [Quantity(name, name, float, found.variables[name].unit) for name in order]
    rows = [
        Row(
            (_CODIMENSION_TWO[kind][0], *(float(each.shown(place[names.index(each.name)])) for each in shown)),
            changes={f"parameters.{p.second.name}": float(f"{place[-1]:.10g}")},
        )
        for kind, place in found.points
    ]
    columns = ("Kind", *(each.heading(result.length_unit) for each in shown))
    note = "The loci are followed from the branches and from each other. They are not proved to be all that there are."
    note += " One could not be followed to its end." * found.stalled
    return Table("Codimension two", columns, rows, "None on the loci that were found.", verb="Go", note=note)


def steady_state_table(result: CurveResult, field: Field, plain: Table) -> Table:
    """Tabulate the steady states of equations in which no parameter varies, each with its kind and eigenvalues."""
    rows = []
    for special, row in zip(result.special_points, plain.rows):
        [values] = field.eigenvalues(special.point.place[None])
        words = [f"{z.real:.4g} ± {z.imag:.4g}i" if z.imag else f"{z.real:.4g}" for z in values[values.imag >= 0]]
        rows.append(Row((character(values), *row.cells[2:], ", ".join(words[:_MOST_LISTED]))))
    return Table("Steady states", ("Kind", *plain.columns[2:], "Eigenvalues"), rows, "None found.", note=COMPUTED)
