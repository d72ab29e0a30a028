"""Leftovers, interruptions, dying launchers, and honest figures."""

import contextlib
import os
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

import cpjudge
from cpjudge.blob import Blob
from cpjudge.execution.builds import Settings
from cpjudge.execution.executor import Executor
from cpjudge.execution.languages import built_in_languages
from cpjudge.execution.launcher import system
from cpjudge.execution.launcher.system import cpu_quota
from cpjudge.execution.machine import Machine
from cpjudge.execution.sources import load_program
from cpjudge.model import Limits
from tests.support import (
    JUDGE,
    ROOT,
    SUM,
    SUM_CASES,
    absent,
    judge,
    judge_json,
    long,
    require,
    results_of,
    verdicts,
    wait_until,
    write,
)

ONE_CASE = "- {input: 1 2, output: 3}\n"
PORTABLE = pytest.mark.parametrize("portable", ["", "1"], ids=["linux", "portable"])


def marked(mark):
    """The processes whose environment holds `mark`: all that one judge started.

    The variable is one that programs get by default.
    """
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if f"GEM_HOME={mark}\0".encode() in (entry / "environ").read_bytes():
                found.append(int(entry.name))
    return found


@PORTABLE
@pytest.mark.parametrize("options", [[], ["--cold"]], ids=["warm", "cold"])
def test_children_do_not_outlive_their_run(tmp_path, options, portable):
    source = (
        "import subprocess\nsubprocess.Popen(['sleep', '60'])\n"
        + ("" if portable else "subprocess.Popen(['sleep', '60'], start_new_session=True)\n")
        + SUM
    )
    write(tmp_path, {"cases/a.yaml": SUM_CASES, "solutions/a.py": source})
    done = judge(tmp_path, *options, env={"GEM_HOME": str(tmp_path), "CPJUDGE_PORTABLE": portable})
    assert done.returncode == 0
    wait_until(lambda: not marked(tmp_path), seconds=5 if portable else 0)


@PORTABLE
def test_a_child_started_during_the_kill_does_not_escape(tmp_path, portable):
    source = (
        "import os, time\nprint('x' * (2 << 20), flush=True)\nfor _ in range(300):\n"
        "    os.posix_spawn('/bin/sleep', ['sleep', '30'], os.environ, setsid=True)\n"
        "    time.sleep(0.002)\ntime.sleep(30)\n"
    )
    files = {"judge.yaml": "limits: {output: 1, memory: 2000}", "cases/a.yaml": ONE_CASE}
    write(tmp_path, {**files, "solutions/a.py": source})
    _, document = judge_json(
        tmp_path, env={"GEM_HOME": str(tmp_path), "CPJUDGE_PORTABLE": portable}
    )
    assert verdicts(document) == {"a.py": "OLE"}
    wait_until(lambda: not marked(tmp_path), seconds=10 if portable else 0)


@PORTABLE
@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 130), long(signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_nothing_is_left_when_the_judge_is_ended(tmp_path, number, status, portable):
    source = (
        "import signal, subprocess, time\nsignal.signal(15, signal.SIG_IGN)\n"
        "subprocess.Popen(['sleep', '100'], start_new_session=True)\n"
        f"open({str(tmp_path / 'started')!r}, 'w').close()\ntime.sleep(100)\n"
    )
    write(tmp_path, {"cases/a.yaml": ONE_CASE * 200, "solutions/a.py": source, "tmp/.keep": ""})
    environment = {
        "GEM_HOME": str(tmp_path),
        "CPJUDGE_PORTABLE": portable,
        "TMPDIR": f"{tmp_path}/tmp",
    }
    command = [*JUDGE, "--time-limit", "100"]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | environment) as process:
        wait_until((tmp_path / "started").exists)
        assert len(marked(tmp_path)) > 3
        process.send_signal(number)
        assert process.wait(timeout=20) == status
    is_awaited = number != signal.SIGKILL and not portable
    wait_until(lambda: not marked(tmp_path), seconds=0 if is_awaited else 20)
    assert os.listdir(tmp_path / "tmp") == [".keep"]


