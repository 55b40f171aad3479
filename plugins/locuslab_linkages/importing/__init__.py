"""The planar mechanisms of other programs. Each reader is loaded only when it is needed."""

from importlib import import_module

from locuslab.plugin import Importer


def _importer(name: str, title: str) -> Importer:
    return Importer(name, title, [f".{name}"], lambda path: import_module(f"{__name__}.{name}").read(path))


IMPORTERS = (
    _importer("linkage2", "Linkage mechanisms"),
    _importer("motiongen", "MotionGen mechanisms"),
    _importer("pyslvs", "Pyslvs expressions"),
    _importer("dxf", "DXF drawings of a linkage"),
)
