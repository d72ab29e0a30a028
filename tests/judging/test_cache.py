"""What is remembered, and every change that must make the judge forget it."""

import json
import os
import shutil
import subprocess

import pytest

import cpjudge
from cpjudge import input_spec
from cpjudge.judging.cache import CacheFile
from cpjudge.model import Result, Verdict
from tests.execution.breadth import quick_only
from tests.support import (
    JUDGE,
    SUM,
    SUM_CASES,
    judge,
    judge_json,
    long,
    require,
    results_of,
    verdicts,
    write,
)

C_SUM = '#include <stdio.h>\nint main(){int a,b;scanf("%d%d",&a,&b);printf("%d\\n",a+b+EXTRA);}\n'


def state(folder, *options, **settings):
    """The first solution's verdict, and whether its first result came from the cache."""
    solution = judge_json(folder, *options, **settings)[1]["solutions"][0]
    return solution["verdict"], solution["results"][0]["cached"]


def edit_unseen(path, old, new):
    """Change a file, keeping its size and its time."""
    before = path.stat()
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


@pytest.fixture
def problem(tmp_path):
    return write(tmp_path, {"cases/a.yaml": SUM_CASES, "solutions/a.py": SUM})


def test_a_rerun_is_cached_and_marked(problem):
    assert [state(problem), state(problem)] == [("AC", False), ("AC", True)]
    assert "a.py *" in judge(problem).stdout
    assert state(problem, "--no-cache") == ("AC", False)


USES_EXTRA = "print(sum(map(int, input().split())) + EXTRA)\n"
DEPENDENCIES = {
    "source": ("python3", "a.py", {"a.py": "EXTRA = 0\n" + USES_EXTRA}),
    "module": (
        "python3",
        "_deep/b.py",
        {
            "a.py": "from _lib import EXTRA\n" + USES_EXTRA,
            "_lib.py": "import os, _deep.b as b\nEXTRA = b.EXTRA\n",
            "_deep/b.py": "EXTRA = 0\n",
        },
    ),
    "module by path": (
        "python3",
        "../lib/far.py",
        {
            "a.py": "import sys\nsys.path.append(sys.path[0] + '/../lib')\nfrom far import *\n"
            + USES_EXTRA,
            "../lib/far.py": "EXTRA = 0\n",
        },
    ),
    "header": (
        "gcc",
        "../lib/b.h",
        {
            "a.c": '#include "a.h"\n' + C_SUM,
            "a.h": '#include "../lib/b.h"\n',
            "../lib/b.h": "int EXTRA = 0;\n",
        },
    ),
    "header by macro": (
        "gcc",
        "my header.h",
        {"a.c": '#define H "my header.h"\n#include H\n' + C_SUM, "my header.h": "int EXTRA = 0;\n"},
    ),
    "required file": (
        "node",
        "_lib.js",
        {
            "a.js": "const [a, b] = require('fs').readFileSync(0, 'utf8').split(' ');\n"
            "console.log(+a + +b + require('./_lib').EXTRA);",
            "_lib.js": "exports.EXTRA = 0;",
        },
    ),
}


@pytest.mark.parametrize(
    "kind", quick_only(DEPENDENCIES, "source", "module", "header", "required file")
)
def test_an_edit_that_keeps_size_and_time_is_seen(tmp_path, kind):
    tool, edited, files = DEPENDENCIES[kind]
    require(tool)
    write(write(tmp_path, {"cases/a.yaml": SUM_CASES}) / "solutions", files)
    assert [state(tmp_path), state(tmp_path)] == [("AC", False), ("AC", kind != "module by path")]
    edit_unseen(tmp_path / "solutions" / edited, "EXTRA = 0", "EXTRA = 1")
    assert state(tmp_path) == ("WA", False)


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({}, ["--time-limit", "3"]),
        long({}, ["--memory-limit", "100"]),
        ({}, ["--cold"]),
        long({"judge.yaml": "limits: {output: 1}"}, []),
        ({"judge.yaml": "compare: lines"}, []),
        long({"judge.yaml": "tolerance: 1e-3"}, []),
        ({"judge.yaml": "checker: c.py", "c.py": ""}, []),
        ({"judge.yaml": "languages: {python: {flags: [-O]}}"}, []),
        long({"judge.yaml": "languages: {python: {time_factor: 2}}"}, []),
        ({"cases/a.yaml": SUM_CASES.replace("1 2", "2 1")}, []),
        ({"cases/a.yaml": SUM_CASES.replace("output: 3", "output: '3 '")}, []),
    ],
)
def test_any_change_in_the_terms_reruns(problem, files, options):
    state(problem)
    assert state(write(problem, files), *options) == ("AC", False)


