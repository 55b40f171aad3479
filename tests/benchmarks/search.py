"""The whole proved answer, beside one RK45 loop and OpenCASCADE (target: 10 times faster than that).

OpenCASCADE gets both surfaces as it would hold them: the ellipsoid as an exact NURBS, and the cylinder as such.
It proves nothing, and its curves are approximations to 1e-7.
"""

import os
import statistics
import threading
import time
from functools import partial

import numpy as np
from retrace import by_cofactors, by_cross_product, ellipsoid_and_cylinder, lap
from scipy.spatial.transform import Rotation

import locuslab
from locuslab.engine import cores
from locuslab.engine.model.enclosure import enclose
from support.samples import CASES, answer, bratu, study_of

ROUNDS = 30


def seconds(*tasks, rounds=ROUNDS):
    """The median time of each, taken in turns so that all meet the same disturbances."""
    times = [[] for _ in tasks]
    for _ in range(rounds):
        for task, own in zip(tasks, times):
            began = time.perf_counter()
            task()
            own.append(time.perf_counter() - began)
    return [statistics.median(own) for own in times]


def open_cascade():
    from OCP.Geom import Geom_CylindricalSurface, Geom_RectangularTrimmedSurface, Geom_SphericalSurface
    from OCP.GeomAPI import GeomAPI_IntSS
    from OCP.GeomConvert import GeomConvert
    from OCP.gp import gp_Ax3, gp_Pnt

    ellipsoid = GeomConvert.SurfaceToBSplineSurface_s(Geom_SphericalSurface(gp_Ax3(), 1.0))
    placing = Rotation.from_euler("XYZ", [45, 0, 60], degrees=True).as_matrix() * [3, 2, 2.5]
    for i, j in np.ndindex(ellipsoid.NbUPoles(), ellipsoid.NbVPoles()):
        ellipsoid.SetPole(i + 1, j + 1, gp_Pnt(*placing @ ellipsoid.Pole(i + 1, j + 1).Coord()))
    cylinder = Geom_RectangularTrimmedSurface(Geom_CylindricalSurface(gp_Ax3(), 1.5), -3.5, 3.5, False)
    return lambda: GeomAPI_IntSS(ellipsoid, cylinder, 1e-7)


def beside_peers():
    from OCP.GCPnts import GCPnts_AbscissaPoint
    from OCP.GeomAdaptor import GeomAdaptor_Curve

    study, _, _, jacobian, _ = ellipsoid_and_cylinder()
    result, intersect = locuslab.solve(study), open_cascade()
    found, loop = intersect(), result.branches[0]
    lines = [GeomAdaptor_Curve(found.Line(k + 1)) for k in range(found.NbLines())]
    ours, *theirs = seconds(
        lambda: locuslab.solve(study),
        lambda: lap(loop, jacobian, by_cofactors),
        lambda: lap(loop, jacobian, by_cross_product),
        intersect,
    )
    length = sum(branch.length for branch in result.branches)
    print(f"  {'ellipsoid and cylinder':30} {1e3 * ours:6.2f} ms   {result.summary}, length {length:.7f}")
    notes = "", "", f"   {len(lines)} pieces, length {sum(map(GCPnts_AbscissaPoint.Length_s, lines)):.7f}"
    for name, taken, note in zip(
        ("one RK45 loop by cofactors", "one by cross product", "GeomAPI_IntSS"), theirs, notes
    ):
        print(f"    {name:28} {1e3 * taken:6.2f} ms   {taken / ours:.1f} times as long{note}")


def loop_jacobian(study, place):
    """Each loop is a sum of vectors that turn with the links, which one Jacobian gives."""
    at = enclose(study.problem._system(study.settings), np.stack([place, place], axis=-1)[None]).jacobians[0, ..., 0]
    vectors = (at[0::2] + 1j * at[1::2]) * np.exp(-1j * place)

    def jacobian(angles):
        turned = vectors * np.exp(1j * angles)
        return np.vstack([turned.real, turned.imag])

    return jacobian


