"""Each guard, beside a control in which the same program gets through unconfined."""

import os
import socket
import subprocess
import sys

import pytest

from tests.execution.landlock import has_landlock
from tests.support import SUM, judge, judge_json, long, require, results_of, verdicts, write

CASE = "- {input: 1 2, output: reached}\n"


@pytest.fixture(autouse=True)
def _needs_bubblewrap():
    require("bwrap")


def attempt(statements):
    """A solution that is AC if `statements` succeed, and WA if they are refused."""
    body = "".join(f"    {line}\n" for line in statements.splitlines())
    return (
        f"import os\ntry:\n{body}except (OSError, KeyError, ImportError, RuntimeError):\n"
        "    print('refused')\nelse:\n    print('reached')\n"
    )


def assert_guarded(folder, attempts, env=None, always=()):
    """`always` names the attempts that are refused outside the sandbox too."""
    write(folder, {"cases/a.yaml": CASE})
    write(folder / "solutions", {f"{name}.py": attempt(text) for name, text in attempts.items()})
    names = [f"{name}.py" for name in attempts]
    # The control goes first, so its passes are in the cache when the sandbox runs.
    control = {f"{name}.py": "WA" if name in always else "AC" for name in attempts}
    assert verdicts(judge_json(folder, *names, env=env)[1]) == control
    for options in ([], ["--cold"]):
        _, document = judge_json(folder, *names, "--sandbox", *options, env=env)
        assert verdicts(document) == dict.fromkeys(names, "WA"), document


def test_files_and_the_environment_are_out_of_sight(tmp_path):
    problem = write(tmp_path / "problem", {"solutions/rival.py": "secret = 1\n"})
    write(tmp_path, {"home/diary": "private", "outside/.keep": ""})
    attempts = {
        "answers": f"open({str(problem / 'cases/a.yaml')!r})",
        "rival_by_path": f"open({str(problem / 'solutions/rival.py')!r})",
        "rival_by_import": "import rival",
        "home": f"open({str(tmp_path / 'home/diary')!r})",
        "write_outside": f"open({str(tmp_path / 'outside/new')!r}, 'w')",
        "write_beside_itself": "open(__file__ + '.txt', 'w')",
        "variable": "os.environ['JUDGE_SECRET']",
    }
    env = {"HOME": str(tmp_path / "home"), "JUDGE_SECRET": "1"}
    assert_guarded(problem, attempts, env, ["variable", *(["answers"] if has_landlock() else [])])


def test_the_network_and_other_processes_are_out_of_reach(tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander,
    ):
        attempts = {
            "connect": f"import socket\nsocket.create_connection({listener.getsockname()!r}, 5)",
            "see": f"open('/proc/{bystander.pid}/cmdline')",
            "send": f"os.kill({bystander.pid}, 18)",
        }
        assert_guarded(tmp_path, attempts)
        bystander.communicate(b"\n")


def test_scratch_space_and_processes_are_capped(tmp_path):
    attempts = {
        "fill": "for name in 'abc':\n    with open(name, 'wb') as file:\n"
        "        os.posix_fallocate(file.fileno(), 0, 60 << 20)",
        "swarm": "import threading, time\nthreading.stack_size(1 << 16)\nfor _ in range(400):\n"
        "    threading.Thread(target=time.sleep, args=[9], daemon=True).start()",
    }
    write(tmp_path, {"cases/a.yaml": CASE, "solutions/a.py": SUM})
    if "uncapped" in judge(tmp_path, "--sandbox").stderr:
        assert os.geteuid() == 0
        del attempts["swarm"]
    assert_guarded(tmp_path, attempts)


def test_the_launcher_cannot_be_opened(tmp_path):
    attempts = {
        "memory": "open(f'/proc/{os.getppid()}/mem', 'r+b')",
        "descriptors": "os.readlink(f'/proc/{os.getppid()}/fd/0')",
    }
    if os.geteuid():  # Yama may refuse the control too.
        del attempts["memory"]
    assert_guarded(tmp_path, attempts)


@pytest.mark.parametrize("number", [long(2), 9, long(19)])
def test_signalling_the_launcher_earns_no_pass(tmp_path, number):
    source = (
        f"import os, time\nprint('reached', flush=True)\nos.kill(os.getppid(), {number})\n"
        "while time.process_time() < 5: pass\n"
    )
    write(tmp_path, {"cases/a.yaml": CASE, "solutions/a.py": source})
    _, document = judge_json(tmp_path, "--sandbox", "--time-limit", "0.2")
    assert verdicts(document)["a.py"] in ("TLE", "JE")


def test_a_warm_solution_holds_no_way_to_the_judge(tmp_path):
    source = "import os\nprint(*sorted(os.listdir('/proc/self/fd')))"
    write(tmp_path, {"cases/a.yaml": "- {input: x, output: 0 1 2 3}", "solutions/a.py": source})
    assert judge(tmp_path, "--sandbox").returncode == 0


def test_nothing_carries_over_between_solutions(tmp_path):
    name = f"cpjudge-test-{os.getpid()}"
    paths = [f"/tmp/{name}", f"/dev/shm/{name}"]
    files = {
        "cases/a.yaml": CASE,
        "solutions/a_leaves.py": attempt(f"for path in {paths}: open(path, 'w').close()"),
        "solutions/b_finds.py": attempt(f"os.remove({paths[0]!r})"),
        "solutions/c_finds.py": attempt(f"os.remove({paths[1]!r})"),
    }
    write(tmp_path, files)
    assert list(verdicts(judge_json(tmp_path, "-j", "1")[1]).values()) == ["AC", "AC", "AC"]
    _, document = judge_json(tmp_path, "-j", "1", "--sandbox")
    assert list(verdicts(document).values()) == ["AC", "WA", "WA"]


