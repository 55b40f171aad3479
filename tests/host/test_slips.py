"""A plugin author's slip is reported with its member, its line, and what was expected."""

import pytest

from locuslab import PluginError, Study, load, solve, testing
from locuslab.cli import main
from locuslab.study.author_checks import answers_as_the_window_expects, has_commands_and_exports_that_work

CABLE = """\
import numpy as np

from locuslab.plugin import *


class Cable(CurveProblem):
    name = "cable"
    settings = {"span": Length(100)}
    variables = {
        "a": Variable(10, 500),
        "sag": Variable(0, 120),
    }

    def residuals(self, x, p):
        return [x.a * (np.cosh(p.span / (2 * x.a)) - 1) - x.sag]

    def seeds(self, p):
        return [{"a": 100, "sag": 12}]

    # more


@hookimpl
def locuslab_problem_types():
    return [Cable()]
"""
MORE = 20  # the line of "# more"
MECHANISM = 'Mechanism(variables=self.variables, outputs=["sag"], residuals=self.residuals, '
DIMENSIONS = 'dimensions={"span": Dimension(100.0)}'


@pytest.fixture
def cable(plugin_folder, tmp_path):
    def write(old="", new=""):
        assert old in CABLE
        (tmp_path / "cable.py").write_text(CABLE.replace(old, new))
        return tmp_path / "cable.py"

    return write


def failures(path):
    return " ".join(finding.words for finding in testing.check(path) if not finding.passed)


def test_the_plugin_without_a_slip_passes(cable):
    assert failures(cable()) == ""


@pytest.mark.parametrize(
    ("old", "new", "member", "line", "words"),
    [
        ("- x.sag]", "== x.sag]", "Cable.residuals", 14, "at line 15, the True or False of a comparison"),
        ("- x.sag]", "- x.sag, np.sin(x.a) == 0]", "Cable.residuals", 14, "for a == b, write a - b"),
        ("return [x.a", "[x.a", "Cable.residuals", 14, "returns None. Its answer must be numbers"),
        ("- x.sag]", "- x.sag, x.a - 50, x.sag]", "Cable.residuals", 14, "3 residuals for 2 variables"),
        ("def residuals", "def residual", "Cable.residual", 14, "needs the method def residuals(self, x, p)"),
        ("def residuals", "def equations", "Cable", 6, "has no 'residuals'"),
        ("residuals(self, x, p)", "residuals(x, p)", "Cable.residuals", 14, "declared as def residuals(self, x, p)"),
        ("(CurveProblem)", "(Problem)", "Cable", 6, "or CurveProblem as its base class"),
        (
            "Variable(0, 120)",
            "(0, 120)",
            "Cable.variables",
            11,
            "a tuple, (0, 120) for 'sag'. It must be a dict of Var",
        ),
        ('"sag": Variable(0, 120),', "", "Cable.variables", 9, "at least two"),
        ("variables =", "variable =", "Cable.variable", 9, "as in variables ="),
        ('[{"a": 100, "sag": 12}]', '{"a": 100, "sag": 12}', "Cable.seeds", 17, "must be a list of dicts"),
        ('[{"a": 100, "sag": 12}]', "[(100, 12)]", "Cable.seeds", 17, "a list that holds a tuple"),
        ('"sag": 12', '"sagg": 12', "Cable.seeds", 17, "did you mean 'sag'?"),
        ('"sag": 12', '"sag": None', "Cable.seeds", 17, "None for 'sag'"),
        ("seeds(self, p)", "seeds(self)", "Cable.seeds", 17, "declared as def seeds(self, p)"),
        ("def seeds(self, p):\n        return", "seeds =", "Cable.seeds", 17, "must be a method: def seeds(self, p)"),
        ("def seeds", "def seed", "Cable.seed", 17, "did you mean 'seeds'?"),
        ("Length(100)", "100", "Cable.settings", 8, "100 for 'span'. It must be a dict of Settings"),
        ('{"span": Length(100)}', "[Length(100)]", "Cable.settings", 8, "must be a dict of Settings"),
        ('"span":', '"Span":', "Cable.settings", 8, "lower-case names"),
        ('"span":', '"title":', "Cable.settings", 8, "which studies reserve"),
        ("Length(100)", "Length(-1)", "Cable.settings", 8, "must be positive"),
        ('"cable"', '"Cable"', "Cable.name", 7, "must be a lower-case name"),
        ('name = "cable"', "", "Cable", 6, "has no 'name'"),
        ("[Cable()]", "Cable()", "locuslab_problem_types", 24, "at line 25, a Cable. Its answer must be a list"),
        ("[Cable()]", "[Cable]", "locuslab_problem_types", 24, "an instance is needed"),
        ("return [Cable()]", "[Cable()]", "locuslab_problem_types", 24, "must be a list of instances"),
        ("@hookimpl", "", "locuslab_problem_types", 24, "with @hookimpl above it"),
        ("problem_types()", "problem_type()", "locuslab_problem_type", 24, "must be named locuslab_problem_types"),
        ("problem_types()", "problem_types(app)", "locuslab_problem_types", 24, "takes arguments"),
        ("    # more", "@hookimpl\ndef locuslab_examples(): return 'a.toml'", "locuslab_examples", 21, "a list of"),
    ],
)
def test_a_slip_in_what_every_plugin_has(cable, old, new, member, line, words):
    found = failures(cable(old, new))
    assert f"{member} (cable.py, line {line})" in found
    assert words in found


