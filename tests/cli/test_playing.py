"""`--input -` on a terminal."""

import select
import signal
import time

import pytest

from tests.cli.terminal import CTRL_D, Terminal
from tests.support import SUM, require, write

ASKS = "for n in (1, 2):\n    print('?', n, flush=True)\n    print('heard', input())\n"


@pytest.mark.parametrize("flags", [[], ["--cold"], ["--sandbox"]])
def test_a_person_answers_each_query_in_their_own_time(tmp_path, flags):
    if "--sandbox" in flags:
        require("bwrap")
    write(tmp_path, {"judge.yaml": "interactor: i.py\n", "i.py": "", "solutions/a.py": ASKS})
    with Terminal(tmp_path, "--input", "-", "--time-limit", "0.3", *flags) as terminal:
        terminal.answer("? 1")
        time.sleep(0 if flags else 1.6)  # Longer than a solution may otherwise be idle.
        terminal.answer("? 1", "low\n")
        terminal.answer("heard low\n? 2", "high\n")
        assert terminal.status() == 0
        assert "heard high\n" in terminal.text()


@pytest.mark.parametrize(
    ("source", "typed", "status", "shown"),
    [
        ("import sys; print(len(sys.stdin.read()), end='\\x1b')", "ab\n" + CTRL_D, 0, "3\\x1b\n"),
        ("import os; print(os.fstat(0).st_size * 11)", "ab\n" + CTRL_D, 0, "33\n"),
        ("1 / int(input())", "0\n", 1, "ZeroDivisionError"),
        ("while True: pass", "", 1, "TLE"),
        ("while True: print('x' * 9999)", "", 1, "OLE"),
    ],
)
def test_how_a_game_ends(tmp_path, source, typed, status, shown):
    write(tmp_path, {"a.py": source, "judge.yaml": "limits: {time: 0.3, output: 0.01}"})
    with Terminal(tmp_path, "a.py", "--input", "-") as terminal:
        terminal.answer("Ctrl-D", typed)
        assert terminal.status() == status
        assert shown in terminal.text()


def test_what_was_never_read_does_not_reach_the_shell(tmp_path):
    with Terminal(
        write(tmp_path, {"a.py": "print(", "judge.yaml": ""}), "a.py", "--input", "-"
    ) as t:
        t.answer("", "1 2\n")
        assert (t.status(), "CE" in t.text()) == (1, True)
        assert not select.select([t.theirs], [], [], 0)[0]


def test_ctrl_c_ends_the_game(tmp_path):
    with Terminal(write(tmp_path, {"solutions/a.py": ASKS}), "--input", "-") as terminal:
        terminal.answer("? 1")
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.status() == 130


def test_several_solutions_all_get_the_typed_input(tmp_path):
    write(tmp_path, {"solutions/a.py": SUM, "solutions/b.py": SUM})
    with Terminal(tmp_path, "--input", "-") as terminal:
        terminal.answer("Type the input", "40 2\n" + CTRL_D)
        assert (terminal.status(), terminal.text().count("    42\n")) == (0, 2)
