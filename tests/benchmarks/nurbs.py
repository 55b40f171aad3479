"""NURBS pairs, every curve found, beside OpenCASCADE's GeomAPI_IntSS (target: proved, and no slower).

Both start from a built surface. LocusLab's first answer, which builds and records it too, is given apart.
"""

import time

import numpy as np
from OCP.GCPnts import GCPnts_AbscissaPoint
from OCP.GeomAdaptor import GeomAdaptor_Curve
from OCP.GeomAPI import GeomAPI_IntSS
from search import seconds

import locuslab
from support.cad import cad_surface
from support.samples import CASES


def main():
    locuslab.solve(locuslab.load("ellipsoid-cylinder"))
    for file in sorted((CASES / "nurbs").glob("*.toml")):
        began = time.perf_counter()
        result = locuslab.solve(study := locuslab.load(file))
        first = time.perf_counter() - began
        pair = [cad_surface(study.to_dict()[key]) for key in "ab"]
        found = GeomAPI_IntSS(*pair, 1e-7)
        lines = [GeomAdaptor_Curve(found.Line(k + 1)) for k in range(found.NbLines())]
        ours, theirs = seconds(
            lambda study=study: locuslab.solve(study), lambda pair=pair: GeomAPI_IntSS(*pair, 1e-7), rounds=9
        )
        length = sum(branch.length for branch in result.branches)
        print(
            f"  {file.stem:13} {1e3 * ours:6.1f} ms (first {1e3 * first:.0f})   {len(result.branches)} branches,"
            f" {result.coverage}, length {length:.6f}\n    GeomAPI_IntSS {1e3 * theirs:6.1f} ms   {len(lines)} pieces,"
            f" length {np.sum([*map(GCPnts_AbscissaPoint.Length_s, lines)]):.6f}   {theirs / ours:.2f} times as long"
        )
