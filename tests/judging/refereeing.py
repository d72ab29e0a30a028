"""Running checkers, validators and interactors that are given as text."""

import contextlib
import sys

from cpjudge.execution.builds import Settings
from cpjudge.execution.languages import built_in_languages
from cpjudge.execution.sources import load_program
from cpjudge.judging.runner import LocalRunner
from cpjudge.model import Referee, digest_of
from tests.support import write

PROTOCOLS = ["testlib", "kattis"]


class SharedWorker(contextlib.AbstractContextManager):
    """One worker, whose launchers and builds serve a whole test module."""

    def __init__(self, folder, runner=None):
        self._folder = folder
        self._runner = runner or LocalRunner(Settings(), slots=1)

    def __exit__(self, *_):
        self._runner.close()

    def program(self, text, name="main.py"):
        folder = write(self._folder / digest_of(text), {name: text})
        return load_program(folder / name, built_in_languages(sys.executable))

    def referee(self, text, protocol="testlib", name="referee.py", args=()):
        return Referee(self.program(text, name), protocol, args)

    def call(self, task, *arguments):
        return self._runner.submit(task, *arguments).result()
