"""Polygon packages, through the real command."""

import pytest

import cpjudge
from cpjudge.problems.polygon.windows import in_standard_c
from tests.problems.polygon import packages
from tests.problems.polygon.packages import MANUAL, SMALL_ONLY, TESTS, edited, package, zipped
from tests.support import SUM, judge, judge_json, long, require, results_of, verdicts, write

WRONG = package({"solutions/small.py": SMALL_ONLY}, {"small.py": "wrong-answer"})
CPP_CHECKER = """\
#include "testlib.h"
int main(int, char **paths) { return own_number(paths[2]) != own_number(paths[3]); }
"""
OWN_TESTLIB = (
    "#include <fstream>\nint own_number(char *p) { int n; std::ifstream(p) >> n; return n; }"
)


def scores(document):
    return {solution["name"]: solution["score"] for solution in document["solutions"]}


@pytest.mark.parametrize("form", ["folder", "zip", long("zip of a folder")])
def test_a_package_as_it_is_downloaded(tmp_path, form):
    files = {f"sum/{name}": text for name, text in WRONG.items()}
    path = write(tmp_path, files) / "sum"
    if form != "folder":
        path = zipped(tmp_path / "sum-3$linux.zip", WRONG if form == "zip" else files)
    before = set(tmp_path.rglob("*"))
    status, document = judge_json(tmp_path, "-C", path)
    assert (status, verdicts(document)) == (0, {"main.py": "AC", "small.py": "WA"})
    assert [(r["case"], r["verdict"]) for r in results_of(document, "small.py")] == [
        ("tests/01", "AC"),
        ("tests/02", "WA"),
    ]
    assert set(tmp_path.rglob("*")) == before


def test_the_name_and_the_limits(tmp_path):
    problem = cpjudge.load_problem(write(tmp_path, package()))
    assert (problem.name, *problem.limits[:2]) == ("The Sum", 0.5, 128)


def test_each_tag_expects_its_verdict(tmp_path):
    sources = {"wa": "print(0)", "tle": "while True: pass", "mle": "b'x' * 2**29", "re": "1 / 0"}
    tags = {
        "accepted": ("ac", "wa"),
        "wrong-answer": ("wa", "ac"),
        "presentation-error": ("wa", "re"),
        "time-limit-exceeded": ("tle", "wa"),
        "memory-limit-exceeded": ("mle", "re"),
        "time-limit-exceeded-or-accepted": ("ac", "wa"),
        "time-limit-exceeded-or-memory-limit-exceeded": ("mle", "ac"),
        "rejected": ("re", "ac"),
    }
    kinds = {f"{tag}.{at}.py": kind for tag, pair in tags.items() for at, kind in enumerate(pair)}
    files = {f"solutions/{name}": sources.get(kind, SUM) for name, kind in kinds.items()}
    write(tmp_path, package(files, {name: name.partition(".")[0] for name in kinds}, MANUAL))
    status, document = judge_json(tmp_path)
    unexpected = {each["name"] for each in document["solutions"] if not each["as_expected"]}
    assert (status, unexpected) == (1, {f"{tag}.1.py" for tag in tags})


def test_one_command_that_writes_many_tests(tmp_path):
    tests = TESTS + '<test cmd="many" from-file="3"/><test cmd="many" from-file="4"/>'
    write(tmp_path / "p", package(tests=tests))
    assert judge(tmp_path, "export", "out", "--to", "files", "-C", "p").returncode == 0
    texts = [path.read_text() for path in sorted(tmp_path.glob("out/*"))]
    assert texts == ["3\n", "1 2\n", "42\n", "40 2\n", "6\n", "3 3\n", "8\n", "4 4\n"]


def test_a_validator_is_told_the_group(tmp_path):
    done = judge(write(tmp_path, edited(packages.SCORED, "gen 2 2", "gen 20 2")))
    assert (done.returncode, "valid.py" in done.stderr, "tests/02" in done.stderr) == (2, 1, 1)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (packages.SCORED, {"main.py": 100, "small.py": 45, "large.py": 25}),
        (packages.PERCENTAGES, {"main.py": 100, "small.py": 40}),
    ],
    ids=["groups", "percentages"],
)
def test_points(tmp_path, files, expected):
    status, document = judge_json(write(tmp_path, files))
    assert (status, scores(document)) == (0, expected)


