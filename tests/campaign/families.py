"""Each family makes a study and its true answer from a random generator, without using LocusLab."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from scipy.special import ellipe

FAMILIES = {}
SLOW = (
    *("nearly_touching_ellipses", "cancelling_decimals", "many_decades", "branch_points", "edges_of_domains"),
    *("lifted_curves", "stacked_circles", "doubling_chains"),
)
"""These take several times as long as the others, and are drawn half as often."""

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(20)


class Known(NamedTuple):
    """A study as its file would state it, and what is true of it. What is None is not compared."""

    table: dict
    branches: int | None
    loops: int | None = None
    length: float | None = None
    folds: dict | None = None
    """For some variables, their values at their folds, or how many there are."""
    crossings: int | None = 0
    isolated: tuple = ()
    provable: bool = True
    """If not, "proved" is false whatever the curves."""
    tolerance: float = 1e-6
    """Of the length and of a fold's value, as a share of itself."""


def family(make):
    FAMILIES[make.__name__] = make
    return make


def decades(random, low, high):
    return float(10 ** random.uniform(low, high))


def sign(random):
    return float(random.choice([-1, 1]))


def equations(random, texts, variables, **numbers):
    """The numbers are parameters, or else typed into the formulas, which `texts` have in braces."""
    numbers = {name: float(value) for name, value in numbers.items()}
    ranges = {name: span if isinstance(span, str) else [float(end) for end in span] for name, span in variables.items()}
    typed = random.random() < 0.15
    words = {name: f"({value!r})" if typed else name for name, value in numbers.items()}
    table = {"type": "equations", "equations": [text.format(**words) for text in texts], "variables": ranges}
    return table | ({} if typed else {"parameters": numbers})


def graph_length(slope, low, high, centre, width):
    """The length of a graph that has one feature of some width, by Gauss's rule on pieces that grow away from it."""
    steps = width * np.concatenate([np.geomspace(1e-5, 0.1, 12), np.arange(0.2, 6, 0.1), 6 * 1.5 ** np.arange(60)])
    cuts = np.unique(np.concatenate([centre - steps, centre + steps, [centre]]).clip(low, high))
    halves = np.diff(cuts)[:, None] / 2
    return float((halves * np.hypot(1, slope(cuts[:-1, None] + halves * (1 + _NODES))) @ _WEIGHTS).sum())


def perimeter(a, b):
    return 4 * max(a, b) * ellipe(1 - (min(a, b) / max(a, b)) ** 2)


SQUARE = {"x": (-2, 2), "y": (-2, 2)}


@family
def tiny_ellipses(random):
    """One of any size and shape in ranges of any size, alone or inside a large one."""
    unit = decades(random, -6, 6)
    a = unit * decades(random, -8, -1)
    b, turn = a * decades(random, -1.5, 0), random.uniform(0, math.pi) * (random.random() < 0.7)
    p, q = unit * random.uniform(-0.5, 0.5, 2) * (random.random() < 0.7)
    text = "((({c}*(x-{p}) + {s}*(y-{q}))/{a})^2 + (({c}*(y-{q}) - {s}*(x-{p}))/{b})^2 - 1)"
    large = random.random() < 0.5
    text += "*(x^2 + y^2 - {r}^2)" if large else ""
    wide = 1.0 if random.random() < 0.6 else decades(random, 0, 5)
    box = {"x": (-2 * unit * wide, 1.7 * unit * wide), "y": (-1.5 * unit, 2 * unit)}
    table = equations(random, [text], box, a=a, b=b, c=math.cos(turn), s=math.sin(turn), p=p, q=q, r=unit)
    count = 1 + large
    return Known(table, count, count, perimeter(a, b) + large * math.tau * unit, {"x": 2 * count, "y": 2 * count})


