import pytest

from cpjudge.model import Comparison
from tests.problems.kattis.packages import CURRENT, LEGACY, VERSION, cases


def by_name(problem):
    return {case.name: case for case in problem.cases}


def test_cases_and_their_order(load):
    files = cases("secret/10", "secret/2", "secret/g/a.b", "secret/g-1", "invalid_input/1")
    files |= {
        "data/sample/1.out": "no",
        "data/sample/1.in.statement": "",
        "data/sample/2.interaction": "",
    }
    found = by_name(load(CURRENT | files))
    assert " ".join(found) == "sample/1 secret/1 secret/10 secret/2 secret/g/a.b secret/g-1"
    assert found["sample/1"].answer.read() == b"3\n"
    assert found["sample/1"].rules.comparison == Comparison(ignore_case=True)


def test_only_an_interactive_case_may_lack_its_answer(load, refusal):
    assert "data/secret/2.ans: this answer is missing" in refusal(LEGACY | {"data/secret/2.in": ""})
    problem = load({"problem.yaml": "validation: custom interactive", "output_validators/a.py": ""})
    assert problem.cases[-1].answer.size == 0
    assert (problem.rules.checker, problem.rules.interactor.protocol) == (None, "kattis")


def test_legacy_flags_follow_the_problems_and_are_inherited_by_key(load):
    files = {
        "problem.yaml": "validator_flags: float_tolerance 1e-6 case_sensitive",
        "data/secret/testdata.yaml": "output_validator_flags: float_absolute_tolerance 0.5",
        "data/secret/a/testdata.yaml": "on_reject: continue",
        "data/secret/b/testdata.yaml": "output_validator_flags: space_change_sensitive",
    }
    problem = load(LEGACY | cases("secret/a/1", "secret/b/1") | files)
    assert [case.rules.comparison for case in problem.cases] == [
        Comparison("tokens", 1e-6, 1e-6),
        Comparison("tokens", 0.5, 1e-6),
        Comparison("tokens", 0.5, 1e-6),
        Comparison("spacing", 1e-6, 1e-6),
    ]
    assert problem.rules == problem.cases[1].rules


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("case_sensitve", "Did you mean 'case_sensitive'?"),
        ("float_tolerance", "float_tolerance: '' is not a number"),
        ("float_tolerance, 1, float_relative_tolerance, 1", "is set already"),
    ],
)
def test_bad_flags(refusal, args, message):
    refused = refusal(CURRENT | {"data/secret/test_group.yaml": f"output_validator_args: [{args}]"})
    assert refused.startswith("data/secret/test_group.yaml:1: ")
    assert message in refused


def test_arguments_of_groups_and_cases(load):
    files = {
        "problem.yaml": VERSION + "constants: {top: {value: 010, tex: ten}}",
        "output_validator/check.py": "{{top}} {{top.tex}} {{other}}",
        "input_validators/a.py": "",
        "input_validators/b/main.py": "",
        "data/secret/test_group.yaml": "output_validator_args: [max, {{top}}]\nargs: [x y]",
        "data/secret/2.yaml": "output_validator_args: []\ninput_validator_args: {a: [-n]}",
    }
    _, first, second = load(CURRENT | cases("secret/2") | files).cases
    assert first.rules.checker.program.text == b"010 ten {{other}}"
    assert (first.rules.checker.args, second.rules.checker.args) == (("max", "010"), ())
    assert first.args == second.args == ("x y",)
    assert [one.args for one in second.validators] == [("-n", "x y"), ("x y",)]


def test_a_legacy_group_may_name_the_validator_of_its_flags(load):
    files = {
        "input_validators/a.py": "",
        "input_format_validators/b.py": "",
        "data/secret/testdata.yaml": "input_validator_flags: {name: b, flags: n=1 m=2}",
    }
    assert [one.args for one in load(LEGACY | files).cases[1].validators] == [(), ("n=1", "m=2")]


@pytest.mark.parametrize(
    ("names", "message"),
    [([], "there is none in"), (["a.py", "b.py"], "several"), (["a.hs"], "no known language")],
)
def test_a_custom_validator_is_never_replaced_by_the_default(refusal, names, message):
    files = {f"output_validators/{name}": "x" for name in names}
    assert message in refusal(LEGACY | files | {"problem.yaml": "validation: custom"})


def test_a_binary_answer_reaches_the_validator_as_it_is(load):
    problem = load(CURRENT | {"output_validator/a.py": "", "data/sample/1.ans": b"\1\0\r\n\2"})
    assert problem.cases[0].answer.read() == b"\1\0\r\n\2"


@pytest.mark.parametrize("name", ["a.ctd.template", "a.py.disabled", "a.disabled/a.py", "a.ctd"])
def test_what_is_no_program_does_not_count_as_a_second_validator(load, name):
    files = {"output_validators/check.py": "", f"output_validators/{name}": "x"}
    problem = load(LEGACY | files | {"problem.yaml": "validation: custom"})
    assert problem.rules.checker.program.name == "check.py"
    assert problem.warnings == (
        f"output_validators/{name.split('/')[0]} is not run: it is not a program.",
    )


@pytest.mark.parametrize(
    ("flags", "given", "answer"),
    [
        ("space_change_sensitive", b"a\r\n", b"a\r\n"),
        ("space_change_sensitive", b"a", b"\xef\xbb\xbfa"),
        ("", b"\1\0\r\n\2", b"5\r"),
        ("", b"\xff\xfe\x90\x91\r\n", b"\xe9\r\n"),
        ("", b"a\r\nb\rc", b"6\n"),
    ],
)
def test_data_is_used_as_it_is(load, flags, given, answer):
    files = {"data/sample/1.in": given, "data/sample/1.ans": answer}
    case = load(LEGACY | files | {"problem.yaml": f"validator_flags: {flags}"}).cases[0]
    assert (case.input.read(), case.answer.read()) == (given, answer)


@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\r\n"), ("utf-8-sig", ""), ("utf-16", "")]
)
def test_text_from_windows_is_cleaned(load, encoding, end):
    texts = {"data/sample/1.in": "1 2", "data/sample/1.ans": "3"}
    case = load(
        LEGACY | {name: (text + end).encode(encoding) for name, text in texts.items()}
    ).cases[0]
    assert (case.input.read(), case.answer.read()) == (b"1 2\n", b"3\n")
