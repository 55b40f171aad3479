import numpy as np
import pytest

import locuslab
from locuslab.plugin import Surface
from locuslab.study.presentation import present


@pytest.mark.parametrize("name", ["boom", "rssr", "bennett", "stewart-platform"])
def test_a_chains_bodies_and_fittings_are_of_its_own_size(name):
    study = locuslab.load(name)
    shown = present(study, locuslab.solve(study))
    surfaces = [item for item in shown.items_at(shown.seed) if isinstance(item, Surface)]
    drawn = np.vstack([surface.mesh.vertices for surface in surfaces])
    assert np.linalg.norm(np.ptp(drawn, axis=0)) < 1.5 * shown.result.model.chain.size
