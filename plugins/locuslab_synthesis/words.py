"""Numbers as a designer reads them."""

import math

from .task import Task


def amount(length: float, task: Task, digits: int = 3) -> str:
    """Write a length with the task's unit, and without an exponent unless it is minute or huge."""
    return f"{float(f'{length:.{digits}g}'):.7g} {task.length_unit}".strip()


def error_in_words(error: float, task: Task, digits: int = 3) -> str:
    """Write a miss of a task's target, which is a length or an angle."""
    return f"{math.degrees(error):.{digits}g}°" if task.angular else amount(error, task, digits)
