import pytest

from cpjudge.model import Limits, TimeRule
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
            "2: multi-pass problems are not",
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
        ({"problem.yaml": "type: scoring"}, "Scores are not computed"),
        ({"problem.yaml": "oj_metadata: 1"}, "unknown key 'oj_metadata' is ignored"),
        ({"include/c/words.txt": "", "include/c/a.h": ""}, "words.txt is not put in the working"),
        ({"static_validator/a.py": ""}, "the static validator is not run"),
        ({"input_validators/a.ctd": "EOF"}, "a.ctd is not run: Checktestdata"),
        ({"data/testdata.yaml": "grading: custom"}, "custom graders are not run"),
        ({"output_validators/a.py": ""}, "lacks 'validation: custom'"),
        ({"data/secret/a b.in": ""}, "data/secret/a b.in is left out"),
        ({"data/secret/2.ans": ""}, "data/secret/2.ans is not used"),
        ({"submissions/accepted/a.hs": "main"}, "no known language: accepted/a.hs"),
        ({"submissions/other/a.py": ""}, "nothing says what to expect of other/"),
        ({"submissions/submissions.yaml": "a.py: {}"}, "'a.py' matches no submission"),
        ({"submissions/submissions.yaml": "'*': {score: 1}"}, "scores in submissions.yaml"),
        (
            {"submissions/accepted/sum.py": "#@EXPECTED_RESULTS@: TIMELIMIT"},
            "the time limit is 2 s",
        ),
    ],
)
def test_what_is_passed_over_is_named(load, files, warning):
    (found,) = load(LEGACY | files).warnings
    assert warning in found
