"""Open, change, solve, save and export studies.

- Start at `study`. The keys that every study has are in `common`, `parameters`, `named_formulas` and `view`.
- Reading and storing: `files`, `toml`, `examples`, `importing` and `conversion`.
- Solving: `solving`, then `presentation` and `readings`.
- Writing results: `export`, `workbook`, `report` and `overwriting`.
- Checking a plugin: `contract` and `author_checks`.
"""

from .examples import examples, load
from .solving import solve, solve_at
from .study import FORMAT, Study

__all__ = ["FORMAT", "Study", "examples", "load", "solve", "solve_at"]
