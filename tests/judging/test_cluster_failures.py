"""Schedulers and workers that are absent, unfit or lost."""

import contextlib
import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError
from cpjudge.execution.builds import Settings
from cpjudge.version import VERSION
from tests.cli.background import in_background
from tests.judging import tasks
from tests.judging.clusters import Cluster, cluster_runner, install, installed, refusal
from tests.support import ROOT, SUM, SUM_CASES, judge, require, wait_until, write

PROBLEM = {"solutions/sum.py": SUM, "cases/a.yaml": SUM_CASES}


@pytest.fixture(scope="module")
def code(tmp_path_factory):
    with installed(tmp_path_factory.mktemp("code")) as folder:
        yield folder


def test_losing_workers_and_then_the_scheduler(code, tmp_path):
    def holding(runner, name, count):
        """Tasks of which one is running on each thread, and the process that has the first."""
        folder = tmp_path / name
        folder.mkdir()
        futures = [runner.submit(tasks.hold, folder, str(number)) for number in range(count)]
        files = [folder / str(number) for number in range(runner.slots)]
        wait_until(lambda: all(file.exists() and file.read_text() for file in files))
        return folder, futures, int(files[0].read_text())

    with Cluster(tmp_path, code) as cluster:
        cluster.add_worker()
        cluster.add_worker()
        address = cluster.ready().address
        with contextlib.closing(cluster_runner(address, Settings())) as runner:
            blob = Blob(os.urandom(5000))
            folder, futures, victim = holding(runner, "one", 6)
            os.kill(victim, signal.SIGKILL)
            echoed = runner.submit(tasks.echo, blob)
            (folder / "go").touch()
            assert [future.result() for future in futures] == list("012345")
            assert echoed.result() == blob
            starts = [len((folder / name).read_text().split()) for name in "012345"]
            assert starts == [2, 1, 1, 1, 1, 1], "only the interrupted task starts again"
            assert any("lost the worker" in warning for warning in runner.warnings)

            # A newcomer takes over from the last worker, and is sent the content anew.
            survivor = next(worker for worker in cluster.workers if worker.process.pid != victim)
            assert cluster.add_worker().address
            survivor.process.terminate()
            survivor.process.wait()
            assert runner.submit(tasks.echo, blob).result() == blob

        with (
            contextlib.closing(cluster_runner(address, Settings())) as runner,
            pytest.MonkeyPatch.context() as patch,
        ):
            patch.setattr("cpjudge.judging.cluster.pool._RETURN_S", 0.2)
            _, futures, victim = holding(runner, "all", 3)
            os.kill(victim, signal.SIGKILL)
            for future in futures:
                with pytest.raises(JudgeError, match="has lost all of its workers"):
                    future.result()

        assert cluster.add_worker().address
        folder = tmp_path / "problem"
        nap = f"import time\nopen({str(folder / 'started')!r}, 'w')\ntime.sleep(200)\n"
        write(folder, PROBLEM | {"solutions/sum.py": nap})
        with in_background(folder, "--time-limit", "100", "--cluster", address) as (process, said):
            wait_until((folder / "started").exists, 60)
            cluster.scheduler.kill()
            assert process.wait(60) == 2
            assert said() == f"judge: lost the scheduler at {address}. See its log, and rerun.\n"


@pytest.mark.long
def test_a_workers_sandbox_warning_reaches_the_user(code, tmp_path):
    require("unshare", "bwrap")
    # In its namespace the worker is root and has no cgroups, so nothing can cap its processes.
    with Cluster(tmp_path, code, hidden="/sys/fs/cgroup") as cluster:
        assert cluster.add_worker().address
        done = judge(
            write(tmp_path / "problem", PROBLEM), "--sandbox", "--cluster", cluster.address
        )
    assert done.returncode == 0
    assert done.stderr.startswith("warning: on the workers, the number of processes")