def test_a_build_follows_a_library_that_only_the_flags_name(tmp_path):
    require("gcc")
    files = {
        "judge.yaml": "languages: {c: {extra_flags: -isystem ../lib ../lib/more.c}}",
        "cases/a.yaml": SUM_CASES,
        "lib/mine.h": "extern int more;\n#define EXTRA (more + 0)\n",
        "lib/more.c": "int more = 0;\n",
        "solutions/a.c": "#include <mine.h>\n" + C_SUM,
    }
    assert [state(write(tmp_path, files)), state(tmp_path)] == [("AC", False), ("AC", True)]
    edit_unseen(tmp_path / "lib/more.c", "= 0", "= 1")
    assert state(tmp_path) == ("WA", False)
    edit_unseen(tmp_path / "lib/mine.h", "+ 0", "- 1")
    assert state(tmp_path) == ("AC", False)


def test_a_changed_checker_or_generator_reruns(problem):
    files = {"judge.yaml": "checker: c.py", "c.py": "exit(0)", "generators/g.py": "print(1, 2)"}
    write(problem, {**files, "cases/a.yaml": "- {generator: g, size: 1, output: 3}"})
    assert [state(problem), state(problem)] == [("AC", False), ("AC", True)]
    edit_unseen(problem / "generators/g.py", "1, 2", "2, 1")
    assert state(problem) == ("AC", False)
    edit_unseen(problem / "c.py", "0", "1")
    assert state(problem) == ("WA", False)


def test_it_compiles_once_and_again_when_the_compiler_changes(tmp_path):
    require("gcc")
    wrapper = f'#!/bin/sh\necho >> {tmp_path}/calls\nexec {shutil.which("gcc")} -DEXTRA=0 "$@"\n'
    write(tmp_path, {"cases/a.yaml": SUM_CASES, "solutions/a.c": C_SUM, "tools/gcc": wrapper})
    (tmp_path / "tools/gcc").chmod(0o755)
    path = {"PATH": f"{tmp_path}/tools:{os.environ['PATH']}"}
    assert state(tmp_path, env=path) == state(tmp_path, "--no-cache", env=path) == ("AC", False)
    assert (tmp_path / "calls").read_text() == "\n"
    edit_unseen(tmp_path / "tools/gcc", "EXTRA=0", "EXTRA=1")
    assert state(tmp_path, env=path) == ("WA", False)


def test_only_expected_failures_are_cached(problem):
    write(problem, {"solutions/a.py": "print(0)", "solutions/b.py": "# judge: expect WA\nprint(0)"})
    judge(problem)
    _, document = judge_json(problem)
    assert [results_of(document, name)[0]["cached"] for name in ("a.py", "b.py")] == [False, True]


def test_a_failure_found_without_the_cache_evicts_the_old_pass(problem):
    flaky = f"import os\nassert not os.access({str(problem / 'switch')!r}, 0)\n" + SUM
    assert state(write(problem, {"solutions/a.py": flaky})) == ("AC", False)
    (problem / "switch").touch()
    assert state(problem, "--no-cache") == state(problem) == ("RE", False)


def test_a_cached_result_remembers_why_the_program_was_stopped(tmp_path):
    cache_file = CacheFile(tmp_path / "results" / "file", may_read=True)
    cache_file.keep_result("key", Result("case", Verdict.TLE, stopped="idle"))
    cache_file.save()
    again = CacheFile(tmp_path / "results" / "file", may_read=True)
    assert again.result("key", "case").stopped == "idle"


READS_DATA = {
    "a.c": '#include <stdio.h>\nint main(){putchar(getc(fopen("DATA","r")));}',
    "A.java": "class A { public static void main(String[] a) throws Exception {"
    'System.out.print((char) new java.io.FileReader("DATA").read()); } }',
    "a.js": 'require("fs").promises.readFile("DATA", "utf8").then(console.log);',
    "a.cs": "class A { static void Main() {"
    ' System.Console.Write(System.IO.File.ReadAllText("DATA")); } }',
    "a.go": 'package main\nimport "os"\n'
    'func main() { b, _ := os.ReadFile("DATA"); os.Stdout.Write(b) }',
    "a.rs": 'fn main() { print!("{}", include_str!("DATA")); }',
    "a.py": "import os\nos.chdir(os.path.dirname('DATA'))\nos.system('cat data')",
    "a.sh": "ln -s DATA here && cat here",
}
TOOLS = {"c": "gcc", "java": "javac", "js": "node", "cs": "mcs", "go": "go", "rs": "rustc"}


