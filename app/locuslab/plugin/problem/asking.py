"""Call a problem type's method, and raise a `Slip` if it is declared wrongly or returns the wrong thing."""

import difflib
import inspect
from collections.abc import Iterator
from typing import Any, NoReturn

from .expectations import EXPECTATIONS
from .slips import Slip, declarer, kind_of, place, wrong_answer, wrong_value

_ALIKE = 0.78  # of two names, by difflib's measure: one letter in five may differ


def ask(problem: Any, member: str, *arguments: Any) -> Any:
    """Call a problem type's method and return its answer, checked against `EXPECTATIONS`.

    A generator becomes a list.
    """
    return checked(problem, member, call(problem, member, *arguments), *arguments)


def call(problem: Any, member: str, *arguments: Any) -> Any:
    """Call a problem type's method and return its answer unchecked. A wrong declaration raises a `Slip`."""
    try:
        return getattr(problem, member)(*arguments)
    except (TypeError, NotImplementedError):
        check_declaration(problem, member)
        raise


def checked(problem: Any, member: str, answer: Any, *arguments: Any) -> Any:
    """Return the answer that a method gave for these arguments, or raise a `Slip` if it is of the wrong kind."""
    if expectation := EXPECTATIONS.get(member):
        if type(answer) is not list and isinstance(answer, Iterator):
            answer = list(answer)
        if found := expectation.fault(answer, *arguments):
            refuse(problem, member, found)
    return answer


def refuse(problem: Any, member: str, found: str, expected: str = "") -> NoReturn:
    """Raise the `Slip` for a method that has returned what is `found`."""
    expected = expected or EXPECTATIONS[member].words
    if member == "ranges" and not declarer(type(problem), member):
        variables = problem.variables.items() if isinstance(problem.variables, dict) else ()
        key = next((name for name, each in variables if EXPECTATIONS[member].fault({name: each})), None)
        raise wrong_value(problem, "variables", found, expected, key)
    kind = declarer(type(problem), member) or type(problem)
    raise wrong_answer(getattr(problem, member), found, expected, f"{kind.__name__}.{member}")


def _default(problem: Any, member: str) -> Any:
    """Return LocusLab's own declaration of a member, which the plugin may have overridden."""
    return next(vars(each)[member] for each in type(problem).__mro__[::-1] if member in vars(each))


def _heading(problem: Any, member: str) -> str:
    return f"def {member}({', '.join(inspect.signature(_default(problem, member)).parameters)})"


def check_declaration(problem: Any, member: str) -> None:
    """After a call has failed: raise a `Slip` if the method is missing, is no method, or takes other arguments."""
    method, heading = getattr(problem, member), _heading(problem, member)
    if member in ("residuals", "solve") and getattr(method, "__func__", None) is _default(problem, member):
        raise missing(problem, member, f"the method {heading}") from None
    if not callable(method):
        raise wrong_value(problem, member, kind_of(method), f"a method: {heading}") from None
    try:
        inspect.signature(method).bind(*list(inspect.signature(_default(problem, member)).parameters)[1:])
    except TypeError:
        raise Slip(f"{place(problem, member)} takes the wrong arguments. It must be declared as {heading}.") from None


def missing(problem: Any, member: str, expected: str) -> Slip:
    """Make the `Slip` for a required member that a problem type lacks. It names a likely misspelling."""
    for name, meant in misspellings(problem):
        if meant == member:
            return Slip(f"{place(problem, name)} is unknown; did you mean '{member}'? The class needs {expected}.")
    hint = ", or CurveProblem as its base class" if member == "solve" else ""
    return Slip(f"{place(problem)} has no '{member}'. It needs {expected}{hint}.")


def misspellings(problem: Any) -> Iterator[tuple[str, str]]:
    """Yield each name of the plugin's own that resembles a member left at its default, with that member."""
    kind = type(problem)
    known = {name for base in kind.__mro__ if base.__module__.startswith("locuslab.") for name in vars(base)}
    unset = [name for name in known if name[0] != "_" and not declarer(kind, name) and name not in vars(problem)]
    for name in dir(kind):
        if name[0] == "_" or name in known:
            continue
        if alike := difflib.get_close_matches(name.lower(), unset, 1, _ALIKE):
            yield name, alike[0]