@pytest.mark.long
def test_an_unfit_worker_is_named(code, tmp_path):
    from cpjudge.judging.cluster.release import disagreement, release

    older = write(install(tmp_path / "older"), {"cpjudge/version.py": 'VERSION = "0.0.1"\n'})
    folder = write(tmp_path / "problem", PROBLEM)
    faults = [
        ({"PYTHONPATH": ""}, f"cannot import cpjudge {VERSION}"),
        ({"PYTHONPATH": str(older)}, f"has cpjudge 0.0.1, and this judge has {VERSION}"),
        ({"PATH": "/nonexistent"}, "the sandbox needs bubblewrap"),
    ]
    with Cluster(tmp_path, code) as cluster:
        for env, reason in faults:
            worker = cluster.add_worker(env=env)
            address = worker.address
            message = refusal(folder, cluster.address, "--sandbox")
            assert address in message
            assert reason in message
            worker.kill()
    assert disagreement(release()) == ""
    assert "code differs" in disagreement(release() | {"code": "other"})
    assert "has Python 3.1," in disagreement(release() | {"Python": "3.1"})


@pytest.mark.long
def test_tls_and_schedulers_that_cannot_be_used(code, tmp_path):
    require("openssl")

    manual = (ROOT / "docs" / "cluster.md").read_text()

    def credentials(name):
        """Dask's environment for a certificate that is made and named as the manual says."""
        settings = re.search(r"(?s)```yaml\n(.*?)```", manual)[1]
        home = write(
            tmp_path / name, {"tls.yaml": settings.replace("/etc/judge", str(tmp_path / name))}
        )
        command = re.search(r"(?s)openssl req.*?cert\.pem", manual)[0]
        subprocess.run(["sh", "-c", command], cwd=home, capture_output=True, check=True)
        return {"DASK_CONFIG": str(home / "tls.yaml")}

    member = credentials("ours")
    authority = "DASK_DISTRIBUTED__COMM__TLS__CA_FILE"
    # A stranger trusts the scheduler, so it is the scheduler that has to refuse.
    stranger = credentials("strangers") | {authority: str(tmp_path / "ours" / "cert.pem")}
    folder = write(tmp_path / "problem", PROBLEM)
    with (
        Cluster(tmp_path, code, "--protocol", "tls", env=member) as cluster,
        socket.socket() as closed,
        socket.create_server(("127.0.0.1", 0)) as silent,
        ThreadPoolExecutor(8) as threads,  # Most of the time goes in waiting.
    ):
        closed.bind(("127.0.0.1", 0))
        attempts = [
            (f"127.0.0.1:{closed.getsockname()[1]}", {}, "connection refused"),
            (f"127.0.0.1:{silent.getsockname()[1]}", {}, "it does not answer"),
            (cluster.address, stranger, "one authority signed both"),
            (cluster.address, {}, "no certificate is set"),
            (cluster.address.replace("tls", "tcp"), {}, "start the address with tls://"),
            (cluster.address, member | {authority: "absent.pem"}, "cannot load a cert"),
        ]
        messages = threads.map(lambda each: refusal(folder, each[0], env=each[1]), attempts)
        empty = refusal(folder, cluster.address, env=member)
        assert f"has no workers. Start one: dask worker {cluster.address}" in empty
        assert cluster.add_worker(env=member).address.startswith("tls://")
        assert judge(folder, "--cluster", cluster.address, env=member).returncode == 0
        for message, (address, _, reason) in zip(messages, attempts, strict=True):
            assert address in message
            assert reason in message


@pytest.mark.parametrize(
    "address", ["", "localhost", "tcp://127.0.0.1", "a b:1", "127.0.0.1:99999"]
)
def test_a_malformed_address(code, address):
    with pytest.raises(JudgeError, match="is not a scheduler's address"):
        cluster_runner(address, Settings())


def test_without_dask_it_says_what_to_install(code, tmp_path):
    write(tmp_path, PROBLEM | {"block/distributed.py": "raise ImportError('no such module')\n"})
    env = {"PYTHONPATH": f"{tmp_path / 'block'}{os.pathsep}{code}"}
    assert f"-m pip install '{code}[cluster]'" in refusal(tmp_path, "127.0.0.1:0", env=env)
    script = "import sys; from cpjudge.cli.main import main; sys.exit(main())"
    command = [sys.executable, "-c", script, "--cluster", "127.0.0.1:0"]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.stderr.endswith("-m pip install 'cpjudge[cluster]'\n")
