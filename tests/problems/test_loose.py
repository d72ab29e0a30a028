"""Sources and samples with no set-up, through the code that reads a command line."""

import json
import shutil

import pytest

from cpjudge.cli.loose import find_format
from cpjudge.cli.options import Arguments
from cpjudge.errors import JudgeError
from cpjudge.problems.load import load_problem
from cpjudge.problems.saving import save_cases
from cpjudge.problems.solutions import choose_solutions
from cpjudge.problems.watchlist import watchlist
from tests.support import ROOT, SUM, judge, judge_json, new_case, verdicts, write

ELF = b"\x7fELF\2\1\1\0\0"
# An input, its answer, and the same two for the next case.
LAYOUTS = [
    "1.in 1.out 2.in 2.out",
    "09.in 09.ans 10.in 10.ans",
    "in1 out1 in2 out2",
    "in1.txt ans1.txt in2.txt ans2.txt",
    "input1.txt output1.txt input2.txt output2.txt",
    "01 01.a 02 02.a",
    "in/1.txt out/1.txt in/2.txt out/2.txt",
    "input/input00.txt output/output00.txt input/input01.txt output/output01.txt",
    "in/1.in out/1.out in/2.in out/2.out",
    "sample_1.IN.txt sample_1.OUT.txt sample_2.IN.txt sample_2.OUT.txt",
    "a.in a.ans a-2.in a-2.ans",
    "a_input0.txt a_output0.txt a_input1.txt a_output1.txt",
    "a.in1 a.out1 a.in2 a.out2",
]


def pair(given, answer, text="1"):
    return {given: f"{text}\n", answer: f"{text}0\n"}


def texts(problem):
    return [(case.input.read(), case.answer and case.answer.read()) for case in problem.cases]


def names(problem):
    return [case.name for case in problem.cases]


@pytest.fixture
def loose(tmp_path, monkeypatch):
    """Write the files, and load the problem that the installed command would choose."""
    monkeypatch.chdir(tmp_path)

    def loose(files, *solutions, **options):
        write(tmp_path, files)
        args = {"folder": None, "home": None, "solutions": list(solutions)} | options
        return load_problem(find_format(Arguments(**args)))

    return loose


