"""A judge command on a terminal of 80 by 24, with a user who reads and types."""

import contextlib
import os
import pty
import re
import select
import subprocess
import termios

from tests.support import JUDGE, wait_until

CTRL_D = "\x04"


class Terminal(contextlib.AbstractContextManager):
    def __init__(self, folder, *args):
        self._ours, self.theirs = pty.openpty()
        termios.tcsetwinsize(self.theirs, (24, 80))
        env = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | {"TERM": "xterm"}
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self.theirs)
        self.process = subprocess.Popen([*JUDGE, *args], cwd=folder, env=env, **streams)
        self._shown = b""

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        assert "cpjudge/cli" not in self.text(), "a traceback of the judge's own"
        os.close(self._ours)
        os.close(self.theirs)

    def text(self):
        """All that was shown since the screen was last cleared, without colours or progress."""
        while select.select([self._ours], [], [], 0)[0]:
            self._shown += os.read(self._ours, 65536)
        text = self._shown.decode().rpartition("\x1b[2J")[2].replace("\r\n", "\n")
        return re.sub(r"\x1b\[\d*[mK]|[^\n]*\r", "", text)

    def screen(self):
        """The rows that are still in view above the cursor's."""
        lines = self.text().splitlines()
        return [line[at : at + 80] for line in lines for at in range(0, len(line) or 1, 80)][-23:]

    def answer(self, prompt, typed=""):
        wait_until(lambda: prompt in self.text())
        os.write(self._ours, typed.encode())

    def status(self):
        wait_until(lambda: self.text() is None or self.process.poll() is not None)
        return self.process.returncode
