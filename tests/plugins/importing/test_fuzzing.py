"""Damaged files: each gives a study or a `StudyError`. LOCUSLAB_FUZZ sets how many of each kind are tried."""

import os
import random
import re

import pytest

import locuslab
from support.foreign import TEXTS, four_lines, written

COUNT = int(os.environ.get("LOCUSLAB_FUZZ", 40))
ODD = [
    "",
    "0",
    "-1",
    "2",
    "1e308",
    "-1e-320",
    "nan",
    "inf",
    "true",
    "null",
    "[]",
    "{}",
    "ground",
    "a.b",
    "é\u202e",
    "9" * 400,
    "1e9",
]


def damaged(text, seed):
    """Change a few words, numbers or lines. Most changes keep the syntax, so that they reach the reader's own code."""
    dice = random.Random(seed)
    for _ in range(dice.randint(1, 3)):
        words, lines = [*re.finditer(r"[\w.-]+", text)], text.splitlines(keepends=True)
        if not words:
            break
        values = [word for word in words if word[0][-1].isdigit() or text[word.start() - 1] == '"'] or words
        word, line, way = dice.choice(values), dice.randrange(len(lines)), dice.random()
        if way < 0.7:
            text = text[: word.start()] + dice.choice([dice.choice(ODD), dice.choice(values)[0]]) + text[word.end() :]
        elif way < 0.9:
            text = "".join([*lines[:line], *[lines[line]] * dice.choice([0, 0, 2]), *lines[line + 1 :]])
        else:
            text = text[: word.start()] + dice.choice(["", *"()[]<>=,'#\\"]) + text[word.start() + dice.randint(1, 9) :]
    return text


@pytest.mark.parametrize("name", [*TEXTS, "bars.dxf"])
def test_a_damaged_file_is_imported_or_refused(tmp_path, name):
    opened = written(tmp_path, "robot.urdf") if name == "robot.yaml" else tmp_path / name
    whole = four_lines(opened).read_text() if name == "bars.dxf" else written(tmp_path, name).read_text()
    start = whole.index("ENTITIES") if name == "bars.dxf" else 0
    end = whole.index("ENDSEC", start) if name == "bars.dxf" else len(whole)
    outcomes = set()
    for seed in range(COUNT):
        (tmp_path / name).write_text(whole[:start] + damaged(whole[start:end], seed) + whole[end:])
        try:
            outcomes.add(type(locuslab.load(opened)))
        except locuslab.StudyError as error:
            outcomes.add(type(error))
        except locuslab.PluginError as error:
            pytest.fail(f"seed {seed}: {error}")
    assert locuslab.StudyError in outcomes
