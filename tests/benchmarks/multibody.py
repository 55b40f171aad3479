"""1,000 samples of a seven-freedom chain with its reactions, beside Pinocchio (targets: faster; opened in under 3 s).

LocusLab starts from a study that it has not solved. The peer gets a built model and the drives' values, rates and
accelerations. At each sample it predicts, corrects by Newton's method, and finds the efforts, the reactions in both
sets of axes, and which of those are determined.
"""

import subprocess
import sys
import time

import numpy as np
import pinocchio as pin
from calibration import in_turns

import locuslab
from locuslab.plugin import Request
from locuslab_multibody.loads.dynamics_model import DynamicsModel
from locuslab_multibody.model import motion
from support.samples import CASES

FILE, COUNT = CASES / "multibody" / "seven_dof.toml", 1000
WORLD = pin.ReferenceFrame.WORLD


class Peer:
    """Each cut joint leads to a link with no mass, which must coincide with its child."""

    def __init__(self, machine):
        chain, self.model, holders, places = machine.chain, pin.Model(), {0: 0}, {0: np.zeros(3)}
        self.model.gravity.linear, self.ids, self.pairs = machine.gravity, [0] * len(chain.joints), []

        def add(k, body):
            joint = chain.joints[k]
            kind = pin.JointModelPrismaticUnaligned if joint.kind == "prismatic" else pin.JointModelRevoluteUnaligned
            placing = pin.SE3(np.eye(3), joint.at - places[body])
            self.ids[k] = self.model.addJoint(holders[body], kind(np.array(joint.axis)), placing, joint.name)
            if k in chain.cuts:
                return
            child = joint.child
            holders[child], places[child] = self.ids[k], np.array(joint.at)
            inertia = pin.Inertia(machine.masses[child], machine.centres[child] - joint.at, machine.tensors[child])
            self.model.appendBodyToJoint(self.ids[k], inertia, pin.SE3.Identity())
            grow(child)

        def grow(body):
            for k in (k for k, joint in enumerate(chain.joints) if joint.parent == body):
                add(k, body)

        assert all(sign > 0 for _, sign in chain.tree)
        grow(0)
        for k in chain.cuts:
            child = chain.joints[k].child
            self.pairs.append((self.ids[k], holders[child], pin.SE3(np.eye(3), places[child] - chain.joints[k].at)))
        self.data, self.loops = self.model.createData(), machine.topology.loops.T
        self.driven = np.array([self.ids[k] - 1 for k in machine.drives])
        self.passive = np.setdiff1d(np.arange(self.model.nv), self.driven)
        self.slides = machine.topology.slides[machine.driven]
        self.axes, self.powered = np.array([chain.joints[k].axis for k in machine.drives]), machine.drives

    def closure(self, q):
        model, data = self.model, self.data
        pin.computeJointJacobians(model, data, q)
        misses = [pin.log6(data.oMi[b] * (data.oMi[a] * gap).inverse()).vector for a, b, gap in self.pairs]
        rows = [
            pin.getJointJacobian(model, data, b, WORLD) - pin.getJointJacobian(model, data, a, WORLD)
            for a, b, _ in self.pairs
        ]
        return np.concatenate(misses), np.vstack(rows)

    def sample(self, q, rates, accelerations):
        model, data, passive, driven = self.model, self.data, self.passive, self.driven
        misses, jacobian = self.closure(q)
        while np.abs(misses).max() > 1e-11:
            block = jacobian[:, passive]
            q[passive] -= np.linalg.solve(block.T @ block, block.T @ misses)
            misses, jacobian = self.closure(q)
        left, values, right = np.linalg.svd(jacobian[:, passive])
        inverse, null = right.T / values @ left[:, : len(values)].T, left[:, len(values) :]
        v, a = np.zeros((2, model.nv))
        v[driven], a[driven] = rates, accelerations
        v[passive] = -inverse @ (jacobian @ v)
        pin.forwardKinematics(model, data, q, v, a)
        drift = [(data.oMi[j].act(data.a[j]) - data.oMi[i].act(data.a[i])).vector for i, j, _ in self.pairs]
        a[passive] = -inverse @ np.concatenate(drift)
        open_efforts = pin.rnea(model, data, q, v, a)
        multipliers = -inverse.T @ open_efforts[passive]
        efforts = (open_efforts + jacobian.T @ multipliers)[driven]
        wrenches = (self.loops @ np.column_stack([multipliers, null]).reshape(len(self.pairs), -1)).reshape(
            len(self.ids), 6, -1
        )
        placings = [data.oMi[k] for k in self.ids]
        local = np.array([each.action for each in placings]).transpose(0, 2, 1) @ wrenches
        local[..., 0] += [data.f[k].vector for k in self.ids]
        for joint, slides, axis, effort in zip(self.powered, self.slides, self.axes, efforts):
            local[joint, slice(0, 3) if slides else slice(3, 6), 0] -= effort * axis
        rotations = np.array([each.rotation for each in placings])[:, None]
        both = np.array([(rotations @ local.reshape(len(local), 2, 3, -1)).reshape(local.shape), local])
        return v, a, efforts, np.where(np.abs(both[..., 1:]).max(axis=-1) < 1e-8, both[..., 0], np.nan)

    def run(self, step, drives):
        q, v, a = np.zeros((3, self.model.nv))
        found = []
        for values, rates, accelerations in drives:
            q = q + step * v + step**2 / 2 * a
            q[self.driven] = values
            v, a, *loads = self.sample(q, rates, accelerations)
            found.append(loads)
        return [*map(np.array, zip(*found))]


