import pytest

from cpjudge.model import Limits
from cpjudge.problems.problem import TimeRule
from tests.problems.kattis.packages import CURRENT, DATA, LEGACY, VERSION

WRONG = {"submissions/wrong_answer/a.py": "", "submissions/brute_force/b.py": ""}


def test_legacy_defaults(load):
    problem = load(LEGACY | WRONG)
    assert (problem.name, problem.limits[1:], problem.warnings) == ("Sum", (2048, 8), ())
    assert problem.time_rule == TimeRule(("accepted/sum.py",), 5, 1)
    assert problem.cases_folder is None


def test_the_time_limit_leaves_room_for_all_that_may_not_time_out(load):
    limits = "limits: {time_resolution: 0.5, time_multipliers: {ac_to_time_limit: 3}}"
    problem = load(CURRENT | WRONG | {"problem.yaml": VERSION + limits})
    assert problem.time_rule == TimeRule(("accepted/sum.py", "wrong_answer/a.py"), 3, 0.5)
    rules = "accepted: {use_for_time_limit: false}\nbrute_force/*: {use_for_time_limit: lower}"
    problem = load({"submissions/submissions.yaml": rules})
    assert problem.time_rule.solutions == ("brute_force/b.py", "wrong_answer/a.py")


@pytest.mark.parametrize(
    "files",
    [
        {"problem.yaml": VERSION + "limits: {time_limit: 1.5}", ".timelimit": "9"},
        {".timelimit": "1.5\r\n"},
        {"domjudge-problem.ini": "color = '#f00'\ntimelimit = '1.5'\n"},
        {"judge.yaml": "limits: {time: 1500ms}"},
    ],
)
def test_a_given_time_limit(load, files):
    problem = load(LEGACY | files)
    assert (problem.limits, problem.time_rule) == (Limits(1.5, 2048, 8), None)


def test_a_name_in_several_languages_and_other_limits(load):
    text = VERSION + "name: {sv: Summa, en: Sum}\nlimits: {memory: 512, output: 1, code: 64}"
    problem = load(DATA | {"problem.yaml": text})
    assert (problem.name, problem.limits[1:], problem.warnings) == ("Sum", (512, 1), ())


@pytest.mark.parametrize("text", ["", "# empty", "limits:\nvalidator_flags: null", None])
def test_problem_yaml_may_say_nothing(load, tmp_path, text):
    problem = load(DATA if text is None else DATA | {"problem.yaml": text})
    assert (problem.name, len(problem.cases)) == (tmp_path.name, 2)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"problem.yaml": VERSION + "type: pass-fail multi-pass"},
            "needs its own output validator",
        ),
        ({"problem.yaml": VERSION + "type: [submit-answer]"}, "submit-answer problems are not"),
        ({"problem.yaml": "problem_format_version: 2031-01"}, "not '2031-01'"),
        ({"problem.yaml": "validaton: custom"}, "Did you mean 'validation'?"),
        ({"problem.yaml": "validation: costum"}, "Did you mean 'custom'?"),
        ({"problem.yaml": "limits: {memory: lots}"}, "is not a size"),
        ({"problem.yaml": "limits: {time_multiplier: 0}"}, "from 1 to 1000"),
        ({".timelimit": "\nsoon"}, ".timelimit:2: 'soon' is not a time"),
        ({"data/secret/1.files/a.txt": ""}, "1.files: cases that give the solution files are not"),
        ({"judge.yaml": "checker: a.py"}, "The keys here are limits, languages, sandbox"),
    ],
)
def test_what_cannot_be_judged_is_refused(refusal, files, message):
    assert message in refusal(CURRENT | files)


@pytest.mark.parametrize(
    ("files", "warning"),
    [
        ({"problem.yaml": "oj_metadata: 1"}, "unknown key 'oj_metadata' is ignored"),
        ({"static_validator/a.py": ""}, "the static validator is not run"),
        ({"input_validators/a.ctd": "NONSENSE("}, "a.ctd is not run"),
        ({"input_validators/a.viva": "<x>"}, "a.viva is not run: VIVA"),
        ({"data/testdata.yaml": "grading: custom"}, "custom graders are not run"),
        ({"output_validators/a.py": ""}, "lacks 'validation: custom'"),
        ({"data/secret/a b.in": ""}, "data/secret/a b.in is left out"),
        ({"data/secret/2.ans": ""}, "data/secret/2.ans is not used"),
        ({"submissions/accepted/a.hs": "main"}, "no known language: accepted/a.hs"),
        ({"submissions/other/a.py": ""}, "nothing says what to expect of other/"),
        ({"submissions/submissions.yaml": "a.py: {}"}, "'a.py' matches no submission"),
        ({"submissions/submissions.yaml": "'*': {score: 1}"}, "this is no scoring problem"),
        (
            {"submissions/submissions.yaml": "accepted: {permitted: [TLE]}"},
            "the time limit is 2 s",
        ),
        ({"submissions/accepted/sum.py": "#@EXPECTED_RESULTS@: TIMELIMIT"}, "its folder decides"),
    ],
)
def test_what_is_passed_over_is_named(load, files, warning):
    (found,) = load(LEGACY | files).warnings
    assert warning in found


def test_a_rule_for_some_cases_bounds_the_time_limit_on_those(load):
    rules = """\
brute_force: {sample: {use_for_time_limit: lower}, secret: {use_for_time_limit: upper}}
rejected: {secret: {permitted: [AC]}, sample: {permitted: [WA], use_for_time_limit: false}}
"""
    files = {"submissions/rejected/c.py": "", "submissions/submissions.yaml": rules}
    problem = load(CURRENT | WRONG | files)
    assert dict(problem.time_rule.only_cases) == {
        "brute_force/b.py": "sample(?:/.*)?",
        "rejected/c.py": "secret(?:/.*)?",
    }
    required = {rule.cases: rule.required for rule in problem.solutions[1].expectations}
    assert required[("secret(?:/.*)?",)] == {"TLE"}


@pytest.mark.parametrize(
    ("typed", "value"),
    [("1_000_000", "1000000"), ("0x10", "16"), ("1_0.5", "10.5"), ("'1_0'", "1_0"), ("a_1", "a_1")],
)
def test_a_constant_is_the_value_that_yaml_gives(load, typed, value):
    files = {"problem.yaml": f"{VERSION}constants: {{k: {typed}}}", "output_validator/a.c": "{{k}}"}
    assert load(DATA | files).rules.checker.program.text == value.encode()


@pytest.mark.parametrize(
    ("limits", "given"),
    [("", (60, None)), ("validation_time: 90, validation_memory: 4096", (90, 4096))],
)
def test_an_output_validator_gets_the_packages_limits(load, limits, given):
    files = {"problem.yaml": f"{VERSION}limits: {{{limits}}}", "output_validator/a.py": ""}
    checker = load(DATA | files).cases[0].rules.checker
    assert (checker.time_s, checker.memory_mib) == given
