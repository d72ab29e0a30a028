"""What only a cluster has: workers that differ, and content that travels."""

import contextlib
import gc
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from cpjudge import load_problem
from cpjudge.blob import Blob
from cpjudge.commands.run import run
from cpjudge.errors import JudgeError
from cpjudge.execution.builds import Settings
from cpjudge.judging.cache import Cache
from cpjudge.judging.cluster.payloads import pack, unpack
from cpjudge.judging.cluster.remote_worker import PAGE_BYTES, RemoteWorker
from cpjudge.report.formats.json import json_of
from cpjudge.report.run import describe_run
from cpjudge.search.context import Context, Progress, settings_for
from tests.judging import tasks
from tests.judging.clusters import Cluster, cluster_runner, installed, refusal
from tests.support import JUDGE, require, results_of, verdicts, wait_until, write

pytestmark = pytest.mark.long  # test_runners.py has the quick runs on a cluster.

MANY_CASES = "".join(f"- {{input: {number}, output: 3}}\n" for number in range(24))


@pytest.fixture(scope="module")
def code(tmp_path_factory):
    with installed(tmp_path_factory.mktemp("code")) as folder:
        yield folder


@pytest.fixture(scope="module")
def hidden(tmp_path_factory):
    return tmp_path_factory.mktemp("hidden")


@pytest.fixture(scope="module")
def cluster(code, hidden, tmp_path_factory):
    require("unshare")
    with Cluster(tmp_path_factory.mktemp("cluster"), code, hidden=hidden) as started:
        started.add_worker(threads=2)
        started.add_worker()
        yield started.ready()


def give_tool(worker, name, script):
    """Put a program on one worker's PATH. It can write to `$home`."""
    path = worker.home / "bin" / name
    path.write_text(f"#!/bin/sh\nhome='{worker.home}'\n{script}\n")
    path.chmod(0o755)
    return path


def judged(folder, cluster, use_cache=True):
    """A run's JSON document and its warnings. A new process would have to import Dask again."""
    problem = load_problem(folder)
    settings = settings_for(problem)
    with contextlib.closing(cluster_runner(cluster.address, settings)) as runner:
        context = Context(problem, runner, Cache(settings.cache, use_cache), Progress())
        return json_of(describe_run(run(context, problem.solutions), lambda *_: "")), "\n".join(
            runner.warnings
        )


def test_content_goes_to_a_worker_once_and_never_comes_back(cluster, tmp_path, monkeypatch):
    from distributed.comm.tcp import TCP

    carried = []
    real_read, real_write = TCP.read, TCP.write

    async def read(comm, *arguments, **options):
        message = await real_read(comm, *arguments, **options)
        carried.append(len(repr(message)))
        return message

    async def write(comm, *arguments, **options):
        carried.append(sent := await real_write(comm, *arguments, **options))
        return sent

    size = 3 << 20
    with contextlib.closing(cluster_runner(cluster.address, Settings())) as runner:
        with monkeypatch.context() as patch:
            patch.setattr(TCP, "read", read)
            patch.setattr(TCP, "write", write)
            blob = Blob.of_chunks([os.urandom(size)])
            program = tasks.program_holding(os.urandom(size))
            value = [(program, Blob(blob.read())), (program, blob)]
            futures = [runner.submit(tasks.meet, tmp_path, 3, tasks.echo, value) for _ in range(9)]
            assert all(future.result() == value for future in futures)
        parts, workers = 2, 2
        assert sum(carried) // size == parts * workers


@pytest.mark.parametrize("size", [4 * PAGE_BYTES, 4 * PAGE_BYTES + 1])
def test_a_large_input_goes_to_a_worker_in_pages(cluster, monkeypatch, size):
    from distributed.comm.tcp import TCP

    lengths, real_write = [], TCP.write

    async def write(comm, *arguments, **options):
        lengths.append(await real_write(comm, *arguments, **options))
        return lengths[-1]

    monkeypatch.setattr(TCP, "write", write)
    blob = Blob.of_chunks([os.urandom(size)])
    with contextlib.closing(cluster_runner(cluster.address, Settings())) as runner:
        assert runner.submit(tasks.digest_of, blob).result() == blob.digest
    assert PAGE_BYTES < max(lengths) < 2 * PAGE_BYTES


def test_any_error_while_a_worker_joins_names_the_worker(cluster, monkeypatch):
    async def join(worker, settings):
        raise ValueError("an odd fault")

    monkeypatch.setattr(RemoteWorker, "join", join)
    with pytest.raises(JudgeError, match=r"the worker \S+ failed: an odd fault"):
        cluster_runner(cluster.address, Settings())


def test_each_worker_builds_once(cluster, tmp_path):
    for worker in cluster.workers:
        give_tool(worker, "counted", 'echo "$1" >> "$home/builds"; echo "a: $1" > "$2"')
    language = "{extensions: .txt, build: 'counted {source} {depfile}', run: '/bin/echo 3'}"
    files = {"judge.yaml": f"languages:\n  plain: {language}\n", "cases/a.yaml": MANY_CASES}
    write(tmp_path, files | {"solutions/a.txt": ""})
    for _ in range(2):
        assert judged(tmp_path, cluster, use_cache=False)[0]["ok"]
    assert [(worker.home / "builds").read_text() for worker in cluster.workers] == ["a.txt\n"] * 2


