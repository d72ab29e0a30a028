"""Small cases go to a launcher many at once. Each is still judged as if it had gone alone."""

import resource

import pytest

from tests.support import judge, judge_json, require, results_of, write

COUNT = 80
CASES = {"cases/a.yaml": "".join(f"- {{input: {n}, output: {n}}}\n" for n in range(COUNT))}
LIMITS = {"judge.yaml": "limits: {time: 0.2, memory: 64, output: 1}\n"}


def failures(folder, name, source, *options):
    """The verdicts other than AC of a program that should echo its input, by that input."""
    write(folder, CASES | LIMITS | {f"solutions/{name}": source})
    results = results_of(judge_json(folder, "--all", "-j", 1, *options)[1], name)
    assert len(results) == COUNT
    return {n: each["verdict"] for n, each in enumerate(results) if each["verdict"] != "AC"}


@pytest.mark.parametrize(
    ("fault", "verdict"),
    [
        ("n += 1", "WA"),
        ("sys.exit(3)", "RE"),
        ("while True: pass", "TLE"),
        ("big = b'x' * (200 << 20)", "MLE"),
        ("print('x' * (2 << 20))", "OLE"),
        ("os.kill(os.getppid(), 9); signal.pause()", "JE"),
        ("os.mkdir('folder')", None),
        ("print('x' * 50_000, file=sys.stderr)", None),
    ],
)
def test_a_fault_belongs_to_its_own_case(tmp_path, fault, verdict):
    source = f"import os, signal, sys\nn = int(input())\nif n in (3, 4):\n    {fault}\nprint(n)\n"
    assert failures(tmp_path, "a.py", source) == ({3: verdict, 4: verdict} if verdict else {})


@pytest.mark.parametrize("options", [(), ("--cold",), ("--sandbox",)])
def test_a_run_gets_no_file_of_another(tmp_path, options):
    if "--sandbox" in options:
        require("bwrap")
    source = (
        "import os\n"
        "assert not os.listdir() and not any(map(os.path.exists, range(3, 200)))\n"
        "open('left', 'w').close()\n"
        "print(input())\n"
    )
    assert failures(tmp_path, "a.py", source, *options) == {}


def test_a_low_limit_on_open_files_is_enough(tmp_path):
    cases = "".join(f"- {{input: {n}, output: {n}}}\n" for n in range(600))
    write(tmp_path, {"cases/a.yaml": cases, "solutions/a.py": "print(input())\n"})

    def lower_limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))

    done = judge(tmp_path, "-j", 4, preexec_fn=lower_limit)
    assert (done.returncode, "600/600" in done.stdout) == (0, True), done.stderr


def test_a_warning_about_python_syntax_is_shown(tmp_path):
    write(tmp_path, CASES | {"solutions/a.py": "n = input()\nassert (n, 'why')\nprint(n)\n"})
    done = judge(tmp_path, "a.py", "--case", "a/1")
    assert (done.returncode, "SyntaxWarning" in done.stderr) == (0, True), done.stderr