@pytest.mark.parametrize(
    ("member", "code", "words"),
    [
        ("output", "def {}(self, x, p): return dict(t=x.a)", "is never used; did you mean 'outputs'?"),
        ("summery", "def {}(self, result): return 'Hangs'", "did you mean 'summary'?"),
        ("titel", "{} = 'Cable'", "did you mean 'title'?"),
        ("outputs", "def {}(self, x, p): return [x.a]", "must be a dict of numbers"),
        ("outputs", "def {}(self, x, p): return dict(state='taut')", "'taut' for 'state'"),
        ("limits", "def {}(self, x, p): return [x.a > 20]", "for a >= b, write a - b"),
        ("length_in", "{} = 'xyz'", "must be the name of one of the outputs"),
        ("ranges", "def {}(self, p): return [Variable(0, 1)]", "must be a dict of Variables"),
        ("variables", "def {}(self): return dict()", "has a function. It must be a dict of Variables"),
        ("model", "def {}(self, p): return [p.span]", "tuples and dicts"),
        ("watch", "def {}(self, p, names): pass", "must be a list of names of variables"),
        ("watch", "def {}(self, p, names): return ['sagg']", "did you mean 'sag'?"),
        ("axes", "def {}(self, p, names): return ['a']", "two or three names"),
        ("axes", "def {}(self, p, names): return ['a', 'sagg']", "did you mean 'sag'?"),
        ("remarks", "def {}(self, result): return 'It sags.'", "must be a list of sentences"),
        ("fields", "def {}(self, result): return [1]", "must be a dict"),
        ("fields", "def {}(self, result): return dict(a=np.ones(2))", "what JSON cannot hold"),
        ("fields", "def {}(self, result): return dict(a=np.nan)", "finite numbers"),
        ("fields", "def {}(self, result): return dict(a=(1, 2))", "a tuple"),
        ("name_special", "def {}(self, special): return 'End'", "a name and one of the shapes"),
        ("place", "def {}(self, result, point): return 1", "two or three coordinates"),
        ("summary", "def {}(self, result): pass", "a few words of text"),
        ("solve", "def {}(self, p, request): super().solve(p, request)", "must be a Result"),
        ("check", "def {}(self): pass", "declared as def check(self, p)"),
        ("check", "def {}(self, p): return 'Too long'", "by raising StudyError"),
        ("scene", "def {}(self, result): return [Marker((0, 0))]", "must be a Scene"),
        ("scene", "def {}(self, result): return Scene(Marker((0, 0)))", "and not a list"),
        ("scene", "def {}(self, result): return Scene([Curve(np.ones((2, 9)), 0)])", "the shape (2, 9)"),
        ("scene_at", "def {}(self, result, point): return Marker((0, 0))", "must be a list of items"),
        ("start", "def {}(self, result): return 0", "must be a Point"),
        ("clock", "def {}(self, result, branch): return 1", "a rising number for each point"),
        ("clock", "def {}(self, result, branch): return 0 * branch.arcs", "end where they start"),
        ("quantities", "def {}(self, result): return ['sag']", "a list of Quantity"),
        ("quantities", "def {}(s, r): return [*super().quantities(r), Quantity('q', 'Q', lambda at: 1)]", "each point"),
        ("plots", "def {}(self, result): return Plot('a', ('sag',))", "a list of Plot"),
        ("plots", "def {}(self, result): return [Plot('a', 'sag')]", "text for its y"),
        ("plots", "def {}(self, result): return [Plot('a', ('sagg',))]", "did you mean 'sag'?"),
        ("figures", "def {}(s, r): return [Figure('F', 'x', 'y', [Series([1], [1, 2])])]", "as many x as y"),
        ("canvases", "def {}(self, result): return [Scene()]", "a list of Canvas"),
        ("tables", "def {}(self, result): return [Table('T', ['a'], [[1]])]", "a list of Row"),
        ("tables", "def {}(self, result): return [Table('T', ['a'], [Row([1, 2])])]", "ragged"),
        ("locked", "def {}(self, p): return ['spam']", "did you mean 'span'?"),
        ("automatic", "def {}(self, p): pass", "a dict of stored values"),
        ("pose", "def {}(self, result, point): return dict(spam=1)", "did you mean 'span'?"),
        ("marks", "def {}(self, result, point, control): yield Mark(1, 'One')", "pairs of a setting's path"),
        ("starter", "{} = dict(span=-1)", "must be positive"),
        ("tools", "{} = None", "must be a list of Tool"),
        ("mechanism", "def {}(self, p): pass", "must be a Mechanism"),
        ("mechanism", f"def {{}}(self, p): return {MECHANISM}inputs=['a'], {DIMENSIONS}, drawn=dict(a=1))", "'sag'"),
    ],
)
def test_a_slip_in_a_further_member(cable, member, code, words):
    found = failures(cable("# more", code.replace("{}", member)))
    assert f"Cable.{member} (cable.py, line {MORE})" in found
    assert words in found


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("def scene(s, r): return Scene([Handle('h', (0, 0), lambda a, b: b[0])])", "The drag of the handle 'h'"),
        ("def scene(s, r): return Scene([Handle('h', (0, 0), lambda a, b: dict(spam=1))])", "did you mean 'span'?"),
        ("def scene(s, r): return Scene([Handle('h', (0, 0), lambda a, b: dict())])", "changes nothing"),
        ("exporters = [Exporter('e', 'E', '.txt', lambda result, point: 'text')]", "must be bytes"),
        ("commands = [Command('C', 'pen', '', lambda result: None)]", "The command 'C'"),
        (f"def mechanism(self, p): return {MECHANISM}inputs='sag', {DIMENSIONS}, drawn=None)", "a list of names"),
        (f"def mechanism(self, p): return {MECHANISM}inputs=['a'], dimensions=dict(s=1), drawn=None)", "a Dimension"),
        ("def outputs(self, x, p): return dict(t=x.sagg)", "in Cable.outputs"),
    ],
)
def test_a_slip_in_what_a_member_holds(cable, code, words):
    found = failures(cable("# more", code))
    assert f"(cable.py, line {MORE})" in found
    assert words in found