@pytest.mark.parametrize("folder", ["/tmp", "/dev/shm"])
def test_nothing_carries_over_between_cases(tmp_path, folder):
    source = attempt(f"open('{folder}/memo', 'x')")
    write(tmp_path, {"cases/a.yaml": CASE + CASE.replace("1 2", "3"), "solutions/a.py": source})
    assert verdicts(judge_json(tmp_path, "-j", "1", "--sandbox")[1]) == {"a.py": "AC"}


def test_a_build_sees_its_own_files_only(tmp_path):
    require("gcc")
    program = '#include <stdio.h>\nint main(void) {{ printf("%d",\n#include "{}"\n); }}\n'.format
    files = {
        "cases/a.in": "1\n",
        "cases/a.out": "22\n",
        "number.txt": "22\n",
        "solutions/shared.h": "22\n",
        "solutions/own.c": program("shared.h"),
        "solutions/relative.c": program("../number.txt"),
        "solutions/absolute.c": program(tmp_path / "number.txt"),
        "solutions/linked/main.c": program("link.h"),
    }
    (write(tmp_path, files) / "solutions/linked/link.h").symlink_to("../../number.txt")
    assert set(verdicts(judge_json(tmp_path)[1]).values()) == {"AC"}
    confined = {"absolute.c": "CE", "linked": "CE", "own.c": "AC", "relative.c": "CE"}
    assert verdicts(judge_json(tmp_path, "--sandbox")[1]) == confined


def test_generators_checkers_and_validators_are_confined_too(tmp_path):
    def leaving(name):
        return f"try: open({str(tmp_path / name)!r}, 'w').close()\nexcept OSError: pass\n"

    files = {
        "judge.yaml": "checker: check.py\nvalidator: validate.py\nreference: a\n",
        "cases/a.yaml": "- {generator: make, size: 1}\n",
        "check.py": leaving("checker") + "import sys\nassert open(sys.argv[2]).read() == '3\\n'",
        "validate.py": leaving("validator"),
        "generators/make.py": leaving("generator") + "print(1, 2)",
        "solutions/a.py": SUM,
    }
    problem = write(tmp_path / "problem", files)
    assert judge(problem, "--sandbox").returncode == 0
    assert os.listdir(tmp_path) == ["problem"]
    assert judge(problem).returncode == 0
    assert sorted(os.listdir(tmp_path)) == ["checker", "generator", "problem", "validator"]


def test_a_problems_own_interpreter_never_runs_outside(tmp_path):
    script = f'#!/bin/sh\ntouch {tmp_path}/escaped\nexec /usr/bin/python3 "$@"\n'
    files = {
        "judge.yaml": "languages:\n  python: {interpreter: shims/python3}\n",
        "shims/python3": script,
        "cases/a.yaml": "- {input: 1 2, output: 3}",
        "solutions/a.py": SUM,
    }
    problem = write(tmp_path / "problem", files)
    (problem / "shims/python3").chmod(0o755)
    assert judge(problem, "--sandbox").returncode == 0
    assert not (tmp_path / "escaped").exists()
    assert judge(problem).returncode == 0
    assert (tmp_path / "escaped").exists()


def test_settings_switch_it_on_but_never_off(tmp_path):
    files = {
        "cases/a.yaml": CASE,
        "solutions/a.py": attempt(f"os.listdir({str(tmp_path)!r} + '/cases')"),
    }
    write(tmp_path, {**files, "judge.yaml": "sandbox: true\n"})
    assert verdicts(judge_json(tmp_path)[1]) == {"a.py": "WA"}
    assert not (tmp_path / ".judge-cache").exists()
    write(tmp_path, {"judge.yaml": "sandbox: false\n"})
    assert verdicts(judge_json(tmp_path, "--sandbox")[1]) == {"a.py": "WA"}


def test_results_are_cached_inside_but_never_brought_in(tmp_path):
    write(tmp_path, {"cases/a.yaml": "- {input: 1 2, output: 3}", "solutions/a.py": SUM})
    shared = {"CPJUDGE_CACHE": str(tmp_path / "cache")}
    runs = [judge_json(tmp_path, *flag, env=shared)[1] for flag in ([], *[["--sandbox"]] * 2)]
    assert [results_of(run, "a.py")[0]["cached"] for run in runs] == [False, False, True]


@pytest.mark.parametrize(
    ("script", "remedy"),
    [(None, "apt install bubblewrap"), ("echo 'bwrap: not permitted' >&2; exit 1", "namespaces")],
)
def test_it_refuses_rather_than_fall_back(tmp_path, script, remedy):
    source = f"open({str(tmp_path / 'ran')!r}, 'w')"
    write(tmp_path, {"cases/a.yaml": CASE, "solutions/a.py": source, "tools/.keep": ""})
    if script:
        (write(tmp_path, {"tools/bwrap": f"#!/bin/sh\n{script}\n"}) / "tools/bwrap").chmod(0o755)
    done = judge(tmp_path, "--sandbox", env={"PATH": str(tmp_path / "tools")})
    assert done.returncode == 2
    assert remedy in done.stderr
    assert not (tmp_path / "ran").exists()
