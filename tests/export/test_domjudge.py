"""An exported package, used as DOMjudge uses it."""

import os
import posixpath
import shutil
import statistics
import subprocess
import sys
import zipfile

import pytest
import yaml

from tests.export.problems import PLAIN, SMALL
from tests.problems.kattis.packages import LEGACY
from tests.problems.polygon import packages
from tests.support import SUM, judge, judge_json, long, require, verdicts, write

COMBINE = {"sum": sum, "min": min, "max": max, "avg": statistics.mean}
CASES = {f"cases/{n}.{e}": t for n in range(4) for e, t in (("in", f"{n} 0"), ("out", f"{n}"))}
FAILS_ON_ONE = "n = int(input().split()[0])\nprint(n if n != 1 else 9)\n"
SCORED = {
    "each": CASES
    | {
        "judge.yaml": "groups:\n  all: {points: 100, scoring: each}\n",
        "solutions/right.py": SUM,
        "solutions/some.py": f"# judge: expect 75 points\n{FAILS_ON_ONE}",
    },
    "needs": CASES
    | {
        "judge.yaml": "groups:\n  a: {points: 40, cases: ['0', '1']}\n"
        "  b: {points: 60, scoring: each, cases: ['2', '3'], needs: [a]}\n",
        "solutions/right.py": SUM,
        "solutions/some.py": f"# judge: expect 0 points\n{FAILS_ON_ONE}",
    },
    "shares": SMALL["shares"],
    "polygon": packages.SCORED,
    "legacy": {name: text for name, text in LEGACY.items() if "secret" not in name}
    | {f"data/secret/{n[6]}.{'in' if n.endswith('in') else 'ans'}": t for n, t in CASES.items()}
    | {
        "problem.yaml": "type: scoring\n",
        ".timelimit": "2",
        "data/testdata.yaml": "on_reject: continue\ngrader_flags: always_accept ignore_sample",
        "data/secret/testdata.yaml": "accept_score: 25\ngrader_flags: always_accept",
        "submissions/partially_accepted/some.py": FAILS_ON_ONE,
    },
}


def exported(tmp_path, files, name="out"):
    done = judge(write(tmp_path / "problem", files), "export", tmp_path / name)
    assert done.returncode == 0, done.stderr
    return tmp_path / name, " ".join(done.stderr.split())


def built_validator(package, folder):
    """Its files lose their folders, and only its scripts may say how it runs."""
    folder.mkdir()
    for path in package.glob("output_validators/**/*"):
        if path.is_file():
            shutil.copy(path, folder)
    if not os.listdir(folder):
        return None
    subprocess.run(["./build"], cwd=folder, check=True, capture_output=True)
    return folder / "run"


def ruling(validator, given, output, feedback, flags=""):
    """Whether the output is accepted, and its score if it has one."""
    answer = given.with_suffix(".ans")
    if validator is None:
        return output.split() == answer.read_text().split(), None
    shutil.rmtree(feedback, ignore_errors=True)
    feedback.mkdir()
    command = [validator, given, answer, feedback, *flags.split()]
    status = subprocess.run(command, input=output.encode(), capture_output=True).returncode
    assert status in (42, 43)
    score = feedback / "score.txt"
    return status == 42, float(score.read_text()) if score.exists() else None


def score_of(folder, solution, validator, feedback):
    """Nothing is inherited, nothing stops early, and `accept_score` counts once a folder."""
    keys = yaml.safe_load((folder / "testdata.yaml").read_text())
    assert all(0 <= float(end) < 1e18 for end in keys.get("range", "").split())
    combine = next(
        COMBINE[flag] for flag in [*keys["grader_flags"].split(), "sum"] if flag in COMBINE
    )
    if inner := [path for path in folder.iterdir() if path.is_dir() and path.name != "sample"]:
        return combine([score_of(path, solution, validator, feedback) for path in inner])
    rulings = []
    for given in folder.glob("*.in"):
        output = subprocess.check_output(
            [sys.executable, solution], input=given.read_text(), text=True
        )
        flags = keys.get("output_validator_flags", "")
        rulings.append(ruling(validator, given, output, feedback, flags))
    if scores := [score for _, score in rulings if score is not None]:
        return combine(scores)
    return keys["accept_score"] if all(is_accepted for is_accepted, _ in rulings) else 0


@pytest.mark.parametrize(
    "name", [long(name) if name in ("each", "polygon") else name for name in SCORED]
)
def test_it_scores_as_the_problem_does(tmp_path, name):
    package, _ = exported(tmp_path, SCORED[name])
    validator = built_validator(package, tmp_path / "validator")
    original, again = (judge_json(each)[1]["solutions"] for each in (tmp_path / "problem", package))
    expected = {posixpath.basename(each["name"]): each["score"] for each in original}
    assert {posixpath.basename(each["name"]): each["score"] for each in again} == expected
    assert len(again[0]["groups"]) <= 2 * len(original[0]["groups"])
    for path in package.glob("submissions/*/*.py"):
        earned = score_of(package / "data", path, validator, tmp_path / "feedback")
        assert earned == pytest.approx(expected[path.name])


