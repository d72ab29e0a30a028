"""What one core does: build, run, validate and judge."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from cpjudge.blob import Blob
from cpjudge.errors import RefereeError
from cpjudge.execution.builds import Build
from cpjudge.execution.commands import is_told_its_memory, limits_for
from cpjudge.execution.compiler import without_copy_path
from cpjudge.execution.executor import PLAIN, Executor, RunOptions
from cpjudge.execution.launchers import LaunchError
from cpjudge.judging import referees
from cpjudge.judging.gate import Gate
from cpjudge.judging.one_run import check_output, judge_run
from cpjudge.judging.verdicts import NO_ANSWER, Judged, Ruling, fault_of
from cpjudge.model import Case, Execution, Job, Limits, Program, Referee, Result, Rules, Verdict

GENERATOR_LIMITS = Limits(time_s=30, memory_mib=2048, output_mib=1024)
SAME_EVERY_RUN = RunOptions(generator=True)  # With a fixed order for sets of strings.
_VERDICT_BY_BUILD = {"failed": Verdict.CE, "missing": Verdict.SKIPPED, "broken": Verdict.JE}


class Worker:
    """Belongs to one thread. Every task of a runner is a function whose first argument is one."""

    def __init__(self, executor: Executor, gate: Gate) -> None:
        self.executor = executor
        self._gate = gate

    def build(self, program: Program) -> Build:
        if known := self.executor.machine.builder.known(program):
            return known
        try:
            with self._gate:
                return self.executor.build(program)
        except LaunchError as error:
            return Build("broken", str(error))

    def discard(self, program: Program) -> None:
        """Free the build of a disposable program that no worker will run again."""
        self.executor.discard(program)

    def judge(self, job: Job, options: RunOptions = PLAIN) -> Result:
        build = self.build(job.program)
        if build.state != "ready":
            return unbuilt(job.case.name, build)
        limits = limits_for(job.program.language, job.limits, self.executor.machine.settings.debug)
        try:
            judged = self._attempt(job, limits, options)
            judged = self._rerun_if_near_limit(judged, job, limits, options)
        except RefereeError as error:
            return Result(job.case.name, Verdict.JE, error.message, stderr=error.stderr)
        except LaunchError as error:
            return Result(job.case.name, Verdict.JE, str(error))
        return _result(job, judged, build)

    def judge_with_own_hash_seed(self, job: Job) -> Result:
        """As `judge`, but a Python program that may show the order of a set is not forked."""
        return self.judge(job, RunOptions(own_hash_seed=True))

    def play(self, job: Job, keyboard: int, show: Callable[[bytes], None]) -> Result:
        """Run on what a person types. Its output goes to `show`, and is not kept."""
        from cpjudge.judging.keyboard import run_on_keyboard

        build = self.build(job.program)
        if build.state != "ready":
            return unbuilt(job.case.name, build)
        language = job.program.language
        limits = limits_for(language, job.limits, self.executor.machine.settings.debug)
        try:
            run = run_on_keyboard(self.executor, job.program, limits, keyboard, show)
            self.executor.require_runtime(job.program, limits, run)
        except LaunchError as error:
            return Result(job.case.name, Verdict.JE, str(error))
        ruling = fault_of(run, limits, language) or NO_ANSWER
        return _result(job, Judged(run, ruling), build)._replace(output=None)

    def check(self, case: Case, output: Blob, rules: Rules, limits: Limits) -> Ruling:
        """Judge an existing output against `case.answer`."""
        try:
            with self._gate:
                return check_output(self.executor, case, output, rules, limits)
        except RefereeError as error:
            return Ruling(Verdict.JE, error.message)
        except LaunchError as error:
            return Ruling(Verdict.JE, str(error))

    def execute(
        self,
        program: Program,
        arguments: Sequence[str],
        stdin: Blob,
        limits: Limits,
        role: str,
        collect: str = "",
    ) -> Execution:
        """Run one of the problem's own programs. Raises RefereeError if it cannot be run.

        The file called `collect` takes the place of its stdout.
        """
        build = self.build(program)
        if build.state != "ready":
            message = f"the {role} {program.name} cannot be built: {build.message}"
            raise RefereeError(message, build.log)
        plan = self.executor.plan(program, limits, SAME_EVERY_RUN)
        plan = plan.with_arguments(arguments, (collect,) if collect else ())
        try:
            with self._gate:
                run, files = self.executor.run_collecting(plan, stdin)
            return run._replace(stdout=files.get(collect, Blob())) if collect else run
        except LaunchError as error:
            raise RefereeError(f"the {role} {program.name}: {error}") from None

    def objection(self, validator: Referee, given: Blob, limits: Limits) -> str | None:
        """Why the validator rejects the input, if it does. Raises RefereeError if it fails."""
        try:
            with self._gate:
                return referees.objection(self.executor, validator, given, limits)
        except LaunchError as error:
            raise RefereeError(f"the validator: {error}") from None

    def _attempt(self, job: Job, limits: Limits, options: RunOptions) -> Judged:
        with self._gate.alone() if job.alone else self._gate:
            if job.rules.passes == 1:
                return judge_run(self.executor, job, limits, options)
            from cpjudge.judging.passes import judge_passes

            return judge_passes(self.executor, job, limits, options)

    def _rerun_if_near_limit(
        self, first: Judged, job: Job, limits: Limits, options: RunOptions
    ) -> Judged:
        """Run once more if the failure may be the machine's or the runtime's, and not real."""
        run, verdict = first.run, first.ruling.verdict
        # A run that was far over its time limit would have been stopped for its CPU time.
        is_just_too_slow = not run.stopped and run.cpu_s > limits.time_s
        if verdict in (Verdict.TLE, Verdict.JE) and (is_just_too_slow or run.stopped == "wall"):
            if job.second_chance:
                return self._attempt(job._replace(alone=True), limits, options)
        elif verdict is Verdict.MLE and _may_hold_garbage(job, run, limits):
            again = self._attempt(job, limits, options._replace(small_heap=True))
            if again.ruling.verdict not in (Verdict.MLE, Verdict.TLE):
                return again
        return first


def unbuilt(case_name: str, build: Build) -> Result:
    """The result, on any case, of a program that is not ready to run."""
    return Result(case_name, _VERDICT_BY_BUILD[build.state], build.message, stderr=build.log)


def _may_hold_garbage(job: Job, run: Execution, limits: Limits) -> bool:
    """Whether the run may have passed the memory limit only through uncollected garbage."""
    is_over = run.memory_mib > limits.memory_mib and not job.rules.interactor
    return is_over and is_told_its_memory(job.program.language)


def _result(job: Job, judged: Judged, build: Build) -> Result:
    run, ruling, transcript = judged
    keep = job.keep_output or ruling.verdict is not Verdict.AC
    stderr = without_copy_path(run.stderr, build.folder) if keep else b""
    if stderr and ruling.verdict is Verdict.RE and job.program.language.family == "c":
        from cpjudge.judging.crashes import crash_site

        ruling = ruling._replace(message=crash_site(stderr, job.program) or ruling.message)
    return Result(
        job.case.name,
        ruling.verdict,
        ruling.message,
        run.cpu_s,
        run.wall_s,
        run.memory_mib,
        run.memory_is_upper_bound,
        output=run.stdout if keep else None,
        stderr=stderr,
        transcript=transcript if keep else (),
        difference_at=ruling.difference_at,
        stopped=run.stopped,
        long_message=ruling.long_message,
        share=ruling.share,
        points=ruling.points,
    )
