"""However a problem is edited, a run with the cache equals a run with an empty one."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

import cpjudge
from tests.support import long, require, write

C_MAIN = '#include <stdio.h>\nint main(void) { int a; scanf("%d", &a); printf("%d\\n", a + X); }\n'
PRINT = "\nprint(int(input()) + X)\n"
PADDING = "\n" * 9000  # A file this large is read when it is needed, not when it is loaded.

# Every solution prints its input plus X. Each `@` is 0 at first, which is right, and an edit flips
# it. Failures are not kept, so each cause has a solution of its own that passes until it is edited.
EDITABLE = {
    "solutions/source.py": "X = @" + PRINT,
    "solutions/_lib/dsu.py": "X = @\n",
    "lib/header.h": "#define X @\n",
    "data/first.txt": "@",
    "data/second.txt": "@",
    "data/generator.txt": "@",
    "data/checker.txt": "@",
    "cases/typed.in": "@" + PADDING,
    "cases/typed.out": "@" + PADDING,
    "check.py": "import sys\n_, _, got, want = sys.argv\n"
    "slack = int(open('ROOT/data/checker.txt').read()) - @\n"
    "sys.exit(int(open(got).read()) + slack != int(open(want).read()))\n",
}
FIXED = {
    "solutions/module.py": "from _lib import (  # O(1)\n  dsu)\nX = dsu.X" + PRINT,
    "solutions/optional.py": "import os\nX = os.path.exists('ROOT/data/extra')" + PRINT,
    "solutions/variable.py": "import os\nX = int(os.getenv('EXTRA', 0))" + PRINT,
    "solutions/linked.py": "X = int(open('ROOT/data/link').read())" + PRINT,
    "solutions/listing.py": "import os\nX = len(os.listdir('ROOT/data/folder')) - 1" + PRINT,
    "solutions/hungry.py": "X = 0 * len(b'x' * (40 << 20))" + PRINT,
    "solutions/header.c": "#define NAME <header.h>\n#include NAME\n" + C_MAIN,
    "solutions/flag.c": "#define X FLAG\n" + C_MAIN,
    "generators/g.py": "print(open('ROOT/data/generator.txt').read())\n",
    "cases/made.yaml": "- {generator: g, size: 1, output: 0}\n",
    "data/folder/kept": "",
}
CLOSED = {"source.py", "module.py", "hungry.py", "header.c", "flag.c"}
APPEARING = {
    "data/extra": "",
    "nearer/header.h": "#define X 1\n",
    "data/folder/new": "",
}
SETTINGS = """
checker: check.py
environment: [EXTRA]
limits: {{time: 10, memory: {memory}}}
languages:
  c:
    build: gcc -DFLAG={flag} -I../nearer -I../lib -MD -MF {{depfile}} -o {{binary}} {{source}}
"""
EDITS = [*EDITABLE, *APPEARING, "link", "variable", "flag", "limit"]


class EditedProblem(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.root = self.folder / "problem"
        self.patch = pytest.MonkeyPatch()
        self.flipped = set()
        write(self.root, {name: self.filled(text) for name, text in FIXED.items()})
        for name in EDITS:
            self.apply(name, 0)

    def teardown(self):
        self.patch.undo()
        shutil.rmtree(self.folder)

    def filled(self, text, value=0):
        return text.replace("ROOT", str(self.root)).replace("@", str(value))

    def apply(self, name, value):
        path = self.root / name
        if name in EDITABLE:
            write(self.root, {name: self.filled(EDITABLE[name], value)})
            os.utime(path, (1e9, 1e9))  # Neither its size nor its time gives the edit away.
        elif name in APPEARING and value:
            write(self.root, {name: APPEARING[name]})
        elif name in APPEARING:
            path.unlink(missing_ok=True)
        elif name == "link":
            (self.root / "data/link").unlink(missing_ok=True)
            (self.root / "data/link").symlink_to(["first.txt", "second.txt"][value])
        elif name == "variable":
            self.patch.setenv("EXTRA", str(value))
        else:
            memory, flag = (30 if "limit" in self.flipped else 200), int("flag" in self.flipped)
            write(self.root, {"judge.yaml": SETTINGS.format(memory=memory, flag=flag)})

    def results(self, cache):
        self.patch.setenv("CPJUDGE_CACHE", str(cache))
        outcome = cpjudge.judge(cpjudge.load_problem(self.root), jobs=1)
        return {(s.name, r.case): r for s in outcome.solutions for r in s.results}

    @rule(names=st.sets(st.sampled_from(EDITS), min_size=1, max_size=3))
    def edit(self, names):
        for name in sorted(names):
            self.flipped ^= {name}
            self.apply(name, int(name in self.flipped))

    @rule(name=st.sampled_from(EDITS))
    def undo_all_and_edit(self, name):
        self.edit(self.flipped ^ {name})

    @invariant()
    def the_cache_changes_no_verdict(self):
        cached = self.results(self.folder / "cache")
        fresh = self.results(tempfile.mkdtemp(dir=self.folder))
        assert not any(result.cached for result in fresh.values())
        assert {key: r.verdict for key, r in cached.items()} == {
            key: r.verdict for key, r in fresh.items()
        }


@pytest.mark.long
def test_a_cached_run_equals_a_fresh_one():
    require("gcc")
    chosen = settings(max_examples=15, stateful_step_count=12)
    run_state_machine_as_test(EditedProblem, settings=chosen)


@pytest.mark.parametrize("edits", [["nearer/header.h"], long(EDITS)])
def test_each_edit_overturns_a_cached_pass(edits):
    """Without this, a cache that keeps nothing, or an edit that does nothing, would pass above."""
    require("gcc")
    problem = EditedProblem()
    cache = problem.folder / "cache"
    try:
        problem.results(cache)
        for (name, _), result in problem.results(cache).items():
            assert (result.verdict, result.cached) == ("AC", name in CLOSED), name
        for name in edits:
            pair = {"link", "data/second.txt"}  # Neither matters without the other.
            problem.edit(pair if name in pair else {name})
            assert any(r.verdict != "AC" for r in problem.results(cache).values()), name
            problem.edit(set(problem.flipped))
            assert all(r.verdict == "AC" for r in problem.results(cache).values()), name
    finally:
        problem.teardown()
