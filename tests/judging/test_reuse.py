"""The one rule for reusing builds, results and the work of the problem's own programs."""

import os

import pytest

import cpjudge
from cpjudge.execution.builds import Builder
from tests.execution.breadth import quick_only
from tests.support import SUM, judge, judge_json, long, require, results_of, write

CASE = {"cases/a.yaml": "- {input: 1 2, output: 3}"}
THREE = {
    "gcc": ("a.c", '#include <stdio.h>\nint main() { puts("3"); }'),
    "g++": ("a.cpp", "#include <iostream>\nint main() { std::cout << 3; }"),
    "javac": ("A.java", "class A { public static void main(String[] a) { System.out.print(3); } }"),
    "kotlinc": ("a.kt", "fun main() = println(3)"),
    "mcs": ("a.cs", "class A { static void Main() { System.Console.Write(3); } }"),
    "go": ("a.go", 'package main\nimport "fmt"\nfunc main() { fmt.Print(3) }'),
    "rustc": ("a.rs", 'fn main() { print!("3"); }'),
    "node": ("a.js", "console.log(3)"),
    "pypy3": ("a.pypy", "print(3)"),
}


@pytest.fixture
def state(tmp_path, monkeypatch):
    """Judges the one solution. Gives its verdict, and whether it was built, run or reused."""
    built, make = [], Builder._make
    monkeypatch.setattr(
        Builder, "_make", lambda *given: built.append(given[1].program) or make(*given)
    )

    def judged(files=None, folder=tmp_path):
        built.clear()
        problem = cpjudge.load_problem(write(folder, files or {}))
        result = cpjudge.judge(problem, jobs=1).solutions[0].results[0]
        work = "built" if problem.solutions[0].program in built else "run"
        return result.verdict, "reused" if result.cached else work

    return judged


@pytest.mark.parametrize("tool", quick_only(THREE, "gcc", "node", "pypy3"))
def test_a_closed_program_is_neither_built_nor_run_again(state, tool, monkeypatch):
    require(tool)
    name, source = THREE[tool]
    assert state({**CASE, f"solutions/{name}": source}) == ("AC", "built")
    monkeypatch.setenv("NVIM", "another window")
    assert state({f"solutions/{name}": source, "notes.txt": ""}) == ("AC", "reused")


@pytest.mark.parametrize(
    ("body", "settings", "work"),
    [
        ("clock();", "{}", "run"),
        ('int seed; if (seed == 12345) puts("");', "{}", "run"),
        ("volatile char c = __TIME__[0];", "{}", "built"),
        long("", "{extra_flags: -DWHEN=__DATE__}", "built"),
        long('asm(".pushsection .rodata; .incbin \\"a.c\\"; .popsection");', "{}", "built"),
        ("", "{build: 'gcc -o {binary} {source}'}", "built"),
        long("", "{extra_flags: -L.. -ldl}", "built"),
    ],
)
def test_any_doubt_means_doing_it_again(state, body, settings, work):
    require("gcc")
    source = f'#include <stdio.h>\n#include <time.h>\nint main() {{ {body} puts("3"); }}'
    source = source if "clock" in body else source.replace("#include <time.h>\n", "")
    state({**CASE, "judge.yaml": f"languages: {{c: {settings}}}", "solutions/a.c": source})
    assert state() == ("AC", work)


def test_a_header_that_only_the_compiler_finds_is_judged_too(state):
    require("gcc")
    source = '#define H "far.h"\n#include H\n#include <stdio.h>\nint main() { printf("%d", f()); }'
    header = "long clock(void);\nint f() { return clock() < 0 ? 0 : 3; }"
    state({**CASE, "solutions/a.c": source, "solutions/far.h": header})
    assert state() == ("AC", "run")


def test_only_the_variables_that_are_passed_count(state, tmp_path, monkeypatch):
    require("gcc")
    state({**CASE, "judge.yaml": "environment: [TOKEN]", "solutions/a.c": THREE["gcc"][1]})
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:/an/editors/tools")
    monkeypatch.setenv("PYTHONPATH", "/an/editors/modules")
    assert state() == ("AC", "reused")
    monkeypatch.setenv("TOKEN", "made-up-value-7")
    assert [state(), state()] == [("AC", "built"), ("AC", "reused")]
    files = filter(os.path.isfile, (tmp_path / ".judge-cache").rglob("*"))
    assert not any(b"made-up-value-7" in path.read_bytes() for path in files)