def test_slips_are_named_while_loading_solving_and_exporting(cable, capsys, tmp_path):
    with pytest.raises(PluginError, match=r"locuslab_problem_types \(cable.py, line 24\)"):
        testing.use(cable("[Cable()]", "Cable()"))
    testing.use(cable("- x.sag]", "== x.sag]"))
    with pytest.raises(PluginError, match=r"'cable' plugin failed. Cable.residuals \(cable.py, line 14\)"):
        solve(Study.new("cable"))
    testing.use(cable("# more", "def output(self, x, p): return dict(t=x.a)"))
    [warning] = solve(Study.new("cable")).warnings
    assert "Cable.output (cable.py, line 20) is never used" in warning
    testing.use(cable("# more", "def fields(self, result): return dict(a=np.ones(2))"))
    Study.new("cable").save(tmp_path / "cable.toml")
    assert main(["run", str(tmp_path / "cable.toml"), "--json"]) == 1
    assert "Cable.fields (cable.py, line 20)" in capsys.readouterr().err


def test_a_slip_in_a_mechanism_is_blamed_on_the_plugin_that_offers_it(cable):
    offer = f"def mechanism(self, p): return {MECHANISM}inputs=['a'], {DIMENSIONS}, drawn=dict(a=100, sag=12))"
    path = cable("# more", offer)
    path.write_text(path.read_text().replace("- x.sag]", "== x.sag]"))
    testing.use(path)
    with pytest.raises(PluginError, match=r"'cable' plugin failed. Cable.residuals \(cable.py, line 14\)"):
        solve(Study.from_dict({"type": "calibration", "mechanism": {"type": "cable"}}))


@pytest.mark.parametrize(
    "code",
    [
        "def output(self): return 'Hangs'\n    def summary(self, result): return self.output()",
        "def seeds(self, p): yield dict(a=np.float32(100), sag=np.array(12))",
        "def outputs(self, x, p): return dict(taut=x.sag < 5, end=dict(xy=np.array([x.a, 0])))",
        "def residuals(self, x, p): return x.a * (np.cosh(p.span / (2 * x.a)) - 1) - x.sag",
        "def remarks(self, result): return ()",
        "def scene(s, r): return Scene([Handle('h', (0, 0), lambda a, b: dict(span=101) if round(b[0]) else dict())])",
        "def watch(self, p, names): return 'sag'",
    ],
)
def test_what_is_unusual_but_works_is_no_slip(cable, code):
    assert failures(cable("# more", code)) == ""


@pytest.mark.parametrize("name", ["crank-rocker", "jansen", "ellipsoid-cylinder", "rssr"])
def test_the_bundled_types_answer_as_a_strangers_must(name):
    study = load(name)
    result = solve(study)
    assert answers_as_the_window_expects(study, result) is None
    assert has_commands_and_exports_that_work(study, result) is None
