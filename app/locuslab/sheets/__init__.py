"""Read tables of numbers as people save them: CSV in any dialect, workbooks, and text pasted from a spreadsheet."""

from .records import Column, Record, Records
from .sheet import Sheet

__all__ = ["Column", "Record", "Records", "Sheet"]