@pytest.mark.parametrize(
    ("files", "wrong"),
    [(packages.INTERACTIVE, "small.py"), (packages.TWO_RUNS, "once.py")],
    ids=["one run", "two runs"],
)
def test_the_checker_judges_what_the_interactor_wrote(tmp_path, files, wrong):
    status, document = judge_json(write(tmp_path, files))
    assert (status, verdicts(document)) == (0, {"main.py": "AC", wrong: "WA"})


def test_named_files(tmp_path):
    main = "print(sum(map(int, open('a.in').read().split())), file=open('a.out', 'w'))"
    files = {"solutions/main.py": main, "solutions/other.py": main.replace("a.out", "b.out")}
    judging = 'input-file="a.in" output-file="a.out"'
    write(tmp_path, package(files, {"other.py": "rejected"}, MANUAL, judging=judging))
    assert verdicts(judge_json(tmp_path)[1]) == {"main.py": "AC", "other.py": "WA"}


def test_the_packages_own_testlib_and_a_grader(tmp_path):
    require("g++")
    files = {
        "files/check.cpp": CPP_CHECKER,
        "files/testlib.h": OWN_TESTLIB,
        "files/grader.cpp": "#include <cstdio>\nint add(int, int);\n"
        'int main() { int a, b; if (scanf("%d %d", &a, &b)) printf("%d", add(a, b)); }',
        "solutions/add.cpp": "int add(int a, int b) { return a + b; }",
    }
    resources = (
        '<file path="files/testlib.h" type="h.g++"/><file path="files/grader.cpp" for-type="cpp.*">'
        '<stages><stage name="compile"/></stages><assets><asset name="solution"/></assets></file>'
    )
    write(tmp_path, package(files, {"add.cpp": "accepted"}, resources=resources))
    status, document = judge_json(tmp_path)
    assert (status, verdicts(document)) == (0, {"main.py": "AC", "add.cpp": "AC"})


def test_stress(tmp_path):
    write(tmp_path, WRONG)
    status, document = judge_json(tmp_path, "stress", "small", "--seed", 1)
    ((first, _),) = [failure["input"].split() for failure in document["failures"]]
    assert (status, 10 <= int(first) <= 40) == (1, True)


@pytest.mark.long
def test_bench_and_worst(tmp_path):
    write(tmp_path, WRONG)
    status, document = judge_json(tmp_path, "bench", "--seconds", 0.1)
    assert (status, verdicts(document)) == (0, {"main.py": "AC", "small.py": "WA"})
    status, document = judge_json(tmp_path, "worst", "--seconds", 1)
    assert (status, verdicts(document)) == (0, {"main.py": "AC"})


def test_groups_with_no_tests_are_named_in_the_same_order_each_time(tmp_path):
    groups = "".join(f'<group name="{name}"/>' for name in "abcdefgh")
    tests = '<test method="manual" group="used"/>'
    files = edited(package(tests=tests), "</testset>", f"<groups>{groups}</groups></testset>")
    warnings = cpjudge.load_problem(write(tmp_path, files)).warnings
    assert [text.split("'")[1] for text in warnings if "has no tests" in text] == list("abcdefgh")


def test_what_is_passed_over_is_named(tmp_path):
    files = package(
        {"solutions/a.pas": "begin end.", "solutions/b.py": SUM},
        {"a.pas": "accepted", "b.py": "novel"},
        assets="<scorer/>",
    )
    files = edited(files, "</judging>", '<testset name="pretests"/></judging>')
    done = judge(write(tmp_path, files))
    assert done.returncode == 0
    for words in ("a.pas", "the tag 'novel'", "the scorer is not run", "'pretests' is left out"):
        assert words in done.stderr


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("<problem ", '<!DOCTYPE p [<!ENTITY a "b">]>\n<problem ', 2, "a DOCTYPE"),
        ("The Sum", "&unknown;", 3, "not sound XML"),
        ("</names>", "<a>" * 99, 3, "may nest 32 deep"),
        ("solutions/main.py", "../outside.py", 17, "leads outside"),
        ("solutions/main.py", "..\\outside.py", 17, "leads outside"),
        ("solutions/main.py", "link.py", 17, "leads outside"),
        ("solutions/main.py", "solutions/lost.py", 17, "there is no file"),
        ("files/check.py", "/bin/sh.py", 15, "leads outside"),
        ("tests/%02d<", "../%02d<", 7, "leads outside"),
        ("tests/%02d<", "tests/%999999999d<", 7, "one place for a number"),
        (">500<", ">soon<", 5, "<time-limit>"),
        ("<tests>", "<test-count>7</test-count><tests>", 9, "but 2 are listed"),
        ('cmd="gen', 'cmd="genn', 9, "Did you mean 'gen'?"),
        ("</tests>", "<test/></tests>", 9, "no file, and no generator"),
        ('type="testlib"', 'type="ejudge"', 15, "is not supported"),
        ("<validators>", "<arbiter/><validators>", 16, "is not supported"),
        ("<judging ", '<judging run-count="2" ', 4, "no interactor"),
    ],
)
def test_a_bad_problem_xml_gets_one_message(tmp_path, old, new, line, words):
    write(tmp_path, {"outside.py": SUM})
    folder = write(tmp_path / "sum", edited(package(), old, new))
    (folder / "link.py").symlink_to("../outside.py")
    with pytest.raises(cpjudge.ProblemError) as caught:
        cpjudge.load_problem(folder)
    assert f"problem.xml:{line}: " in str(caught.value) and words in str(caught.value)


