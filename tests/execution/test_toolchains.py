"""Programs that a plain toolchain accepts, and the oldest and newest toolchains."""

import contextlib
import fcntl
import os
import subprocess
from pathlib import Path

import pytest

import cpjudge
from cpjudge.execution.builds import Settings
from cpjudge.execution.executor import Executor
from cpjudge.execution.machine import Machine
from cpjudge.execution.sources import load_program
from tests.execution.breadth import quick_only
from tests.problems.kattis.packages import LEGACY
from tests.support import ROOT, absent, judge_json, require, results_of, verdicts, write

MOODS = Path(__file__).with_name("moods")
MOOD_NAMES = ["AC", "WA", "RE", "TLE", "MLE", "OLE"]
CASE = {"cases/a.yaml": "{input: x, output: 3}"}
JAVA = "public class A { public static void main(String[] a) { System.out.println(3); } }"
CPP = '#include <cstdio>\nint main() { std::puts("3"); }'
GO = {
    "solutions/a/main.go": 'package main\nimport "solution/parts"\nfunc main() { parts.Show(3) }',
    "solutions/a/parts/show.go": 'package parts\nimport "fmt"\n'
    "func Show[T any](x T) { fmt.Println(x) }",
}
MODULES = {
    "solutions/a.js": "console.log(await Promise.resolve(3));",
    "solutions/b.js": "for await (const _ of process.stdin) console.log(3);",
    "solutions/c.js": "console.log(import.meta.url ? 3 : 0);",
    "solutions/d.js": "async function f() { sloppy = await 3; console.log(sloppy); }\nf();",
    "solutions/e.js": "await 1;\nlet x = ;",
}
MODULE_VERDICTS = {"a.js": "AC", "b.js": "AC", "c.js": "AC", "d.js": "AC", "e.js": "CE"}


def judged(folder, files, *options, env=None):
    return verdicts(judge_json(write(folder, CASE | files), *options, env=env)[1])


@pytest.mark.long
def test_generics_in_a_go_package(tmp_path):
    require("go")
    assert judged(tmp_path, GO) == {"a": "AC"}


def test_a_script_is_a_module_if_only_that_lets_it_parse(tmp_path):
    require("node")
    assert judged(tmp_path, MODULES) == MODULE_VERDICTS


CANNOT_START = {
    "a.js": ("javascript: {run: 'node --no-such-flag {source}'}", "console.log(3)"),
    "A.java": ("java: {run: 'java -Xmx1k -cp {build} {main}'}", JAVA),
    "a.sh": ("shell: {extensions: [.sh], run: 'sh -Z {source}'}", "echo 3"),
}


@pytest.mark.parametrize("name", quick_only(CANNOT_START, "a.js", "a.sh"))
def test_a_runtime_that_cannot_start_is_the_judges_error(tmp_path, name):
    require("node", "javac")
    settings, source = CANNOT_START[name]
    files = {"judge.yaml": f"languages: {{{settings}}}", f"solutions/{name}": source}
    status, document = judge_json(write(tmp_path, CASE | files))
    assert (status, verdicts(document)) == (2, {name: "JE"})
    assert "cannot start" in results_of(document, name)[0]["message"]


@pytest.mark.parametrize(
    ("setting", "solution"),
    [
        ("checker: b.js", "a.py"),
        ("validator: b.js", "a.py"),
        ("interactor: b.js", "a.py"),
        ("interactor: b.py", "a.js"),
    ],
)
def test_a_runtime_that_cannot_start_decides_nothing(tmp_path, setting, solution):
    require("node")
    files = {
        "judge.yaml": setting + "\nlanguages: {javascript: {run: 'sh -c \"exit 1\"'}}",
        "b.js": ";",
        "b.py": "input()",
        f"solutions/{solution}": "3",
    }
    status, document = judge_json(write(tmp_path, CASE | files))
    assert (status, verdicts(document)) == (2, {solution: "JE"})
    assert "cannot start" in results_of(document, solution)[0]["message"]


def test_a_crash_is_the_solutions_own_where_an_empty_file_fails_too(tmp_path):
    run = """[sh, -c, 'test -s "$0" || echo empty >&2; sh "$0"; exit 1', '{source}']"""
    settings = f"languages: {{shell: {{extensions: [.sh], run: {run}}}}}"
    files = {"judge.yaml": settings, "solutions/a.sh": "echo oops >&2"}
    assert judged(tmp_path, files) == {"a.sh": "RE"}


