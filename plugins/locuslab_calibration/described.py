"""Give a part of the result, such as its plan or its fit, the fields that `to_dict` has for it as attributes."""

from collections.abc import Callable
from typing import Any


class Described:
    """Its class must not use a field's name for anything else, since its own attributes come first."""

    def describe_by(self, fields: Callable[[], Any]) -> None:
        """`fields` is called when a script asks for one, since working them out would slow every edit."""
        vars(self)["_fields"] = fields

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or hasattr(type(self), name) or "_fields" not in vars(self):
            return object.__getattribute__(self, name)  # which raises the error that led here
        return getattr(self._fields(), name)
