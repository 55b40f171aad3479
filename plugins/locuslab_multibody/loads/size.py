"""Refuse a chain whose motion is a larger system than the engine follows, and say what makes it so."""

from locuslab.plugin import StudyError, counted, listed

from ..model.motion import MOST_EQUATIONS, MOST_VARIABLES
from .dynamics_model import Rig


def check_size(rig: Rig) -> None:
    """Raises `StudyError`, which blames the loads if the chain would do without them."""
    drawn, loads = rig.chain.drawn(), 0 if rig.free else len(rig.varying)
    varying = {f"{counted(loads, 'load component')} in t": loads}
    variables = {counted(len(drawn), "joint coordinate"): len(drawn), "time": int(not rig.free)}
    closing = len(rig.chain.closure(drawn))
    equations = {f"{closing} for the loops and balls": closing, counted(len(rig.laws), "drive"): len(rig.laws)}
    for noun, parts, most in (("variables", variables, MOST_VARIABLES), ("equations", equations, MOST_EQUATIONS)):
        if (total := sum(parts.values()) + loads) > most:
            words = listed([name for name, count in (parts | varying).items() if count])
            cause = f"the motion has {total} {noun} ({words}), and the limit is {most}"
            raise StudyError(cause, "joints" if total - loads > most else "loads")
