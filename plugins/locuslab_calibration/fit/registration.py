"""Find roughly where an instrument stands and where its marker is, from readings of a machine taken to be as drawn."""

from collections.abc import Iterator

import numpy as np

from locuslab.plugin import Floats, Request, mechanics

from ..instrument.instrumented import Instrumented
from ..instrument.setup import DISTANCE, FRAME, MARKER, POSITIONS, ROTATIONS, Instrument, rows_of
from ..model.circuit import Circuit
from ..model.reach import Reach

_MOST_READINGS, _ZEROS_TRIED, _ALTERNATIONS = 60, 72, 12
_CLEARLY_BETTER = 0.1  # of the squared misses with the drawn assembly and zero
_BLUNDER = 4  # times the median miss
_SLIGHT = 0.02  # radians: if its link turns less, the marker is left about where it is stated


def registered(mechanism: Instrumented, reach: Reach, readings: Floats, any_zero: bool, request: Request) -> Instrument:
    """Return the instrument, placed to suit (readings, encoders) values. With `any_zero`, a lone input's is unknown."""
    instrument, inputs = mechanism.instrument, len(mechanism.inputs)
    if not (instrument.frame_unknown and len(readings)):
        return instrument
    readings = readings[:: len(readings) // _MOST_READINGS + 1]
    trials = [
        _placed(mechanism, places[there], readings[there, inputs:])
        for places, there in _candidates(reach, readings[:, :inputs], any_zero, request)
        if 2 * there.sum() > len(there)
    ]
    if not trials:
        return instrument
    best = min(trials, key=lambda trial: trial[0])
    return (best if best[0] < _CLEARLY_BETTER * trials[0][0] else trials[0])[1]


def _candidates(reach: Reach, inputs: Floats, any_zero: bool, request: Request) -> Iterator[tuple[Floats, np.ndarray]]:
    """Yield places for the inputs, and which are reached: as drawn, and then on each side with each zero."""
    if not isinstance(reach, Circuit):
        yield reach.follow(reach.drawn, inputs, request.control)
        return
    curves = reach.searched(request)
    for side in [
        *reach.sides,
        *(side for each in (curves.branches[1:] if curves else ()) for side in reach.sides_of(each)),
    ]:
        for shift in np.arange(_ZEROS_TRIED if any_zero and side.period else 1) * side.period / _ZEROS_TRIED:
            if request.control:
                request.control.check()
            values = side.within(inputs[:, 0] - shift)
            yield side.roughly(np.nan_to_num(values)), np.isfinite(values)


def _placed(mechanism: Instrumented, places: Floats, read: Floats) -> tuple[float, Instrument]:
    """Return the mean squared miss and the instrument. Blunders are left out, so that they do not tilt it."""
    origins, axes = mechanism.link_poses(places)
    place = _by_distances if mechanism.instrument.reads == (DISTANCE,) else _by_coordinates
    instrument, misses = place(mechanism, origins, axes, read)
    if not (good := misses <= _BLUNDER * np.median(misses)).all():
        instrument, misses = place(mechanism, origins[good], axes[good], read[good])
    return float(np.mean(misses**2)), instrument


def _nearest_rotation(matrix: Floats) -> Floats:
    """Return the proper rotation that is nearest to a 3×3 matrix, which may have a lower rank."""
    left, _, right = np.linalg.svd(matrix)
    return (left * [1, 1, np.linalg.det(left @ right)]) @ right


def _by_coordinates(mechanism: Instrumented, origins: Floats, axes: Floats, read: Floats) -> tuple[Instrument, Floats]:
    """Alternate between the best rotation, which is Kabsch's, and the best shifts, which are linear."""
    instrument = mechanism.instrument
    columns = {part: read[:, k] for k, part in enumerate(instrument.reads)}
    if not (rows := [k for k, part in enumerate(POSITIONS) if part in columns]):
        return instrument, np.zeros(len(read))
    seen = np.column_stack([columns[POSITIONS[k]] for k in rows])
    offset, unknown = np.array(instrument.offset), instrument.dimensions(mechanism.planar)
    loose = [k for k, axis in enumerate(POSITIONS) if f"{MARKER} {axis}" in unknown]
    flat = f"{FRAME} z" not in unknown
    for _ in range(_ALTERNATIONS if loose else 1):
        points = origins + axes @ offset
        spread, along = points - points.mean(axis=0), np.zeros((3, 3))
        whole = len(rows) == 3 or (flat and len(rows) == 2)
        along[:, rows] = spread.T @ seen if whole else np.linalg.lstsq(spread, seen - seen.mean(axis=0), rcond=1e-6)[0]
        if flat and len(rows) == 1:
            along[:, 1 - rows[0]] = np.cross([0, 0, 1 - 2 * rows[0]], along[:, rows[0]])
        rotation = _nearest_rotation(along)
        levers, left = rotation.T[rows] @ axes[..., loose], seen - points @ rotation[:, rows]
        if loose:
            centred = (levers - levers.mean(axis=0)).reshape(-1, len(loose))
            damped = centred.T @ centred + _SLIGHT**2 * len(left) * np.eye(len(loose))
            offset[loose] += np.linalg.solve(damped, centred.T @ (left - left.mean(axis=0)).ravel())
    left = seen - (origins + axes @ offset) @ rotation[:, rows]
    position = -rotation[:, rows] @ left.mean(axis=0)
    found = instrument._replace(position=rows_of(position), axes=rows_of(rotation), offset=rows_of(offset))
    if instrument.offset_unknown and {*ROTATIONS} <= {*columns}:
        turns: Floats = np.array(mechanics.euler_rotation([columns[part] for part in ROTATIONS])).transpose(2, 0, 1)
        found = found._replace(marker_axes=rows_of(_nearest_rotation((axes.mT @ rotation @ turns).sum(axis=0))))
    return found, np.linalg.norm(left - left.mean(axis=0), axis=1)


def _by_distances(mechanism: Instrumented, origins: Floats, axes: Floats, read: Floats) -> tuple[Instrument, Floats]:
    """Trilaterate. A distance squared is linear in the anchor, the wire's zero and one further number."""
    instrument, lengths = mechanism.instrument, read[:, 0]
    points, position = origins + axes @ np.array(instrument.offset), np.array(instrument.position)
    count = 2 if mechanism.planar else 3
    terms = np.column_stack([2 * points[:, :count], -2 * lengths])
    sides = (points[:, :count] ** 2).sum(axis=1) - lengths**2
    position[:count] = np.linalg.lstsq(terms - terms.mean(axis=0), sides - sides.mean(), rcond=1e-9)[0][:count]
    left = lengths - np.linalg.norm(points - position, axis=1)
    return instrument._replace(position=rows_of(position)), np.abs(left - left.mean())
