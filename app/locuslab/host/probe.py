"""Load a plugin in a process of its own, before it is installed: python -m locuslab.host.probe PLACE NAME ANSWER"""

import json
import os
import sys
from pathlib import Path

from .registry import Registry
from .sources import of_file, of_packages

if __name__ == "__main__":
    place, name, answer = Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3])
    plugin = Registry().add(of_packages(place, name) if place.is_dir() else of_file(place))
    answer.write_text(json.dumps({"error": plugin.error, "types": [problem.name for problem in plugin.problems]}))
    os._exit(0)  # whatever threads it has started
