"""What is remembered, and every change that must make the judge forget it."""

import os
import shutil
import subprocess

import pytest

from tests.support import JUDGE, SUM, SUM_CASES, judge, judge_json, require, results_of, write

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


@pytest.mark.parametrize("kind", DEPENDENCIES)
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
        ({}, ["--memory-limit", "100"]),
        ({}, ["--cold"]),
        ({"judge.yaml": "limits: {output: 1}"}, []),
        ({"judge.yaml": "compare: lines"}, []),
        ({"judge.yaml": "tolerance: 1e-3"}, []),
        ({"judge.yaml": "checker: c.py", "c.py": ""}, []),
        ({"judge.yaml": "languages: {python: {flags: [-O]}}"}, []),
        ({"judge.yaml": "languages: {python: {time_factor: 2}}"}, []),
        ({"cases/a.yaml": SUM_CASES.replace("1 2", "2 1")}, []),
        ({"cases/a.yaml": SUM_CASES.replace("output: 3", "output: '3 '")}, []),
    ],
)
def test_any_change_in_the_terms_reruns(problem, files, options):
    state(problem)
    assert state(write(problem, files), *options) == ("AC", False)


def test_a_library_that_only_the_flags_name_is_watched(tmp_path):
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


def flip_a_byte(path):
    data = bytearray(path.read_bytes() or b"x")
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def become_a_folder(path):
    path.unlink()
    path.mkdir()


@pytest.mark.parametrize(
    "damage", [flip_a_byte, become_a_folder, os.unlink, lambda path: path.write_bytes(b"")]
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


def test_judges_can_share_a_cache(problem):
    require("gcc")
    write(problem, {"solutions/a.c": "#define EXTRA 0\n" + C_SUM})
    judges = [subprocess.Popen(JUDGE, cwd=problem, stdout=subprocess.DEVNULL) for _ in range(4)]
    assert [one.wait() for one in judges] == [0] * 4
    assert state(problem) == ("AC", True)


def test_running_leaves_a_repository_clean(problem):
    require("git")
    write(problem, {"solutions/a.py": "import _b\n" + SUM, "solutions/_b.py": ""})
    subprocess.run("git init -q && git add .", shell=True, cwd=problem, check=True)
    assert judge(problem).returncode == judge(problem, "--cold").returncode == 0
    untracked = ["git", "ls-files", "--others", "--exclude-standard"]
    assert subprocess.run(untracked, cwd=problem, capture_output=True, check=True).stdout == b""
