"""What is set once in config.yaml, and what the command line sets for one run."""

import re
import shlex

import pytest

from tests.support import (
    SUM,
    SUM_CASES,
    installed,
    installed_json,
    judge,
    judge_json,
    require,
    verdicts,
    write,
)


def printing(folder, answer, output):
    files = {"cases/1.in": "1\n", "cases/1.out": answer, "solutions/a.py": f"print({output!r})"}
    return write(folder, files)


def personal(folder, text):
    return {"XDG_CONFIG_HOME": str(write(folder / "config", {"cpjudge/config.yaml": text}))}


@pytest.mark.parametrize(
    ("answer", "output", "options"),
    [
        ("0.5", "0.5000001", ["--tolerance", "1e-6"]),
        ("YES", "yes", ["--ignore-case"]),
        ("1\n2\n", "2\n1", ["--compare", "unordered-lines"]),
        ("1", "-1", ["--checker", "check.py"]),
        ("1", "-1", ["--checker", "kattis.py", "--checker-protocol", "kattis"]),
    ],
)
def test_an_option_changes_the_check_for_one_run(tmp_path, answer, output, options):
    checker = "import sys\nsys.exit(abs(int(open(sys.argv[2]).read())) != 1)"
    kattis = "raise SystemExit(42 if abs(int(input())) == 1 else 43)"
    write(printing(tmp_path, answer, output), {"check.py": checker, "kattis.py": kattis})
    write(tmp_path, {"solutions/b.py": "print(7)"})
    assert verdicts(judge_json(tmp_path, *options)[1]) == {"a.py": "AC", "b.py": "WA"}
    assert judge(tmp_path, "a").returncode == 1
    replay = shlex.split(re.search("replay: (.*)", judge(tmp_path, *options).stdout)[1])
    assert judge(tmp_path, "a", *replay[replay.index("--case") :]).returncode == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--tolerance", "-1"], "not a number of zero or more"),
        (["--tolerance", "1e-6", "--compare", "exact"], "allows no tolerance"),
        (["--checker", "gone.py"], "there is no checker 'gone.py'"),
        (["--checker-protocol", "kattis"], "Name one"),
        (["--checker", "solutions/a.py", "--ignore-case"], "not used: the checker decides"),
        (["--interactor", "gone.py"], "there is no interactor 'gone.py'"),
        (["-I", "gone"], "there is no folder 'gone'"),
        (["-D", "a b"], "not a name such as LOCAL"),
    ],
)
def test_an_option_that_cannot_work(tmp_path, options, message):
    assert message in judge(printing(tmp_path, "1", "1"), *options).stderr


def replayed(folder, done):
    """The run of the first command that a report advises."""
    words = shlex.split(re.search("replay: (.*)", done.stdout)[1])
    return installed(folder, *words[1:])


@pytest.mark.parametrize("flags", [[], ["--sandbox"]])
def test_headers_are_found_in_the_folders_of_the_command(tmp_path, flags):
    require("gcc", *["bwrap"] * bool(flags))
    source = '#include <stdio.h>\n#include <n.h>\n#include "m.h"\nint main() { printf("%d", N+M); }'
    files = {"p/solutions/a.c": source, "p/cases/a.yaml": "- {input: 1, output: 3}"}
    files |= {"p/judge.yaml": "languages: {c: {include: [own]}}", "p/own/m.h": "#define M 1"}
    write(tmp_path, files | {"right/n.h": "#define N 2", "wrong one/n.h": "#define N 5"})
    assert installed(tmp_path, "-Cp", "-Iright", "-I", "wrong one", *flags).returncode == 0
    done = installed(tmp_path, "-Cp", "-I", "wrong one", "-Iright", *flags)
    assert "got '6'" in done.stdout and "got '6'" in replayed(tmp_path, done).stdout
    write(tmp_path, {"right/n.h": "#define N 7"})
    assert "got '8'" in installed(tmp_path, "-Cp", "-Iright", *flags).stdout