@pytest.mark.parametrize("folder", ["", "tests/", "samples/"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_samples_are_read_and_new_ones_follow_their_style(loose, tmp_path, folder, layout):
    first, answer, *following = (folder + name for name in layout.split())
    problem = loose(pair(first, answer) | {"a.py": "", "input.py": "", "Makefile.in": ""}, "a.py")
    assert (texts(problem), problem.warnings) == ([(b"1\n", b"10\n")], ())
    before = set(tmp_path.rglob("*"))
    new = [new_case("x", b"2\n", b"20\n", "A comment."), new_case("y", b"3\n")]
    (saved,) = save_cases(problem, new[:1])
    shown = set(tmp_path.rglob("[!.]*"))
    assert shown - before == {tmp_path / name for name in following}
    again, unanswered = save_cases(problem, new)
    problem = loose({}, "a.py")
    assert texts(problem) == [(b"1\n", b"10\n"), (b"2\n", b"20\n"), (b"3\n", None)]
    assert (names(problem)[1:], again.is_new) == ([saved.name, unanswered.name], False)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_same_names_work_in_cases_and_with_the_option(loose, load, tmp_path, layout):
    files = pair(*(f"cases/{name}" for name in layout.split()[:2]))
    assert (texts(problem := load(files)), problem.warnings) == ([(b"1\n", b"10\n")], ())
    archive = shutil.make_archive(tmp_path / "tests", "zip", tmp_path / "cases")
    for tests in (tmp_path / "cases", archive):
        problem = loose(
            pair("other/cases/7.in", "other/cases/7.out", "7"), folder="other", tests=tests
        )
        assert texts(problem) == [(b"1\n", b"10\n")]
        assert problem.cases[0].origin.path.is_relative_to(tests)


@pytest.mark.parametrize("folder", ["", "test/"])
def test_a_sample_named_after_a_source_is_for_that_source_alone(loose, folder):
    files = dict.fromkeys(["a.cpp", "b.py", "ab.cpp", "brute.cpp", "test.py"], "")
    for name in ("a1.in", "b_input0.txt", "ab1.in", "c1.in", "test1.in", "in_a2"):
        files |= pair(folder + name, folder + name.replace("in", "out"), name)
    expected = {"a.cpp": "a1 in_a2 test1", "b": "b_input0 test1", "ab.cpp": "ab1 c1 test1"}
    for source, own in expected.items():
        assert names(loose(files, source)) == [folder + name for name in own.split()]
    assert names(loose({}, "brute.cpp", "b.py")) == names(loose({}, "b.py"))
    with pytest.raises(JudgeError, match=r"a\.cpp and b\.py each have .* --tests"):
        loose({}, "a.cpp", "b.py")


@pytest.mark.parametrize(
    ("files", "source", "name"),
    [
        ([], "a.py", "a-1"),
        (["a1.in", "a1.out", "a2.py"], "a.py", "a3"),
        (["c1.in", "c1.out"], "c1.py", "c1-2"),
        (["b1.in", "b1.out", "b.py"], "a.py", "a-1"),
        (["1.in", "1.out", "2.ans"], "a.py", "3"),
    ],
)
def test_a_new_case_is_never_another_sources(loose, files, source, name):
    problem = loose(dict.fromkeys([*files, source], "0"), source)
    assert save_cases(problem, [new_case("x", b"1\n")])[0].name == name
    assert name in names(loose({}, source))


@pytest.mark.parametrize(
    ("files", "cases", "warning"),
    [
        ({"a.in": "1", "a.out": ELF}, [(b"1\n", None)], "a.out is a compiled program"),
        ({"1.in": "1", "1.ans": "2", "1.out": "3"}, [(b"1\n", b"2\n")], "and not 1.out"),
        ({"input.txt": "1", "output.txt": "2"}, [(b"1\n", None)], "may have written it"),
        ({"a2.in": "1", "a2.cpp": ""}, [], "for a2, and not for a"),
    ],
)
def test_an_ambiguous_name_is_reported_with_the_option(loose, files, cases, warning):
    problem = loose(files | {"a.cpp": ""}, "a.cpp")
    (said,) = problem.warnings
    assert (texts(problem), warning in said, "--tests" in said) == (cases, True, True)


def test_cphs_samples_and_limits(loose):
    tests = [{"input": "1\r\n2", "output": "3", "id": 5}, {"input": "4", "output": "", "id": 6}]
    task = {"name": "A", "tests": tests, "timeLimit": 500, "memoryLimit": 64}
    files = {".cph/.a.cpp_0f.prob": json.dumps(task), ".cph/.b.cpp_1e.prob": "{", "a.cpp": ""}
    problem = loose(files, "a.cpp")
    assert (texts(problem), problem.limits[:2]) == (
        [(b"1\n2\n", b"3\n"), (b"4\n", None)],
        (0.5, 64),
    )
    assert loose({"judge.yaml": "limits: {time: 2}"}, "a.cpp").limits[:2] == (2, 64)
    with pytest.raises(JudgeError, match=r"b\.cpp_1e\.prob: cph's file is damaged"):
        loose({"b.cpp": ""}, "b.cpp")


def test_cphs_checker_decides(tmp_path):
    task = {"name": "A", "tests": [{"input": "4", "output": "1 3"}]}
    task["customCheckerPath"] = r"C:\cp\sums.py"
    check = "import sys\nn, a, b = (open(sys.argv[1]).read() + open(sys.argv[2]).read()).split()\n"
    files = {".cph/.a.py_0f.prob": json.dumps(task), "a.py": "print(2, 2)"}
    assert "there is no checker" in judge(write(tmp_path, files), "a.py", "-C", ".").stderr
    write(tmp_path, {"sums.py": check + "sys.exit(int(a) + int(b) != int(n))"})
    assert judge(tmp_path, "a.py", "-C", ".").returncode == 0
    assert judge(write(tmp_path, {"a.py": "print(2, 3)"}), "a.py", "-C", ".").returncode == 1


def test_cphs_limits_may_be_strings(loose):
    def limits(time, memory):
        task = {"name": "A", "tests": [], "timeLimit": time, "memoryLimit": memory}
        return loose({".cph/.a.cpp_0f.prob": json.dumps(task), "a.cpp": ""}, "a.cpp").limits[:2]

    assert limits("500", "64") == limits(" 0.5 s", "64 MB") == (0.5, 64)
    with pytest.raises(JudgeError, match=r"0f\.prob: 'soon' is no time limit"):
        limits("soon", 64)


def test_which_problem_a_command_line_means(loose, tmp_path):
    files = {
        "p/cases/1.in": "",
        "p/work/a.py": "",
        "q/a.py": "",
        "q/gen.py": "",
        "q/general.py": "",
    }
    assert loose(files, "p/work/a.py").root == tmp_path / "p"
    assert loose({}, "q/a.py").root == tmp_path / "q"
    assert loose({}, "q/a.py", input="-").root == tmp_path
    stress = {"home": ROOT, "guesses_roles": True}
    for solutions, options, root in [
        (["q/a.py", "q/general.py"], {}, ROOT),
        (["q/a.py"], {"generator": [str(ROOT / "generators/uniform.py")]}, ROOT),
        (["greedy"], {"reference": "q/a.py"}, ROOT),
        (["q/a.py"], {"reference": "q/general.py"}, tmp_path / "q"),
        (["q/a.py"], {"generator": ["q/gen.py -n {size}"]}, tmp_path / "q"),
        (["q/a.py"], {"tests": tmp_path / "p/cases"}, tmp_path / "q"),
        (["q/a.py", "q/gen.py"], {}, tmp_path / "q"),
    ]:
        assert loose({}, *solutions, **stress, **options).root == root


def test_a_source_beside_the_settings_needs_no_extension(loose):
    problem = loose(
        {"judge.yaml": "", "e.cpp": "", "e": ELF, "f.c": "", "f.py": "", "1.in": ""}, "e"
    )
    assert (choose_solutions(problem, ["e"])[0].name, names(problem)) == ("e.cpp", ["1"])
    with pytest.raises(JudgeError, match=r"could be f\.c or f\.py"):
        choose_solutions(problem, ["f"])


def test_new_samples_are_watched(loose, tmp_path):
    watched = watchlist(loose({"a.py": "", "tests/1.in": ""}, "a").format, ["a"], [])
    read, unread = ["a.py", "in2", "2.ans", "tests/2.in"], ["b.py", "b", "4913", "notes.txt"]
    assert [name for name in read + unread if watched.covers(tmp_path / name)] == read


def test_stress_from_three_files_and_then_the_find(tmp_path):
    files = {
        "a.py": "a, b = map(int, input().split())\nprint(a + b - (a == 3))",
        "brute.py": SUM,
        "gen.py": "import random, sys\nrandom.seed(sys.argv[1])\nprint(random.randint(1, 4), 1)",
    }
    write(tmp_path, files | {"in1": "1 2", "out1": "3"})
    done = judge(tmp_path, "stress", "a.py", "brute.py", "gen.py", "--seed", 1)
    assert done.returncode == 1
    assert "Taking gen.py as the generator and brute.py as the reference." in done.stderr
    assert "a.py --case in2 --reference brute.py" in done.stdout
    new = {path.name for path in tmp_path.iterdir()} - {*files, "in1", "out1"}
    assert new == {"in2", "out2", ".in2.saved", ".judge-cache"}
    assert [(tmp_path / name).read_text() for name in ("in2", "out2")] == ["3 1\n", "4\n"]
    assert verdicts(judge_json(tmp_path, "a", "brute", "--tests", ".")[1]) == {
        "a.py": "WA",
        "brute.py": "AC",
    }
    refused = judge(write(tmp_path, {"slow.py": ""}), "stress", "slow.py", "brute.py", "gen.py")
    assert (refused.returncode, "--reference FILE" in refused.stderr) == (2, True)


def test_a_named_reference_outranks_every_directive(tmp_path):
    files = {
        "cases/1.in": "1 2",
        "solutions/old.py": "# judge: reference size <= 5\nprint(0)",
        "mine.py": "# judge: reference size <= 3\nprint(1)",
        "good.py": SUM,
    }
    _, document = judge_json(
        write(tmp_path, files), "old", "mine", "good", "--reference", "good.py"
    )
    assert verdicts(document) == {"old.py": "WA", "mine.py": "WA", "good.py": "AC"}


def test_a_numbered_note_beside_a_pair_is_no_second_case(load):
    assert names(load(pair("cases/1.in", "cases/1.out") | {"cases/1.txt": "A note."})) == ["1"]


SPEC = "input:\n  - n: int 1..9\n"


def test_a_sources_own_settings_lie_over_the_folders(loose, tmp_path):
    shared = "limits: {time: 3, memory: 99}\ninput:\n  - m: int 1..5\nrequire: [m > 0]\n"
    files = {"judge.yaml": shared, "a.yaml": SPEC + "limits: {time: 1}", "a.py": "", "b.py": ""}
    files |= pair("a1.in", "a1.out") | pair("b1.in", "b1.out")
    for options in ({}, {"tests": tmp_path}):
        a, b = loose(files, "a.py", **options), loose({}, "b.py", **options)
        assert (a.spec.path.name, a.limits[:2]) == ("a.yaml", (1, 99))
        assert (b.spec.path.name, b.limits[:2]) == ("judge.yaml", (3, 99))
    assert watchlist(loose({}, "b.py").format, ["b.py"], []).covers(tmp_path / "b.yaml")


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("- {input: 1, output: 2}", ""),
        ("input: [1, 2]\noutput: 3", ""),
        ("input: 1\noutput: 1\n---\ninput: 2\noutput: 2", ""),
        ("name: CI\non: push\njobs: {}", "a.yaml:2: 'on' is no setting"),
        ("time_limit: 1", "a.yaml:1: 'time_limit' is no setting"),
        ("key: !Ref x", ""),
        (b"\xff\xfe\0", ""),
        ("limts: {time: 1}", "a.yaml:1: 'limts' is no setting"),
    ],
)
def test_another_yaml_file_of_that_name_is_left_alone(loose, tmp_path, text, warning):
    problem = loose({"a.yaml": text, "a.py": ""} | pair("a1.in", "a1.out"), "a.py")
    assert (names(problem), problem.format.settings_path) == (["a1"], tmp_path / "a.yml")
    assert [said[: len(warning)] for said in problem.warnings] == [warning] * bool(warning)


@pytest.mark.parametrize("mistake", ["limts: {}", "  - a: b: c", "size: m"])
def test_a_mistake_beside_a_spec_is_an_error(loose, mistake):
    with pytest.raises(JudgeError, match=r"a\.yaml:3: "):
        loose({"a.yaml": SPEC + mistake, "a.py": ""}, "a.py")


@pytest.mark.parametrize(
    ("files", "source", "place"),
    [
        ("1.in brute.py gen.py", "a.py", "judge.yaml"),
        ("1.in b.py", "a.py", "judge.yaml"),
        ("a1.in", "a.py", "a.yaml"),
        ("a1.in judge.yml", "a.py", "judge.yml"),
        ("b1.in b.py judge.yaml", "a.py", "a.yaml"),
        ("judge.yaml r/1.in", "r/a.py", "r/a.yaml"),
        ("cases/1.in b.py", "a.py", "judge.yaml"),
        ("cases/1.in solutions/a.yaml", "solutions/a.py", "judge.yaml"),
    ],
)
def test_where_a_new_setting_belongs(loose, tmp_path, files, source, place):
    problem = loose(dict.fromkeys([*files.split(), source], ""), source)
    assert problem.format.settings_path == tmp_path / place