def test_an_archive_that_leads_outside_is_refused(tmp_path):
    done = judge(tmp_path, "-C", zipped(tmp_path / "sum.zip", package({"../outside": ""})))
    assert (done.returncode, "outside" in done.stderr) == (2, True)


def test_windows_names_for_64_bit_integers(tmp_path):
    require("g++")
    main = """#include <cstdio>
#define LL "I64d" // It's a format.
int main() {
    __int64 a, b;
    if (scanf("%I64d %" LL, &a, &b) == 2) printf("%3I64d\\n", (a + b) << 32);
}"""
    right = "print(sum(map(int, input().split())) << 32)"
    files = package({"solutions/main.py": right, "solutions/a.cpp": main}, {"a.cpp": "main"})
    del files["tests/01.a"]
    write(
        tmp_path,
        edited(
            files, '"main"><source path="solutions/main', '"accepted"><source path="solutions/main'
        ),
    )
    status, document = judge_json(tmp_path)
    assert (status, verdicts(document)) == (0, {"main.py": "AC", "a.cpp": "AC"})


@pytest.mark.parametrize(
    ("windows", "standard"),
    [
        (b'"%I64u %-*I64x %I32d %Iu" "%I64"', b'"%llu %-*llx %d %zu" "%ll"'),
        (b"""'"' "%I64d" 1'000 "%I64d" """, b"""'"' "%lld" 1'000 "%lld" """),
        (b'"%%I64d I64d __int64" a %I64d', None),
        (b"typedef long long __int64; __int64 a;", None),
    ],
)
def test_only_formats_and_types_are_made_standard(windows, standard):
    assert in_standard_c(windows) == (standard or windows)


@pytest.mark.parametrize(
    ("answer", "said", "verdict"),
    [("ok", 10, "AC"), ("ok", 9, "WA"), long("points 7", 7, "AC"), ("points 12", 10, "AC")],
)
def test_a_checker_that_gives_the_tests_own_points(tmp_path, answer, said, verdict):
    checker = f"""import sys
is_the_answer = open(sys.argv[2]).read() == open(sys.argv[3]).read()
text = {answer!r} if is_the_answer else "points {said}"
print(text, file=sys.stderr)
sys.exit(0 if text == "ok" else 7)
"""
    files = {"files/check.py": checker, "solutions/other.py": "print(0)"}
    tests = '<test method="manual" points="10"/>'
    _, document = judge_json(write(tmp_path, package(files, {"other.py": "accepted"}, tests)))
    assert (verdicts(document)["other.py"], scores(document)["other.py"]) == (verdict, said)


@pytest.mark.parametrize("call", [long("getGroup()"), long("checker.group()"), "own_group()"])
def test_a_checker_is_told_the_group_however_it_asks(tmp_path, call):
    require("g++")
    files = {
        "files/testlib.h": "#include <string>\nstd::string last;\n"
        "std::string getGroup() { return last; }\n"
        "struct { std::string group() { return last; } } checker;\n",
        "files/own.h": "#define own_group() getGroup()\n",
        "files/check.cpp": '#include "testlib.h"\n'
        + ('#include "own.h"\n' if call == "own_group()" else "")
        + f'int main(int n, char **words) {{ last = words[n - 1]; return {call} != "small"; }}',
    }
    write(tmp_path, package(files, tests='<test method="manual" group="small"/>'))
    assert verdicts(judge_json(tmp_path)[1]) == {"main.py": "AC"}


