"""Named files in place of stdin and stdout: those of `files:`, and those named as a sample is."""

import pytest

import cpjudge
from tests.support import (
    SUM,
    SUM_CASES,
    installed,
    installed_json,
    judge_json,
    long,
    require,
    results_of,
    verdicts,
    write,
)

SETTINGS = "files: {input: sum.in, output: sum.out}\nlimits: {time: 10, output: 1}\n"
TOTAL = "total = sum(map(int, open('sum.in').read().split()))\n"
NEVER_CLOSES = TOTAL + "file = open('sum.out', 'w'); print(total, file=file)\n"
SOLUTIONS = {
    "streams.py": (SUM, "AC"),
    "never_closes.py": (NEVER_CLOSES, "AC"),
    "debugs_on_stdout.py": (NEVER_CLOSES + "print('some long debug text')", "AC"),
    "appends.py": (TOTAL + "print(total, file=open('sum.out', 'a'))", "AC"),
    "leaves_it_empty.py": (TOTAL + "open('sum.out', 'w'); print(total)", "WA"),
    "reopens.c": (
        '#include <stdio.h>\nint main() { int a, b; freopen("sum.in", "r+", stdin);'
        'freopen("sum.out", "w", stdout); scanf("%d%d", &a, &b); printf("%d\\n", a + b); }',
        "AC",
    ),
    "wrong_in_the_file.py": (TOTAL + "print(total); print(0, file=open('sum.out', 'w'))", "WA"),
    "other_name.py": (NEVER_CLOSES.replace("sum.out", "output.txt"), "WA"),
    "floods_the_file.py": (NEVER_CLOSES + "file.write(' ' * (2 << 20))", "OLE"),
    "floods_stdout.py": (NEVER_CLOSES + "print(' ' * (2 << 20))", "OLE"),
}


@pytest.mark.parametrize("flags", [[], long(["--cold"]), ["--sandbox"]])
def test_a_solution_may_use_the_files_or_the_streams(tmp_path, flags):
    require("gcc", *["bwrap"] * ("--sandbox" in flags))
    write(tmp_path, {"judge.yaml": SETTINGS, "cases/a.yaml": SUM_CASES})
    write(tmp_path / "solutions", {name: text for name, (text, _) in SOLUTIONS.items()})
    expected = {name: verdict for name, (_, verdict) in SOLUTIONS.items()}
    assert verdicts(judge_json(tmp_path, "-j", "1", *flags)[1]) == expected


@pytest.mark.parametrize("flags", [[], ["--sandbox"]])
def test_a_rightly_empty_file_is_the_output(tmp_path, flags):
    require(*(["bwrap"] if flags else []))
    files = {"judge.yaml": SETTINGS, "cases/1.in": "0", "cases/1.out": ""}
    write(tmp_path, {**files, "solutions/a.py": "print('debug'); open('sum.out', 'w')"})
    assert verdicts(judge_json(tmp_path, *flags)[1]) == {"a.py": "AC"}


def test_a_change_of_names_is_not_served_from_the_cache(tmp_path):
    files = {"judge.yaml": SETTINGS, "cases/a.yaml": SUM_CASES, "solutions/a.py": NEVER_CLOSES}
    assert verdicts(judge_json(write(tmp_path, files))[1]) == {"a.py": "AC"}
    write(tmp_path, {"judge.yaml": SETTINGS.replace("sum.out", "other.out")})
    assert results_of(judge_json(tmp_path)[1], "a.py")[0]["verdict"] == "WA"


@pytest.mark.long
def test_the_sandbox_has_room_for_large_files(tmp_path):
    require("bwrap")
    files = {"judge.yaml": SETTINGS.replace("output: 1}", "output: 100}")}
    files |= {"solutions/copy_it.py": "import shutil; shutil.copy('sum.in', 'sum.out')"}
    files |= dict.fromkeys(["cases/1.in", "cases/1.out"], "123456789\n" * 9_000_000)
    assert verdicts(judge_json(write(tmp_path, files), "--sandbox")[1]) == {"copy_it.py": "AC"}


