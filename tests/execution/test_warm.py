"""A warm fork gives the same stdout and exit status as `python solution.py < input`."""

import contextlib
import os
import subprocess
import sys

import pytest

from cpjudge.blob import Blob
from cpjudge.execution.builds import Settings
from cpjudge.execution.executor import Executor
from cpjudge.execution.languages import built_in_languages
from cpjudge.execution.machine import Machine
from cpjudge.execution.sources import load_program
from cpjudge.model import Limits
from tests.support import write

INPUT = b"3\n1 2 3\nr\xc3\xa9st\n"
NOISY = "class Noisy:\n    def __del__(self): print('finalised')\n"
DEEPEST = (
    "def deepest(n):\n    try: return deepest(n + 1)\n    except RecursionError: return n\n"
    "print(deepest(0))\n"
)

FORKED = {
    "identity": "import sys\nprint(__name__, __file__, sys.argv, sys.orig_argv, sys.path)",
    "globals": "print(list(globals()), __doc__, __spec__, __package__, type(__builtins__))",
    "loader": "'''Doc.'''\nprint(type(__loader__), "
    "__loader__.path, __doc__, locals() is globals())",
    "annotations": "x: int = 1\nimport __main__\nprint(__main__.__annotations__, __main__.x)",
    "interpreter": "import sys\nprint(sys.executable, sys.prefix, sys.flags, sys.exc_info())",
    "streams": "import sys\nfor s in sys.stdin, sys.stdout, sys.stderr:\n"
    "    print(s.name, s.mode, s.encoding, s.errors, s.line_buffering, s.isatty(), s.seekable())",
    "open files": "import os\nprint(sorted(os.listdir('/dev/fd')), os.open(os.devnull, 0))",
    "signals": "import signal as s\nprint([s.getsignal(n) for n in (2, 13, 15, s.SIGCHLD)],"
    " s.set_wakeup_fd(-1), s.pthread_sigmask(s.SIG_BLOCK, []))",
    "no children": "import os\nos.wait()",
    "collector": "import gc\nprint(gc.isenabled(), gc.get_threshold())",
    "input": "print(input(), input('prompt'), input())\ninput()",
    "open(0)": "print(open(0).read())",
    "reader left open": "read = open(0).readline\nrows = (x for x in read())\nprint(next(rows))",
    "fstat": "import io, os\nprint(io.BytesIO(os.read(0, os.fstat(0).st_size)).readline())",
    "mmap": "import mmap\nprint(mmap.mmap(0, 0, access=mmap.ACCESS_READ).readline())",
    "seek": "import sys\nsys.stdin.read(); sys.stdin.seek(0); print(sys.stdin.buffer.read())",
    "fileinput": "import fileinput\nprint(list(fileinput.input()))",
    "mixed writes": "import os, sys\nprint(1); os.write(1, b'2'); sys.stdout.buffer.write(b'3')",
    "unflushed open(1)": "out = open(1, 'w')\nout.write('late')",
    "unflushed in a cycle": "out = open(1, 'w')\ndef f(): out.write('late')\nf()",
    "unflushed in builtins": "import builtins\nbuiltins.out = open(1, 'wb'); out.write(b'late')",
    "rewrapped stdout": "import io, sys\n"
    "sys.stdout = io.TextIOWrapper(sys.stdout.detach()); print(1)",
    "own stdout class": "import io, os, sys\nclass Fast(io.IOBase):\n    text = ''\n"
    "    def write(self, s): self.text += s\n"
    "    def flush(self): os.write(1, self.text.encode()); self.text = ''\n"
    "sys.stdout = Fast(); print('kept')",
    "buffer written at exit": "import atexit, io, sys\nsys.stdout = kept = io.StringIO()\n"
    "atexit.register(lambda: sys.__stdout__.write(kept.getvalue())); print(5)",
    "closed stdout": "import sys\nprint(1); sys.stdout.close()",
    "closed descriptor": "import os\nprint(1); os.close(1)",
    "no stdout": "import sys\nprint(1); sys.stdout = None",
    "atexit": "import atexit\natexit.register(print, 1); atexit.register(print, 2); exit(3)",
    "finaliser": NOISY + "kept = Noisy()",
    "finaliser in a cycle": NOISY + "a = Noisy(); a.me = a; del a",
    "finaliser with no fields": "class A:\n    __slots__ = ()\n"
    "    def __del__(s): print(1)\na = A()",
    "suspended generator": "def g():\n    try: yield\n    finally: print('closed')\n"
    "x = g(); next(x)",
    "unjoined thread": "import threading, time\n"
    "threading.Thread(target=lambda: (time.sleep(0.05), print('late'))).start()",
    "daemon thread": "import threading, time\n"
    "threading.Thread(target=time.sleep, args=[60], daemon=True).start(); print(1)",
    "thread fails": "import threading\nthreading.Thread(target=lambda: 1 / 0).start()",
    "thread exits": "import sys, threading\nthreading.Thread(target=sys.exit, args=[4]).start()",
    "main thread": "import threading as t\nm = t.current_thread()\n"
    "print(m.name, m is t.main_thread(), t.active_count(), m.native_id == t.get_native_id())",
    "executor": "from concurrent.futures import ThreadPoolExecutor as E\nE().submit(print, 1)",
    "pool": "import multiprocessing as m\ndef f(x): return x * x\nif __name__ == '__main__':\n"
    "    for how in 'fork', 'spawn':\n"
    "        with m.get_context(how).Pool(1) as p: print(p.map(f, [2, 3]), flush=True)",
    "fork": "import os\nif os.fork(): os.wait(); print('parent')\nelse: print('child')",
    "pickle": "import pickle\nclass A: pass\nprint(type(pickle.loads(pickle.dumps(A()))))",
    "dataclass": "from dataclasses import dataclass\n@dataclass\nclass A: x: 'int'\nprint(A(1))",
    "raised stack": "import resource as r\n"
    "r.setrlimit(r.RLIMIT_STACK, (1 << 27, 1 << 27)); print(1)",
    "seeded random": "import random\nrandom.seed(5); print(random.random())",
    "decimal": "from decimal import *\ngetcontext().prec = 5; print(Decimal(1) / 3)",
    "unreached import": "import collections\nif 0:\n    import typing\nprint(collections.abc)",
    "long integer": "print(10 ** 5000)",
    "assert": "assert not __debug__",
    "exit": "print(1); exit()",
    "exit 300": "raise SystemExit(300)",
    "exit -1": "import sys\nsys.exit(-1)",
    "exit true": "import sys\nsys.exit(True)",
    "exit text": "import sys\nprint(1); sys.exit('why')",
    "hard exit": "import os\nprint('lost'); os._exit(0)",
    "interrupt": "print(1); raise KeyboardInterrupt",
    "alarm": "import signal, time\nsignal.setitimer(0, 0.01); time.sleep(1)",
    "excepthook": "import sys, traceback as t\n"
    "sys.excepthook = lambda k, e, tb: print(len(t.extract_tb(tb)))\n1 / 0",
    "handled traceback": "import traceback\ntry: 1 / 0\n"
    "except Exception: print(traceback.format_exc())",
    "local module": "import _helper\nprint(_helper.__file__)",
    "encoding line": "# coding: latin-1\nprint('é')",
    "byte order mark": "\ufeffprint(1)\r\nprint(2)\r\n",
    "judge's own name": "import launcher",
}
# These could tell, so they get a real interpreter.
REAL = {
    "frames": "import sys\nprint(sys._getframe().f_back)",
    "stack": "import traceback\nprint(len(traceback.extract_stack()))",
    "modules": "import sys\nprint(sorted(sys.modules))",
    "weak callback": "import weakref\nclass A: pass\na = A(); weakref.finalize(a, print, 1)",
    "C buffers": "import ctypes\nctypes.CDLL(None).printf(b'late')",
}


