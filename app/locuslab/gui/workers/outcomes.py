"""Words for a job that gave no result."""

from locuslab.errors import PluginError, StudyError
from locuslab.jobs import Abandoned

EXPECTED = OSError, StudyError, PluginError
"""The failures that are the input's, a plugin's or the machine's. Any other is a fault of LocusLab, and is raised."""


def cancellation(error: BaseException | None, consequence: str) -> str:
    """Return "Cancelled, so …", and name the plugin if its code would not stop."""
    stuck = isinstance(error, Abandoned) and error.plugin
    return f"Cancelled, so {consequence}" + (f". The '{stuck}' plugin's code did not return." if stuck else "")


def cause_of(error: BaseException) -> str:
    """Return why something failed, without the name of the file or the setting."""
    return str(getattr(error, "strerror", None) or getattr(error, "cause", error))
