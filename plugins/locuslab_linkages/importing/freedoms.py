"""Choose inputs for the freedoms that an imported file does not drive."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from locuslab.plugin import mechanics, read_settings

from ..linkage import Linkage
from ..linkage.building.designing import mechanism_of
from ..linkage.building.reading import drawn_values
from ..model import GROUND
from ..model.kinematics import RANK_LOST, Kinematics

_MOVES = 1e-3  # of the largest motion


def further_inputs(table: Mapping[str, Any], inputs: Sequence[str]) -> list[str]:
    """Return the variables that, with the `inputs`, hold a study's drawn pose still. Raises `StudyError`.

    Links on the ground come first, the shortest before the others, since that is the likeliest to be a crank.
    """
    p = read_settings(Linkage().settings, table)
    kinematics, drawn = Kinematics(mechanism_of(p)), drawn_values(p)
    variables = list(kinematics.structure.variables)
    rows = kinematics.scaled_jacobian(np.array([drawn[name] for name in variables])) / kinematics.size

    def unlikeliness(name: str) -> tuple[int, float]:
        joints = table["links"].get(name, ())
        places = np.array([table["joints"][joint] for joint in joints] or [[0, 0]])
        kind = 0 if name in table.get("cylinders", ()) else 1 if {*joints} & {*table["links"][GROUND]} else 2
        return kind, float(np.linalg.norm(np.ptp(places, axis=0))) or np.inf

    chosen = []
    for name in (*inputs, *sorted(variables, key=unlikeliness)):
        motions = mechanics.free_motions(np.vstack([rows, np.zeros(len(variables))]), RANK_LOST)
        if name in variables and (name in inputs or np.abs(motions[:, variables.index(name)]).sum() > _MOVES):
            rows = np.vstack([rows, np.eye(len(variables))[variables.index(name)]])
            chosen += [] if name in inputs else [name]
    return chosen
