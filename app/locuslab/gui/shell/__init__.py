"""The application and its main window, with the menus and docks."""

import builtins

import PySide6  # noqa: F401

# PySide wraps `import` for the sake of `from __feature__ import`, which the window does not use. The wrapper reads the
# source of every module that is loaded later, and keeps it. Only the window's own process imports this package, so a
# script that draws a picture and uses Qt itself keeps the wrapper.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