def bratu_jacobian(study, place):
    count = len(place) - 1
    second = np.eye(count, k=1) + np.eye(count, k=-1) - 2 * np.eye(count)
    step = 1 / (count + 1) ** 2
    return lambda x: np.column_stack([second + step * np.diag(x[-1] * np.exp(x[:-1])), step * np.exp(x[:-1])])


def large_problems():
    studies = {
        "two Jansen legs": (locuslab.load(CASES / "reach" / "two_jansen_legs.toml"), loop_jacobian),
        "double butterfly": (locuslab.load(CASES / "reach" / "double_butterfly.toml"), loop_jacobian),
        "Bratu in 20": (bratu(20), bratu_jacobian),
        "Bratu in 60": (bratu(60), bratu_jacobian),
    }
    for name, (study, jacobian_of) in studies.items():
        result = locuslab.solve(study)
        branch = result.branches[0]
        jacobian = jacobian_of(study, branch.points[0])
        way = np.sign(by_cofactors(*jacobian(branch.points[0])) @ (branch.points[1] - branch.points[0]))
        peer = partial(lap, branch, jacobian, lambda *rows, way=way: way * by_cofactors(*rows))
        ours, theirs = seconds(partial(locuslab.solve, study), peer, rounds=5)
        apart = np.abs(peer().y[:, -1] - branch.points[-1]).max()
        print(f"  {name:17} {1e3 * ours:6.0f} ms   {len(result.branches)} branches, {result.coverage}")
        print(
            f"    one by RK45, cofactors {1e3 * theirs:6.0f} ms, ending {apart:.0e} off   {ours / theirs:.2f} of those"
        )


def egg_crate(across, along):
    """A loop round every other hill, of which there are so many each way."""
    box = [[0, across * np.pi], [0, along * np.pi], [-2, 2]]
    return study_of(type="surfaces", box=box, a={"implicit": "z - sin(x)*sin(y)"}, b={"implicit": "z - 0.5"})


def with_more_loops():
    studies = egg_crate(8, 8), egg_crate(20, 32)
    few, many = (locuslab.solve(study) for study in studies)
    short, long = seconds(*(lambda study=study: locuslab.solve(study) for study in studies), rounds=7)
    print(
        f"  {few.summary} {1e3 * short:.0f} ms   {many.summary} {1e3 * long:.0f} ms   {long / short:.1f} times as long"
    )


def on_both_cores():
    """With the second thread kept waiting, the first does both halves."""

    def alone(study):
        release = threading.Event()
        cores.second_thread(os.getpid()).submit(release.wait)
        locuslab.solve(study)
        release.set()

    studies = {
        "ellipsoid and cylinder": locuslab.load("ellipsoid-cylinder"),
        "Stephenson III": locuslab.load("stephenson-3"),
        "320 loops": egg_crate(20, 32),
        "Jansen's leg": locuslab.load("jansen").replace({"search": True}),
        "Bratu": locuslab.load("bratu"),
    }
    for name, study in studies.items():
        two, one = seconds(partial(locuslab.solve, study), partial(alone, study), rounds=15)
        print(f"  {name:28} two cores {1e3 * two:7.1f} ms   one {1e3 * one:7.1f} ms   {one / two:.2f} times as long")


def slowest_cases():
    times = {}
    for folder in ("surfaces", "equations", "fourbar"):
        for case in (CASES / folder).glob("*.toml"):
            study, search = locuslab.load(case), answer(case).get("search", True)
            [times[case.stem]] = seconds(lambda study=study, search=search: locuslab.solve(study, search), rounds=1)
    slowest = sorted(times, key=times.get, reverse=True)[:3]
    print(f"  the slowest of {len(times)} cases: " + ", ".join(f"{name} {times[name]:.2f} s" for name in slowest))


def main():
    beside_peers()
    large_problems()
    with_more_loops()
    on_both_cores()
    slowest_cases()