@family
def nearly_touching_ellipses(random):
    """Two circles, stretched alike, that just miss or just cross, from inside or outside."""
    small, gap = decades(random, -3, -0.3), sign(random) * decades(random, -7, -1.5)
    gap, inside, turn = gap * small, random.random() < 0.4, random.uniform(0, math.tau)
    apart = 1 - small - gap if inside else 1 + small + gap
    a, b = decades(random, -4, 4), decades(random, -4, 4)
    text = "((x/{a})^2 + (y/{b})^2 - 1) * ((x/{a} - {p})^2 + (y/{b} - {q})^2 - {r}^2)"
    box = {"x": (-2.2 * a, 2.3 * a), "y": (-2.4 * b, 2.1 * b)}
    table = equations(random, [text], box, a=a, b=b, p=apart * math.cos(turn), q=apart * math.sin(turn), r=small)
    return Known(table, 2, 2, (1 + small) * perimeter(a, b), crossings=2 * (gap < 0))


_PEAKS = {
    "exp(-((x-{c})/{w})^2)": lambda t: -2 * t * np.exp(-t * t),
    "1/(1 + ((x-{c})/{w})^2)": lambda t: -2 * t / (1 + t * t) ** 2,
    "(1 - tanh((x-{c})/{w})^2)": lambda t: -2 * np.tanh(t) * (1 - np.tanh(t) ** 2),
}


@family
def narrow_peaks(random):
    """On a level line, a sloping one or a parabola."""
    shape = str(random.choice(list(_PEAKS)))
    width, centre = decades(random, -5, -1), random.uniform(-1.5, 1.5)
    height = sign(random) * min(width * decades(random, -2, 2), 0.5)
    slope, bend = random.uniform(-0.3, 0.3) * (random.random() < 0.6), 0.2 * (random.random() < 0.3)
    text = "y = {k}*x + {g}*x^2 + {h}*" + shape
    table = equations(random, [text], SQUARE, k=slope, g=bend, h=height, c=centre, w=width)

    def rate(x):
        return slope + 2 * bend * x + height / width * _PEAKS[shape]((x - centre) / width)

    return Known(table, 1, 0, graph_length(rate, -2, 2, centre, width), {"x": 0}, tolerance=1e-7)


@family
def s_bends(random):
    width, centre = decades(random, -5, -1), random.uniform(-1.5, 1.5)
    steep = 1 + sign(random) * decades(random, -1, -0.1) if random.random() < 0.4 else random.uniform(1.2, 5)
    text = "2*x = y - {h}*tanh((y - {c})/{w})"
    table = equations(random, [text], SQUARE, h=steep * width, c=centre, w=width)
    length = graph_length(lambda y: (1 - steep * (1 - np.tanh((y - centre) / width) ** 2)) / 2, -2, 2, centre, width)
    turns = [way * math.acosh(math.sqrt(steep)) for way in (-1, 1)] if steep > 1 else []
    folds = [(centre + width * (t - steep * math.tanh(t))) / 2 for t in turns]
    return Known(table, 1, 0, length, {"x": folds, "y": 0}, tolerance=1e-7)


@family
def walls(random):
    """A circle that grazes a wall, a peak that pokes through one, or a line that lies in one."""
    kind = random.integers(3)
    if kind == 0:
        radius = decades(random, -8, 0)
        beyond = sign(random) * decades(random, -8 if radius > 1e-3 else -2, -1)
        box = {"x": (-2, radius * (1 - beyond)), "y": (-2, 2)}
        cut = 2 * math.acos(1 - beyond) if beyond > 0 else 0
        table = equations(random, ["x^2 + (y-{q})^2 = {r}^2"], box, q=random.uniform(-0.9, 0.9), r=radius)
        return Known(table, 1, int(beyond < 0), radius * (math.tau - cut))
    if kind == 1:
        width = decades(random, -4, -1)
        height, share = width * decades(random, -1, 1), 1 + sign(random) * decades(random, -3, -0.1)
        box = {"x": (-2, 2), "y": (-2, height * share)}
        table = equations(random, ["y = {h}*exp(-((x-{c})/{w})^2)"], box, h=height, c=random.uniform(-1, 1), w=width)
        return Known(table, 1 + (share < 1), 0)
    wall, crossed = float(random.choice([0, round(random.uniform(-1, 1), 2)])), random.random() < 0.6
    other = "(y - {q} - {k}*(x - {a}))" if crossed else "(1 + x^2 + y^2)"
    box = {"x": (wall, wall + 2), "y": (-2, 2)}
    slope = random.uniform(-0.4, 0.4)
    table = equations(random, ["(x - {a})*" + other], box, a=wall, q=random.uniform(-1, 1), k=slope)
    return Known(table, 1 + crossed, 0, 4 + crossed * 2 * math.hypot(1, slope), crossings=int(crossed))


