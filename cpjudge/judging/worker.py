"""What one core does: build, generate, validate and judge."""

from __future__ import annotations

import errno
import os
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

from cpjudge.blob import Blob
from cpjudge.execution.builds import Build, without_copy_path
from cpjudge.execution.commands import is_told_its_memory, limits_for
from cpjudge.execution.launchers import LaunchError
from cpjudge.execution.station import PLAIN, Station, Way
from cpjudge.judging import referees
from cpjudge.judging.compare import compare
from cpjudge.judging.referees import RefereeError
from cpjudge.judging.verdicts import Ruling, deserves_second_chance, explained, fault_of
from cpjudge.model import Case, Execution, Job, Limits, Program, Referee, Result, Rules, Verdict

T = TypeVar("T")

GENERATOR_LIMITS = Limits(time_s=30, memory_mib=2048, output_mib=1024)
SAME_EVERY_RUN = Way((("PYTHONHASHSEED", "0"),))  # Or a set of strings would reorder.
_NO_ANSWER = Ruling(Verdict.UNCHECKED, "there is no answer to check against")
_VERDICT_BY_BUILD = {"failed": Verdict.CE, "missing": Verdict.SKIPPED, "broken": Verdict.JE}


class Gate:
    """Lets many programs run at once, or one run alone."""

    def __init__(self) -> None:
        self._changed = threading.Condition(threading.Lock())
        self._running = 0
        self._wanting_quiet = 0
        self._quiet = threading.Lock()

    def __enter__(self) -> None:
        with self._changed:
            while self._wanting_quiet:
                self._changed.wait()
            self._running += 1

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._running -= 1
            if self._wanting_quiet:
                self._changed.notify_all()

    def alone(self, work: Callable[[], T]) -> T:
        with self._changed:
            self._wanting_quiet += 1
            self._changed.wait_for(lambda: not self._running)
        try:
            with self._quiet:
                return work()
        finally:
            with self._changed:
                self._wanting_quiet -= 1
                self._changed.notify_all()