@pytest.mark.parametrize(("protocol", "codes"), [("testlib", (0, 1)), ("kattis", (42, 43))])
def test_an_interactor_for_one_run(tmp_path, protocol, codes):
    play = "n = int(open(__import__('sys').argv[1]).read()); print(n, flush=True)\n"
    play += "raise SystemExit({} if int(input()) == 2 * n else {})".format(*codes)
    files = {"1.in": "4", "a.py": "print(2 * int(input()))", "b.py": "print(input())"}
    write(tmp_path, files | {"play.py": play})
    options = ["--interactor", "play.py", "--checker-protocol", protocol]
    assert verdicts(installed_json(tmp_path, "a.py", *options)[1]) == {"a.py": "AC"}
    assert "1/1" in judge(tmp_path, "a.py", *options).stdout  # Not on the checkout's own problem.
    unstated = " ".join(installed(tmp_path, "a.py", *options[:2]).stdout.split())
    assert ("--checker-protocol kattis" in unstated) == (protocol == "kattis")
    done = installed(tmp_path, "b.py", *options)
    assert (done.returncode, replayed(tmp_path, done).returncode) == (1, 1)
    write(tmp_path, {"play.py": play.replace("2 * n", "n")})
    assert verdicts(installed_json(tmp_path, "a.py", *options)[1]) == {"a.py": "WA"}


DEFINED = {
    "a.c": (
        "gcc",
        "#include <stdio.h>\nint main() {\n#if LOCAL && !defined ONLINE_JUDGE\n"
        'puts("1");\n#endif\n}',
    ),
    "a.rs": ("rustc", 'fn main() { if cfg!(LOCAL) && !cfg!(ONLINE_JUDGE) { println!("1") } }'),
    "a.cs": (
        "mcs",
        "class A { static void Main() {\n#if LOCAL && !ONLINE_JUDGE\n"
        "System.Console.Write(1);\n#endif\n} }",
    ),
    "A.java": (
        "javac",
        'class A { public static void main(String[] a) { if (Boolean.getBoolean("LOCAL") && '
        'System.getProperty("ONLINE_JUDGE") == null) System.out.println(1); } }',
    ),
}


@pytest.mark.parametrize("name", DEFINED)
def test_names_are_defined_and_undefined(tmp_path, name):
    tool, source = DEFINED[name]
    require(tool)
    write(tmp_path, {"cases/a.yaml": "- {input: 1, output: 1}", f"solutions/{name}": source})
    assert judge(tmp_path, "-DLOCAL", "-U", "ONLINE_JUDGE").returncode == 0
    if tool == "gcc":
        for options in ("-DLOCAL", "-DLOCAL=0 -UONLINE_JUDGE", "-DLOCAL -UONLINE_JUDGE -ULOCAL"):
            assert verdicts(judge_json(tmp_path, *options.split())[1]) == {name: "WA"}


def test_a_problem_outranks_the_personal_file_key_by_key(tmp_path):
    source = "import os\nprint(os.environ.get('WHO'), __debug__)"
    write(tmp_path, {"cases/a.yaml": "- {input: 1, output: me False}", "solutions/a.py": source})
    env = personal(tmp_path, "languages:\n  python: {flags: -O, env: {WHO: me}}\n")
    assert [judge(tmp_path, env=each).returncode for each in (env, {})] == [0, 1]
    write(tmp_path, {"judge.yaml": "languages:\n  python: {env: {WHO: setter}}\n"})
    assert "setter False" in judge(tmp_path, "--input", "-", env=env).stdout


def test_a_personal_language_serves_loose_files(tmp_path):
    env = personal(tmp_path, "languages:\n  snake: {like: python, extensions: [.snake]}\n")
    write(tmp_path, {"a.snake": SUM, "a1.in": "1 2", "a1.out": "3", "b.snake": "", "b1.in": "1"})
    status, document = judge_json(tmp_path, "a", "-C", ".", env=env)
    assert (status, len(document["solutions"][0]["results"])) == (0, 1)


@pytest.mark.parametrize(
    ("command", "text", "message"),
    [
        ("run", "\nlanguages: [1\n", ":2: this is not valid YAML"),
        ("run", "\n\nlanguage: {}\n", ":3: unknown key 'language'. Did you mean 'languages'?"),
        ("run", "languages:\n  cpp:\n    flag: -O2\n", ":3: unknown key 'flag'"),
        ("listen", "\ntemplate: gone.cpp\n", ":2: there is no file"),
        ("listen", "template: |\n  int main() {\n  }\n", ":1: 'template' takes a file's path"),
    ],
)
def test_a_broken_personal_file_is_named_with_its_line(tmp_path, command, text, message):
    write(tmp_path, {"cases/a.yaml": SUM_CASES, "solutions/a.py": SUM})
    options = ["--port", "0"] if command == "listen" else []
    done = judge(tmp_path, command, *options, env=personal(tmp_path, text))
    assert (done.returncode, f"cpjudge/config.yaml{message}" in done.stderr) == (2, True)