SAMPLE = {"sum.in": "1 2\n", "sum.out": "3\n"}
C_MAIN = """#include <stdio.h>
#define TASK "sum"
int main() { int a, b; OPEN
scanf("%d%d", &a, &b); printf("%d", a + b); }"""
REOPENS = 'freopen(TASK ".in", "r", stdin); freopen(TASK ".out", "w", stdout);'
OPENERS = {
    "literal.py": NEVER_CLOSES,
    "built.py": "import sys\ndef set_io(name):\n  sys.stdin = open(f'{name}.in')\n"
    f"  sys.stdout = open(name + '.out', 'w')\nset_io('sum')\n{SUM}",
    "only_output.py": "print(sum(map(int, input().split())), file=open('./sum.out', 'w'))",
    "comment.py": f"# open('sum.in')\n{SUM}",
    "macro.c": C_MAIN.replace("OPEN", REOPENS),
    "guarded.c": C_MAIN.replace("OPEN", f"\n#ifdef LOCAL\n{REOPENS}\n#endif"),
    "Main.java": "import java.io.*;\nclass Main { public static void main(String[] x) throws "
    'Exception { var in = new java.util.Scanner(new FileReader("sum.in")); var out = new '
    'PrintWriter("sum.out"); out.println(in.nextInt() + in.nextInt()); out.close(); } }',
}


@pytest.mark.parametrize("name", OPENERS)
def test_a_samples_name_needs_no_setting(tmp_path, name):
    require(*{"c": ["gcc"], "java": ["javac"]}.get(name.partition(".")[2], []))
    write(tmp_path, SAMPLE | {name: OPENERS[name], "streams.py": SUM})
    _, document = installed_json(tmp_path, "streams.py", name)
    assert verdicts(document) == {"streams.py": "AC", name: "AC"}


@pytest.mark.parametrize(
    "names",
    [
        "sum.in sum.ans",
        "sum.in.1 sum.out.1",
        "sum2.in sum2.out",
        "SUM.01.in SUM.01.ans",
        "tests/sum/1.in tests/sum/1.out",
        "cases/sum-1.in cases/sum-1.out",
    ],
)
def test_every_case_gets_the_files(tmp_path, names):
    given, answer = names.split()
    other = "cases/7" if given.startswith("cases") else "7"
    files = {given: "1 2", answer: "3", f"{other}.in": "4 4", f"{other}.out": "8"}
    _, document = installed_json(write(tmp_path, files | {"sum.py": NEVER_CLOSES}), "sum.py")
    assert [result["verdict"] for result in results_of(document, "sum.py")] == ["AC", "AC"]


def test_the_source_chooses_the_spelling(tmp_path):
    source = NEVER_CLOSES.replace("sum.in", "SUM.INP").replace("sum.out", "SUM.OUT")
    write(tmp_path, {"sum.inp": "1 2", "sum.out": "3", "sum.py": source})
    assert installed(tmp_path, "sum.py").returncode == 0


@pytest.mark.parametrize(
    "files",
    [
        {"1.in": "1 2", "1.out": "3", "a.py": NEVER_CLOSES},
        {"summit.in": "1 2", "summit.out": "3", "a.py": NEVER_CLOSES},
        SAMPLE | {"a.py": NEVER_CLOSES, "judge.yaml": "files: {}"},
        SAMPLE | {"a.py": "print(open('sum.out').read())"},
        {"sum.in": "1 2", "sum.ans": "3", "a.py": "open('sum.in'); print(open('sum.ans').read())"},
    ],
)
def test_no_other_file_is_there(tmp_path, files):
    assert verdicts(installed_json(write(tmp_path, files), "a.py")[1]) == {"a.py": "RE"}


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("wrong.py", 1),
        ("stress wrong.py brute.py gen.py --rounds 3", 1),
        ("stress streams.py brute.py gen.py --rounds 3", 0),
        long("bench brute.py streams.py", 0),
    ],
)
def test_the_samples_stay_as_they_are(tmp_path, words, status):
    wrong = "open('sum.in', 'w'); print(0, file=open('sum.out', 'w'))"
    files = {"wrong.py": wrong, "brute.py": NEVER_CLOSES, "streams.py": SUM}
    write(tmp_path, SAMPLE | files | {"gen.py": "print(5, 6)"})
    assert installed(tmp_path, *words.split()).returncode == status
    assert {name: (tmp_path / name).read_text() for name in SAMPLE} == SAMPLE


def test_a_saved_answer_follows_a_reference_that_opens_files(tmp_path):
    write(tmp_path, SAMPLE | {"brute.py": NEVER_CLOSES.replace("total,", "-total,"), "a.py": SUM})
    write(tmp_path, {"sum.in": "0 0", "sum.out": "0"})
    assert (
        installed(tmp_path, "add", "a.py", "--reference", "brute.py", stdin="4 4").returncode == 0
    )
    assert installed(tmp_path, "a.py").returncode == 1
    assert installed(write(tmp_path, {"brute.py": NEVER_CLOSES}), "a.py").returncode == 0


def test_python_callers_get_the_files_too(tmp_path):
    write(write(tmp_path, {"a.py": NEVER_CLOSES}) / "cases", SAMPLE)
    assert cpjudge.judge(cpjudge.load_problem(tmp_path), tmp_path / "a.py").ok