@pytest.fixture(scope="module")
def executor():
    with contextlib.closing(Machine(Settings())) as machine:
        yield Executor(machine)


def run_judged(executor, path):
    program = load_program(path, built_in_languages(sys.executable))
    assert executor.build(program).state == "ready"
    return executor.run(executor.plan(program, Limits(time_s=20, memory_mib=512)), Blob(INPUT))


def run_really(path):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTHON")}
    environment |= {"LC_ALL": "C.UTF-8", "PYTHONDONTWRITEBYTECODE": "1"}
    given, printed = path.with_name("input"), path.with_name("output")
    given.write_bytes(INPUT)
    with open(given) as stdin, open(printed, "w") as stdout:
        done = subprocess.run(
            [sys.executable, path],
            stdin=stdin,
            stdout=stdout,
            stderr=subprocess.PIPE,
            env=environment,
        )
    return done.returncode, printed.read_bytes(), done.stderr


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    source = "print(open('/proc/self/cmdline').read())"
    return write(tmp_path_factory.mktemp("probe"), {"probe.py": source}) / "probe.py"


def is_forked(executor, path, probe):
    """A fork still has the launcher's command line."""
    program = load_program(path, built_in_languages(sys.executable))
    wants_fork = executor.build(program).preload is not None
    return wants_fork and b"start.py" in run_judged(executor, probe).stdout.read()


