"""One suite for both runners. The cluster's workers cannot see the problems that it judges."""

import contextlib
import os
import signal
import sys
import tempfile
from concurrent.futures import as_completed, wait
from pathlib import Path

import pytest

from cpjudge.blob import Blob
from cpjudge.errors import ProblemError
from cpjudge.execution.builds import Settings, self_test_program
from cpjudge.execution.languages import built_in_languages
from cpjudge.judging.runner import LocalRunner
from cpjudge.model import Case, Job, Limits, Rules, Verdict
from tests.cli.background import in_background
from tests.judging import tasks
from tests.judging.clusters import Cluster, cluster_runner, installed
from tests.support import (
    SUM,
    judge,
    judge_json,
    long,
    require,
    results_of,
    verdicts,
    wait_until,
    write,
)

THREADS = 3
PYTHON = next(
    language for language in built_in_languages(sys.executable) if language.name == "python"
)
SPEC = "input:\n  - a: int 1..50\n    b: int 1..50\n"
WRONG_SUM = "a, b = map(int, input().split())\nprint(a + b + (a == 7))\n"


@pytest.fixture(scope="module")
def problems(tmp_path_factory):
    return tmp_path_factory.mktemp("problems")


@pytest.fixture
def folder(problems):
    return Path(tempfile.mkdtemp(dir=problems))


@pytest.fixture(scope="module", params=["local", "cluster"])
def cluster(request, problems, tmp_path_factory):
    if request.param == "local":
        yield None
        return
    require("unshare")
    home = tmp_path_factory.mktemp("cluster")
    with installed(home / "code") as code, Cluster(home, code, hidden=problems) as started:
        started.add_worker(threads=THREADS - 1)
        started.add_worker(nanny=True)
        yield started.ready()


@pytest.fixture
def where(cluster):
    return ["--cluster", cluster.address] if cluster else ["-j", str(THREADS)]


@pytest.fixture
def open_runner(cluster):
    with contextlib.ExitStack() as stack:

        def open_runner(slots=None):
            if cluster:
                runner = cluster_runner(cluster.address, Settings(), slots)
            else:
                runner = LocalRunner(Settings(), slots or THREADS)
            return stack.enter_context(contextlib.closing(runner))

        yield open_runner


def on_every_thread(runner, place, task, *arguments):
    place = Path(tempfile.mkdtemp(dir=place))
    futures = [runner.submit(tasks.meet, place, THREADS, task, *arguments) for _ in range(THREADS)]
    return [future.result() for future in futures]


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def test_each_thread_has_a_worker_and_each_process_a_site(open_runner, cluster, tmp_path, folder):
    runner = open_runner()
    assert runner.slots == THREADS
    places = set(on_every_thread(runner, tmp_path, tasks.whereabouts))
    assert len(places) == THREADS
    assert len({place[:2] for place in places}) == (2 if cluster else 1)
    assert set(on_every_thread(runner, tmp_path, tasks.whereabouts)) == places
    assert on_every_thread(runner, tmp_path, tasks.can_see, folder) == [not cluster] * THREADS


def test_values_and_exceptions_come_back_as_they_were(open_runner):
    runner = open_runner()
    blobs = [Blob(), Blob(b"x"), Blob(b"y" * 5000), Blob.of_chunks([os.urandom(5 << 20)])]
    value = (self_test_program(PYTHON), PYTHON, blobs, {"verdict": Verdict.AC})
    assert runner.submit(tasks.echo, value).result() == value
    made = runner.submit(tasks.produce, 5).result()
    assert made == tasks.produce(None, 5)
    assert made.path is not None, "a large result belongs on the disk"
    with pytest.raises(ProblemError) as caught:
        runner.submit(tasks.fail, Path("/a.yaml")).result()
    assert (caught.value.message, caught.value.line) == ("it is wrong", 3)


def test_slots_cap_the_tasks_and_a_waiting_one_can_be_cancelled(open_runner, tmp_path):
    runner = open_runner(slots=2)
    futures = [runner.submit(tasks.hold, tmp_path, name) for name in "abcd"]
    wait_until(lambda: len(os.listdir(tmp_path)) == 2)
    assert not wait(futures, timeout=0.2).done
    assert futures[2].cancel()
    assert not futures[0].cancel()
    (tmp_path / "go").touch()
    finished = [future for future in as_completed(futures) if not future.cancelled()]
    assert sorted(future.result() for future in finished) == ["a", "b", "d"]
    assert not (tmp_path / "c").exists()


