"""The samples of a motion as the plain lists and numbers of a result's fields."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from locuslab.plugin import Floats, Values, plain

from .instants import Instants
from .loads.dynamics_model import DynamicsModel
from .loads.reactions import BODY, WORLD

_NUMBERS_AT_ONCE = 150_000
_NUMBERS_PER_JOINT = 20


def batch_size(model: DynamicsModel, derivatives: bool) -> int:
    """How many samples to export at a time, so that a batch takes much the same memory for any chain."""
    numbers = _NUMBERS_PER_JOINT * len(model.chain.joints) + derivatives * 3 * len(model.drives) * len(model.actuators)
    return _NUMBERS_AT_ONCE // numbers + 1


def samples(
    times: Floats, at: Instants, p: Values, weights: Mapping[str, Floats], measures: dict[str, Floats]
) -> Iterator[dict[str, Any]]:
    """Return the entry of the field "samples" for each of the instants `at`, with the sums of these `weights`."""
    model = at.model
    names = [joint.name for joint in model.chain.joints]
    actuators, edges = [names[k] for k in model.actuators], [*map(model.topology.column, range(len(names) + 1))]
    parts = {"q": at.coordinates, "rate": at.rates, "acceleration": at.accelerations}
    fields = {key: [plain(values[:, a:b]) for a, b in pairwise(edges)] for key, values in parts.items()}
    for key, axes in (("reaction", WORLD), ("reaction_child_axes", BODY)):
        fields[key] = plain(at.known(axes).transpose(1, 0, 2))
    joints = [[dict(zip(fields, own)) for own in zip(*columns)] for columns in zip(*fields.values())]
    columns: dict[str, Any] = {
        "t": times.tolist(),
        "efforts": [dict(zip(actuators, row)) for row in plain(at.efforts)],
        "joints": [dict(zip(names, row)) for row in zip(*joints)],
        "balance_residual": plain(at.reactions.residual),
    }
    columns["powers"] = [dict(zip(actuators, row)) for row in plain(at.powers)]
    if model.springs:
        columns["springs"] = _rows({each.name: push for each, push in zip(model.springs, at.spring_forces.T)})
    if measures:
        columns["measures"] = _rows(measures)
    if weights:
        columns["sums"] = _rows({name: at.reactions.combined(each, p.axes) for name, each in weights.items()})
    if p.derivatives:
        columns["effort_derivatives"] = _rows(at.derivatives)
    if sharing := at.sharing:
        shared = {name: sharing.efforts(name) for name in sharing.offered}
        measured = [
            _rows({"efforts": u, "interaction_force": sharing.interaction(u), "internal_load": sharing.internal(u)})
            for u in shared.values()
        ]
        columns["distributions"] = [dict(zip(shared, row)) for row in zip(*measured)]
    return (dict(zip(columns, row)) for row in zip(*columns.values()))


def _rows(columns: dict[str, Floats]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row)) for row in zip(*map(plain, columns.values()))]