def test_a_package_has_cpp_23_and_whatever_was_valid_before(tmp_path):
    require("g++")
    rest = (
        '\n#include <cstdio>\nint main() { int a, b; scanf("%d%d", &a, &b); printf("%d", a + b); }'
    )
    files = {
        "submissions/accepted/new.cc": "auto one = 1uz; static_assert(__cplusplus > 202002);"
        + rest,
        "submissions/accepted/old.cc": "#include <utility>\nusing namespace std;\n"
        "int unreachable; int *p = &unreachable;" + rest,
    }
    assert judge_json(write(tmp_path, LEGACY | files))[0] == 0


MIXED = {
    "C++ calls C": {
        "check.cc": 'extern "C" int code(); int main() { return code(); }',
        "code.c": "int code(void) { int new = 42; return new; }",
    },
    "all as C++": {
        "check.cc": "int code(); int main() { return code(); }",
        "code.c": "int code(void) { return 42; }",
    },
    "C calls C++": {
        "check.c": "int code(void); int main(void) { return code(); }",
        "code.cpp": 'extern "C" int code() { return *new int(42); }',
    },
    "two programs": {"check.c": "int main() {}", "check.cc": "int main() { return 42; }"},
}


@pytest.mark.parametrize("kind", quick_only(MIXED, "C++ calls C"))
def test_c_and_cpp_in_one_validator(tmp_path, kind):
    require("g++")
    write(tmp_path / "output_validators/v", MIXED[kind])
    write(tmp_path, LEGACY | {"problem.yaml": "validation: custom"})
    status, document = judge_json(tmp_path)
    assert (status, verdicts(document)) == (0, {"accepted/sum.py": "AC"})


WHOLE_LIBRARY = """\
#include <bits/stdc++.h>
using namespace std;
int main() {
    map<string, vector<long long>> m{{"a", {6, 9}}};
    cout << setw(1) << __gcd(m["a"][0], m["a"][1]) * __lg(2) + LIBRARY;
}
"""


@pytest.mark.long
@pytest.mark.parametrize("options", [[], ["--sandbox"]], ids=["plain", "sandbox"])
@pytest.mark.parametrize("standard", ["11", "20"])
def test_libcxx_gets_a_header_for_the_whole_library(tmp_path, standard, options):
    require("clang++", *(["bwrap"] if options else []))
    flags = f"[-stdlib=libc++, -std=c++{standard}, -DLIBRARY=!_LIBCPP_VERSION]"
    settings = f"languages: {{cpp: {{compiler: clang++, extra_flags: {flags}}}}}"
    files = {"judge.yaml": settings, "solutions/a.cpp": WHOLE_LIBRARY}
    assert judged(tmp_path, files, *options) == {"a.cpp": "AC"}


def test_a_compilers_own_header_for_the_whole_library_comes_first(tmp_path):
    require("g++")
    files = {"judge.yaml": "languages: {cpp: {flags: [-E, -H]}}"}
    source = write(tmp_path, files | {"a.cpp": "#include <bits/stdc++.h>\n"}) / "a.cpp"
    program = load_program(source, cpjudge.load_problem(tmp_path).languages)
    with contextlib.closing(Machine(Settings())) as machine:
        opened = Executor(machine).build(program).log.split()[1]
    assert opened.endswith(b"bits/stdc++.h") and b"/cpjudge/execution/" not in opened


@pytest.mark.long
def test_a_large_array_with_initial_values(tmp_path):
    require("g++")
    assert judged(tmp_path, {"solutions/a.cpp": "char a[300 << 20] = {1};\n" + CPP}) == {
        "a.cpp": "AC"
    }


# Each toolchain's packages on conda-forge, and the file in moods/ with its name as a solution.
TOOLCHAINS = {
    "java8": ("openjdk=8", "Moods.java", "Moods.java"),
    "java25": ("openjdk=25", "Moods.java", "Moods.java"),
    "gcc9": ("gxx=9", "moods.c", "moods.cpp"),
    "gcc16": ("gxx=16", "moods.c", "moods.cpp"),
    "clang22": ("clangxx=22 libcxx-devel=22", "moods.c", "moods.cpp"),
    "node26": ("nodejs=26", "moods.js", "moods.js"),
    "go": ("go-nocgo=1.26", "moods.go", "moods.go"),
}
LIBCXX = "languages: {cpp: {compiler: clang++, extra_flags: [-stdlib=libc++]}}\n"


