"""What is under the pointer."""

import numpy as np
import pytest

from locuslab.gui.viewport.interaction.picking import along_line


@pytest.mark.filterwarnings("error")
def test_the_infinite_stretch_of_a_line_is_quietly_passed_over():
    pixels = np.array([[0, np.inf], [1, np.inf], [2, 0], [4, 0]])
    assert along_line(pixels, np.array([3.0, 5.0]), np.arange(4.0)) == (2.5, 5)
