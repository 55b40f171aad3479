"""The kernels that Python calls. Each is loaded from the cache, or else compiled, at its first call."""

from ..jit.entry import Kernel

_CONTINUATION, _INTERVAL = f"{__package__}.continuation", f"{__package__}.interval"

_OF_SYSTEMS = trace_seeds, locate_on_branch, evaluate_points, check_points, sweep, prune, enclose_boxes, cover = (
    Kernel(f"{_CONTINUATION}.branches", "trace_seeds"),
    Kernel(f"{_CONTINUATION}.query", "locate_on_branch"),
    Kernel(f"{_CONTINUATION}.query", "evaluate_points"),
    Kernel(f"{_CONTINUATION}.query", "check_points"),
    Kernel(f"{_CONTINUATION}.sweep", "sweep"),
    Kernel(f"{_INTERVAL}.prune", "prune"),
    Kernel(f"{_INTERVAL}.prune", "enclose_boxes"),
    Kernel(f"{_INTERVAL}.cover", "cover"),
)
ARRAYS = evaluate_lanes, solve_stack, solve_norms = (
    Kernel(f"{__package__}.lanes.run", "evaluate_lanes"),
    Kernel(f"{__package__}.stacks", "solve_stack"),
    Kernel(f"{__package__}.stacks", "solve_norms"),
)
TRACING = trace_seeds, locate_on_branch, evaluate_points, check_points, sweep, *ARRAYS
fit_starts = Kernel(f"{__package__}.lanes.fit", "fit_starts")
ALL = *_OF_SYSTEMS, *ARRAYS, fit_starts
