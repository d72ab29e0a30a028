"""A precompiled preamble makes a build quicker, and changes nothing else."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from cpjudge.execution import precompiled
from cpjudge.execution.builds import Settings
from cpjudge.execution.executor import Executor
from cpjudge.execution.languages import built_in_languages
from cpjudge.execution.machine import Machine
from cpjudge.execution.preamble import split_source
from cpjudge.execution.sources import load_program
from tests.execution.breadth import quick_only
from tests.support import long, require, write

MAIN = """
int f(const std::vector<int>& a) { int s = 0; for (int x : a) s += x * x; return s; }
#ifdef __AVX2__
const char* target = "avx2";
#endif
#ifdef __FAST_MATH__
const char* arithmetic = "fast";
#endif
signed main(signed n, char**) {
    std::printf("%s:%d %d\\n", __FILE__, __LINE__, (signed) f(std::vector<int>(n, 3)));
}
"""
INCLUDES = "#include <cstdio>\n#include <vector>\n"
PRAGMAS = '#pragma GCC optimize("Ofast,unroll-loops")\n#pragma GCC target("avx2,popcnt")\n'
PREAMBLES = {
    "plain": "\ufeff// Today\r\n" + INCLUDES.replace("\n", "\r\n"),
    "debug containers": "#define _GLIBCXX_DEBUG\n" + INCLUDES,
    "long int": "#include <vector>\n#include <cstdio>\n#define int long long\n#include <cassert>\n",
    "pragmas": PRAGMAS + INCLUDES,
    "pragmas between": "#include <cstdio>\n" + PRAGMAS + "#include <vector>\n",
    "pragmas not reached": f"#ifdef A\n{PRAGMAS}#endif\n#define A\n{INCLUDES}",
}


class Builds:
    """Each call is a new command that builds an edited a.cpp."""

    def __init__(self, folder):
        self.folder, self.edits = folder, 0
        self.headers = folder / "user/cpjudge/preambles"

    def __call__(self, source, flags=(), place="problem", **settings):
        self.edits += 1
        path = write(self.folder / place, {"a.cpp": f"{source}// {self.edits}\n"}) / "a.cpp"
        cpp = next(language for language in built_in_languages() if language.name == "cpp")
        # Without their symbols, the two binaries must be equal.
        strict = ["-Werror=invalid-pch", *([] if settings.get("debug") else ["-s"])]
        cpp = cpp._replace(flags=(*cpp.flags, *strict, *flags))
        machine = Machine(Settings(self.folder / "cache", **settings))
        executor, self.steps = Executor(machine), []

        def compile_(step):
            kinds = {"c++-header": "precompile", "-include": "quick"}
            self.steps.append(next((kinds[w] for w in step.arguments if w in kinds), "ordinary"))
            return executor._compile(step)

        try:
            self.build = machine.builder.build(load_program(path, [cpp]), compile_)
            return self.build.state == "ready" and Path(self.build.values["binary"]).read_bytes()
        finally:
            executor.close()
            machine.close()


@pytest.fixture
def builds(tmp_path, monkeypatch):
    require("g++")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "user"))
    return Builds(tmp_path)


def assert_same_both_ways(builds, source, **options):
    ordinary = builds(source, **options)
    assert ordinary and builds.steps == ["ordinary"], builds.build.log.decode()
    assert builds(source, **options) == ordinary
    assert builds.steps == ["precompile", "quick"]
    return ordinary


@pytest.mark.parametrize("name", quick_only(PREAMBLES, "pragmas"))
def test_the_binary_is_the_same(builds, name):
    assert_same_both_ways(builds, PREAMBLES[name] + MAIN)


@pytest.mark.long
@pytest.mark.parametrize("name", PREAMBLES)
def test_the_binary_is_the_same_with_the_whole_library(builds, name):
    assert_same_both_ways(builds, PREAMBLES[name].replace("vector", "bits/stdc++.h") + MAIN)


def test_a_sanitizer_names_the_same_line(builds):
    source = "#include <cstdio>\n\nint main(int n, char**) { int* a = new int[1]; return a[n]; }\n"
    for steps in (["ordinary"], ["precompile", "quick"]):
        builds(source, debug=True)
        ran = subprocess.run([builds.build.values["binary"]], capture_output=True, check=False)
        assert builds.steps == steps and ran.returncode and b"a.cpp:3" in ran.stderr
    assert bytes(builds.folder / "problem") in Path(builds.build.values["binary"]).read_bytes()


@pytest.mark.long
def test_the_binary_is_the_same_in_a_sandbox(builds):
    require("bwrap")
    assert_same_both_ways(builds, INCLUDES + MAIN, sandbox=True)


SMALL = "#include <cstdio>\nint main() { std::puts(__FILE__); }\n"


def test_one_header_serves_every_problem_but_not_other_flags(builds):
    assert_same_both_ways(builds, SMALL)
    shutil.rmtree(builds.folder / "problem")
    builds("/* Another day */\n" + SMALL, place="other")
    assert builds.steps == ["quick"]
    builds(SMALL, flags=["-DLOCAL"])
    assert builds.steps == ["ordinary"]


@pytest.mark.parametrize("damaged", [long("preamble.h"), "preamble.h.gch", long("manifest.json")])
def test_a_damaged_header_is_not_used(builds, damaged):
    ordinary = assert_same_both_ways(builds, SMALL)
    path = next(builds.headers.glob(f"*/{damaged}"))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert builds(SMALL) == ordinary
    assert builds.steps == ["precompile", "quick"]


@pytest.mark.parametrize("portable", ["", long("1")])
def test_a_library_may_change_or_appear(builds, tmp_path, monkeypatch, portable):
    monkeypatch.setenv("CPJUDGE_PORTABLE", portable)
    write(tmp_path, {"far/lib": '#include "inner"\n', "far/inner": '#define TEXT "first text"\n'})
    flags = [f"-I{tmp_path}/near", f"-I{tmp_path}/far"]
    source = "#include <lib>\n" + SMALL.replace("__FILE__", "TEXT")
    assert b"first text" in assert_same_both_ways(builds, source, flags=flags)
    write(tmp_path, {"far/inner": '#define TEXT "later text"\n'})
    assert b"later text" in builds(source, flags)
    write(tmp_path, {"near/lib": '#define TEXT "nearer text"\n'})
    assert b"nearer text" in builds(source, flags)


def test_an_error_is_the_ordinary_builds(builds):
    assert_same_both_ways(builds, SMALL)
    assert not builds(SMALL + "int x = y;\n")
    assert builds.steps[:2] == ["quick", "ordinary"]
    assert builds.build.state == "failed" and b"a.cpp:3:9: error" in builds.build.log


def test_warnings_name_the_same_places(builds):
    source = '// Today\n#pragma comment(linker, "/STACK:1")\n#define UNUSED int unused\n'
    logs = []
    for last_step in ("ordinary", "quick"):
        builds(source + SMALL.replace("std::", "UNUSED; std::"))
        assert builds.steps[-1] == last_step
        logs.append(re.findall(rb"(?m)^\S+ (?:warning|note): .*", builds.build.log))
    assert len(logs[0]) == 3 and logs[0] == logs[1]


def test_a_preamble_that_warns_is_tried_once(builds):
    for steps in (["ordinary"], ["precompile", "ordinary"], ["ordinary"]):
        assert builds("#define A 1\n#define A 2\n" + SMALL) and builds.steps == steps


def test_a_header_that_sets_options_for_the_rest_is_not_used(builds, tmp_path):
    write(tmp_path, {"lib/fast": '#pragma GCC optimize("O3")\n'})
    for steps in (["ordinary"], ["precompile", "ordinary"]):
        assert builds("#include <fast>\n" + SMALL, [f"-I{tmp_path}/lib"]) and builds.steps == steps


def test_old_headers_make_way(builds, monkeypatch):
    monkeypatch.setattr(precompiled, "MOST_BYTES", precompiled._ROOM_FOR_ONE_BYTES)
    for name in "AB":
        assert_same_both_ways(builds, f"#define {name}\n{SMALL}")
    [kept] = builds.headers.glob("*/preamble.h")
    assert kept.read_text().startswith("#define B")


@pytest.mark.parametrize(
    ("source", "preamble"),
    [
        ("// #include <no>\n#include <a>\n#define B\nint x;\n#include <c>\n", "#include <a>\n"),
        ("// joined \\\n#include <no>\n#include <a>\n", "#include <a>\n"),
        ('#include <a>\n#ifdef L\n#include "local.h"\n#endif\n', "#include <a>\n"),
        ("#include <a>\n#if A\n#include <b>\nint x;\n#endif\n", "#include <a>\n"),
        ("#include <a>\n#pragma pack(1)\n#include <b>\n", "#include <a>\n"),
        ("#include <a>\n#include NAME\n", "#include <a>\n"),
        ('#include "a"\nusing namespace std;\n#if A\n#include <b>\n#endif\n', ...),
        ("#define A /*\n#include <no>\n*/ 1\n#include <a>\n", ...),
        ("#if !__INCLUDE_LEVEL__\n#include <a>\n#endif\n", None),
        ("// joined \\ \n#include <no>\n", None),
        ("#define A\nint main() {}\n", None),
    ],
)
def test_where_a_preamble_ends(source, preamble):
    split = split_source(source.encode(), "a.cpp", lambda name: name == "local.h")
    assert (split and split.preamble.decode()) == (source if preamble is ... else preamble)