def test_a_second_signal_does_not_cut_the_clean_up_short(tmp_path):
    source = f"import time\nopen({str(tmp_path / 'started')!r}, 'w').close()\ntime.sleep(100)\n"
    files = {"judge.yaml": "interactor: i.py", "i.py": "input()", "tmp/.keep": ""}
    write(tmp_path, {**files, "cases/a.yaml": ONE_CASE, "solutions/a.py": source})
    environment = os.environ | {"TMPDIR": f"{tmp_path}/tmp"}
    with subprocess.Popen([*JUDGE, "--time-limit", "99"], cwd=tmp_path, env=environment) as process:
        wait_until((tmp_path / "started").exists)
        while process.poll() is None:
            process.terminate()
            time.sleep(0.001)
    assert os.listdir(tmp_path / "tmp") == [".keep"]


def test_the_next_run_removes_what_a_killed_judge_left_and_no_more(tmp_path):
    write(tmp_path, {"cases/a.yaml": ONE_CASE, "solutions/a.py": SUM, "tmp/.keep": ""})
    writer = (
        "import pathlib, sys; from cpjudge.files import write_new\n"
        "write_new(pathlib.Path(sys.argv[1]), (input().encode() for _ in range(1)))"
    )
    environment = {"TMPDIR": f"{tmp_path}/tmp"}
    command = [sys.executable, "-c", writer, tmp_path / "cases/new.yaml"]
    with subprocess.Popen(
        command, cwd=ROOT, env=os.environ | environment, stdin=subprocess.PIPE
    ) as process:
        (draft,) = wait_until(lambda: list(tmp_path.glob("cases/.draft-*")))
        judge(tmp_path, env=environment)
        assert draft.exists()
        process.kill()
    judge(tmp_path, env=environment)
    assert (os.listdir(tmp_path / "cases"), os.listdir(tmp_path / "tmp")) == (["a.yaml"], [".keep"])


def test_finding_a_tree_reads_nothing_of_other_processes(monkeypatch):
    asked = []
    real_stat = system._stat
    monkeypatch.setattr(system, "_stat", lambda name: asked.append(int(name)) or real_stat(name))
    with subprocess.Popen(["sh", "-c", "cat; :"], stdin=subprocess.PIPE) as shell:
        finder = system.Descendants()
        wait_until(lambda: any(process.parent == shell.pid for process in finder.find()))
    assert shell.pid in asked
    assert not {1, os.getpid(), os.getppid()} & set(asked)


def test_a_killed_watchdog_is_not_the_solutions_fault(tmp_path):
    source = (
        f"import os, time\nlog = open({str(tmp_path / 'log')!r}, 'ab', 0); log.write(b'.')\n"
        "if log.tell() == 1:\n"
        "    os.kill(int(open(f'/proc/{os.getppid()}/stat').read().split()[3]), 9)\n"
        "    time.sleep(0.2); open('file', 'w')\n"
    )
    write(tmp_path, {"cases/a.yaml": ONE_CASE, "solutions/a.py": source + SUM})
    assert verdicts(judge_json(tmp_path)[1]) == {"a.py": "AC"}


