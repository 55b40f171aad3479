"""The window: the only part of LocusLab that imports Qt.

`Session` is the model that every view watches. It holds the `Document`, asks the `Solver` for a
`Presentation` of each new study, and keeps the one cursor.
"""

import os

# These libraries would otherwise take whichever Qt binding they find first.
os.environ["QT_API"] = "pyside6"
os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"
