"""Robots from URDF and MJCF."""

import numpy as np
import pytest
import trimesh

import locuslab
from locuslab.plugin import Surface
from support.foreign import LOOPS, MJCF, URDF, written


def rows(study, key):
    return {row["name"]: row for row in study.to_dict()[key]}


def test_an_open_four_bar_is_assembled_with_its_lengths_and_masses_and_moves(tmp_path):
    study = locuslab.load(written(tmp_path, "robot.urdf"))
    joints, result = rows(study, "joints"), locuslab.solve(study)
    corners = np.array([joints[name]["at"] for name in ("motor", "elbow", "a", "pivot", "motor")])
    assert np.linalg.norm(np.diff(corners, axis=0), axis=1) == pytest.approx([0.1, 0.3, 0.2, 0.35], abs=1e-5)
    assert {name: row["mass"] for name, row in rows(study, "bodies").items()} == {"crank": 1, "coupler": 2, "rocker": 3}
    assert rows(study, "bodies")["coupler"]["com"] == pytest.approx(corners[1:3].mean(axis=0))
    assert (result.mobility, [*study.to_dict()["drives"]]) == (1, ["motor"])
    assert np.ptp(result.branches[0]["motor angle"]) == pytest.approx(np.radians(9), rel=1e-2)
    assert any("within 0.01° of parallel" in warning for warning in study.warnings)


def test_without_its_loop_list_it_is_a_tree_with_a_slider_for_each_joint(tmp_path):
    (tmp_path / "tree.urdf").write_text(
        URDF.replace('<child link="coupler"/>', '<child link="coupler"/><mimic joint="motor" multiplier="-2"/>')
    )
    study = locuslab.load(tmp_path / "tree.urdf")
    assert study.to_dict()["couplings"] == [{"joints": ["motor", "elbow"], "ratio": -2}]
    assert len(study.to_dict()["drives"]) == locuslab.solve(study).mobility == 2


def test_a_mesh_is_found_in_its_package_and_follows_its_body_and_the_saved_study(tmp_path):
    for folder in ("bot/meshes", "bot/urdf", "elsewhere"):
        (tmp_path / folder).mkdir(parents=True)
    trimesh.creation.box(bounds=[[0, 0, 0], [0.05, 0.01, 0.01]]).export(tmp_path / "bot/meshes/crank.stl")
    locuslab.load(written(tmp_path / "bot/urdf", "robot.urdf")).save(tmp_path / "elsewhere/robot.locus")
    result = locuslab.solve(locuslab.load(tmp_path / "elsewhere/robot.locus"))
    items = result.problem.scene_at(result, result.branches[0].point(0))
    [skin] = (item for item in items if isinstance(item, Surface) and item.name == "crank")
    assert (skin.transform @ (0.05, 0, 0, 1))[:3] == pytest.approx(result.settings.joints[1].at)
    (tmp_path / "bot/meshes/crank.stl").unlink()
    assert "crank.stl" in locuslab.solve(locuslab.load(tmp_path / "elsewhere/robot.locus")).warnings[0]


def test_mjcf_has_its_defaults_couplings_and_the_masses_of_its_shapes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trimesh.creation.box((0.1, 0.2, 0.3)).export(tmp_path / "block.stl")
    study = locuslab.load(written(tmp_path, "hand.xml"))
    bodies, result = rows(study, "bodies"), locuslab.solve(study)
    assert [bodies[name]["mass"] for name in ("left", "right", "bob")] == pytest.approx([2, 3, 0.5])
    assert bodies["right"]["inertia"] == pytest.approx(np.array([0.13, 0.1, 0.05]) / 4)
    assert rows(study, "joints")["left"]["axis"] == pytest.approx([-1, 0, 0])
    assert result.branches[0]["right angle"] == pytest.approx(0.5 * result.branches[0]["left angle"])
    assert result.mobility == len(study.to_dict()["drives"]) == 4
    for words in ("'palm' floated freely", "The ball wrist is drawn as three pins", "the limits of 1 joint"):
        assert any(words in warning for warning in study.warnings)
    assert sorted(each.name for each in tmp_path.iterdir()) == ["block.stl", "hand.xml"]


def limited(folder, ends, more=""):
    """Import an arm whose joint has these attributes in its limit."""
    text = f"""<robot name="arm"><link name="base"/><link name="arm"/><joint name="pivot" type="revolute">
      <parent link="base"/><child link="arm"/><limit {ends} effort="1" velocity="1"/></joint>{more}</robot>"""
    return locuslab.load(written(folder, "arm.urdf", text))


@pytest.mark.parametrize(
    ("ends", "wanted"),
    [
        ('lower="-0.5" upper="1"', [-28.64789, 57.29578]),
        ('upper="0.1"', [0, 5.729578]),
        ('lower="-0.5" upper="1e99"', [-28.64789, 1e6]),
        ('lower="-1e16" upper="1e16"', []),
        ('lower="0.5" upper="2"', [0, 85.94367]),
    ],
)
def test_a_joints_limits_come_along_in_degrees_and_the_first_swing_keeps_within_them(tmp_path, ends, wanted):
    study = limited(tmp_path, ends)
    assert study.to_dict().get("limits", {}).get("pivot", []) == pytest.approx(wanted)
    assert not locuslab.solve(study).passed_limits
    assert any("which has 'pivot' at 28.65°." in each for each in study.warnings) == ('"0.5"' in ends)


def test_the_first_swing_keeps_a_coupled_joint_within_its_limits(tmp_path):
    finger = """<link name="finger"/><joint name="other" type="revolute"><parent link="base"/><child link="finger"/>
      <mimic joint="pivot" multiplier="-2"/><limit lower="-0.4" upper="0" effort="1" velocity="1"/></joint>"""
    result = locuslab.solve(limited(tmp_path, 'lower="0" upper="0.8"', finger))
    assert result.branches[0]["other angle"].min() == pytest.approx(-0.36, abs=0.01)


def test_no_path_is_read_but_a_mesh(tmp_path):
    (tmp_path / "more.xml").write_text(
        '<mujoco><worldbody><body name="more"><joint/><geom size="1"/></body></worldbody></mujoco>'
    )
    text = MJCF.replace("<asset>", f'<include file="{tmp_path}/more.xml"/><asset>').replace("block.stl", "block.xml")
    study = locuslab.load(written(tmp_path, "hand.xml", text))
    assert "more" not in rows(study, "bodies")
    assert {"Left out 1 included file."} < {*study.warnings}
    assert any("inertia of 'right' lacks" in warning for warning in study.warnings)


@pytest.mark.parametrize(
    ("urdf", "loops", "cause"),
    [
        (URDF.replace('xyz="0.35', 'xyz="3.5'), LOOPS, "URDF robots.*do not close"),
        (URDF, LOOPS.replace("[a,", "[c,"), "names the link 'c'"),
        (URDF, "closed_loop: [[a, b]\n", "robot.yaml.*not valid YAML"),
        (URDF.replace('<parent link="crank"/>', '<parent link="nothing"/>'), LOOPS, "URDF robots.*parent"),
        ('<robot xmlns:xacro="http://example.org/xacro"><xacro:macro/></robot>', "", "xacro"),
    ],
    ids=range(5),
)
def test_a_robot_that_will_not_do_names_the_cause(tmp_path, urdf, loops, cause):
    path = written(tmp_path, "robot.urdf", urdf)
    written(tmp_path, "robot.yaml", loops)
    with pytest.raises(locuslab.StudyError, match=cause):
        locuslab.load(path)
