"""Run the benchmarks, or those named: python3 installer/launch.py --benchmark [NAME ...]"""

import importlib
import os
import platform
import sys
import tempfile
from pathlib import Path

NAMES = (
    "retrace",
    "search",
    "nurbs",
    "linkages",
    "forces",
    "synthesis",
    "calibration",
    "multibody",
    "explore",
    "drag",
    "start",
)


def processor():
    facts = Path("/proc/cpuinfo").read_text().splitlines() if Path("/proc/cpuinfo").exists() else []
    values = (
        next((line.split(":")[1].strip() for line in facts if line.startswith(key)), "")
        for key in ("model name", "cpu MHz")
    )
    name, speed = values
    return f"{name} at {speed} MHz" if name else platform.processor()


def main():
    if unknown := set(sys.argv[1:]) - set(NAMES):
        sys.exit(f"No benchmark is named {', '.join(unknown)}; the choices are {', '.join(NAMES)}")
    sys.path.insert(0, str(Path(__file__).parent.parent))
    print(f"{processor()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as home:
        os.environ["LOCUSLAB_HOME"] = home
        for name in sys.argv[1:] or NAMES:
            benchmark = importlib.import_module(name)
            print(f"\n{benchmark.__doc__.splitlines()[0]}", flush=True)
            benchmark.main()


if __name__ == "__main__":
    main()
