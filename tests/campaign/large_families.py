"""Families of five variables or more, whose equations have chains and blocks."""

import math

from .families import FAMILIES, Known, decades, equations, family, sign

_PLANE_CURVES = "tiny_ellipses", "narrow_peaks", "s_bends", "walls", "windings", "kinks"
_LINKS = (
    "{z} = {g}*sin({p}) + {h}*{q}",
    "{g}*{z} = {g}*{p}*{q}/(2 + {h}*{h})",
    "{z} + {z}^3 = {g}*{p} + {h}*{q}^2",
    "sinh({z}) = {g}*{p} - {h}*cos({q})",
    "exp({z}) = 1.5 + {g}*tanh({p} + {q})",
    "{z}*(2 + {h}*{q}) = {g}*{p}",
    "2*{z} = {g}*sqrt(1 + {p}^2) + {h}*atan({q})",
)
"""Each gives exactly one z, of a size under 1, for p and q of sizes up to 1."""


@family
def lifted_curves(random):
    """A plane curve of another family, with a chain of further variables that are functions of it."""
    known = FAMILIES[str(random.choice(_PLANE_CURVES))](random)
    variables, texts = dict(known.table["variables"]), list(known.table["equations"])
    terms = [
        f"sin({name})" if span == "angle" else f"(({name} - ({span[0]!r}))/{span[1] - span[0]!r})"
        for name, span in variables.items()
    ]
    for index in range(random.integers(3, 7)):
        g, h = (f"({sign(random) * random.uniform(0.1, 0.45):.3f})" for _ in range(2))
        texts.append(
            str(random.choice(_LINKS)).format(z=f"z{index}", p=terms[-1], q=random.choice(terms[:-1]), g=g, h=h)
        )
        variables[f"z{index}"] = [-random.uniform(1.1, 3), random.uniform(1.1, 3)]
        terms.append(f"z{index}")
    table = known.table | {"equations": random.permutation(texts).tolist(), "variables": variables}
    table["watch"] = list(known.table["variables"])
    return known._replace(table=table, length=None)


@family
def stacked_circles(random):
    """Blocks that each cut a circle by a line that the one before moves. The first line may just leave its circle."""
    count, beyond = int(random.integers(2, 4)), sign(random) * decades(random, -5, -0.5)
    texts, variables, numbers, driver = [], {"t": "angle"}, {}, "sin(t)"
    for k in range(count):
        radius, turn = decades(random, -2, 2), random.uniform(0, math.tau) * (random.random() < 0.7)
        reach = radius * (random.uniform(0.2, 0.9) if k else 1 + beyond)
        texts += [f"u{k}^2 + v{k}^2 = {{r{k}}}^2", f"{{c{k}}}*u{k} + {{s{k}}}*v{k} = {{g{k}}}*{driver}"]
        variables |= dict.fromkeys((f"u{k}", f"v{k}"), (-1.3 * radius, 1.2 * radius))
        numbers |= {f"r{k}": radius, f"c{k}": math.cos(turn), f"s{k}": math.sin(turn), f"g{k}": reach}
        driver = f"{random.choice(['u', 'v'])}{k}/{{r{k}}}"
    table = equations(random, random.permutation(texts).tolist(), variables, **numbers) | {"watch": ["t"]}
    return Known(table, 2**count, 2**count, folds={"t": 2 ** (count + 1) * (beyond > 0)})


@family
def doubling_chains(random):
    """Chebyshev's polynomial of degree 8 or 16, as a chain of squarings. Its peaks may just leave the last range."""
    count, beyond = int(random.integers(3, 5)), sign(random) * decades(random, -4, -0.7)
    sizes = [decades(random, -2, 2) for _ in range(count + 1)]
    texts = [f"x{k + 1}/{{a{k + 1}}} = 2*(x{k}/{{a{k}}})^2 - 1" for k in range(count)]
    variables = {f"x{k}": (-1.3 * size, 1.4 * size) for k, size in enumerate(sizes)}
    variables |= {f"x{count}": (-1.2 * sizes[-1], (1 - beyond) * sizes[-1]), "y": (-3, 3)}
    texts.append(f"y + y^3 = x0/{{a0}} + {random.uniform(0.1, 0.5):.3f}*x{count}/{{a{count}}}")
    table = equations(random, texts, variables, **{f"a{k}": size for k, size in enumerate(sizes)})
    table["watch"] = ["x0", f"x{count}"]
    valleys = 2 ** (count - 1)
    peaks = (valleys - 1) * (beyond < 0)
    return Known(table, valleys - peaks, 0, folds={f"x{count}": [-sizes[-1]] * valleys + [sizes[-1]] * peaks, "x0": 0})
