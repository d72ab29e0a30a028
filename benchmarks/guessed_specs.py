"""How often a spec inferred from the statement and the samples draws only valid inputs.

    python benchmarks/guessed_specs.py [-v] CONTEST...

Each CONTEST is a folder of Kattis packages. For each package, the spec is inferred from its
statement and data/sample, and its draws go to the package's own input validators. Those written in
Checktestdata need `pyctd` on the PATH (pip install checktestdata). A package counts only if it has
samples, and a validator that runs here and accepts them.
"""

from __future__ import annotations

import argparse
import contextlib
import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import cpjudge
from cpjudge.blob import Blob
from cpjudge.errors import JudgeError, Warnings
from cpjudge.input_spec import NoGuess, Spec, draw_input, guess_spec, size_range
from cpjudge.judging.cache import Cache
from cpjudge.judging.runner import LocalRunner
from cpjudge.problems.statements import statement_of
from cpjudge.search.context import Context, Progress, settings_for
from cpjudge.search.inputs import InputRequest, InputRules, make_valid_case


def draws(spec: Spec, count: int) -> Iterator[Blob]:
    """Half at the three least sizes, where rules are broken most, and half at any size."""
    low, high = size_range(spec) or (0, 0)
    for seed in range(count):
        size = None if seed % 2 else min(high, low + seed // 2 % 3)
        yield Blob(draw_input(spec, seed, size, "varied"))


class Validators:
    def __init__(self, package: Path, stack: contextlib.ExitStack) -> None:
        self.problem = cpjudge.load_problem(package)
        self.samples = [case for case in self.problem.cases if case.name.startswith("sample/")]
        settings = settings_for(self.problem)
        runner = stack.enter_context(contextlib.closing(LocalRunner(settings, None)))
        self.context = Context(self.problem, runner, Cache(settings.cache, True), Progress())
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.scripts = []
        for script in package.glob("input_*validators/*.ctd") if shutil.which("pyctd") else ():
            self.scripts.append(scratch / f"{script.stem}-validator.py")
            subprocess.run(["pyctd", script, "--convert", self.scripts[-1]], check=True)

    def objections(self, inputs: list[Blob]) -> list[str]:
        """One for each input that a validator refuses."""
        requests = [InputRequest(case=self.samples[0]._replace(input=data)) for data in inputs]
        self.context.build(validator.program for validator in self.samples[0].validators)
        rules = InputRules.of(self.problem)
        made = self.context.map("validating", make_valid_case, requests, rules, 1)
        found = []
        for data, case in zip(inputs, made, strict=True):
            said = [case.message] if isinstance(case, JudgeError) else []
            for script in self.scripts:
                command = [sys.executable, script]
                run = subprocess.run(command, input=data.read(), capture_output=True)
                said += [run.stderr.decode(errors="replace")] * (run.returncode not in (0, 42))
            found += [f"{data!r}: {reason[:200]}" for reason in said[:1]]
        return found


def measure(package: Path, count: int, verbose: bool) -> tuple[bool, bool] | None:
    """Whether there is a spec and whether every draw is valid; None if that cannot be told."""
    with contextlib.ExitStack() as stack:
        validators = Validators(package, stack)
        samples = {case.name: case.input for case in validators.samples}
        if not samples or not (validators.scripts or validators.samples[0].validators):
            print(f"  {package.name:28}not counted: no samples, or no validator that runs here")
            return None
        if refused := validators.objections(list(samples.values())):
            print(f"  {package.name:28}not counted: a sample is refused: {refused[0][:150]}")
            return None
        try:
            guess = guess_spec(samples, statement_of(validators.problem, Warnings()))
        except NoGuess as error:
            print(f"  {package.name:28}{error}")
            return False, False
        try:
            refused = validators.objections(list(draws(guess.spec, count)))
        except JudgeError as error:
            refused = [str(error)] * count
    print(f"  {package.name:28}{count - len(refused)} of {count} draws valid", flush=True)
    if verbose:
        print(textwrap.indent(guess.text + "\n".join(refused[:1]), "      "))
    return True, not refused


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("contests", nargs="+", type=Path, metavar="CONTEST")
    parser.add_argument("--draws", type=int, default=60, help="for each problem")
    parser.add_argument("-v", action="store_true", help="show each spec and a refused draw")
    args = parser.parse_args()
    for contest in args.contests:
        print(contest.name)
        results = []
        for package in sorted(path.parent for path in contest.rglob("problem.yaml")):
            try:
                results += filter(None, [measure(package, args.draws, args.v)])
            except JudgeError as error:
                print(f"  {package.name:28}not counted: {error}")
        guessed, valid = (sum(result[at] for result in results) for at in (0, 1))
        print(f"{len(results)} problems counted, {guessed} with a spec, {valid} always valid\n")


if __name__ == "__main__":
    main()
