"""Mangled studies and odd values give an answer or a message, never another exception."""

import os
from random import Random

import pytest

import locuslab
from locuslab import Study, StudyError
from locuslab.gui.state.form_entries import form_entries
from locuslab.host import registry
from locuslab.study import examples
from locuslab.study.presentation import present

EFFORT = int(os.environ.get("LOCUSLAB_FUZZ", 1))  # multiplies the number of trials
SCRAPS = [*"[]{}\"'=,.#\n\\-0\0é", "[[", "1e999", "nan", "true", "1979-05-27", '"1/0"', "[]", "{}", "9" * 400, '"""']
ODD = [0, -1, 1e-12, 1e9, -1e100, 1e100, 360, 0.5, "1/0", "sqrt(-1)", "t", "x", "", [], [0], {}, True, None, "ground"]


def texts_of(kind):
    return [path.read_text("utf-8") for path in examples().values() if locuslab.load(path).type == kind]


def mangled(text, chance):
    for _ in range(chance.randint(1, 3)):
        at, lines = chance.randrange(len(text)), text.split("\n")
        line = chance.randrange(len(lines))
        key, equals, _ = lines[line].partition("=")
        text = chance.choice(
            [
                text[:at] + chance.choice(SCRAPS) + text[at + chance.randint(0, 3) :],
                "\n".join([*lines[:line], *lines[line + 1 :], ""]),
                "\n".join([*lines[:line], chance.choice(lines), *lines[line:]]),
                "\n".join([*lines[:line], key + equals + chance.choice(SCRAPS), *lines[line + 1 :]]),
                "\n".join([*lines[:line], key + equals + chance.choice(lines).partition("=")[2], *lines[line + 1 :]]),
            ]
        )
    return text


@pytest.mark.parametrize("kind", registry().problems)
def test_a_mangled_study_reads_and_saves_whole_or_is_refused(kind):
    chance, texts, read = Random(kind), texts_of(kind), 0
    for _ in range(120 * EFFORT):
        try:
            study = Study.from_text(mangled(chance.choice(texts), chance))
        except StudyError as error:
            assert error.cause
            continue
        read += 1
        assert Study.from_text(study.to_text()) == study
    assert 0 < read < 120 * EFFORT


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("kind", registry().problems)
def test_an_odd_value_is_solved_and_drawn_or_is_refused(kind):
    chance, studies, solved = Random(kind), [*map(Study.from_text, texts_of(kind))], 0
    for _ in range(40 * EFFORT):
        study = chance.choice(studies)
        changes = {chance.choice(form_entries(study)).path: chance.choice(ODD)}
        try:
            study = study.replace(changes)
            shown = present(study, locuslab.solve(study, search=False))
            shown.items_at(shown.seed)
        except StudyError as error:
            assert error.cause
        except Exception as error:
            error.add_note(f"{study.title}: {changes}")
            raise
        else:
            solved += 1
    assert solved
