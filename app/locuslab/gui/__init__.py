"""The window: the only part of LocusLab that imports Qt.

Every view watches the `Session`. That joins three models which are free of Qt, the `Document`, the `SolveState` and
the `Cursor`, and asks the `Solver` for a `Presentation` of each new study.
"""

import os

# These libraries would otherwise take whichever Qt binding they find first.
os.environ["QT_API"] = "pyside6"
os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"
