"""Give a part of the result, such as its plan or its fit, the fields that `to_dict` has for it as attributes."""

from collections.abc import Callable
from typing import Any

from .model.measurement import MeasurementModel


class Described:
    """A part of a result whose fields can be read as attributes. Its own attributes hide fields of the same names."""

    model: MeasurementModel

    @property
    def rig(self) -> MeasurementModel:
        """Another name for `model`."""
        return self.model

    def describe_by(self, fields: Callable[[], Any]) -> None:
        """Take the fields from `fields()`, which is called only when a script asks for one, since it is slow."""
        vars(self)["_fields"] = fields

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or hasattr(type(self), name) or "_fields" not in vars(self):
            return object.__getattribute__(self, name)  # which raises the error that led here
        return getattr(self._fields(), name)