def test_a_result_is_reused_only_while_every_toolchain_is_the_same(cluster, tmp_path):
    def results():
        document, warnings = judged(tmp_path, cluster)
        return {(r["verdict"], r["cached"]) for r in results_of(document, "a.txt")}, warnings

    first, second = cluster.workers
    require("gcc")
    language = "{like: c, extensions: .txt, compiler: oracle}"
    files = {"judge.yaml": f"languages:\n  plain: {language}\n", "cases/a.yaml": MANY_CASES}
    write(tmp_path, files | {"solutions/a.txt": '#include <stdio.h>\nint main() { puts("3"); }'})
    for worker in cluster.workers:
        give_tool(worker, "oracle", 'exec gcc -x c "$@"')
    assert results() == ({("AC", False)}, "")
    assert results() == ({("AC", True)}, "")
    for changed in (first, second):
        give_tool(changed, "oracle", 'exec gcc -x c "$@" # upgraded')
        found, said = results()
        assert found == {("AC", False)}
        assert ("different plain toolchains" in said) == (changed is first)


def test_a_header_of_the_workers_own_keeps_results_out_of_the_cache(cluster, tmp_path):
    require("gcc")
    write(tmp_path, {"three.h": "#define THREE 3\n"})
    source = f'#define OWN "{tmp_path}/three.h"\n#include OWN\n#include <stdio.h>\n'
    source += 'int main() { printf("%d", THREE); }\n'
    folder = write(tmp_path / "problem", {"solutions/a.c": source, "cases/a.yaml": MANY_CASES})
    for _ in range(2):
        document, _ = judged(folder, cluster)
        assert {(r["verdict"], r["cached"]) for r in results_of(document, "a.c")} == {("AC", False)}


def test_a_toolchain_that_some_workers_lack(cluster, tmp_path):
    first, second = cluster.workers
    give_tool(first, "left", "echo 3")
    give_tool(second, "right", "echo 3")
    names = ("left", "right", "nowhere")
    languages = "".join(f"  {name}: {{extensions: .{name}, run: {name}}}\n" for name in names)
    files = {"judge.yaml": f"languages:\n{languages}", "cases/a.yaml": MANY_CASES}
    write(tmp_path, files | {"solutions/a.right": "", "solutions/a.nowhere": ""})
    document, warnings = judged(tmp_path, cluster)
    assert {result["verdict"] for result in results_of(document, "a.right")} == {"AC"}
    assert verdicts(document)["a.nowhere"] == "SKIPPED"
    assert warnings == (
        f"right does not run on the worker {first.address}, where right is not installed"
    )
    write(tmp_path, {"judge.yaml": f"checker: check.left\n{files['judge.yaml']}", "check.left": ""})
    assert "no worker can run left and right: on tcp://" in refusal(tmp_path, cluster.address)


def test_the_judges_python_means_the_workers(cluster, hidden, tmp_path):
    (hidden / "python").symlink_to(Path(sys.executable).parent.parent)
    own = hidden / "python" / Path(*Path(sys.executable).parts[-2:])
    write(tmp_path, {"solutions/a.py": "import sys\nprint(sys.executable)\n", "in": ""})
    for where, python in ([], own), (["--cluster", cluster.address], sys.executable):
        command = [own, JUDGE[1], "--input", "in", *where]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        assert str(python) in done.stdout.split()


def test_a_program_made_on_a_worker_names_the_judges_python(cluster, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/the/judges/python")
    with contextlib.closing(cluster_runner(cluster.address, Settings())) as runner:
        program = runner.submit(tasks.program_on_own_python).result()
    assert program.language.interpreter == "/the/judges/python"


def test_content_that_has_travelled_frees_its_file_without_a_collection():
    blob = Blob.of_chunks([bytes(1 << 20)])
    path = blob.path
    gc.disable()
    try:
        payload = pack(blob, lambda _: None)
        assert unpack(payload.body, payload.parts.__getitem__, str) is blob
        del blob, payload
        assert not path.exists()
    finally:
        gc.enable()


def test_a_second_judge_joins_busy_workers_and_shares_their_gates(cluster, tmp_path):
    with contextlib.ExitStack() as stack:
        first = stack.enter_context(contextlib.closing(cluster_runner(cluster.address, Settings())))
        stack.callback((tmp_path / "go").touch)
        holding = [first.submit(tasks.hold, tmp_path, name) for name in "abc"]
        wait_until(lambda: all((tmp_path / name).exists() for name in "abc"))
        second = stack.enter_context(
            contextlib.closing(cluster_runner(cluster.address, Settings()))
        )
        assert (second.slots, second.warnings) == (3, ())
        assert not any(future.done() for future in holding)
        (tmp_path / "go").touch()
        assert [future.result() for future in holding] == list("abc")
        gates = set()
        for runner in (first, second):
            place = Path(tempfile.mkdtemp(dir=tmp_path))
            futures = [runner.submit(tasks.meet, place, 3, tasks.gate_of) for _ in range(3)]
            gates |= {future.result() for future in futures}
        assert len(gates) == len(cluster.workers)


def test_a_scheduler_too_old_to_be_greeted_is_still_asked_its_version(cluster, monkeypatch):
    async def rejected(*arguments, **options):
        raise TypeError("identity() got an unexpected keyword argument 'n_workers'")

    def newer(package):
        return "9999"

    monkeypatch.setattr("distributed.Client._ensure_connected", rejected)
    monkeypatch.setattr("cpjudge.judging.cluster.release.metadata", SimpleNamespace(version=newer))
    with pytest.raises(JudgeError, match=r"has distributed [\d.]+, and this judge has 9999"):
        cluster_runner(cluster.address, Settings())


def test_a_task_that_loses_every_worker_is_given_up_and_the_workers_rejoin(cluster):
    with contextlib.closing(cluster_runner(cluster.address, Settings())) as runner:
        with pytest.raises(JudgeError, match="4 workers in turn were lost on the same task"):
            runner.submit(tasks.end_the_session).result()
        assert runner.submit(tasks.echo, 1).result() == 1