@pytest.mark.long
@pytest.mark.parametrize("run", [("{interpreter}", "{flags}", "{source}"), ("/bin/echo", "3")])
def test_a_solution_is_not_charged_for_the_process_that_started_it(open_runner, run):
    case = Case("a", Blob(b"1 2\n"), Blob(b"3\n"))
    job = Job(self_test_program(PYTHON._replace(run=run)), case, Limits(memory_mib=100), Rules())
    result = open_runner().submit(tasks.judge_when_heavy, job).result()
    assert result.verdict is Verdict.AC, result


def test_run_gives_each_verdict_and_remembers_it(folder, where):
    require("gcc")
    languages = "languages:\n  c: {include: [., lib]}\n"
    main = 'int main() { int a, b; scanf("%d %d", &a, &b); printf("%d\\n", ADD(a, b)); }\n'
    files = {
        "judge.yaml": f"limits: {{time: 0.2, memory: 32, output: 1}}\n{SPEC}{languages}",
        "cases/a.yaml": "- {input: 1 2, output: 3}\n- {generator: pair, size: 9}\n"
        "- {generator: spec, size: 9}\n",
        "generators/pair.py": "import sys\nprint(sys.argv[2], 1)\n",
        "lib/add.h": "#define ADD(a, b) ((a) + (b))\n",
        "solutions/_own.h": "#define ADD(a, b) ((a) + (b))\n",
        "solutions/ac_library.c": f"#include <stdio.h>\n#include <add.h>\n{main}",
        "solutions/ac_by_full_path.c": f"#include <stdio.h>\n#include <solutions/_own.h>\n{main}",
        "solutions/_adding.py": "def add(a, b):\n    return a + b\n",
        "solutions/ac_module.py": "# judge: reference\nfrom _adding import add\n"
        "print(add(*map(int, input().split())))\n",
        "solutions/ac_variables.py": "import os\nfrom _adding import add\n"
        "assert 'MALLOC_TRIM_THRESHOLD_' not in os.environ\n"
        "print(add(*map(int, input().split())))\n",
        "solutions/wa_long.py": "# judge: expect WA\nprint('1 ' * 200_000)\n",
        "solutions/re_raises.py": "# judge: expect RE\n1 / 0\n",
        "solutions/ce_syntax.py": "# judge: expect CE\n(\n",
        "solutions/ole_flood.py": "# judge: expect OLE\nprint('1' * 3_000_000)\n",
        "solutions/mle_large.py": "# judge: expect MLE\nx = b'x' * (48 << 20)\n",
        "solutions/tle_loop.py": "# judge: expect TLE\nwhile True: pass\n",
    }
    write(folder, files)
    status, first = judge_json(folder, *where)
    assert verdicts(first) == {name: name.partition("_")[0].upper() for name in verdicts(first)}
    assert (status, len(first["solutions"])) == (0, 10)
    write(folder, {"lib/add.h": "#define ADD(a, b) 0\n"})
    _, second = judge_json(folder, *where)
    assert verdicts(second) == verdicts(first) | {"ac_library.c": "WA"}
    for name in ("ac_by_full_path.c", "ac_module.py", "wa_long.py"):
        assert [result["cached"] for result in results_of(second, name)] == [True] * 3


@pytest.mark.long
def test_a_failure_is_replayed_where_it_ran_beside_an_unusable_file(folder, where, cluster):
    files = {"cases/a.yaml": "- {input: 1 2, output: 3}\n", "solutions/a.py": "print(0)\n"}
    done = judge(write(folder, files | {"solutions/b.py": "# judge: expcet WA\n"}), *where)
    replay = next(line for line in done.stdout.splitlines() if "replay:" in line)
    assert replay.endswith(cluster.address if cluster else "a/1")
    assert (done.returncode, "solutions/b.py:1:" in done.stdout) == (2, True)


@pytest.mark.long
def test_referees_run_there_too(folder, where):
    files = {
        "judge.yaml": "interactor: play.py\nvalidator: valid.py\n",
        "valid.py": "assert len(input().split()) == 2\n",
        "play.py": "import sys\nprint(open(sys.argv[1]).read(), flush=True)\n"
        "sys.exit(input() != '3')\n",
        "cases/a.yaml": "- {input: 1 2}\n",
        "solutions/right.py": SUM,
        "solutions/wrong.py": "input()\nprint(4)\n",
    }
    _, document = judge_json(write(folder, files), *where)
    assert verdicts(document) == {"right.py": "AC", "wrong.py": "WA"}