@pytest.mark.parametrize("options", [[], long(["--cold"]), long(["--sandbox"])])
def test_programs_and_compilers_get_only_the_variables_named(tmp_path, options):
    require("rustc", *(["bwrap"] if "--sandbox" in options else []))
    files = {
        "judge.yaml": "environment: [ASKED, UNSET]\nchecker: check.py",
        "cases/a.yaml": "- {input: x, output: a None}",
        "check.py": "import os, sys\nassert 'TOKEN' not in os.environ\n"
        "sys.exit(open(sys.argv[2]).read().split() != open(sys.argv[3]).read().split())",
        "solutions/a.py": "import os\nprint(os.getenv('ASKED'), os.getenv('TOKEN'))",
        "solutions/a.rs": 'fn main() { print!("{} {:?}", env!("ASKED"), option_env!("TOKEN")); }',
    }
    done = judge(write(tmp_path, files), *options, env={"ASKED": "a", "TOKEN": "secret"})
    assert done.returncode == 0, done.stdout


CHECKER = """\
import os, sys
from pathlib import Path
sys.exit(int(open(sys.argv[2]).read()) != int(open({}).read()))
"""


@pytest.mark.parametrize(
    ("path", "data", "work"),
    [
        ("os.path.dirname(__file__) + '/data.txt'", "p/data.txt", "reused"),
        long("Path(__file__).parent / '.hidden' / 'data'", "p/.hidden/data", "reused"),
        ("'TOP/p/solutions/_data.txt'", "p/solutions/_data.txt", "reused"),
        ("'TOP/data.txt'", "data.txt", "run"),
        long("sys.path[0] + '/../data.txt'", "data.txt", "run"),
        ("Path(__file__).parent.parent / 'data.txt'", "data.txt", "run"),
        long("os.path.dirname(os.path.dirname(__file__)) + '/data.txt'", "data.txt", "run"),
        ("sys.argv[4]", "data.txt", "run"),
    ],
)
def test_a_checker_depends_on_the_problems_folder(state, tmp_path, path, data, work):
    arguments = f", args: ['{tmp_path}/data.txt']" if "argv" in path else ""
    files = {
        **CASE,
        "judge.yaml": f"checker: {{program: check.py{arguments}}}",
        "check.py": CHECKER.format(path.replace("TOP", str(tmp_path))),
        "solutions/a.py": SUM,
    }
    folder = write(tmp_path, {data: "3"}) / "p"
    assert [state(files, folder), state({}, folder)] == [("AC", "built"), ("AC", work)]
    write(tmp_path, {data: "4"})
    assert state({}, folder) == ("WA", "run")


def test_a_plain_checker_outlasts_edits_to_other_solutions_and_cases(state):
    files = {"judge.yaml": "checker: check.py", "check.py": CHECKER.format("sys.argv[3]")}
    state({**CASE, **files, "solutions/a.py": SUM})
    more = {"solutions/b.py": SUM + "\n", "cases/b.yaml": "- {input: 2 2, output: 4}"}
    assert state(more) == ("AC", "reused")


@pytest.mark.parametrize(
    ("seeding", "runs"), [("random.seed(sys.argv[1])", 1), ("random.seed()", 2), ("", 2)]
)
def test_only_a_seeded_generator_is_reused(state, monkeypatch, seeding, runs):
    from cpjudge.search.generators import ProgramGenerator

    calls, run = [], ProgramGenerator.run
    monkeypatch.setattr(ProgramGenerator, "run", lambda *given: calls.append(1) or run(*given))
    generator = f"import random, sys\n{seeding}\na = random.randrange(10**9)\nprint(a, -a)"
    cases = {"cases/a.yaml": "- {generator: g, size: 1, output: 0}"}
    state({**cases, "generators/g.py": generator, "solutions/a.py": SUM})
    assert (state()[0], len(calls)) == ("AC", runs)


@pytest.mark.parametrize("options", [[], ["--sandbox"]])
def test_a_pass_by_chance_is_not_kept(tmp_path, options):
    require(*(["bwrap"] if options else []))
    write(tmp_path, {**CASE, "solutions/a.py": "import random\nprint(random.randint(3, 3))"})
    for _ in range(2):
        (result,) = results_of(judge_json(tmp_path, *options)[1], "a.py")
        assert (result["verdict"], result["cached"]) == ("AC", False)
