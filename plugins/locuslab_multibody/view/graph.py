"""The graph of a chain: its bodies as nodes, its joints as edges, and the loops that they close."""

from collections.abc import Iterator

import numpy as np

from locuslab.plugin import Canvas, Changes, Curve, Floats, Item, Label, Marker, Scene, Tone, counted

from ..model.chain import Chain
from ..model.frames import topology_of

_LETTERS = {"revolute": "R", "prismatic": "P", "cylindrical": "C", "universal": "U", "spherical": "S", "fixed": "F"}
_REACH = 0.09  # of the picture's width: how near a click must be
_TALL = 1.7  # times its width, as the room beside the view is
_MOST_NAMED = 12  # bodies


def loop_of(chain: Chain, name: str) -> list[int]:
    """Return the joints round the loop that a joint closes, or none if it is in the spanning tree."""
    loops = zip(chain.cuts, topology_of(chain).loops)
    return next((np.flatnonzero(loop).tolist() for cut, loop in loops if chain.joints[cut].name == name), [])


def highlighted(chain: Chain, name: str) -> set[int]:
    """Return the bodies that a name stands for: a body itself, the two of a joint, or those round a joint's loop."""
    joints = loop_of(chain, name) or [k for k, joint in enumerate(chain.joints) if joint.name == name]
    ends = {end for k in joints for end in (chain.joints[k].parent, chain.joints[k].child)}
    return ends or {k for k, body in enumerate(chain.bodies) if body == name}


def _layout(chain: Chain) -> Floats:
    """Place the bodies in a box with the ground at the bottom, so that distances are like those along the joints."""
    from scipy.sparse.csgraph import shortest_path

    count = len(chain.bodies)
    joined = np.zeros((count, count))
    joined[tuple(np.transpose([(joint.parent, joint.child) for joint in chain.joints]))] = 1
    steps = shortest_path(joined, directed=False)
    weights, angles = 1 / np.where(steps > 0, steps, np.inf) ** 2, 2.4 * np.arange(count)
    places = np.column_stack([np.cos(angles), steps[0] + 0.3 * np.sin(angles)])
    for _ in range(150):  # stress majorisation
        apart = places[:, None] - places
        wanted = places + steps[..., None] * apart / np.maximum(np.linalg.norm(apart, axis=2), 1e-9)[..., None]
        places = (places + (weights[..., None] * wanted).sum(axis=1) / weights.sum(axis=1)[:, None]) / 2
    up = complex(*(places.mean(axis=0) - places[0])) or 1j
    turned = places @ [1, 1j] * 1j * abs(up) / up
    places = np.column_stack([turned.real, turned.imag])
    return (places - (places.min(axis=0) + places.max(axis=0)) / 2) / np.maximum(np.ptp(places, axis=0), 1) * (1, _TALL)


def _middles(chain: Chain, nodes: Floats) -> Floats:
    """Return the middle of each joint's edge. Further joints between the same two bodies bow out."""
    pairs, middles = [sorted((joint.parent, joint.child)) for joint in chain.joints], []
    for k, (first, second) in enumerate(pairs):
        (x, y), bow = nodes[second] - nodes[first], pairs[:k].count(pairs[k]) - (pairs.count(pairs[k]) - 1) / 2
        middles.append((nodes[first] + nodes[second]) / 2 + 0.3 * bow * np.array([-y, x]))
    return np.array(middles)


def canvas(chain: Chain, highlight: str) -> Canvas:
    """Return the graph. A click on a body or a joint highlights it, here and in the view."""
    nodes, lit, loop = _layout(chain), highlighted(chain, highlight), loop_of(chain, highlight)
    middles = _middles(chain, nodes)

    def items() -> Iterator[Item]:
        for k, (joint, middle) in enumerate(zip(chain.joints, middles)):
            is_lit, closes = k in loop or joint.name == highlight, k in chain.cuts
            ends = [nodes[joint.parent], middle, nodes[joint.child]]
            yield Curve(
                ends,
                Tone.DRIVEN if is_lit else Tone.MUTED,
                3.0 if is_lit else 1.5,
                closes,
                legend="Closes a loop" * closes,
            )
            yield Label(middle, joint.name if joint.name == highlight else _LETTERS[joint.kind])
        for k, (name, node) in enumerate(zip(chain.bodies, nodes)):
            yield Marker(node, "dot" if k else "square", Tone.DRIVEN if k in lit else Tone.INK)
            if len(nodes) <= _MOST_NAMED or k in lit or not k:
                yield Label(node, name, away=(-node[0], node[1] or 1))

    def click(place: Floats) -> Changes:
        apart = np.linalg.norm(np.vstack([nodes, middles]) - place[:2], axis=1)
        name = [*chain.bodies, *(joint.name for joint in chain.joints)][apart.argmin()]
        return {"highlight": name if apart.min() < _REACH and name != highlight else None}

    title = f"{counted(len(chain.bodies) - 1, 'body')}, {counted(len(chain.cuts), 'loop')}"
    return Canvas(
        "Graph",
        Scene([*items()], True, caption=title, extent=[(-0.62, -0.56 * _TALL), (0.62, 0.56 * _TALL)]),
        click=click,
    )
