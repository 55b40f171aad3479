"""Refuse a chain whose motion is a larger system than the engine follows, and say what makes it so."""

from locuslab.plugin import StudyError, counted, listed

from ..model.motion import MOST_EQUATIONS, MOST_VARIABLES
from .dynamics_model import DynamicsModel


def check_size(model: DynamicsModel) -> None:
    """Raise `StudyError` if the motion is too large a system. It blames the loads if the chain alone would fit."""
    drawn, loads = model.chain.drawn(), 0 if model.free else len(model.varying)
    varying = {f"{counted(loads, 'load component')} in t": loads}
    variables = {counted(len(drawn), "joint coordinate"): len(drawn), "time": int(not model.free)}
    closing = len(model.chain.closure(drawn))
    equations = {f"{closing} for the loops and balls": closing, counted(len(model.laws), "drive"): len(model.laws)}
    for noun, parts, most in (("variables", variables, MOST_VARIABLES), ("equations", equations, MOST_EQUATIONS)):
        if (total := sum(parts.values()) + loads) > most:
            words = listed([name for name, count in (parts | varying).items() if count])
            cause = f"the motion has {total} {noun} ({words}), and the limit is {most}"
            raise StudyError(cause, "joints" if total - loads > most else "loads")