@pytest.mark.parametrize("name", FORKED | REAL)
def test_same_as_a_real_interpreter(executor, probe, tmp_path, name):
    path = write(tmp_path, {"a.py": (FORKED | REAL)[name] + "\n", "_helper.py": ""}) / "a.py"
    status, stdout, stderr = run_really(path)
    for _ in range(2):
        run = run_judged(executor, path)
        assert (run.status, run.stdout.read()) == (status, stdout), run.stderr
    assert b"launcher/" not in run.stderr
    assert bool(run.stderr) == bool(stderr)
    assert is_forked(executor, path, probe) == (name in FORKED)


@pytest.mark.parametrize("start", ["", "import sys\nsys.setrecursionlimit(54321)\n"])
def test_the_launcher_takes_one_level_of_recursion(executor, tmp_path, start):
    path = write(tmp_path, {"a.py": start + DEEPEST}) / "a.py"
    assert int(run_judged(executor, path).stdout.read()) == int(run_really(path)[1]) - 1


@pytest.mark.parametrize("source", ["def f():\n    return 1 / 0\nf()\n", "print(len('') is 0)\n"])
def test_a_traceback_or_warning_is_the_interpreters_own(executor, tmp_path, source):
    path = write(tmp_path, {"a.py": source}) / "a.py"
    assert run_judged(executor, path).stderr == run_really(path)[2] != b""


@pytest.mark.parametrize("shadow", ["bisect", "resource", "launcher", "random"])
def test_a_folders_own_module_shadows_another_as_it_really_would(executor, tmp_path, shadow):
    files = {"main.py": f"import random, {shadow}\n", f"{shadow}.py": "print('mine'); bisect = 0\n"}
    judged = run_judged(executor, write(tmp_path, files))
    assert judged.stdout.read() == run_really(tmp_path / "main.py")[1] == b"mine\n"


def test_a_single_file_is_not_shadowed_by_its_rivals_or_itself(executor, tmp_path):
    source = "import bisect, random, _mine\nprint(bisect.bisect([1], 2), random.randint(1, 1))"
    write(tmp_path, {"a.py": source, "bisect.py": source, "_mine.py": ""})
    for name in ("a.py", "bisect.py"):
        assert run_judged(executor, tmp_path / name).stdout.read() == b"1 1\n"


def test_a_comment_in_an_old_code_page_fares_as_it_really_would(executor, tmp_path):
    path = write(tmp_path, {"a.py": b"# \xef\xf0\nprint(3)\n"}) / "a.py"
    program = load_program(path, built_in_languages(sys.executable))
    passes = executor.build(program).state == "ready" and run_judged(executor, path).status == 0
    assert passes == (run_really(path)[0] == 0)


@pytest.mark.parametrize("source", ["import random\nprint(random.random())", "print(hash('a'))"])
def test_chance_differs_from_run_to_run(executor, tmp_path, source):
    path = write(tmp_path, {"a.py": source}) / "a.py"
    assert len({run_judged(executor, path).stdout for _ in range(4)}) == 4


def test_nothing_survives_from_one_run_to_the_next(executor, tmp_path):
    source = (
        "import builtins, math, os\n"
        "print(hasattr(builtins, 'mark'), math.pi, os.listdir(), os.environ.get('MARK'))\n"
        "builtins.mark = math.pi = 3; os.environ['MARK'] = '1'; open('left', 'w').close()\n"
    )
    path = write(tmp_path, {"a.py": source}) / "a.py"
    outputs = {run_judged(executor, path).stdout.read() for _ in range(3)}
    assert outputs == {b"False 3.141592653589793 [] None\n"}