def using(name):
    """An environment with this toolchain first on PATH. It is installed at its first use."""
    home = Path(os.environ.get("CPJUDGE_TOOLCHAINS") or ROOT / ".toolchains").absolute()
    home.mkdir(exist_ok=True)
    with open(home / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (home / name / "bin").is_dir():
            require("micromamba")
            command = ["micromamba", "create", "-qy", "-p", home / name, "-c", "conda-forge"]
            if subprocess.run([*command, *TOOLCHAINS[name][0].split()], check=False).returncode:
                absent(f"{name} cannot be installed")
    return {"PATH": f"{home / name / 'bin'}{os.pathsep}{os.environ['PATH']}"}


@pytest.mark.long
@pytest.mark.parametrize("options", [[], ["--sandbox"]], ids=["plain", "sandbox"])
@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_each_toolchain_earns_each_verdict(tmp_path, toolchain, options):
    _, source, name = TOOLCHAINS[toolchain]
    files = {
        "judge.yaml": "limits: {time: 1, output: 8}\n" + LIBCXX * (toolchain == "clang22"),
        "cases/a.yaml": "".join(f"- {{input: {mood}, output: 22}}\n" for mood in MOOD_NAMES),
        f"solutions/{name}": (MOODS / source).read_bytes(),
    }
    results = results_of(
        judge_json(write(tmp_path, files), *options, env=using(toolchain))[1], name
    )
    assert [result["verdict"] for result in results] == MOOD_NAMES, results


@pytest.mark.long
@pytest.mark.parametrize("toolchain", ["gcc9", "gcc16", "clang22"])
def test_threads_and_a_refused_allocation_in_each_cpp_library(tmp_path, toolchain):
    files = {
        "judge.yaml": LIBCXX * (toolchain == "clang22"),
        "solutions/thread.cpp": "#include <cstdio>\n#include <thread>\n"
        'int main() { std::thread([] { std::puts("3"); }).join(); }',
        "solutions/huge.cpp": "#include <vector>\nstd::vector<char> v(1ull << 48);\n" + CPP,
    }
    assert judged(tmp_path, files, env=using(toolchain)) == {"huge.cpp": "MLE", "thread.cpp": "AC"}


@pytest.mark.long
def test_a_package_on_a_compiler_without_cpp_23(tmp_path):
    files = {"submissions/wrong_answer/a.cc": CPP, "submissions/accepted/typo.cc": "oops"}
    _, document = judge_json(write(tmp_path, LEGACY | files), env=using("gcc9"))
    assert list(verdicts(document).values()) == ["AC", "CE", "WA"]
    assert "oops" in str(results_of(document, "accepted/typo.cc"))


@pytest.mark.long
def test_java_with_no_class_around_it(tmp_path):
    source = "public class Part { int x = 3; }\nvoid main() { IO.println(new Part().x); }"
    names = ["1234A.java", "IO.java", "a-b.java", "switch.java"]
    files = {f"solutions/{name}": source for name in names}
    assert judged(tmp_path, files, env=using("java25")) == dict.fromkeys(names, "AC")


@pytest.mark.long
def test_the_newest_go_and_node(tmp_path):
    loop = "var f []func() int\nfor i := 0; i < 4; i++ { f = append(f, func() int { return i }) }\n"
    part = f'package parts\nimport "fmt"\nfunc Show(n int) {{ {loop}'
    part += "for range 1 { fmt.Println(min(f[n](), 9)) } }"
    files = GO | {"solutions/a/parts/show.go": part}
    assert judged(tmp_path / "go", files, env=using("go")) == {"a": "AC"}
    assert judged(tmp_path / "node", MODULES, env=using("node26")) == MODULE_VERDICTS


@pytest.mark.long
@pytest.mark.parametrize("options", [[], ["--sandbox"]], ids=["plain", "sandbox"])
def test_java_8_shares_classes_and_survives_a_damaged_archive(tmp_path, options):
    shares = 'System.getProperty("java.vm.info").contains("sharing") ? 3 : 0'
    files = {"solutions/A.java": JAVA.replace("3", shares)}
    env = using("java8") | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    for damage in (lambda data: data[:4096] + bytes(len(data) - 4096), lambda data: b"", bytes):
        assert judged(tmp_path / "a", files, "--no-cache", *options, env=env) == {"A.java": "AC"}
        (archive,) = (tmp_path / "cache").rglob("*.jsa")
        archive.chmod(0o644)
        archive.write_bytes(damage(archive.read_bytes()))
