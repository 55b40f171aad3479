"""A table of readings: its columns, and what each row means."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from locuslab.plugin import ANGLE, LENGTH, Column, Floats, Mechanism, Record, Records, Sheet, StudyError

from ..model.measurement import MeasurementModel, of_input, roles
from ..model.stations import INPUT_LIMIT, OUTPUT_LIMIT, POSE

KIND, LIMIT, REFUSED = "kind", "limit", "refused"

DIRECTION = "direction"

_STOP = "stop"
_WAYS = {"up": 1.0, "down": -1.0, "+": 1.0, "-": -1.0, "forward": 1.0, "backward": -1.0, "ccw": 1.0, "cw": -1.0}
_LIMITS = (LIMIT, OUTPUT_LIMIT, INPUT_LIMIT, _STOP)


class ReadingTable(NamedTuple):
    """The readings and refusals of a table. They are sorted by value, so the order of the rows changes nothing."""

    rows: NDArray[np.int64]
    values: Floats
    """(readings, encoders). Those of poses come first. A limit's is NaN where it was not read."""
    kinds: Sequence[str]
    refusals: Sequence[tuple[int, tuple[float, ...] | None]]
    """Each refused row's number and inputs. A limit that was not reached has no inputs."""
    notes: Sequence[str]
    directions: Floats
    """(readings, inputs): 1 where an input rose to its value and -1 where it fell, as stated or by the rows' order."""

    def only(self, chosen: NDArray[np.bool_]) -> "ReadingTable":
        """Return the table with some of its readings."""
        kinds = [kind for kind, kept in zip(self.kinds, chosen) if kept]
        return self._replace(
            rows=self.rows[chosen], values=self.values[chosen], kinds=kinds, directions=self.directions[chosen]
        )

    @property
    def poses(self) -> int:
        """How many of the readings are poses."""
        return self.kinds.count(POSE)


def columns_of(mechanism: Mechanism, length_unit: str, backlash: bool = False) -> list[Column]:
    """Return the columns of a table of readings. Each goes by its role, and by its variable unless that is a role."""
    names, columns = roles(mechanism), []
    for index, (role, variable) in enumerate(zip(names, [*mechanism.inputs, *mechanism.outputs])):
        unit = mechanism.variables[variable].unit
        aliases: tuple[str, ...] = (role,) if variable.lower() in (KIND, *names) else (role, variable)
        aliases += ("input",) if not index and len(mechanism.inputs) == 1 and "input" not in names else ()
        if mechanism.readouts and index >= len(mechanism.inputs):
            aliases += tuple(f"{word} {role}" for word in ("marker", "camera", "tracker"))
        words = (LIMIT,) if index < len(mechanism.inputs) else (REFUSED, LIMIT)
        columns.append(Column(aliases, unit == ANGLE, length_unit if unit == LENGTH else unit, words))
    if backlash:
        inputs = names[: len(mechanism.inputs)]
        columns += [Column((of_input(DIRECTION, role, len(inputs)),), words=tuple(_WAYS)) for role in inputs]
    return [*columns, Column((KIND,), words=(POSE, REFUSED, *_LIMITS), required=False, numeric=False)]


def readings_of(records: Records, model: MeasurementModel, sheet: Sheet) -> ReadingTable:
    """Sort a table's records into poses, limits and refusals. Raises `StudyError`, naming the row and the column."""
    periods = model.solver.periods[model.solver.read].tolist()
    taken, refusals, ways = [], [], {}
    for record in records.rows:
        cells = [record.cells[role] for role in model.roles]
        values = [
            math.nan if not isinstance(cell, float) else cell % period if period else cell
            for cell, period in zip(cells, periods)
        ]
        try:
            kind = _kind(record, cells, model)
            if model.plays:
                ways[record.row] = _directions(record, model) if kind == POSE else [0.0] * model.plays
        except StudyError as error:
            raise sheet.error(error.cause, f"row {record.row}, column {error.key}") from None
        if kind == REFUSED:
            inputs = tuple(values[: model.freedoms])
            refusals.append((record.row, None if math.isnan(sum(inputs)) else inputs))
        else:
            taken.append((kind != POSE, [value if value == value else -math.inf for value in values], kind, record.row))
    taken.sort()
    table = np.array([each[1] for each in taken]).reshape(len(taken), len(periods))
    rows, table = np.array([each[3] for each in taken], np.int64), np.where(np.isinf(table), np.nan, table)
    directions = np.reshape([ways[row] for row in rows.tolist()], (-1, model.plays)) if model.plays else None
    return ReadingTable(
        rows,
        table,
        [each[2] for each in taken],
        sorted(refusals, key=lambda refusal: refusal[1] or ()),
        records.notes,
        _by_order(model, rows, table[:, : model.freedoms]) if directions is None else directions,
    )


def direction_columns(model: MeasurementModel) -> list[str]:
    """Return the headings of the columns of directions, which only a model with backlash has."""
    return [of_input(DIRECTION, role, model.plays) for role in model.roles[: model.plays]]


def _directions(record: Record, model: MeasurementModel) -> list[float]:
    """Return a row's stated directions. An error's key is a column."""
    found = []
    for column in direction_columns(model):
        cell = record.cells[column]
        if (way := _WAYS[cell] if isinstance(cell, str) else cell) not in (1, -1):
            raise StudyError("must be 1 where the input rose to its value, or -1 where it fell", column)
        found.append(float(way or 0))
    return found


def _by_order(model: MeasurementModel, rows: NDArray[np.int64], inputs: Floats) -> Floats:
    """Return the directions that the inputs had, if the rows were read in turn and the short way."""
    order, directions = rows.argsort(), np.zeros_like(inputs)
    steps = model.solver.shortest(np.diff(inputs[order], axis=0), model.solver.inputs)
    directions[order[1:]] = np.sign(np.nan_to_num(steps))
    return directions


def _kind(record: Record, cells: Sequence[float | str | None], model: MeasurementModel) -> str:
    """Tell what a row is. It is a plain limit if it does not say which encoder stopped. An error's key is a role."""
    stated, k = record.cells[KIND], model.freedoms
    numbers = [isinstance(cell, float) for cell in cells]
    if stated == REFUSED or REFUSED in cells:
        if any(numbers[k:]):
            raise StudyError("has a reading, though the row is refused", model.roles[numbers.index(True, k)])
        return REFUSED
    if stated in _LIMITS or LIMIT in cells:
        if k > 1:
            raise StudyError("a mechanism with several inputs has no limits to read", KIND)
        kind = INPUT_LIMIT if stated == _STOP else str(stated) if stated in _LIMITS else LIMIT
        read = {INPUT_LIMIT: numbers[0], OUTPUT_LIMIT: any(numbers[1:]), LIMIT: any(numbers)}[kind]
        if any(numbers) and not read:
            raise StudyError(f"is blank, though it is what stops at an {kind}", model.roles[kind == OUTPUT_LIMIT])
        return kind if read else REFUSED
    if not all(numbers[:k]):
        raise StudyError(f"is blank; if this row is a limit, write '{LIMIT}' here", model.roles[numbers.index(False)])
    if any(numbers[k:]) and not all(numbers[k:]):
        raise StudyError("is blank, though other outputs are read", model.roles[numbers.index(False)])
    return POSE if all(numbers) else REFUSED
