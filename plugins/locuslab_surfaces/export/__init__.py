"""What a surface pair gives to CAD and to the workshop. Each writer is loaded only when it is needed."""

from importlib import import_module

from locuslab.plugin import Exporter


def _exporter(name: str, title: str, extension: str, module: str) -> Exporter:
    def write(result: object, point: object) -> bytes:
        return getattr(import_module(f"{__name__}.{module}"), f"as_{extension[1:]}")(result)

    return Exporter(name, title, extension, write)


EXPORTERS = (
    _exporter("dxf", "DXF splines of the curves", ".dxf", "curves"),
    _exporter("step", "STEP splines of the curves", ".step", "curves"),
    _exporter("stl", "STL of the surfaces", ".stl", "meshes"),
    _exporter("obj", "OBJ of the surfaces", ".obj", "meshes"),
    _exporter("template", "Cutting template as DXF", ".dxf", "sheets"),
    _exporter("pages", "Cutting template as PDF pages", ".pdf", "sheets"),
)