@pytest.mark.parametrize("name", quick_only(READS_DATA, "a.c", "a.rs", "a.py", "a.sh"))
def test_a_changed_data_file_is_seen_in_any_language(tmp_path, name):
    require(TOOLS.get(name.partition(".")[2], "sh"))
    files = {
        "judge.yaml": "languages: {shell: {extensions: [.sh], run: 'sh {source}'}}",
        "cases/a.yaml": "- {input: 1, output: 3}",
        f"solutions/{name}": READS_DATA[name].replace("DATA", str(tmp_path / "data")),
    }
    write(tmp_path, {**files, "data": "3"})
    # Only Rust's compiler reads the file, and it lists it.
    assert [state(tmp_path), state(tmp_path)] == [("AC", False), ("AC", name == "a.rs")]
    edit_unseen(tmp_path / "data", "3", "4")
    assert state(tmp_path) == ("WA", False)


def test_other_solutions_the_terminal_and_saving_again_leave_a_result_cached(problem):
    source = "import os, textwrap\n" + SUM
    state(write(problem, {"solutions/a.py": source}))
    write(problem, {"solutions/a.py": source, "solutions/b.py": SUM})
    assert state(problem, env={"TERM": "other", "SHLVL": "9", "TMUX_PANE": "%7"}) == ("AC", True)


def test_a_copied_problem_does_not_trust_the_originals_files(tmp_path):
    generator = "import sys\nprint(open(sys.path[0] + '/../data').read())"
    files = {"generators/g.py": generator, "cases/a.yaml": "- {generator: g, size: 1, output: 3}"}
    state(write(tmp_path / "old", {**files, "data": "1 2", "solutions/a.py": SUM}))
    shutil.copytree(tmp_path / "old", tmp_path / "new")
    assert state(write(tmp_path / "new", {"data": "2 2"})) == ("WA", False)


