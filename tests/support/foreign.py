"""Small files of other programs, written for these tests."""

import json

import ezdxf

LINKAGE2 = """<linkage2>
<program zoom="1" units="Millimeters" xgrid=""/>
<connector id="0" layer="16"x="0" y="0" anchor="true" input="true" rpm="-20"/>
<connector id="2" layer="16" x="57.6" y="76.8" draw="true"/>
<connector id="3" layer="16" x="384" y="0" slider="true"><slidelimit id="5"/><slidelimit id="6"/></connector>
<connector id="5" layer="16" x="200" y="0" anchor="true"/>
<connector id="6" layer="16" x="500" y="0" anchor="true"/>
<connector id="7" layer="1" x="9" y="9"/>
<Link id="0" layer="16"><connector id="0"/><connector id="2"/><fastenconnector id="44"/></Link>
<Link id="1" layer="16" name="rod"><connector id="2"/><connector id="3"/></Link>
<Link id="2" layer="16"><connector id="5"/><connector id="6"/></Link>
</linkage2>
"""

GEARED = """<linkage2><program units="Inches"/>
<connector id="0" x="0" y="0" anchor="true" input="true" rpm="10"/><connector id="1" x="288" y="0" anchor="true"/>
<connector id="2" x="288" y="96"/>
<Link id="0" gear="true"><connector id="0"/></Link><Link id="1" gear="true" fastenlink="2"><connector id="1"/></Link>
<Link id="2" name="hand"><connector id="1"/><connector id="2"/></Link>
<ratios><ratio type="gears"><link id="0" size="1"/><link id="1" size="2"/></ratio></ratios></linkage2>
"""

CORNERS = [(0, 0), (0, 30), (80, 60), (100, 0)]

MOTIONGEN = json.dumps(
    {
        "mechanism": {
            "joints": [{"id": f"j{k}", "x": x, "y": y, "isShowCurve": k == 2} for k, (x, y) in enumerate(CORNERS)],
            "links": [{"jointIds": [f"j{k}", f"j{(k + 1) % 4}"], "isGround": k == 3} for k in range(4)],
            "actuators": [{"type": "rotary", "at": "j0", "from": "j3", "to": "j1", "velocity": 120}],
            "slots": [{}],
        }
    },
    indent=1,
)

PYSLVS = """M[
  J[R, color[Green], P[0, 0], L[ground, crank]],
  J[R, color[(0, 0, 0)], P[6, 8], L[crank, rod]],  # the crank pin
  J[RP, A[0.0], color[Green], P[40, 0], L[ground, rod]],
]
"""

ODE = """# A fold at r = 0
par R=1, unused=2 k=3
number one=1
sq(u)=u^2
gate=if(x>-100&one)then(1)else(0)
dX/dt=r-sq(x)\\
  *one
y'=-k*y*gate+x
aux twice=2*x
init x=1, y=.3
@ parmin=-1, parmax=4
done
nonsense
"""


def _link(name, mass, x=0.0, more=""):
    inertia = '<inertia ixx="0" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/>'
    inertial = f'<inertial><origin xyz="{x} 0 0"/><mass value="{mass}"/>{inertia}</inertial>'
    return f'<link name="{name}">{inertial}{more}</link>\n'


def _joint(name, kind, parent, child, x, rpy="0 0 0"):
    ends = f'<parent link="{parent}"/><child link="{child}"/>'
    return f'<joint name="{name}" type="{kind}">{ends}<origin xyz="{x} 0 0" rpy="{rpy}"/><axis xyz="0 0 1"/></joint>\n'


_SKIN = '<visual><geometry><mesh filename="package://bot/meshes/crank.stl" scale="2 2 2"/></geometry></visual>'
URDF = "".join(
    [
        '<?xml version="1.0"?>\n<robot name="four.bar">\n',
        _link("base", 5),
        _link("crank", 1, 0.05, _SKIN),
        _link("coupler", 2, 0.15),
        _link("rocker", 3, 0.1),
        '<link name="a"/><link name="b"/>\n',
        _joint("motor", "continuous", "base", "crank", 0),
        _joint("elbow", "continuous", "crank", "coupler", 0.1),
        _joint("pivot", "continuous", "base", "rocker", 0.35, "3.1416 0 0"),
        _joint("end a", "fixed", "coupler", "a", 0.3),
        _joint("end b", "fixed", "rocker", "b", 0.2),
        "</robot>\n",
    ]
)
LOOPS = "closed_loop: [[a, b]]\ntype: [3d]\nname_mot: [motor]\n"

MJCF = """<mujoco model="fingers">
  <default><default class="finger"><joint axis="0 1 0" range="-10 80"/></default></default>
  <asset><mesh file="block.stl"/><texture name="t" type="2d" file="t.png"/></asset>
  <worldbody>
    <body name="palm" pos="0 0 1" childclass="finger"><freejoint/><geom size="0.1"/>
      <body name="left" pos="0.1 0 0" euler="0 0 90"><joint name="left"/><geom type="box" size="0.1 0.05 0.05"/></body>
      <body name="right" pos="-0.1 0 0"><joint name="right"/><geom type="mesh" mesh="block" density="500"/>
        <body name="bob" pos="0 0 -0.2"><joint name="wrist" type="ball" range="0 30"/>
          <inertial pos="0 0 -0.1" mass="0.5" diaginertia="0.01 0.01 0.01"/></body>
      </body>
    </body>
  </worldbody>
  <equality><joint joint1="right" joint2="left" polycoef="0 0.5 0 0 0"/></equality>
  <actuator><motor joint="left"/></actuator>
</mujoco>
"""

TEXTS = {
    "slider.linkage2": LINKAGE2,
    "geared.linkage2": GEARED,
    "four.motiongen": MOTIONGEN,
    "slider.pyslvs": PYSLVS,
    "fold.ode": ODE,
    "robot.urdf": URDF,
    "robot.yaml": LOOPS,
    "hand.xml": MJCF,
}


def written(folder, name, text=None):
    """Write one of the files, or other text under its name. A robot gets its loop list too."""
    if name == "robot.urdf":
        (folder / "robot.yaml").write_text(LOOPS)
    (folder / name).write_text(TEXTS[name] if text is None else text)
    return folder / name


def four_lines(path, ground="0"):
    """Write a four-bar of lines in mm, whose ends meet only nearly, with a circle and a stray line."""
    document = ezdxf.new(units=4)
    space = document.modelspace()
    space.add_lwpolyline(CORNERS[:3])
    space.add_line(CORNERS[3], (80.004, 60))
    space.add_line(CORNERS[0], CORNERS[3], {"layer": ground})
    space.add_line((0, -50), (10, -50))
    space.add_circle((0, 0), 3)
    document.saveas(path)
    return path