def test_a_signal_that_another_thread_catches_ends_the_judge(tmp_path):
    source = f"import time\nopen({str(tmp_path / 'started')!r}, 'w').close()\ntime.sleep(100)\n"
    write(tmp_path, {"cases/a.yaml": ONE_CASE, "solutions/a.py": source})
    with subprocess.Popen([*JUDGE, "--time-limit", "100"], cwd=tmp_path) as process:
        wait_until((tmp_path / "started").exists)
        threads = set(map(int, os.listdir(f"/proc/{process.pid}/task"))) - {process.pid}
        os.kill(max(threads), signal.SIGTERM)  # Linux offers it to that thread first.
        assert process.wait(timeout=20) == 143


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
@pytest.mark.parametrize(("deaths", "verdict", "status"), [(1, "AC", 0), (2, "JE", 2)])
def test_a_dead_launcher_is_replaced_once(tmp_path, deaths, verdict, status, number):
    source = (
        f"import os, time\nlog = open({str(tmp_path / 'log')!r}, 'ab', 0); log.write(b'.')\n"
        f"if log.tell() <= {deaths}:\n    os.kill(os.getppid(), {int(number)}); time.sleep(60)\n"
    )
    write(tmp_path, {"cases/a.yaml": ONE_CASE, "solutions/a.py": source + SUM})
    code, document = judge_json(tmp_path, env={"GEM_HOME": str(tmp_path)})
    assert (code, verdicts(document)) == (status, {"a.py": verdict})
    assert (tmp_path / "log").read_text() == ".."
    assert not marked(tmp_path)


def test_a_time_just_over_the_limit_is_measured_again(tmp_path):
    source = (
        f"import time\nlog = open({str(tmp_path / 'log')!r}, 'ab', 0); log.write(b'.')\n"
        "while log.tell() == 1 and time.process_time() < 1.03: pass\n"
    )
    write(tmp_path, {"cases/a.yaml": ONE_CASE, "solutions/a.py": source + SUM})
    assert judge(tmp_path, "--time-limit", "1").returncode == 0
    assert (tmp_path / "log").read_text() == ".."


@pytest.mark.long
def test_figures_agree_with_gnu_time(tmp_path):
    require("gcc", "/usr/bin/time")
    source = (
        "#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\nint main(void) {\n"
        "  volatile char *p = malloc(100 << 20);\n"
        "  for (int i = 0; i < 100 << 20; i += 4096) p[i] = 1;\n"
        '  while (clock() < 0.8 * CLOCKS_PER_SEC) {}\n  puts("3");\n}\n'
    )
    script = "import time\nx = b'x' * (100 << 20)\nwhile time.process_time() < 0.8: pass\nprint(3)"
    write(tmp_path, {"cases/a.yaml": ONE_CASE, "solutions/a.c": source, "solutions/a.py": script})
    subprocess.run(["gcc", "-O2", "solutions/a.c", "-o", "a"], cwd=tmp_path, check=True)
    _, document = judge_json(tmp_path)
    for name, command in {"a.c": ["./a"], "a.py": [sys.executable, "solutions/a.py"]}.items():
        timed = ["/usr/bin/time", "-f", "%U %S %M", *command]
        figures = subprocess.run(timed, cwd=tmp_path, capture_output=True, check=True).stderr
        user_s, system_s, peak_kib = map(float, figures.split())
        (result,) = results_of(document, name)
        assert result["cpu_s"] == pytest.approx(user_s + system_s, abs=0.1)
        assert result["memory_mib"] == pytest.approx(peak_kib / 1024, abs=6)


def test_the_judges_own_memory_is_not_charged(tmp_path):
    require("gcc")
    empty = '#include <stdio.h>\nint main(void) { puts("3"); }\n'
    write(tmp_path, {"cases/a.yaml": ONE_CASE, "solutions/a.c": empty, "solutions/a.py": SUM})
    held = b"x" * (400 << 20)
    outcome = cpjudge.judge(cpjudge.load_problem(tmp_path))
    assert outcome.ok
    assert all(solution.results[0].memory_mib < 40 < len(held) for solution in outcome.solutions)
    # A limit below the launcher's own size cannot be seen to be broken.
    assert judge(tmp_path, "a.c", "--memory-limit", "4").returncode == 0


