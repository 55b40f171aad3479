"""Variables, systems of equations, and their recording as a tape that the kernels run.

- What is solved: `variable`, `space`, `system` and `program`.
- How it runs: `prepare` chooses between a `tape` and a `callback`. `lanes` and `terms` record tapes of other kinds.
- What a residual is recorded with: `symbol`, `derivative`, `tables` and `looking_up`.
- What is changed or learnt before solving: `simplifying`, `thresholds`, `periods`, `enclosure` and `sampling`.
"""
