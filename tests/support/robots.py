"""Closed forms of an arm and of a Delta robot, which know nothing of LocusLab, and instruments that read them."""

import numpy as np
from scipy.spatial.transform import Rotation

from support.machines import table_of

ARM = np.array(
    [[150, -90, 450, 0], [600, 0, 0, -90], [120, -90, 0, 0], [0, 90, 640, 0], [0, -90, 0, 0], [0, 0, 100, 0]], float
)
JOINTS = [f"q{k}" for k in range(1, 7)]
TRACKER = {"reads": ["x", "y", "z"], "frame": "unknown", "offset": "unknown"}


def _turns(axis, angles):
    cos, sin, (a, b) = np.cos(angles), np.sin(angles), [(1, 2), (2, 0), (0, 1)][axis]
    matrices = np.zeros((*np.shape(angles), 3, 3))
    matrices[..., axis, axis], matrices[..., a, a], matrices[..., b, b] = 1, cos, cos
    matrices[..., a, b], matrices[..., b, a] = -sin, sin
    return matrices


def flange(table, angles, beta=0.0):
    """The origins and the axes of the flange at (poses, 6) angles in degrees. `beta` is the second link's."""
    origins, axes = np.zeros((len(angles), 3)), np.eye(3)[None]
    for k, (a, alpha, d, offset) in enumerate(table):
        origins = origins + axes[:, :, 2] * d
        axes = axes @ _turns(2, np.radians(angles[:, k] + offset))
        origins = origins + axes[:, :, 0] * a
        axes = axes @ (_turns(0, np.radians(alpha)) @ _turns(1, np.radians(beta * (k == 1))))
    return origins, axes


def seen(points, position, rotation):
    """What an instrument at a position, turned by Rx·Ry·Rz in degrees, reads of some points."""
    return (points - position) @ Rotation.from_euler("XYZ", rotation, degrees=True).as_matrix()


def arm_readings(table, angles, beta=0.0, marker=(60, -40, 50), position=(2500, -900, 300), rotation=(5, -8, 140)):
    origins, axes = flange(table, angles, beta)
    return seen(origins + axes @ np.array(marker, float), position, rotation)


def built_arm(random):
    return ARM + random.normal(0, [0.5, 0.04, 0.5, 0.05], (6, 4))


def arm_table(angles, readings, names="xyz"):
    return table_of(*angles.T, *readings.T, header=",".join([*JOINTS, *names]))


def delta_marker(joints, marker, angles):
    """Where a Delta's marker is at (poses, 3) angles in degrees. `joints` has each one's place and axis, by name."""
    elbows, wrists, lengths = [], [], []
    for k in "123":
        pivot, axis = joints[f"motor{k}"]
        turn = Rotation.from_rotvec(np.radians(angles[:, [int(k) - 1]]) * axis / np.linalg.norm(axis))
        for side in "ab":
            elbow, wrist = joints[f"elbow{k}{side}"][0], joints[f"wrist{k}{side}"][0]
            elbows.append(pivot + turn.apply(elbow - pivot))
            wrists.append(wrist - marker)
            lengths.append(np.linalg.norm(elbow - wrist))
    place, turn, elbows = np.tile(marker, (len(angles), 1)), Rotation.identity(len(angles)), np.stack(elbows, 1)
    for step in range(20):
        arms = np.stack([turn.apply(wrist) for wrist in wrists], 1)
        rods = place[:, None] + arms - elbows
        rows, misses = np.concatenate([rods, np.cross(arms, rods)], 2), (np.square(lengths) - (rods**2).sum(2)) / 2
        moves = (np.linalg.pinv(rows * ([1, 1, 1, 0, 0, 0] if step < 8 else 1)) @ misses[..., None])[..., 0]
        place, turn = place + moves[:, :3], Rotation.from_rotvec(moves[:, 3:]) * turn
    return place, lengths