@family
def poles(random):
    """A hyperbola that hugs its asymptotes, or a line with one point missing."""
    place, strength = random.uniform(-1.5, 1.5), sign(random) * decades(random, -10, -1)
    if random.random() < 0.7:
        return Known(
            equations(random, ["y = {k}/(x - {a})"], SQUARE, a=place, k=strength), 2, 0, folds={"x": 0, "y": 0}
        )
    text = str(random.choice(["y = x/x", "y = x*x/x", "y - 1 + 0/x", "y = 1 + 1/x - 1/x", "y*x/x = 1"]))
    return Known(equations(random, [text], {"x": (-1 + place / 2, 1.5), "y": (-2, 2)}), None, provable=False)


@family
def kinks(random):
    """A corner, or a narrow tent on a line."""
    place, slope = random.uniform(-1, 1), random.uniform(0.05, 0.6)
    if random.random() < 0.5:
        table = equations(random, ["y = {k}*abs(x - {a})"], SQUARE, a=place, k=slope)
        return Known(table, 1, 0, 4 * math.hypot(1, slope), provable=False)
    width = decades(random, -3, -0.5)
    table = equations(random, ["y = {k}*max(0, {w} - abs(x - {a}))"], SQUARE, a=place, k=slope, w=width)
    return Known(table, 1, 0, 4 + 2 * width * (math.hypot(1, slope) - 1), provable=False)


@family
def windings(random):
    """Straight lines on a torus, which close only after several turns."""
    p, q = random.integers(1, 8, 2).tolist()
    level = random.uniform(-0.9, 0.9) if random.random() < 0.6 else sign(random) * (1 - decades(random, -3, -1))
    text = f"sin({p}*s - {q}*t + {{a}}) = {{c}}"
    table = equations(random, [text], {"s": "angle", "t": "angle"}, a=random.uniform(0, 6), c=level)
    count = 2 * math.gcd(p, q)
    return Known(table, count, count, 2 * math.tau * math.hypot(p, q), {"s": 0, "t": 0})


@family
def multiple_roots(random):
    """A line and a curve that touch, or that just miss or just cross."""
    a, b, k = (round(random.uniform(-1, 1), 2) for _ in range(3))
    order, other, strength = int(random.integers(2, 5)), round(a + sign(random) * 0.7, 2), decades(random, -1, 1)
    line = "y = {b} + {k}*(x - {a})"
    box = {"x": (-2, 2), "y": (-3, 3)}
    if random.random() < 0.6:
        texts = [line, line + f" + {{g}}*(x - {{a}})^{order}*(x - {{o}})"]
        table = equations(random, texts, box, a=a, b=b, k=k, g=strength, o=other)
        return Known(table, 0, isolated=((a, b), (other, b + k * (other - a))), provable=False)
    half = sign(random) * decades(random, -5.5, -1)
    table = equations(random, [line, line + " + (x - {a})^2 - {d}"], box, a=a, b=b, k=k, d=half * abs(half))
    return Known(table, 0, isolated=tuple((a + h, b + k * h) for h in (-half, half) if half > 0))


