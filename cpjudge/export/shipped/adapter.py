"""Runs testlib, CMS and Kattis programs as one Kattis validator. Made by cpjudge.

Usage: adapter.py [VARIANT] < INPUT, or adapter.py INPUT ANSWER FEEDBACK [VARIANT] < OUTPUT

adapter.json says, for each variant, which programs to run and what a case is worth. This exits
with 42 to accept, 43 to reject, and 1 if one of those programs fails. It needs Python 3.8.
"""

from __future__ import annotations

import contextlib
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from cpjudge.judging import testlib

HERE = Path(__file__).resolve().parent
# A score within this fraction of the full one counts as full.
ROUNDING = 1e-9
TRACEBACK = b"Traceback (most recent call last):\n"


class Failure(Exception):
    """One of the problem's own programs is at fault."""


class Decision(NamedTuple):
    is_accepted: bool
    share: float  # Of what the case is worth.
    points: float | None = None  # If given, this counts in place of the share.


ACCEPTED, REJECTED = Decision(True, 1), Decision(False, 0)


def run(referee: dict[str, Any], arguments: list[Any], **streams: Any) -> Any:
    """Run a checker, interactor or validator. Returns its `status`, `stdout` and `stderr`."""
    command = [word.replace("{here}", str(HERE)) for word in referee["command"]]
    done = subprocess.run(
        [*command, *map(str, arguments), *referee["args"]],
        stderr=subprocess.PIPE,
        env={**os.environ, "PYTHONHASHSEED": "0"},
        cwd=HERE if referee["opens_files"] else None,
        restore_signals=False,  # SIGPIPE stays ignored, so a solution cannot kill its interactor.
        check=False,
        **streams,
    )
    return SimpleNamespace(status=done.returncode, stdout=done.stdout, stderr=done.stderr)


def validate_input(validator: dict[str, Any] | None) -> bool:
    """Whether the input on stdin is valid. None is for a variant that has no such validator."""
    if validator is None:
        return True
    done = run(validator, [])
    sys.stderr.buffer.write(done.stderr)
    return bool(done.status == (42 if validator["protocol"] == "kattis" else 0))


def out_of(number: float, most: float) -> Decision:
    """The decision for a score of `number` out of `most`. Only a full score is accepted."""
    if not 0 <= number <= most * (1 + ROUNDING):
        raise Failure(f"the score {number} is not from 0 to {most}")
    return ACCEPTED if number >= most * (1 - ROUNDING) else Decision(False, number / most)


def printed_points(done: Any) -> float | None:
    """The number that a testlib program gave to `quitp`, if it called that."""
    score = testlib.printed_score(done) if testlib.gave_score(done) else None
    number, is_percentage = score or (None, False)
    return None if number is None or is_percentage else float(number)


def ended_at_an_assertion(done: Any) -> bool:
    """Whether the last Python traceback in the program's stderr is that of an AssertionError."""
    _, is_traceback, last = testlib.without_message(done).rpartition(TRACEBACK)
    # A traceback's frames are indented, and the exception's name follows them.
    found = is_traceback and re.match(rb"(?: .*\n)+AssertionError\b", last)
    return bool(found) and done.status in (0, 1)


def accepts(checker: dict[str, Any], done: Any) -> bool:
    """Whether the checker's finished run gave the output any credit."""
    if checker["protocol"] == "cms":
        return done.status == 0 and float(done.stdout.partition(b"\n")[0]) > 0
    if checker["protocol"] == "kattis":
        return bool(done.status == 42)
    return done.status == 0 or bool(printed_points(done))


