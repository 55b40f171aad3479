"""Where a mechanism gets to, whatever the number of its inputs."""

from locuslab.plugin import Control, Mechanism

from .circuit import Circuit
from .workspace import Paths

Reach = Circuit | Paths


def reach_of(mechanism: Mechanism, control: Control | None = None) -> Reach:
    return (Circuit if len(mechanism.inputs) == 1 else Paths)(mechanism, control)
