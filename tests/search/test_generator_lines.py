"""Generators that take command lines: in cases, in `--generator` and in `generators:`."""

import json

import pytest

import cpjudge
from tests.support import NO_SHRINKING, judge, judge_json, write

SHOW = "import json, sys\nprint(json.dumps(sys.argv[1:]))\n"
# It refuses to be run as `tree SEED SIZE`, as a testlib generator would.
TREE = """\
import random, sys
if sys.argv[1] != "-n":
    sys.exit(2)
n = int(sys.argv[2])
random.seed(" ".join(sys.argv[3:]))
print(n)
print(*(random.randint(1, 9) for _ in range(n)))
"""
READ = "input()\na = list(map(int, input().split()))\n"
FILES = {
    "generators/tree.py": TREE,
    "solutions/ref.py": f"# judge: reference\n{READ}print(max(a))\n",
    "solutions/two.py": f"# judge: expect WA\n{READ}print(max(a[:2]))\n",
}
LINE = "tree -n {size} {seed}"


def inputs_of(folder, cases):
    files = {"generators/show.py": SHOW, "solutions/a.py": "pass", "cases/c.yaml": cases}
    outcome = cpjudge.judge(cpjudge.load_problem(write(folder, files)))
    return [json.loads(case.input.text()) for case in outcome.cases], outcome.warnings


@pytest.mark.parametrize(
    ("case", "arguments"),
    [
        ("show -n 200000 -type path 7", ["-n", "200000", "-type", "path", "7"]),
        ("show.py a/b.txt -p 0.5", ["a/b.txt", "-p", "0.5"]),
        ("show.py -p 0.5", ["-p", "0.5"]),
        ("show x/show", ["x/show"]),
        ("show -n={size} s{seed}\n  size: 2e3\n  seed: 7", ["-n=2000", "s7"]),
        ("show\n  size: 5\n  seed: 7", ["7", "5"]),
        ("show 'a  b' \"\" c\\ d", ["a  b", "", "c d"]),
        ("show [a-z]{1,9} {} {{seed}}", ["[a-z]{1,9}", "{}", "{seed}"]),
        ("show $HOME `id` ; touch x | * ~", ["$HOME", "`id`", ";", "touch", "x", "|", "*", "~"]),
    ],
)
def test_a_generator_gets_exactly_its_arguments(tmp_path, case, arguments):
    assert inputs_of(tmp_path, f"- generator: {case}\n") == ([arguments], ())


def test_lines_are_cached_apart_and_each_of_a_count_has_its_seed(tmp_path):
    cases = "- generator: show 1\n- generator: show 2\n- generator: show {seed}\n  count: 2\n"
    for _ in ("fresh", "cached"):
        inputs, _ = inputs_of(tmp_path, cases + "  seed: 8\n")
        assert inputs == [["1"], ["2"], ["8"], ["9"]]
    assert inputs_of(tmp_path, "- generator: show 'a  b'\n- generator: show 'a b'\n")[0] == [
        ["a  b"],
        ["a b"],
    ]


@pytest.mark.parametrize(
    ("case", "words"),
    [("show 1\n  count: 2", "c.yaml:2: 'count' changes no input"), ("show 1 > $", "no shell runs")],
)
def test_a_line_that_cannot_be_meant_gets_a_warning(tmp_path, case, words):
    [warning] = inputs_of(tmp_path, f"- generator: {case}\n")[1]
    assert words in warning


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("tree -n {n}", "no placeholder {n}"),
        ("tree -n {Size}", "Did you mean '{size}'"),
        ("tree -n '5", "Check its quotes"),
        ("tere -n 5", "there is no generator called 'tere'"),
        ("silent -n 5", "run as `silent -n 5`, printed nothing"),
        ("tree --wrong", "run as `tree --wrong`, failed: exit code 2"),
    ],
)
@pytest.mark.parametrize("place", ["cases/c.yaml", "judge.yaml"])
def test_a_bad_line_gets_its_file_and_line(tmp_path, place, line, words):
    in_case = place != "judge.yaml"
    text = f"- input: 1\n- generator: {line}\n" if in_case else f"generators:\n  - {line}\n"
    files = FILES | {place: text, "generators/silent.py": "pass\n"}
    only = [] if in_case else ["stress", "--generator", line.split()[0]]
    done = judge(write(tmp_path, files), *only)
    said = " ".join((done.stdout + done.stderr).split())
    assert (done.returncode, f"{place}:2: " in said, words in said) == (2, True, True), said


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({}, ["--generator", LINE]),
        ({"judge.yaml": f"generators:\n  - {LINE}\n"}, []),
        ({"judge.yaml": f"generators:\n  - {LINE}\n"}, ["--generator", "tree"]),
        ({"cases/c.yaml": f"- generator: {LINE}\n  size: 30\n"}, []),
    ],
)
def test_stress_finds_with_a_line(tmp_path, files, options):
    write(tmp_path, FILES | files)
    status, document = judge_json(tmp_path, "stress", "two", *NO_SHRINKING, *options)
    assert (status, list(document["generators"])) == (1, [LINE])


@pytest.mark.long
def test_stress_shrinks_with_a_line(tmp_path):
    write(tmp_path, FILES)
    _, document = judge_json(tmp_path, "stress", "two", "--generator", LINE, "--seed", 1)
    assert document["failures"][0]["size"] == 3


def test_a_line_with_no_placeholder_is_played_once(tmp_path):
    write(tmp_path, FILES | {"solutions/two.py": f"{READ}print(max(a))\n"})
    _, document = judge_json(tmp_path, "stress", "--generator", "tree -n 4", "--seconds", 200)
    assert (document["rounds"], "has no {seed}" in document["warnings"][0]) == (1, True)


def test_bench_audit_and_gen_use_the_listed_line(tmp_path):
    files = {"judge.yaml": f"generators: {LINE}\n", "cases/c.in": "3\n1 2 3\n"}
    write(tmp_path, FILES | files)
    status, document = judge_json(tmp_path, "bench", "ref", "--size", 2, "--seconds", 0.1)
    assert (status, document["generator"], document["size"]) == (0, LINE, 2)
    document = judge_json(tmp_path, "audit", "--rounds", 5)[1]
    assert not any("generator" in line for line in document["warnings"] + document["notes"])
    for named in ([], [LINE]):
        assert judge(tmp_path, "gen", *named, "--size", 4).stdout.startswith("4\n")
