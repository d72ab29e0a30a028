"""Every misbehaving program gets the verdict in its name."""

import contextlib
import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, judge_json, long, require, verdicts, write

GAUNTLET = ROOT / "tests" / "gauntlet"
PROGRAMS = sorted(path.name for path in GAUNTLET.iterdir() if path.suffix not in ("", ".md"))
# The usual way of running meets every program. In `make test`, the other ways meet these.
ONE_OF_EACH_KIND = """
    ac_background_child.py ac_dev_stdin.py ac_java_hello.java ac_node_hello.js ac_scratch_file.py
    ac_thread_deep_recursion.py ce_python_syntax.py mle_brief_peak.c mle_children_together.py
    ole_ignores_errors.py re_exit_10.c re_kills_its_group.py tle_blocked.py
    tle_children_together.py wa_nul_byte.py
""".split()  # noqa: SIM905
some_or_all = pytest.mark.parametrize(
    "programs", [ONE_OF_EACH_KIND, long(PROGRAMS)], ids=["some", "all"]
)
# Without Linux's /proc, shared pages count for each process and orphans cannot be followed.
NEED_LINUX = ("ac_forks_share_memory", "tle_orphan", "tle_unwaited")


def run_gauntlet(folder, names, *options, **settings):
    if not (folder / "solutions").exists():
        shutil.copytree(GAUNTLET, folder / "solutions")
        limits = "limits: {time: 1, memory: 256, output: 8}\n"
        write(folder, {"judge.yaml": limits, "cases/a.in": "4\n8 15 3 7\n", "cases/a.out": "22\n"})
    _, document = judge_json(folder, *names, "--no-cache", *options, **settings)
    messages = {one["name"]: one["results"][0]["message"] for one in document["solutions"]}
    expected = {name: name.partition("_")[0].upper() for name in names}
    assert verdicts(document) == expected, messages
    return messages


@contextlib.contextmanager
def busy_cores(seconds):
    spin = f"import time\nend = time.time() + {seconds}\nwhile time.time() < end: pass"
    spinners = [subprocess.Popen([sys.executable, "-c", spin]) for _ in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def test_warm(tmp_path):
    require("g++", "javac", "node")
    messages = run_gauntlet(tmp_path, PROGRAMS, "-j", "4")
    assert "idle" in messages["tle_blocked.py"]
    assert "SIGSEGV" in messages["re_segfault.cpp"]
    assert "exit code 10" in messages["re_exit_10.c"]
    assert "\\xff" in messages["wa_invalid_utf8.py"]
    assert "\\x00" in messages["wa_nul_byte.py"]
    for name in (name for name in PROGRAMS if name.startswith("mle")):
        assert "peak memory" in messages[name]
        assert "256 MiB" in messages[name]


@some_or_all
def test_cold(tmp_path, programs):
    names = [name for name in programs if name.endswith(".py")]  # Only Python starts differently.
    run_gauntlet(tmp_path, names, "--cold", "-j", "4")


@some_or_all
def test_in_the_sandbox(tmp_path, programs):
    require("g++", "javac", "node", "bwrap")
    run_gauntlet(tmp_path, programs, "--sandbox", "-j", "4")


@some_or_all
def test_with_portable_calls_only(tmp_path, programs):
    require("gcc", "ps")
    names = [n for n in programs if n.endswith((".py", ".c")) and not n.startswith(NEED_LINUX)]
    run_gauntlet(tmp_path, names, "-j", "4", env={"CPJUDGE_PORTABLE": "1"})


@pytest.mark.long
@pytest.mark.parametrize("busy", [False, True], ids=["idle", "busy"])
@pytest.mark.parametrize("options", [[], ["--cold"]], ids=["warm", "cold"])
def test_twenty_times_in_a_row(tmp_path, options, busy):
    require("g++", "javac", "node")
    with busy_cores(3600) if busy else contextlib.nullcontext():
        for _ in range(20):
            run_gauntlet(tmp_path, PROGRAMS, *options)