def test_a_type_with_no_standard_builds_as_whichever_fits(tmp_path):
    require("g++")
    start = "#include <cstdio>\n#include <iterator>\nusing namespace std;\n"
    sources = {
        f"{at}.cpp": f'{start}{top}\nint main() {{ printf("%d", int({value})); }}'
        for at, (top, value) in enumerate(
            [("auto size = 3;", "size"), ("int next = 3;", "next"), ("", 'ssize("ab")')]
        )
    }
    files = {f"solutions/{name}": text for name, text in sources.items()}
    files = package(files, dict.fromkeys(sources, "accepted"), MANUAL)
    status, document = judge_json(write(tmp_path, edited(files, "cpp.g++17", "cpp.g++")))
    assert (status, set(verdicts(document).values())) == (0, {"AC"})


def test_a_grader_serves_only_its_types(tmp_path):
    masks = {"a.h": "cpp.*", "b.h": "c.*;java.*", "c.h": "cpp.g++17", "d.h": "cpp.ms", "e.h": "*"}
    resources = "".join(
        f'<file for-types="{mask}" path="files/{name}"><stages><stage name="compile"/></stages>'
        '<assets><asset name="solution"/></assets></file>'
        for name, mask in masks.items()
    )
    files = {f"files/{name}": "" for name in masks} | {"solutions/s.cpp": ""}
    write(tmp_path, package(files, {"s.cpp": "accepted"}, resources=resources))
    problem = cpjudge.load_problem(tmp_path)
    assert [[name for name, _ in each.program.files] for each in problem.solutions] == [
        ["e.h", "main.py"],
        ["a.h", "c.h", "e.h", "s.cpp"],
    ]
    included = {each.language: [name for name, _ in each.files] for each in problem.included}
    assert (included["c"], included["java"]) == (["b.h", "e.h"], ["b.h", "e.h"])
    assert (included["cpp"], included["javascript"]) == (["a.h", "c.h", "e.h"], ["e.h"])


@pytest.mark.parametrize(("value", "made"), [("true", "40 2\n"), ("false", " 40  2 \n\n")])
def test_a_generated_test_is_made_well_formed(tmp_path, value, made):
    files = package({"files/gen.py": "print(' 40  2 \\n')"})
    wellformed = f'<properties><property name="tests-wellformed" value="{value}"/></properties>'
    write(tmp_path / "p", edited(files, "</problem>", f"{wellformed}</problem>"))
    assert judge(tmp_path, "export", "out", "--to", "files", "-C", "p").returncode == 0
    assert (tmp_path / "out/2.in").read_text() == made


def test_a_global_may_have_a_name_that_only_posix_takes(tmp_path):
    require("g++")
    source = """#include <random>
#include <unistd.h>
#include <cstdio>
struct Node { int link; } node = {1};
int link[2] = {0, 1}, random = 2;
int main() { printf("%d", link[node.link] + random); }"""
    write(tmp_path, package({"solutions/a.cpp": source}, {"a.cpp": "accepted"}, MANUAL))
    assert verdicts(judge_json(tmp_path)[1]) == {"main.py": "AC", "a.cpp": "AC"}


def test_a_resource_is_in_the_working_folder_of_those_it_is_for(tmp_path):
    files = {
        "files/jury.txt": "40 2\n",
        "files/zero.txt": "0\n",
        "files/gen.py": "print(open('jury.txt').read().strip())",
        "files/check.py": f"open('jury.txt')\n{packages.CHECKER}",
        "solutions/main.py": f"open('zero.txt')\n{SUM}",
        "solutions/nosy.py": f"open('jury.txt')\n{SUM}",
    }
    resources = (
        '<file path="files/jury.txt"/><file for-types="python.*" path="files/zero.txt">'
        '<stages><stage name="run"/></stages><assets><asset name="solution"/></assets></file>'
    )
    write(tmp_path / "p", package(files, {"nosy.py": "rejected"}, resources=resources))
    assert judge(tmp_path, "export", "out", "-C", "p").returncode == 0
    for folder in ("p", "out"):
        status, document = judge_json(tmp_path / folder)
        assert (status, sorted(verdicts(document).values())) == (0, ["AC", "RE"])