@family
def cancelling_decimals(random):
    """Numbers whose sum is zero as they are typed, but not in floats."""
    first, second = (Fraction(int(random.integers(1, 10_000)), 10 ** int(random.integers(1, 5))) for _ in range(2))
    words = [str(float(number)) for number in (first + second, first, second)]
    zero, parameters = " - ".join(words), {}
    if (way := random.integers(3)) == 1:
        zero, parameters = "k", {"k": zero}
    elif way == 2:
        zero, parameters = "k", {"a": float(words[0]), "b": f"a - {words[1]}", "k": f"b - {words[2]}"}
    circle = random.random() < 0.3
    text = f"(x^2 + y^2 - 1)^2 = {zero}" if circle else f"(x - 0.25)^2 + (y + 0.5)^2 = {zero}"
    table = equations(random, [text], SQUARE) | {"parameters": parameters}
    if circle:
        return Known(table, 1, 1, math.tau, provable=False, tolerance=1e-4)
    return Known(table, 0, isolated=((0.25, -0.5),), provable=False)


@family
def redundant_equations(random):
    """A circle stated twice over, or two circles that are nearly one."""
    radius, tilt = random.uniform(0.3, 1.8), decades(random, -8, -1)
    circle = "(x^2 + y^2 - {r}^2)"
    if random.random() < 0.15:  # they agree but for a narrow bump, or but for a little more than rounding
        bump = "exp(-((x - {c})/{w})^2)" if random.random() < 0.5 else "{w}*1e-9"
        numbers = {"r": radius, "c": radius * random.uniform(-0.9, 0.9), "w": decades(random, -3, -1.5)}
        return Known(equations(random, [circle, f"{circle} + {bump}"], SQUARE, **numbers), 0, provable=bump[0] != "e")
    if random.random() < 0.5:
        again = str(random.choice([f"{{k}}*{circle}", f"{circle}*(2 + sin(x))", "hypot(x, y) - {r}"]))
        table = equations(random, [circle, again], SQUARE, r=radius, k=decades(random, -2, 2))
        return Known(table, 1, 1, math.tau * radius)
    table = equations(random, [circle, circle + " = {k}*x"], SQUARE, r=radius, k=tilt)
    return Known(table, 0, isolated=((0, radius), (0, -radius)))


@family
def four_bars(random):
    """Near Grashof's limit, on one side of which there are two circuits, and on the other one."""
    shortest = random.uniform(0.3, 1)
    p, q = shortest + random.uniform(0.3, 2, 2)
    margin = sign(random) * decades(random, -9, -1.5)
    lengths = random.permutation([shortest, p, q, p + q - shortest - margin]).tolist()
    table = {"type": "fourbar", **dict(zip(("ground", "input", "coupler", "output"), lengths))}
    return Known(table, 1 + (margin > 0), 1 + (margin > 0))


@family
def surfaces_that_barely_meet(random):
    """A sphere that just misses or just cuts a plane or another sphere, in either form."""
    radius, depth = random.uniform(0.5, 2), sign(random) * decades(random, -10, -1)
    forms = random.choice(["implicit", "explicit"], 2, p=[0.75, 0.25]).tolist()
    turn = random.uniform(-180, 180, 3).tolist()
    ball = {"shape": "sphere", "radius": radius, "form": forms[0], "rotation": turn}
    if random.random() < 0.5:
        other = {"shape": "plane", "size": 6, "form": forms[1], "position": [0.3, -0.2, radius - depth]}
        square = depth * (2 * radius - depth)
    else:
        second, heading = random.uniform(0.5, 2), random.normal(size=3)
        apart = radius + second - depth
        position = (apart * heading / np.linalg.norm(heading)).tolist()
        other = {"shape": "sphere", "radius": second, "form": forms[1], "position": position}
        square = depth * (2 * radius - depth) * (2 * second - depth) * (apart + radius + second) / (2 * apart) ** 2
    table = {"type": "surfaces", "a": ball, "b": other}
    if depth < 0:
        return Known(table, 0)
    return Known(table, 1, 1, math.tau * math.sqrt(square), tolerance=1e-6 + 1e-14 / depth)