@pytest.mark.parametrize("edited", ["cases/a.out", "cases/a.in", "solutions/_b.py", "data"])
def test_a_pass_earned_by_a_passing_edit_is_not_kept(tmp_path, edited):
    padding = "\n" * 9000
    data = f"int(open('{tmp_path}/data').read())" if edited == "data" else "0"
    files = {
        "cases/a.in": "0" + padding,
        "cases/a.out": "1" + padding,
        "solutions/0_waits.py": f"open('{tmp_path}/gate').read()",
        "solutions/a.py": f"import _b\nprint(int(input()) + _b.X + {data})",
        "solutions/_b.py": "X = 0",
        "data": "0",
    }
    os.mkfifo(write(tmp_path, files) / "gate")
    old, new = ("1", "0") if edited == "cases/a.out" else ("0", "1")
    command = [*JUDGE, "-j", "1", "--time-limit", "30", "--json", "-"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        with open(tmp_path / "gate", "w"):  # One solution waits, so the next meets the edit.
            edit_unseen(tmp_path / edited, old, new)
        assert verdicts(json.load(process.stdout))["a.py"] == "AC"
    edit_unseen(tmp_path / edited, new, old)
    assert state(tmp_path, "a.py", "--time-limit", "30")[0] == "WA"


@pytest.mark.long
def test_the_rule_is_the_same_without_the_calls_of_linux(problem):
    portable = {"CPJUDGE_PORTABLE": "1"}
    assert [state(problem, env=portable) for _ in range(2)] == [("AC", False), ("AC", True)]
    write(problem, {"solutions/a.py": "import time\n" + SUM})
    assert state(problem, env=portable) == state(problem, env=portable) == ("AC", False)


def test_each_case_has_its_own_hash_seed_if_it_could_matter(tmp_path):
    cases = {f"cases/{n}.in": "a b" + " " * n for n in range(30)}
    cases |= {f"cases/{n}.out": "a b" for n in range(30)}
    write(tmp_path, {**cases, "solutions/a.py": "print(*set(input().split()))"})
    for _ in range(2):
        results = results_of(judge_json(tmp_path, "-j", "1")[1], "a.py")
        assert {result["verdict"] for result in results} == {"AC", "WA"}
        assert not any(result["cached"] for result in results)


def test_drawn_cases_are_kept_until_the_spec_or_a_validator_changes(tmp_path, monkeypatch):
    calls = []
    for name in ("draw_input", "validate"):
        real = getattr(input_spec, name)
        spy = lambda *a, real=real, name=name, **k: calls.append(name) or real(*a, **k)  # noqa: E731
        monkeypatch.setattr(input_spec, name, spy, raising=False)
    files = {
        "judge.yaml": "validator: v.py\ninput: [n: int 1..1, a: int 1..9, s: 'string[300] a-z']",
        "v.py": "input(); assert int(input()) != 0",
        "cases/a.yaml": "- {generator: spec, size: 1}",
        "solutions/a.py": "# judge: reference\ninput(); print(input())",
    }

    def drawn():
        calls.clear()
        outcome = cpjudge.judge(cpjudge.load_problem(tmp_path), jobs=1)
        return int(outcome.cases[0].input.read().split()[1]), bool(calls)

    write(tmp_path, files)
    first, _ = drawn()
    assert drawn() == (first, False)
    write(tmp_path, {"v.py": f"input(); assert int(input()) != {first}"})
    assert drawn()[0] != first
    write(tmp_path, files)
    assert drawn()[0] == first
    write(tmp_path, {"judge.yaml": files["judge.yaml"].replace("1..9", "11..19")})
    assert drawn()[0] > 10


def test_a_case_that_met_the_spec_is_checked_against_a_new_one(tmp_path):
    files = {"cases/a.in": "5 " * 199 + "5", "cases/a.out": "1000", "solutions/a.py": SUM}
    for most, status in ((5, 0), (4, 2)):
        write(tmp_path, {**files, "judge.yaml": f"input: [a: 'int[200] 1..{most}']"})
        assert judge(tmp_path).returncode == status


@pytest.mark.parametrize("env", [{}, long({"CPJUDGE_PORTABLE": "1"})])
def test_a_build_follows_a_library_that_only_its_command_names(problem, env):
    require("gcc")
    build = "gcc -MD -MF {depfile} -o {binary} ../extra.c {source}"
    files = {"judge.yaml": f"languages: {{c: {{build: '{build}'}}}}", "extra.c": "int EXTRA = 0;"}
    write(problem, {**files, "solutions/a.c": "extern int EXTRA;\n" + C_SUM})
    assert state(problem, env=env)[0] == "AC"
    edit_unseen(problem / "extra.c", "0", "1")
    assert state(problem, env=env)[0] == "WA"


def flip_a_byte(path):
    data = bytearray(path.read_bytes() or b"x")
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def become_a_folder(path):
    path.unlink()
    path.mkdir()


@pytest.mark.parametrize(
    "damage",
    [flip_a_byte, long(become_a_folder), long(os.unlink), long(lambda path: path.write_bytes(b""))],
)
def test_a_damaged_cache_is_rebuilt(tmp_path, damage):
    require("gcc")
    files = {
        "cases/a.yaml": "- {generator: g, size: 1}",
        "generators/g.py": "print(1, 2, ' ' * 5000)",
        "solutions/a.c": "#define EXTRA 0\n" + C_SUM,
        "solutions/b.py": "# judge: reference\n" + SUM + "print(' ' * 5000)",
    }
    state(write(tmp_path, files))
    for path in [path for path in (tmp_path / ".judge-cache").rglob("*") if path.is_file()]:
        damage(path)
    assert [state(tmp_path), state(tmp_path)] == [("AC", False), ("AC", True)]


@pytest.mark.long
def test_judges_can_share_a_cache(problem):
    require("gcc")
    write(problem, {"solutions/a.c": "#define EXTRA 0\n" + C_SUM})
    judges = [subprocess.Popen(JUDGE, cwd=problem, stdout=subprocess.DEVNULL) for _ in range(4)]
    assert [process.wait() for process in judges] == [0] * 4
    assert state(problem) == ("AC", True)


def test_running_leaves_a_repository_clean(problem):
    require("git")
    write(problem, {"solutions/a.py": "import _b\n" + SUM, "solutions/_b.py": ""})
    subprocess.run("git init -q && git add .", shell=True, cwd=problem, check=True)
    assert judge(problem).returncode == judge(problem, "--cold").returncode == 0
    untracked = ["git", "ls-files", "--others", "--exclude-standard"]
    assert subprocess.run(untracked, cwd=problem, capture_output=True, check=True).stdout == b""