def test_ninths_stay_whole(tmp_path):
    groups = "groups:\n" + "".join(f"  g{n}: {{points: 11.1111111111}}\n" for n in range(9))
    package, _ = exported(tmp_path, CASES | {"judge.yaml": groups, "solutions/a.py": SUM})
    (solution,) = judge_json(package)[1]["solutions"]
    assert (solution["score"], solution["max_score"]) == (100, 100)


KATTIS_CHECKER = "checker: {program: %s, protocol: kattis}\n"
USES_HELPER = "import sys\n{}\nsys.exit(42 if same(input(), open(sys.argv[2]).read()) else 43)\n"
HELPER = "def same(a, b): return a.split() == b.split()\n"
CHECKERS = {
    "a module": {"check.py": USES_HELPER.format("from aid import same"), "aid.py": HELPER},
    "a package": {"check.py": USES_HELPER.format("from lib.aid import same"), "lib/aid.py": HELPER},
    "a data file": {
        "check.py": USES_HELPER.format(
            "import pathlib\nexec((pathlib.Path(__file__).parent / 'kept' / 'aid.txt').read_text())"
        ),
        "kept/aid.txt": HELPER,
    },
    "an assert": {
        "check.py": "import sys\nassert input() == open(sys.argv[2]).read().strip()\nsys.exit(42)"
    },
    "a variable": {
        "check.py": USES_HELPER.format("import os\nexec(os.environ['AID'])"),
        "judge.yaml": KATTIS_CHECKER % "check.py"
        + f"languages: {{python: {{env: {{AID: {HELPER.strip()!r}}}}}}}",
    },
    "flags and two sources": {
        "check/main.cpp": "int same(char *);\n"
        "int main(int, char **words) { return BASE - same(words[2]); }",
        "check/aid.cpp": "#include <cstdio>\nint same(char *p) {\n"
        'int a, b; scanf("%d", &a); fscanf(fopen(p, "r"), "%d", &b); return a == b; }',
        "judge.yaml": KATTIS_CHECKER % "check" + "languages: {cpp: {extra_flags: -DBASE=43}}",
    },
}


@pytest.mark.parametrize(
    "needs", [each if each in ("a package", "an assert") else long(each) for each in CHECKERS]
)
def test_a_checker_takes_what_it_needs(tmp_path, needs):
    require("g++")
    files = CASES | {"judge.yaml": KATTIS_CHECKER % "check.py", "solutions/a.py": SUM}
    package, _ = exported(tmp_path, files | CHECKERS[needs])
    shutil.rmtree(tmp_path / "problem")
    validator, given = (
        built_validator(package, tmp_path / "it's here"),
        package / "data/secret/1-0.in",
    )
    rulings = [ruling(validator, given, output, tmp_path / "feedback")[0] for output in ("0", "5")]
    assert rulings == [True, False]
    assert verdicts(judge_json(package)[1]) == {"accepted/a.py": "AC"}


@pytest.mark.long
def test_a_package_with_the_adapter_can_be_exported_again(tmp_path):
    files = CASES | {"judge.yaml": "checker: check.py", "solutions/a.py": SUM}
    checker = "import sys\nsys.exit(open(sys.argv[2]).read() != open(sys.argv[3]).read())"
    package, _ = exported(tmp_path, files | {"check.py": checker})
    assert judge(package, "export", tmp_path / "again").returncode == 0
    assert verdicts(judge_json(tmp_path / "again")[1]) == {"accepted/a.py": "AC"}


def test_a_checker_that_differs_by_group_is_named(tmp_path):
    files = LEGACY | {"data/secret/testdata.yaml": "output_validator_flags: float_tolerance 0.1"}
    assert "will not work in DOMjudge 8.3 or 9.0" in exported(tmp_path / "a", files)[1]
    assert "will not work" not in exported(tmp_path / "b", LEGACY)[1]


def test_a_solution_that_is_a_folder_has_an_entry_and_starts_with_its_main_file(tmp_path):
    files = {"solutions/two/main.py": "import aid\n", "solutions/two/aid.py": SUM}
    archive, _ = exported(tmp_path, PLAIN | files, "out.zip")
    with zipfile.ZipFile(archive) as source:
        names = [name for name in source.namelist() if "/two" in name]
    assert names == [f"submissions/accepted/two/{name}" for name in ("", "main.py", "aid.py")]


def test_macros_go_with_a_solution_and_other_settings_are_named(tmp_path):
    require("g++")
    files = {
        "judge.yaml": "languages:\n  java: {time_factor: 2}\n  cpp: {extra_flags: -DBASE=0 -O3}\n",
        "solutions/a.cpp": "\ufeff#include <cstdio>\n"
        'int main() { int a; scanf("%d", &a); printf("%d", (BASE + a) * ONLINE_JUDGE); }',
    }
    package, said = exported(tmp_path, CASES | files)
    assert "time_factor 2 for java" in said and "-O3 for cpp" in said
    source = package / "submissions/accepted/a.cpp"
    subprocess.run(["g++", "-fsyntax-only", source], check=True)
    assert "languages" not in exported(tmp_path / "plain", PLAIN)[1]