class Worker:
    """Belongs to one thread. Every task of a runner is a function whose first argument is one."""

    def __init__(self, station: Station, gate: Gate) -> None:
        self.station = station
        self._gate = gate

    def build(self, program: Program) -> Build:
        if known := self.station.site.builder.known(program):
            return known
        try:
            with self._gate:
                return self.station.build(program)
        except LaunchError as error:
            return Build("broken", str(error))

    def discard(self, program: Program) -> None:
        """Free the build of a disposable program that no worker will run again."""
        self.station.discard(program)

    def judge(self, job: Job) -> Result:
        build = self.build(job.program)
        if build.state != "ready":
            return unbuilt(job.case.name, build)
        limits = limits_for(job.program.language, job.limits, self.station.site.settings.debug)
        try:
            with self._gate:
                run, result = self._attempt(job, limits)
            doubtful = result.verdict in (Verdict.TLE, Verdict.JE) and job.second_chance
            if doubtful and deserves_second_chance(run, limits):
                run, result = self._gate.alone(lambda: self._attempt(job, limits))
            elif result.verdict is Verdict.MLE and _may_hold_garbage(job, run, limits):
                with self._gate:
                    again = self._attempt(job, limits, Way(frugal=True))[1]
                result = result if again.verdict in (Verdict.MLE, Verdict.TLE) else again
        except RefereeError as error:
            return Result(job.case.name, Verdict.JE, error.message, stderr=error.stderr)
        except LaunchError as error:
            return Result(job.case.name, Verdict.JE, str(error))
        if result.stderr:
            return result._replace(stderr=without_copy_path(result.stderr, build.folder))
        return result

    def check(self, case: Case, output: Blob, rules: Rules, limits: Limits) -> Ruling:
        """Judge an output that is already in hand against `case.answer`."""
        try:
            with self._gate:
                return self._check(case, output, rules, limits)
        except RefereeError as error:
            return Ruling(Verdict.JE, error.message)
        except LaunchError as error:
            return Ruling(Verdict.JE, str(error))

    def generate(self, generator: Program, seed: int, size: int) -> Blob:
        """Run `GENERATOR SEED SIZE`. Raises RefereeError if it fails."""
        run = self.execute(generator, [str(seed), str(size)], Blob(), GENERATOR_LIMITS, "generator")
        if fault := fault_of(run, GENERATOR_LIMITS, generator.language):
            message = f"the generator {generator.name} failed on seed {seed}, size {size}"
            raise RefereeError(f"{message}: {fault.message}", run.stderr)
        return run.stdout

    def execute(
        self, program: Program, arguments: Sequence[str], stdin: Blob, limits: Limits, role: str
    ) -> Execution:
        """Run one of the problem's own programs. Raises RefereeError if it cannot be run."""
        build = self.build(program)
        if build.state != "ready":
            message = f"the {role} {program.name} cannot be built: {build.message}"
            raise RefereeError(message, build.log)
        plan = self.station.plan(program, limits, SAME_EVERY_RUN).with_arguments(arguments)
        try:
            with self._gate:
                return self.station.run(plan, stdin)
        except LaunchError as error:
            raise RefereeError(f"the {role} {program.name}: {error}") from None

    def objection(self, validator: Referee, given: Blob, limits: Limits) -> str | None:
        """Why the validator rejects the input, if it does. Raises RefereeError if it fails."""
        try:
            with self._gate:
                return referees.objection(self.station, validator, given, limits)
        except LaunchError as error:
            raise RefereeError(f"the validator: {error}") from None

    def _attempt(self, job: Job, limits: Limits, way: Way = PLAIN) -> tuple[Execution, Result]:
        if job.rules.interactor:
            return self._interact(job, job.rules.interactor, limits)
        plan = self.station.plan(job.program, limits, way)
        if job.case.args:
            plan = plan.with_arguments(job.case.args)
        run = self.station.run(plan, job.case.input)
        language = job.program.language
        ruling = fault_of(run, limits, language)
        if ruling is None and job.case.answer is None:
            ruling = _NO_ANSWER
        elif ruling is None:
            run, ruling = self._check_run(run, job.case, job.rules, limits)
            if ruling.verdict is Verdict.WA:
                ruling = explained(ruling, run, limits, job.program)
        elif ruling.verdict is Verdict.RE and self._disk_filled_up(run):
            ruling = Ruling(Verdict.JE, "the disk that holds TMPDIR is full; free some space")
        return run, _result(job, run, ruling)

    def _interact(self, job: Job, interactor: Referee, limits: Limits) -> tuple[Execution, Result]:
        from cpjudge.judging.interaction import interact

        dialogue = self.station.retrying(lambda: interact(self.station, job, interactor, limits))
        run, ruling = dialogue.run, dialogue.ruling
        if ruling.verdict is Verdict.AC and job.rules.checker:
            run = run._replace(stdout=dialogue.written)
            run, ruling = self._check_run(run, job.case, job.rules, limits)
            if ruling.verdict is not Verdict.AC and job.case.answer is None:
                # If it accepts the file as its own answer, all that it missed was an answer.
                own = job.case._replace(answer=run.stdout)
                if self._check_run(run, own, job.rules, limits)[1].verdict is Verdict.AC:
                    run, ruling = run._replace(stderr=dialogue.run.stderr), _NO_ANSWER
        result = _result(job, run, ruling)
        if result.output is not None:
            result = result._replace(transcript=dialogue.transcript)
        return dialogue.run, result

    def _check_run(
        self, run: Execution, case: Case, rules: Rules, limits: Limits
    ) -> tuple[Execution, Ruling]:
        """When the checker fails, its stderr is the one worth showing."""
        try:
            return run, self._check(case, run.stdout, rules, limits)
        except RefereeError as error:
            return run._replace(stderr=error.stderr), Ruling(Verdict.JE, error.message)

    def _check(self, case: Case, output: Blob, rules: Rules, limits: Limits) -> Ruling:
        if rules.checker:
            return referees.check(self.station, rules.checker, case, output, limits)
        assert case.answer is not None
        difference = compare(case.answer, output, rules.comparison)
        if difference is None:
            return Ruling(Verdict.AC)
        offsets = difference.answer_offset, difference.output_offset
        return Ruling(Verdict.WA, difference.message, offsets)

    def _disk_filled_up(self, run: Execution) -> bool:
        if self.station.site.sandbox or os.strerror(errno.ENOSPC).encode() not in run.stderr:
            return False
        disk = os.statvfs(self.station.exchange_folder())
        return disk.f_bavail * disk.f_frsize < 64 << 20


def unbuilt(case_name: str, build: Build) -> Result:
    """The result, on any case, of a program that is not ready to run."""
    return Result(case_name, _VERDICT_BY_BUILD[build.state], build.message, stderr=build.log)


def _may_hold_garbage(job: Job, run: Execution, limits: Limits) -> bool:
    """Whether a runtime, allowed a heap of the whole limit, may have put off collecting."""
    is_over = run.memory_mib > limits.memory_mib and not job.rules.interactor
    return is_over and is_told_its_memory(job.program.language)


def _result(job: Job, run: Execution, ruling: Ruling) -> Result:
    keep = job.keep_output or ruling.verdict is not Verdict.AC
    return Result(
        job.case.name,
        ruling.verdict,
        ruling.message,
        run.cpu_s,
        run.wall_s,
        run.memory_mib,
        run.memory_is_floor,
        output=run.stdout if keep else None,
        stderr=run.stderr if keep else b"",
        difference_at=ruling.difference_at,
    )