class Judging:
    """One pass of one case."""

    def __init__(self, rules: dict[str, Any], paths: list[str], scratch: Path) -> None:
        self.rules = rules  # One variant in adapter.json.
        self.input, self.answer, self.feedback = (Path(path).absolute() for path in paths)
        self.output = scratch / "output"  # The solution's, or what a testlib interactor writes.
        self.output.touch()

    def decide(self) -> Decision | None:
        """The decision on the output; None if there is to be another pass."""
        rules, interactor = self.rules, self.rules["interactor"]
        if rules["fixed_passes"] > 1:
            return self.in_fixed_passes()
        if interactor is None:
            self.read_output()
            return self.check(self.input)
        return self.then_checked(self.interact(), self.input)

    def in_fixed_passes(self) -> Decision | None:
        """Judge the pass that is due. The count and the first input wait in the feedback folder."""
        count, first = self.feedback / "passes", self.feedback / "first.in"
        number = int(count.read_text()) + 1 if count.exists() else 1
        count.write_text(str(number))
        if number == 1:
            shutil.copyfile(self.input, first)
        is_plain = number in self.rules["plain_passes"]  # It has no interactor.
        decision = self.feed() if is_plain else self.interact()
        if number == self.rules["fixed_passes"]:
            return self.check(first) if is_plain else self.then_checked(decision, first)
        if not decision.is_accepted:
            return REJECTED
        # This file asks the judge for another pass, and is that pass's input.
        shutil.copyfile(self.output, self.feedback / "nextpass.in")
        return None

    def read_output(self) -> None:
        with open(self.output, "wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)

    def feed(self) -> Decision:
        """A pass with no dialogue, in a problem that has one in another pass."""

        def send() -> None:
            with contextlib.suppress(BrokenPipeError), open(1, "wb") as pipe:  # noqa: SIM117
                with open(self.input, "rb") as file:
                    shutil.copyfileobj(file, pipe)

        # A thread sends the input, since the solution may print before it has read it all.
        threading.Thread(target=send, daemon=True).start()
        self.read_output()
        return ACCEPTED

    def interact(self) -> Decision:
        """Run the interactor. Our stdin and stdout are joined to the solution."""
        interactor = self.rules["interactor"]
        if interactor["protocol"] == "cms":
            # A CMS one reads the input on stdin, and opens the solution's pipes by name.
            pipes = os.dup(0), os.dup(1)
            with open(self.input, "rb") as given:
                names = [f"/dev/fd/{pipe}" for pipe in pipes]
                done = run(interactor, names, stdin=given, stdout=subprocess.PIPE, pass_fds=pipes)
        elif interactor["protocol"] == "kattis":
            done = run(interactor, [self.input, self.answer, f"{self.feedback}/"])
        else:
            done = run(interactor, [self.input, self.output, self.answer])
        return self.decision_of(interactor, done)

    def then_checked(self, decision: Decision, given: Path) -> Decision:
        """The worse of the interactor's decision and the checker's."""
        if not decision.share or self.rules["checker"] is None:
            return decision
        # A comparison needs an answer, and is not for an interactor that decides alone.
        is_written = self.output.stat().st_size or self.rules["interactor_writes"]
        if self.rules["compares"] and not (is_written and self.answer.stat().st_size):
            return decision
        checked = self.check(given)
        return checked if decision.is_accepted or checked.share < decision.share else decision

    def check(self, given: Path) -> Decision:
        """The checker's decision. A failed `assert` is a rejection if the answer itself passes."""
        checker = self.rules["checker"]
        done = self.ask_checker(given, self.output, self.feedback)
        if ended_at_an_assertion(done):
            self.tell(done.stderr)
            own = self.ask_of_the_answer(given)
            if ended_at_an_assertion(own) or not accepts(checker, own):
                raise Failure(f"{checker['name']} does not accept the answer itself")
            return REJECTED
        points = printed_points(done)
        if points is None or (checker["protocol"], checker["scores"]) != ("testlib", "optional"):
            return self.decision_of(checker, done)
        # Polygon's points are full if they are the test's own, or reach what the answer gets.
        self.tell(done.stderr)
        full, worth = printed_points(self.ask_of_the_answer(given)), checker["out_of"]
        # `worth` is 0 if the package does not say what the test is worth.
        if worth and (full is None or math.isclose(points, worth)):
            full = worth
        decision = REJECTED if full is None else out_of(min(points, full), full)
        return decision._replace(points=points)

    def ask_checker(self, given: Path, output: Path, feedback: Path) -> Any:
        checker = self.rules["checker"]
        arguments: dict[str, list[Any]] = {
            "testlib": [given, output, self.answer],
            "cms": [given, self.answer, output],
            "kattis": [given, self.answer, f"{feedback}/"],
        }
        with open(output, "rb") as stdin:
            return run(checker, arguments[checker["protocol"]], stdin=stdin, stdout=subprocess.PIPE)

    def ask_of_the_answer(self, given: Path) -> Any:
        """Have the answer checked as an output, with a copy of the feedback folder."""
        copy = shutil.copytree(self.feedback, self.output.with_name("feedback"))
        return self.ask_checker(given, self.answer, copy)

    def decision_of(self, referee: dict[str, Any], done: Any) -> Decision:
        """What a finished run means by its protocol. Raises Failure if it decided nothing."""
        status, protocol = done.status, referee["protocol"]
        self.tell(done.stderr)
        # An uncaught exception exits with 1, as a rejection does.
        stderr = testlib.without_message(done).decode(errors="replace")
        has_crashed = any(re.search(sign, stderr, re.MULTILINE) for sign in referee["uncaught"])
        if protocol == "kattis" and status in (42, 43):
            return self.by_score_files(referee) if status == 42 else REJECTED
        if protocol == "cms" and status == 0 and not has_crashed:
            return out_of(float(done.stdout.partition(b"\n")[0]), referee["out_of"])
        if protocol == "testlib" and not has_crashed:
            if testlib.gave_score(done):
                if not (score := testlib.printed_score(done)):
                    raise Failure(f"{referee['name']} gave a score that cannot be read")
                number, is_percentage = score
                return out_of(float(number), 100 if is_percentage else referee["out_of"])
            # 0 is testlib's ok, and the others are its kinds of wrong output.
            if status in (0, 1, 2, 4, 8):
                return REJECTED if status else ACCEPTED
        raise Failure(f"{referee['name']} failed, with the exit status {status}")

    def by_score_files(self, referee: dict[str, Any]) -> Decision:
        """The decision of a Kattis program that accepted, by any score file that it wrote."""
        decision = ACCEPTED
        for name, most in (("score.txt", referee["out_of"]), ("score_multiplier.txt", 1)):
            if not (file := self.feedback / name).exists():
                continue
            if referee["scores"] == "share":
                decision = out_of(float(file.read_text()), most)
            elif referee["scores"] != "ignored":
                number = float(file.read_text())
                decision = (
                    Decision(True, 1, number) if name == "score.txt" else Decision(True, number)
                )
            file.unlink()  # The judge must see only the score that `validate_output` writes.
        return decision

    def tell(self, message: bytes) -> None:
        with open(self.feedback / "judgemessage.txt", "a", encoding="utf-8") as file:
            file.write(message.decode(errors="replace"))


def validate_output(rules: dict[str, Any], paths: list[str]) -> bool:
    """Whether the format is to accept the output. If the case has points, write score.txt."""
    with tempfile.TemporaryDirectory() as scratch:
        judging = Judging(rules, paths, Path(scratch))
        try:
            decision = judging.decide()
        except (Failure, ValueError) as failure:
            judging.tell(f"{failure}\n".encode())
            sys.exit(str(failure))
    if decision is None or (judging.feedback / "nextpass.in").exists():
        return True  # Another pass follows.
    if rules["worth"] is None:  # The package takes no scores from its validator.
        return decision.is_accepted
    if rules["needs_full_score"]:
        decision = ACCEPTED if decision.is_accepted else REJECTED
    if not (decision.is_accepted or decision.share):
        return False
    points = decision.share * rules["worth"] if decision.points is None else decision.points
    (judging.feedback / "score.txt").write_text(f"{points!r}\n")
    return True


def main(arguments: list[str]) -> int:
    settings = json.loads((HERE / "adapter.json").read_text(encoding="utf-8"))
    variants, is_for_input = settings["variants"], settings["validates"] == "input"
    named = arguments if is_for_input else arguments[3:]  # VARIANT, if it is given.
    variant = variants[named[0]] if named else next(iter(variants.values()))
    is_valid = validate_input(variant) if is_for_input else validate_output(variant, arguments[:3])
    return 42 if is_valid else 43


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
