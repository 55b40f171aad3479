"""Find the slip in a curve problem's model. An edit must stay fast, so only a recording or a failure pays for that."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from locuslab.engine import Model
from locuslab.engine.model.program import flat

from ..problem.asking import ask, call, check_declaration, missing, refuse
from ..problem.expectations import EXPECTATIONS, unknown_name
from ..problem.slips import declarer, kind_of, wrong_value
from ..settings.values import Values, split


def explain_system(problem: Any, p: Values) -> None:
    """Raise the `Slip` in a problem type's variables, `watch` or `model` that kept it from being solved, if any."""
    names = tuple(ask(problem, "ranges", p))
    if len(names) < 2 and not declarer(type(problem), "ranges"):
        expected = 'at least two, as in variables = {"x": Variable(0, 1), "y": Variable(0, 1)}'
        if not names:
            raise missing(problem, "variables", expected)
        refuse(problem, "ranges", "only one variable", expected)
    ask(problem, "watch", p, names)
    model = call(problem, "model", p)
    try:
        hash(split(model, []))  # its structure is the key to its recording
    except TypeError as error:
        if declarer(type(problem), "model"):
            expected = "floats and hashable values, in any nesting of tuples and dicts"
            refuse(problem, "model", f"{kind_of(model)} ({error})", expected)


def explain_seeds(problem: Any, p: Values, variables: Collection[str]) -> None:
    """Raise the `Slip` in a problem type's seeds that kept them from being read, if any."""
    for seed in ask(problem, "seeds", p):
        if found := unknown_name(seed, variables, "variable"):
            refuse(problem, "seeds", f"a seed with {found}")


def tested_model(problem: Any, model: Model) -> Model:
    """Wrap a model so that a wrong answer from `residuals`, `limits` or `outputs` raises a `Slip` when recorded."""

    def tested(member: str, function: Callable[[Sequence[Any]], Any]) -> Callable[[Sequence[Any]], Any]:
        def evaluate(x: Sequence[Any]) -> Any:
            try:
                answer = function(x)
            except (TypeError, NotImplementedError):
                check_declaration(problem, member)
                raise
            if found := EXPECTATIONS[member].fault(answer):
                refuse(problem, member, found)
            if member == "residuals" and not flat(answer) and not declarer(type(problem), "ranges"):
                refuse(problem, member, "an empty list, so there are 0 equations")
            if member == "outputs" and model.length_in:
                _check_length_in(problem, answer)
            return answer

        return evaluate

    return model._replace(
        residuals=tested("residuals", model.residuals),
        limits=tested("limits", model.limits),
        outputs=tested("outputs", model.outputs),
    )


def _check_length_in(problem: Any, outputs: Any) -> None:
    name = problem.length_in
    if not (isinstance(name, str) and (name in outputs or name.partition(".")[0] in outputs)):
        found = unknown_name([name], outputs, "output")
        raise wrong_value(problem, "length_in", found, "the name of one of the outputs, or None")