def homotopy_gain(machine, times, tracked):
    """Each from the sample before it."""
    for _ in range(2):  # the first round also records the closure
        pose, began = machine.chain.drawn(), time.perf_counter()
        for t in times[1:41]:
            pose = motion.assembled(
                machine.chain, pose, {law.name: float(law.at(t)) for law in machine.laws}, Request()
            )
    each = (time.perf_counter() - began) / 40
    print(f"  a pose: tracked {1e3 * tracked:.3f} ms, by homotopy {1e3 * each:.1f} ms ({each / tracked:.0f}x)")


def opening():
    code = (
        "import time, locuslab; from locuslab.study.presentation import present\n"
        "locuslab.solve(locuslab.load('rssr'))\n"
        f"began = time.perf_counter(); study = locuslab.load({str(FILE)!r}); present(study, locuslab.solve(study))\n"
        "print(time.perf_counter() - began)"
    )
    seconds = float(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout)
    print(f"  opening it for the first time in a running program: {seconds:.2f} s")


def main():
    def study():
        return locuslab.load(FILE).replace({"times": {"stop": 2, "count": COUNT}})

    result, times = locuslab.solve(study()), np.linspace(0, 2, COUNT)
    machine, at = DynamicsModel(study().settings), result.at_times(times)
    peer, drives = Peer(machine), np.stack([at.coordinates, at.rates, at.accelerations], axis=1)[..., machine.driven]
    works = {
        "LocusLab, as arrays": lambda: locuslab.solve(study()).arrays(),
        "LocusLab, all as plain lists": lambda: locuslab.solve(study()).to_dict() and None,
        "Pinocchio, as arrays": lambda: peer.run(times[1], drives),
        "LocusLab, poses alone": lambda: locuslab.solve(study()).branches[0].at_values("t", times),
    }
    timed = dict(zip(works, in_turns(*works.values())))
    for name, (seconds, _) in [*timed.items()][:3]:
        print(f"  {name:30} {1e3 * seconds / COUNT:.3f} ms a sample")
    ours, (efforts, reactions) = timed["LocusLab, as arrays"][1], timed["Pinocchio, as arrays"][1]
    own = np.stack([ours.reactions, ours.reactions_child_axes], axis=1)
    apart = max(np.abs(ours.efforts - efforts).max(), np.nanmax(np.abs(own - reactions)))
    print(f"  they are {apart:.0e} apart, and differ in {(np.isnan(own) != np.isnan(reactions)).sum()} flags")
    homotopy_gain(machine, times, timed["LocusLab, poses alone"][0] / COUNT)
    opening()