def test_large_streams_are_judged_normally(tmp_path):
    text = "1234567 " * (5 << 17) + "\n"
    files = {
        "cases/a.in": text,
        "cases/a.out": text,
        "solutions/echo.py": "import sys\nsys.stdout.write(sys.stdin.read())",
        "solutions/deaf.py": "print('1234567 ' * (5 << 17))",
        "solutions/vandal.py": "# judge: expect WA\nimport os\nos.write(0, b'9')",
    }
    assert judge(write(tmp_path, files), "-j", "1").returncode == 0
    assert (tmp_path / "cases/a.in").read_text() == text


def test_a_low_hard_stack_limit_is_clamped_with_a_warning(tmp_path):
    write(tmp_path, {"cases/a.yaml": ONE_CASE, "solutions/a.py": SUM})
    done = judge(
        tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, [1 << 23] * 2)
    )
    assert done.returncode == 0
    assert "stack is limited to 8 MiB" in done.stderr


def test_many_launchers_fit_a_low_limit_on_open_files(tmp_path):
    modules = ["array", "bisect", "copy", "heapq", "math", "re"]
    write(tmp_path, {f"solutions/uses_{name}.py": f"import {name}\n{SUM}" for name in modules})
    write(tmp_path, {"cases/a.yaml": ONE_CASE * 8})
    limit = (32, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    done = judge(
        tmp_path, "-j", "4", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limit)
    )
    assert done.returncode == 0, done.stderr


def test_the_shells_python_settings_do_not_reach_a_solution(tmp_path):
    source = "import mine, sys\nassert not sys.stdout.write_through\nprint(mine.x + __debug__)"
    write(tmp_path, {"cases/a.yaml": ONE_CASE, "solutions/a.py": source, "own/mine.py": "x = 2"})
    environment = {"PYTHONUNBUFFERED": "1", "PYTHONOPTIMIZE": "1", "PYTHONPATH": f"{tmp_path}/own"}
    assert judge(tmp_path, env=environment).returncode == 0


@pytest.mark.parametrize("name", ["JAVA_TOOL_OPTIONS", "NODE_OPTIONS", "NODE_EXTRA_CA_CERTS"])
def test_nor_do_the_settings_of_other_runtimes(tmp_path, name):
    source = f"import os\nassert {name!r} not in os.environ\n{SUM}"
    write(tmp_path, {"cases/a.yaml": ONE_CASE, "solutions/a.py": source})
    assert judge(tmp_path, env={name: "x"}).returncode == 0


@pytest.mark.parametrize(
    ("body", "limits", "reason"),
    [
        ("import time\nwhile time.process_time() < 20: pass", Limits(0.2), "took more than 0.2 s"),
        ("import time\nx = b'x' * (200 << 20); time.sleep(20)", Limits(20, 64), "more than 64 MiB"),
    ],
)
def test_compilers_have_limits(tmp_path, body, limits, reason):
    language = built_in_languages()[0]._replace(build=(sys.executable, "-c", body), self_test="")
    program = load_program(write(tmp_path, {"a.py": ""}) / "a.py", (language,))
    with contextlib.closing(Machine(Settings(compile_limits=limits))) as machine:
        build = Executor(machine).build(program)
    assert build.state == "failed"
    assert reason in build.message


def test_only_the_two_ends_of_stderr_are_kept(tmp_path):
    source = "import sys\nsys.stderr.write('x' * 5_000_000 + 'the end')"
    path = write(tmp_path, {"a.py": source}) / "a.py"
    program = load_program(path, built_in_languages(sys.executable))
    with contextlib.closing(Machine(Settings())) as machine:
        executor = Executor(machine)
        run = executor.run(executor.plan(program, Limits()), Blob())
    assert run.stderr == b"x" * 4096 + b"\n[...]\n" + b"x" * (65536 - 4096 - 14) + b"the end"


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"self": "0::/a/b\n", "a/b/cpu.max": "max 100000\n", "a/cpu.max": "150000 100000\n"}, 1.5),
        ({"self": "0::/\n", "cpu.max": "300000 100000\n"}, 3),
        (
            {
                "self": "2:cpu,cpuacct:/job\n",
                "cpu,cpuacct/job/cpu.cfs_quota_us": "200000\n",
                "cpu,cpuacct/job/cpu.cfs_period_us": "100000\n",
                "cpu,cpuacct/cpu.cfs_quota_us": "-1\n",
                "cpu,cpuacct/cpu.cfs_period_us": "100000\n",
            },
            2,
        ),
        ({}, float("inf")),
    ],
)
def test_a_cgroups_quota_bounds_the_cores(tmp_path, files, cores):
    assert cpu_quota(f"{write(tmp_path, files)}/self", str(tmp_path)) == cores


