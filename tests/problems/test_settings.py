from pathlib import Path

import pytest

from cpjudge.execution.languages import language_of
from cpjudge.model import Comparison, Limits


@pytest.mark.usefixtures("either_parser")
def test_every_key(load):
    settings = """\
name: 1.10
limits: {time: 500ms, memory: 1GB, output: 8}
compare: lines
tolerance: 1e-6
ignore_case: yes
---
input:
  - t: int 1..5
    m: int 1..10
size: m
require:
  - t <= m
sandbox: true
"""
    problem = load({"judge.yml": settings.replace("\n", "\r\n").encode("utf-16")})
    assert (problem.name, problem.limits, problem.sandbox) == ("1.10", Limits(0.5, 1024, 8), True)
    assert problem.rules.comparison == Comparison("lines", 1e-6, 1e-6, ignore_case=True)
    assert problem.spec is not None


def test_referees(load):
    settings = """\
checker: check.py
interactor: {program: tools/play.cpp, protocol: kattis, args: "-n 'a b'"}
validator: [check.py, {program: tools/play.cpp}]
"""
    problem = load({"judge.yaml": settings, "check.py": "", "tools/play.cpp": ""})
    referees = [problem.rules.checker, problem.rules.interactor, *problem.validators]
    assert [(one.program.name, one.protocol, one.args) for one in referees] == [
        ("check.py", "testlib", ()),
        ("play.cpp", "kattis", ("-n", "a b")),
        ("check.py", "testlib", ()),
        ("play.cpp", "testlib", ()),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("limit: {time: 1}", "Did you mean 'limits'?"),
        ("time_limit: 1", "Write 'time:', indented below 'limits:'"),
        ("limits: 2", "'limits' takes 'key: value' lines"),
        ("limits: {time: fast}", "time: 'fast' is not a time"),
        ("limits: {memroy: 1}", "Did you mean 'memory'?"),
        ("compare: token", "Did you mean 'tokens'?"),
        ("tolerance: -1", "is not a number of zero or more"),
        ("tolerance:", "'tolerance' has no value"),
        ("{compare: exact, tolerance: 1}", "allows no tolerance"),
        ("ignore_case: maybe", "is true or false"),
        ("checker: chek.py", "Did you mean 'check.py'?"),
        ("checker: {protocol: kattis}", "needs 'program: FILE'"),
        ("checker: {program: check.py, protocol: katis}", "Did you mean 'kattis'?"),
        ("files: {input: ../sum.in}", "a file's name with no folder"),
        ("files: {inptu: sum.in}", "Did you mean 'input'?"),
        ("files: {input: a, output: a}", "have the same name"),
        ("{files: {input: a}, interactor: check.py}", "Remove 'files'"),
        ("size: n", "Add 'input:' too"),
        ("- name: a", "expected 'key: value' lines"),
        ("languages: {cp: {flags: -O3}}", "Did you mean 'cpp'?"),
        ("languages: {cpp: {flag: -O3}}", "Did you mean 'flags'?"),
        ('languages: {cpp: {flags: "-D\'"}}', "No closing quotation"),
        ("languages: {cpp: {time_factor: 0}}", "is not above 0"),
        ("languages: {python: {include: lib}}", "would have no effect"),
        ("languages: {rb: {extensions: rb, run: 'ruby {sorce}'}}", "Did you mean 'source'?"),
        ("languages: {rb: {extensions: rb, run: [ruby, {source}]}}", "Put it in quotes"),
        ("languages: {rb: {extensions: rb, run: '{interpreter} {source}'}}", "Add 'interpreter:'"),
        ("languages: {rb: {extensions: rb, run: '{binary}'}}", "Add 'build:'"),
        ("languages: {c: {build: 'cc {source} && strip'}}", "not run by a shell"),
        ("languages: {c: {build: 'cc {memory_mib}'}}", "no placeholder {memory_mib}"),
        ("languages: {c: {out_of_memory: '('}}", "not a regular expression"),
    ],
)
def test_a_mistake_is_named_with_its_line(refusal, text, message):
    refused = refusal({"judge.yaml": f"# mine\n{text}", "check.py": ""})
    assert refused.startswith("judge.yaml:2: ")
    assert message in refused


def test_ambiguous_settings(refusal):
    assert "on lines 1 and 3" in refusal({"judge.yaml": "name: a\n---\nname: b"})
    assert "Keep one" in refusal({"judge.yml": ""})


@pytest.mark.parametrize(
    ("files", "warning"),
    [
        ({"judge.yaml": "limits: {time: 2000}"}, "Write 2000ms or 2000s"),
        ({"judge.yaml": "checker: c.py\ntolerance: 1", "c.py": ""}, "'tolerance' is not used"),
        ({"judge.yaml.txt": ""}, "Rename it to judge.yaml"),
    ],
)
def test_warnings(load, files, warning):
    (found,) = load(files).warnings
    assert warning in found


def test_changing_a_language(load, tmp_path):
    settings = """\
languages:
  C++:
    extra_flags: -Wall -DNAME='a b'
    include: [lib, /opt/acl]
    compiler: clang++
  c: {flags: [-O3]}
  python: {interpreter: env/bin/python, time_factor: 3, extra_time: 500ms}
"""
    languages = {one.name: one for one in load({"judge.yaml": settings}).languages}
    cpp, python = languages["cpp"], languages["python"]
    assert (cpp.flags[0], *cpp.flags[-2:]) == ("-O2", "-Wall", "-DNAME=a b")
    assert (cpp.include, cpp.compiler) == ((f"{tmp_path}/lib", "/opt/acl"), "clang++")
    assert languages["c"].flags == ("-O3",)
    assert python.interpreter == f"{tmp_path}/env/bin/python"
    assert (python.time_factor, python.extra_time_s) == (3, 0.5)


def test_adding_a_language(load, tmp_path):
    settings = """\
languages:
  lua: {extensions: [lua, .js], run: "tools/lua {source}", comments: "--"}
  cpp17: {like: cpp, flags: -std=c++17}
"""
    files = {
        "solutions/a.lua": "-- judge: reference",
        "solutions/b.cpp": "// judge: language cpp17",
    }
    problem = load({"judge.yaml": settings, **files})
    lua, old = problem.solutions
    assert lua.program.language.run == (f"{tmp_path}/tools/lua", "{source}")
    assert lua.reference_up_to == float("inf")
    assert old.program.language.flags == ("-std=c++17",)
    assert language_of(Path("a.js"), problem.languages).name == "lua"
    assert language_of(Path("a.cpp"), problem.languages).name == "cpp"


def test_warnings_that_the_user_did_not_ask_for_do_not_become_errors(load):
    problem = load({"judge.yaml": "languages: {cpp: {extra_flags: -Werror}}"})
    [cpp] = [language for language in problem.languages if language.name == "cpp"]
    assert ("-Werror" in cpp.flags, "-Wall" in cpp.flags) == (True, False)