@family
def many_decades(random):
    """Models as scientists type them, in ranges that begin at zero or span many powers of ten."""
    kind = random.integers(5)
    if kind == 0:  # a gene that promotes itself
        leak, half, wide = random.uniform(0.005, 0.08), decades(random, -6, 3), decades(random, 2.5, 8)
        box = {"x": (0, half * wide), "s": (0, half * wide * 0.7)}
        table = equations(random, ["{b} + s*x^2/({K}^2 + x^2) - x"], box, b=leak * half, K=half)
        places = [x.real for x in np.roots([1, 0, -1, 2 * leak]) if x.real > 0]
        return Known(table, 1, 0, folds={"s": [half * (x - leak) * (1 + x * x) / x**2 for x in places], "x": 0})
    if kind == 1:  # a weak acid, titrated
        acid, strength = decades(random, -3, -0.5), decades(random, -9, -2)
        box = {"H": (float(random.choice([0, 1e-14, 1e-16])), 1), "B": (0, 2 * acid)}
        table = equations(random, ["H + B = {W}/H + {C}*{K}/({K} + H)"], box, W=1e-14, C=acid, K=strength)
        return Known(table, 1, 0, folds={"H": 0, "B": 0})
    if kind == 2:  # van der Waals's isotherm, in units of its critical point
        heat, volume, pressure = random.uniform(0.87, 0.99), decades(random, -5, 0), decades(random, 0, 7)
        box = {"v": (0.335 * volume, volume * decades(random, 1, 6)), "p": (1e-3 * pressure, 3 * pressure)}
        text = "(p/{P} + 3*({V}/v)^2)*(3*v/{V} - 1) = 8*{T}"
        table = equations(random, [text], box, P=pressure, V=volume, T=heat)
        places = [v.real for v in np.roots([4 * heat, -9, 6, -1]) if v.real > 1 / 3]
        return Known(table, 1, 0, folds={"p": [pressure * (8 * heat / (3 * v - 1) - 3 / v**2) for v in places]})
    if kind == 3:  # Hill's switch, which is off at any rate
        power, wide = float(random.choice([2, 2.5, 3, 4])), decades(random, 1, 7)
        table = equations(random, [f"r*x^{power}/(1 + x^{power}) - x"], {"x": (0, wide), "r": (0, 0.9 * wide)})
        return Known(table, 2, 0, folds={"r": [power * (power - 1) ** (1 / power - 1)]})
    size, wide = decades(random, -3, 3), decades(random, 1, 6)  # a population that is preyed on
    box = {"N": (0, size * wide), "r": (0, 1)}
    table = equations(random, ["N*(r - 0.2) - {A}*N^2/({A}^2 + N^2)"], box, A=size)
    return Known(table, 2, 0, folds={"r": [0.7]}, crossings=1)


@family
def branch_points(random):
    """Two or three branches that cross a trivial one close together."""
    places = random.uniform(0.2, 1.5) + np.cumsum(
        [0, *(decades(random, -3.3, -1) for _ in range(random.integers(1, 3)))]
    )
    names = "uvw"[: len(places)]
    texts = [f"{name}*(r - {{a{name}}} - {name})" for name in names]
    box = {**dict.fromkeys(names, (-2, 2)), "r": (0, 2)}
    table = equations(random, texts, box, **{f"a{name}": place for name, place in zip(names, places)})
    return Known(table, 2 ** len(places), 0, crossings=len(places) * 2 ** (len(places) - 1))


@family
def edges_of_domains(random):
    """A branch along the edge of a root's or a power's domain, and one apart from it."""
    power, edge = float(random.choice([0.5, 1.5, 2.5])), float(random.choice([0, round(random.uniform(-1, 1), 1)]))
    if random.random() < 0.7:
        box = {"x": (edge - float(random.choice([0, 1])), edge + 2), "y": (-2, 2)}
        text = f"(x - {{a}})^{power}*((x - {{a}} - 1)^2 + y^2 - {{r}}^2)"
        radius = random.uniform(0.2, 0.8)
        return Known(equations(random, [text], box, a=edge, r=radius), 2, 1, 4 + math.tau * radius, provable=False)
    radius = random.uniform(0.5, 1.8)
    table = equations(random, [f"({{r}}^2 - x^2 - y^2)^{power}*(3 + x)"], SQUARE, r=radius)
    return Known(table, 1, 1, math.tau * radius, provable=False)