@pytest.mark.long
def test_cold_and_debug_apply(folder, where):
    require("gcc")
    files = {
        "solutions/start.py": "print(open('/proc/self/cmdline').read().count('launcher'))\n",
        "solutions/overflow.c": "volatile int n = 2147483647;\nint main() { n = n + 1; }\n",
    }
    write(folder, files | {"cases/a.yaml": "- {input: 1, output: 0}\n"})
    _, document = judge_json(folder, "--cold", "--debug", *where)
    assert verdicts(document) == {"start.py": "AC", "overflow.c": "RE"}
    _, document = judge_json(folder)
    assert verdicts(document) == {"start.py": "WA", "overflow.c": "WA"}


@pytest.mark.long
def test_the_sandbox_applies(folder, where, tmp_path):
    require("bwrap")
    secret = write(tmp_path, {"secret": "3"}) / "secret"
    files = {"solutions/peek.py": f"print(open({str(secret)!r}).read())\n", "solutions/sum.py": SUM}
    write(folder, files | {"cases/a.yaml": "- {input: 1 2, output: 3}\n"})
    assert verdicts(judge_json(folder, *where)[1]) == {"peek.py": "AC", "sum.py": "AC"}
    _, confined = judge_json(folder, "--sandbox", *where)
    assert verdicts(confined) == {"peek.py": "RE", "sum.py": "AC"}


@pytest.mark.long
def test_stress_finds_and_shrinks(folder, where):
    files = {"solutions/right.py": f"# judge: reference\n{SUM}", "solutions/wrong.py": WRONG_SUM}
    write(folder, files | {"judge.yaml": SPEC})
    unhurried = "--rounds", 2000, "--shrink-seconds", 200
    status, document = judge_json(folder, "stress", "--seed", 1, *unhurried, *where)
    (failure,) = document["failures"]
    assert (status, failure["solution"], failure["input"].split()) == (1, "wrong.py", ["7", "1"])
    assert (folder / failure["saved"]).exists()


@pytest.mark.long
def test_audit_finds_a_hole(folder, where):
    require("gcc")
    source = """\
// judge: reference
#include <stdio.h>
#include <add.h>
int main() { int a, b; scanf("%d %d", &a, &b); printf("%d", ADD(a * b + a)); }
"""
    files = {"solutions/a.c": source, "lib/add.h": "#define ADD(x) x\n"}
    files["judge.yaml"] = f"{SPEC}languages:\n  c: {{include: lib, flags: -O0, debug_flags: []}}\n"
    write(folder, files | {"cases/a.yaml": "- {input: 2 2, output: 6}\n"})
    status, document = judge_json(folder, "audit", "--seconds", 120, "--rounds", 20, *where)
    survivors = document["mutants"]["survivors"]
    assert status == 1
    assert any(mutant["line"] == 4 and mutant["counterexample"] for mutant in survivors), survivors
    assert document["unreached"]


@pytest.mark.long
def test_a_strategy_draws_there(folder, where):
    strategy = "from hypothesis import strategies\nstrategy = strategies.just('7 5')\n"
    write(folder, {"judge.yaml": SPEC, "generators/pair.strategy.py": strategy})
    assert judge(folder, "gen", "pair", *where).stdout.split() == ["7", "5"]


@pytest.mark.parametrize(("sent", "status"), [long(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_nothing_outlives_the_judge(folder, where, cluster, tmp_path, sent, status):
    note = f"open({str(tmp_path)!r} + '/' + str(os.getpid()), 'w')"
    cases = "".join(f"- {{input: {number}, output: 0}}\n" for number in range(50))
    files = {"solutions/a.py": f"import os, time\n{note}\ntime.sleep(200)\n", "cases/a.yaml": cases}
    with in_background(write(folder, files), "--time-limit", "100", *where) as (process, printed):
        wait_until(lambda: len(os.listdir(tmp_path)) == THREADS, 60)
        process.send_signal(sent)
        assert process.wait(30) == status
        assert printed() == "judge: interrupted\n" * (status == 130)
    wait_until(lambda: not any(is_running(int(pid)) for pid in os.listdir(tmp_path)))
    if cluster:
        wait_until(lambda: not any(worker.leftovers() for worker in cluster.workers))
    assert len(os.listdir(tmp_path)) == THREADS


@pytest.mark.long
def test_named_files_reach_the_solution(folder, where):
    solution = "print(sum(map(int, open('in').read().split())), file=open('out', 'w'))"
    files = {"judge.yaml": "files: {input: in, output: out}", "solutions/a.py": solution}
    write(folder, files | {"cases/1.in": "1 2\n", "cases/1.out": "3\n"})
    assert verdicts(judge_json(folder, *where)[1]) == {"a.py": "AC"}
