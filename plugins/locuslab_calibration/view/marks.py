"""A kind of station has one shape and one colour everywhere."""

from locuslab.plugin import Colour, MarkerShape, Tone

from ..model.stations import INPUT_LIMIT, OUTPUT_LIMIT, POSE, Station

CIRCUIT, CHOSEN, LIMIT = 0, 1, 2
"""Places in the palette of the branches."""

SHAPES: dict[str, MarkerShape] = {POSE: "dot", OUTPUT_LIMIT: "square", INPUT_LIMIT: "diamond"}
NAMES = {POSE: "Pose", OUTPUT_LIMIT: "Output limit", INPUT_LIMIT: "Input stop"}


def colour_of(station: Station) -> Colour:
    return Tone.FAULT if station.reason else CHOSEN if station.kind == POSE else LIMIT