def test_a_full_disk_gets_a_fallback_or_one_message(tmp_path):
    require("unshare")
    write(tmp_path, {"problem/cases/a.yaml": ONE_CASE, "problem/solutions/a.py": SUM})
    (tmp_path / "small").mkdir()
    script = (
        "mount -t tmpfs -o size=64k none small && cp -r problem/* small && cd small || exit 99\n"
        'head -c 1000000 /dev/zero > filler 2> /dev/null\n"$@" && "$@" --json report.json'
    )
    command = ["unshare", "-rm", "sh", "-c", script, "sh", *JUDGE]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    if done.returncode == 99 or "unshare" in done.stderr:
        absent("user namespaces are not allowed")
    assert done.stdout.count("All as expected") == 2
    assert done.returncode == 2
    assert done.stderr.startswith("judge: cannot write report.json: No space left on device")


@pytest.fixture
def as_nobody():
    """Runs a copy of the judge as an ordinary user, on a problem that it may not write to."""
    require("/usr/bin/python3")
    import tabulate
    import yaml

    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name)
        for package in (ROOT / "cpjudge", *(Path(m.__file__).parent for m in (yaml, tabulate))):
            ignore = shutil.ignore_patterns("__pycache__")
            shutil.copytree(package, folder / "site" / package.name, ignore=ignore)
        subprocess.run(["chmod", "-R", "a+rX", folder], check=True)

        def run(files, *options):
            write(folder / "problem", files)
            subprocess.run(["chmod", "-R", "a+rX,a-w", folder / "problem"], check=True)
            start = "import sys; from cpjudge.cli.main import main; sys.exit(main())"
            user = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
            return subprocess.run(
                ["/usr/bin/python3", "-c", start, *options],
                cwd=folder / "problem",
                env={"PYTHONPATH": f"{folder}/site", "PATH": "/usr/bin:/bin", "HOME": "/none"},
                capture_output=True,
                text=True,
                **user,
            )

        yield run


@pytest.mark.long
@pytest.mark.parametrize("options", [[], ["--sandbox"]], ids=["plain", "sandbox"])
def test_an_ordinary_user_with_no_home_and_a_read_only_problem(as_nobody, options):
    require("gcc", *(["bwrap"] if options else []))
    files = {"judge.yaml": "limits: {time: 1, output: 8}", "cases/a.in": "4\n8 15 3 7\n"}
    files["cases/a.out"] = "22\n"
    for name in (
        "ac_background_child.py",
        "ac_forks_share_memory.py",
        "ac_dev_stdin.py",
        "mle_children_together.py",
        "mle_brief_peak.c",
        "tle_orphan_does_the_work.py",
        "re_exit_10.c",
    ):
        verdict = name.partition("_")[0].upper()
        directive = f"{'#' if name.endswith('.py') else '//'} judge: expect {verdict}\n"
        text = (ROOT / "tests/gauntlet" / name).read_text()
        files[f"solutions/{name}"] = ("" if verdict == "AC" else directive) + text
    if options:
        files["solutions/capped.py"] = (
            "import threading, time\nthreading.stack_size(1 << 16)\n"
            "try:\n    for _ in range(400):\n"
            "        threading.Thread(target=time.sleep, args=[9], daemon=True).start()\n"
            "except RuntimeError: print(22)\n"
        )
    done = as_nobody(files, *options)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
