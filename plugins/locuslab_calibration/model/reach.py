"""Where a mechanism gets to, whatever the number of its inputs."""

from locuslab.plugin import Control, Mechanism

from .circuit import Circuit
from .input_space import InputSpace

Reach = Circuit | InputSpace


def reach_of(mechanism: Mechanism, control: Control | None = None) -> Reach:
    """Work out where a mechanism can move from its drawn pose."""
    return (Circuit if len(mechanism.inputs) == 1 else InputSpace)(mechanism, control)
