"""A result's fields as scripts read them: by attribute or by key, and never changed."""

from collections.abc import Mapping
from typing import Any, NoReturn

from locuslab.errors import suggestion

from .kernels.layout import Floats


def _refuse(*arguments: object, **options: object) -> NoReturn:
    raise TypeError("a result's fields are read-only; to_dict() gives a copy that can be changed")


class Fields(dict[str, Any]):
    """A read-only dict whose entries are also attributes."""

    __slots__ = ()
    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    @property
    def values(self) -> Any:
        """The entry named "values", which a point has for its variables, or else the dict's own method."""
        return self.get("values", super().values)

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"there is no field '{name}'{suggestion(name, map(str, self))}")
        return self[name]

    def __reduce__(self) -> tuple[Any, ...]:
        return Fields, (dict(self),)


class FieldList(list[Any]):
    """A read-only list, which equals the plain list that `to_dict` gives."""

    __slots__ = ()
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return FieldList, (list(self),)


def as_fields(value: Any) -> Any:
    """Freeze a value of `to_dict`: its dicts become `Fields` and its lists `FieldList`, at any depth."""
    if isinstance(value, dict):
        return Fields({name: as_fields(part) for name, part in value.items()})
    if isinstance(value, list):
        return FieldList(map(as_fields, value))
    return value


def output_attribute(owner: Any, name: str) -> Any:
    """Return the output of `owner` with this name, or a group of them, as "joints" is of "joints.A" and "joints.B".

    Raises `AttributeError`, so that it can serve as a `__getattr__`.
    """
    # A private name is asked of an object that is being unpickled, and has no outputs yet.
    outputs: Mapping[str, Any] = {} if name.startswith("_") or name == "outputs" else owner.outputs
    if name in outputs:
        return outputs[name]
    prefix = f"{name}."
    if group := {key.removeprefix(prefix): value for key, value in outputs.items() if key.startswith(prefix)}:
        return Fields(group)
    hint = suggestion(name, (key.partition(".")[0] for key in outputs))
    raise AttributeError(f"a {type(owner).__name__} has no attribute or output '{name}'{hint}")


def read_only(array: Floats) -> Floats:
    """Return a view of the array that refuses to be written to."""
    if array.flags.writeable:
        array = array.view()
        array.setflags(write=False)
    return array
