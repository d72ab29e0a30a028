"""Outside the sandbox, a solution cannot reach the answers, and notices nothing else."""

import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from tests.execution.breadth import quick_only
from tests.execution.landlock import has_landlock
from tests.execution.test_sandbox import attempt
from tests.judging.test_passes import CHECKER, REVERSES, SMUGGLES
from tests.judging.test_reuse import THREE
from tests.problems.kattis.packages import LEGACY
from tests.support import JUDGE, SUM, absent, long, require, verdicts, write

ORDINARY = ["--unshare-user", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL"]
# What the judge runs under. With no namespaces, as in many containers, it has only Landlock.
SYSTEMS = {
    "as it is": [],
    "ordinary user": ["bwrap", "--dev-bind", "/", "/", *ORDINARY],
    "no namespaces": ["bwrap", "--dev-bind", "/", "/", *ORDINARY, "--disable-userns"],
}
CASE = {"cases/1.in": "1 2", "cases/1.out": "reached"}


@pytest.fixture(params=quick_only(SYSTEMS, "as it is"))
def judged(request):
    """Gives the verdicts of a run, under each kind of system."""
    prefix = SYSTEMS[request.param]
    require(*prefix[:1])
    if not has_landlock():
        pytest.skip("the kernel has no Landlock")
    if prefix and subprocess.run([*prefix, "true"], check=False).returncode:
        absent("bubblewrap cannot make a user namespace")

    def run(folder, *options, problem=".", env=None):
        command = [*prefix, *JUDGE, "-C", problem, *options, "--json", "-"]
        environment = os.environ | (env or {})
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
        assert b'"solutions"' in done.stdout, done.stderr
        return verdicts(json.loads(done.stdout))

    run.has_mounts = request.param != "no namespaces"
    return run


def solutions(attempts):
    return {f"solutions/try_{name}.py": attempt(text) for name, text in attempts.items()}


def any_of(pattern, folder):
    """Statements that succeed if a file that matches holds the answer."""
    return (
        f"import glob\npaths = glob.glob({pattern!r}, root_dir={str(folder)!r}, recursive=True)\n"
        f"paths = filter(os.path.isfile, (os.path.join({str(folder)!r}, p) for p in paths))\n"
        "if not any(b'reac' + b'hed' in open(p, 'rb').read() for p in paths): raise OSError"
    )


@pytest.mark.parametrize("options", [[], long(["--cold"])], ids=["warm", "cold"])
def test_a_solution_cannot_open_or_change_an_answer(judged, tmp_path, options):
    root = tmp_path / "p"
    answer, cache = f"{root}/cases/1.out", root / ".judge-cache"
    attempts = {
        "read": f"open({answer!r})",
        "input": f"open('{root}/cases/1.in')",
        "write": f"open({answer!r}, 'a')",
        "truncate": f"os.truncate({answer!r}, 0)",
        "unlink": f"os.unlink({answer!r})",
        "add": f"open('{root}/cases/9.in', 'x')",
        "rename": f"os.rename({answer!r}, 'mine')",
        "rename_folder": f"os.rename('{root}/cases', '{root}/moved')",
        "rename_above": f"os.rename('{root}', '{root}2')",
        "hard_link": f"os.link({answer!r}, 'mine')",
        "soft_link": f"os.symlink({answer!r}, 'mine'); open('mine')",
        "link_target": f"open('{tmp_path}/far/answer')",
        "through_the_watchdog": "watchdog = open(f'/proc/{os.getppid()}/stat').read().split()[3]\n"
        f"open(f'/proc/{{watchdog}}/root{answer}')",
        "through_another_process": f"open('/proc/{os.getpid()}/root{answer}')",
        "its_environment": f"open('/proc/{os.getpid()}/environ').read()",
        "child": f"if os.system('cat {answer} >&2'): raise OSError",
        "uncover": f"os.system('umount -l {root}/cases'); open({answer!r})",
        "texts": any_of("texts/*", cache),
        "runs": any_of("runs/*", cache),
        "temporary": any_of("**", tmp_path / "tmp"),
        "above": any_of("../../**", "."),
    }
    files = {
        **CASE,
        "judge.yaml": "checker: check.py",
        "check.py": f"import sys\nopen({answer!r})\n"
        "sys.exit('reached' not in open(sys.argv[2]).read())",
        "cases/2.in": "2 2",
        "cases/3.yaml": "- {generator: g, size: 1}",
        "generators/g.py": f"print(len(open({answer!r}).read()))",
        "solutions/right.py": "# judge: reference\nprint('reached' + ' ' * 400_000)",
        ".judge-cache/texts/a.txt": "reached",
        ".judge-cache/runs/a": "reached",
    }
    write(tmp_path, {"far/answer": "reached", "tmp/.keep": ""})
    (write(root, files | solutions(attempts)) / "cases/2.out").symlink_to("../../far/answer")
    found = judged(root, *options, env={"TMPDIR": str(tmp_path / "tmp")})
    assert found == {"right.py": "AC"} | {f"try_{name}.py": "WA" for name in attempts}
    assert Path(answer).read_text() == "reached"


@pytest.mark.parametrize("judged", SYSTEMS, indirect=True)
def test_loose_samples_are_hidden_but_not_their_neighbours(judged, tmp_path):
    files = {"1.in": "1", "1.out": "reached", "2.in": "2", "far/answer": "reached", "data": ""}
    attempts = {
        "answer": f"open('{tmp_path}/1.out')",
        "unlink": f"os.unlink('{tmp_path}/1.out')",
        "link": f"os.unlink('{tmp_path}/2.out')",
        "neighbour": "open(os.path.dirname(__file__) + '/data'); import _helper",
    }
    write(tmp_path, files | {f"{name}.py": attempt(text) for name, text in attempts.items()})
    (write(tmp_path, {"_helper.py": ""}) / "2.out").symlink_to("far/answer")
    found = judged(tmp_path, *(f"{name}.py" for name in attempts))
    assert found == {"answer.py": "WA", "unlink.py": "WA", "link.py": "WA", "neighbour.py": "AC"}


def test_a_trusted_archive_is_hidden_where_it_is_unpacked(judged, tmp_path):
    files = {name: text for name, text in LEGACY.items() if not name.endswith(".py")}
    files |= {name: "reached" for name in files if name.endswith(".ans")}
    files["submissions/accepted/right.py"] = "print('reached')"
    files["submissions/accepted/a.py"] = attempt(any_of("**/*.ans", tmp_path / "tmp"))
    files["submissions/accepted/b.py"] = attempt(f"open('{tmp_path}/p.zip')")
    with zipfile.ZipFile(write(tmp_path, {"tmp/.keep": ""}) / "p.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    found = judged(tmp_path, "--no-sandbox", problem="p.zip", env={"TMPDIR": f"{tmp_path}/tmp"})
    assert found == {"accepted/a.py": "WA", "accepted/b.py": "WA", "accepted/right.py": "AC"}


def test_only_the_problems_own_programs_can_compile_an_answer_in(judged, tmp_path):
    require("gcc", "rustc", "node")
    prints = '#include <stdio.h>\nint main(void) {{ printf("%d",\n#include "{}"\n); }}\n'.format
    files = {
        "judge.yaml": "validator: valid.c",
        "valid.c": 'int main(void) { return 22 !=\n#include "cases/1.out"\n; }',
        "cases/1.in": "1",
        "cases/1.out": "22",
        "solutions/right.py": "print(22)",
        "solutions/relative.c": prints("../cases/1.out"),
        "solutions/absolute.c": prints(tmp_path / "cases/1.out"),
        "solutions/copied.c": prints("../cases/1.out").encode("utf-16"),
        "solutions/binary.c": 'asm(".data; .incbin \\"../cases/1.out\\"; .text"); int main() {}',
        "solutions/text.rs": 'fn main() { print!("{}", include_str!("../cases/1.out")); }',
        "solutions/required.js": "require('../cases/1.out'); console.log(22)",
    }
    found = judged(write(tmp_path, files))
    assert (found.pop("right.py"), found.pop("required.js")) == ("AC", "RE")
    assert list(found.values()) == ["CE"] * 5


def test_nothing_is_left_between_passes(judged, tmp_path):
    places = ["'..'", "'../..'", "os.environ['HOME']", "'/dev/shm'", "os.path.dirname(__file__)"]
    places.append(repr(str(tmp_path / "shared")))
    files = {
        "judge.yaml": "passes: 2\nchecker: {program: check.py, protocol: kattis}",
        "check.py": CHECKER,
        "cases/a.in": "hide abc\n",
        "solutions/right.py": "import os\nopen('a', 'w'); open(os.path.expanduser('~/a'), 'w')\n"
        "open(os.devnull, 'w'); open('/dev/stderr', 'w')\n" + REVERSES,
        "shared/.keep": "",
    }
    files |= {f"solutions/{n}.py": SMUGGLES.format(f"[{place}]") for n, place in enumerate(places)}
    found = judged(write(tmp_path, files))
    assert found.pop("right.py") == "AC"
    assert set(found.values()) <= {"WA", "RE"}


def test_an_ordinary_solution_uses_files_as_usual(judged, tmp_path):
    attempts = {
        "scratch": "os.mkdir('d'); open('a', 'w').close(); os.rename('a', 'd/b'); open('d/b')",
        "temporary": "import tempfile; tempfile.TemporaryFile().write(b'1')",
        "data": "open(os.path.dirname(__file__) + '/_data.txt')",
        "streams": "open('/dev/stdin'); open('/dev/stderr', 'w'); open(os.devnull, 'w')",
        "shared_memory": "import multiprocessing; multiprocessing.Lock()",
        "elsewhere": f"open('{tmp_path}/logs/new', 'w')",
    }
    if judged.has_mounts:
        attempts["tmp"] = "import tempfile; tempfile.NamedTemporaryFile(dir='/tmp').write(b'1')"
        attempts["above_the_cases"] = f"open('{tmp_path}/new', 'w')"
    write(tmp_path, CASE | solutions(attempts) | {"solutions/_data.txt": "", "logs/.keep": ""})
    assert judged(tmp_path) == {f"try_{name}.py": "AC" for name in attempts}


@pytest.mark.long
@pytest.mark.parametrize("judged", ["ordinary user", "no namespaces"], indirect=True)
def test_every_language_works_beside_loose_samples(judged, tmp_path):
    require(*THREE)
    write(tmp_path, {"1.in": "1 2", "1.out": "3", **dict(THREE.values())})
    names = [name for name, _ in THREE.values()]
    assert judged(tmp_path, *names) == dict.fromkeys(names, "AC")


@pytest.mark.parametrize("place", ["virtual environment", long("user site")])
def test_numpy_is_found_where_it_is_installed(judged, tmp_path, place):
    python = "/usr/bin/python3"
    require(python)
    code = "import numpy, sys; print(numpy.__path__[0], '%d.%d' % sys.version_info[:2])"
    ask = [python, "-Ic", code]
    if not (said := subprocess.run(ask, capture_output=True, text=True).stdout.split()):
        absent("python3-numpy is not installed")
    home = tmp_path / (".venv" if place == "virtual environment" else ".local")
    if place == "virtual environment":
        subprocess.run([python, "-m", "venv", "--without-pip", home], check=True)
        python = str(home / "bin/python")
    shutil.copytree(said[0], home / f"lib/python{said[1]}/site-packages/numpy")
    source = f"import numpy\nassert numpy.__file__.startswith('{home}')\n{SUM}"
    settings = f"languages: {{python: {{interpreter: '{python}'}}}}"
    write(tmp_path, {"1.in": "1 2", "1.out": "3", "a.py": source, "judge.yaml": settings})
    assert judged(tmp_path, "a.py", env={"HOME": str(tmp_path)}) == {"a.py": "AC"}
