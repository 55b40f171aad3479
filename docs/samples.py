"""Make the files that people bring to the jobs of how-to.md: a picture, a spreadsheet, a robot and a plugin."""

from pathlib import Path

import numpy as np
from openpyxl import Workbook
from PIL import Image, ImageDraw


def write_plugin(path: Path) -> None:
    """Write the plugin that how-to.md prints."""
    page = Path(__file__).with_name("how-to.md").read_text("utf-8")
    path.write_text(page.partition("```python\n")[2].partition("```")[0], "utf-8")


def draw_bicycle(path: Path) -> None:
    """Draw a side view at 2 mm to a pixel, with a wheelbase of 1200 mm."""
    picture = Image.new("RGB", (1000, 600), "white")
    pen = ImageDraw.Draw(picture)
    for x in (200, 800):
        pen.ellipse((x - 180, 220, x + 180, 580), outline="#444444", width=14)
    frame = [(420, 410), (385, 130), (395, 220), (705, 150), (420, 410), (705, 150), (695, 110), (800, 400)]
    pen.line(frame, fill="#3070b0", width=14)
    pen.line([(345, 125), (425, 125)], fill="#444444", width=12)
    pen.line([(415, 380), (200, 400), (225, 398), (350, 262), (403, 275), (455, 260)], fill="#d07020", width=9)
    pen.line([(455, 260), (460, 365)], fill="#444444", width=12)
    for x, y in ((200, 400), (800, 400), (415, 380), (225, 398), (350, 262), (403, 275), (455, 260), (460, 365)):
        pen.ellipse((x - 5, y - 5, x + 5, y + 5), fill="white", outline="black")
    picture.save(path)


def write_camera_sheet(path: Path) -> None:
    """Film a marker on the tie of a Stephenson III whose O-A, Q-B and R-D are 16.2, 37.7 and 35.25 mm."""

    def meet(first: np.ndarray, near: float, second: np.ndarray | complex, far: float) -> np.ndarray:
        """Return the point at two distances from two others, to the left of the line between them."""
        gap = abs(second - first)
        angle = np.arccos((near**2 + gap**2 - far**2) / (2 * near * gap))
        return first + (second - first) / gap * near * np.exp(1j * angle)

    random, crank = np.random.default_rng(1), np.arange(0, 360, 10)
    a = 16.2 * np.exp(1j * np.radians(crank + random.normal(0, 0.02, crank.size)))
    c = meet(a, 44, meet(a, 50, 52, 37.7), 33)
    d = meet(c, 65, 83 + 47j, 35.25)
    seen = (c + (d - c) / 65 * (30 + 10j)) * np.exp(0.2j) + (120 + 40j)
    book = Workbook()
    book.active.append(["frame", "crank (deg)", "x (mm)", "y (mm)"])
    for frame, (angle, place) in enumerate(zip(crank, seen), 1):
        book.active.append([frame, angle, *np.round(random.normal((place.real, place.imag), 0.02), 3)])
    book.save(path)


def write_arm(path: Path) -> None:
    """Write the URDF of an arm with a waist, a shoulder and an elbow."""
    parts = [
        ("waist", "base", "turret", "0 0 0.1", "0 0 1", 4, "0 0 0.1"),
        ("shoulder", "turret", "upper_arm", "0 0 0.25", "0 -1 0", 3, "0.2 0 0"),
        ("elbow", "upper_arm", "forearm", "0.4 0 0", "0 -1 0", 2, "0.25 0 0"),
    ]
    elements = "".join(
        f"""
  <link name="{child}"><inertial><origin xyz="{centre}"/><mass value="{mass}"/>
    <inertia ixx="0.02" iyy="0.03" izz="0.03" ixy="0" ixz="0" iyz="0"/></inertial></link>
  <joint name="{joint}" type="revolute"><parent link="{parent}"/><child link="{child}"/>
    <origin xyz="{origin}"/><axis xyz="{axis}"/><limit lower="-2.6" upper="2.6" effort="50" velocity="3"/></joint>"""
        for joint, parent, child, origin, axis, mass, centre in parts
    )
    path.write_text(f'<robot name="arm">\n  <link name="base"/>{elements}\n</robot>\n', "utf-8")
