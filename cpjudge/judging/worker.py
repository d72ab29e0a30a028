"""What one core does: build, run, validate and judge."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence

from cpjudge.blob import Blob
from cpjudge.errors import RefereeError
from cpjudge.execution.builds import Build
from cpjudge.execution.commands import limits_for
from cpjudge.execution.compiler import without_copy_path
from cpjudge.execution.executor import OWN_HASH_SEED, PLAIN, Executor, RunOptions
from cpjudge.execution.launchers import LaunchError
from cpjudge.judging.one_run import check_output, judge_run, run_together
from cpjudge.judging.verdicts import NO_ANSWER, Judged, Ruling, crash_site, fault_of, with_remedy
from cpjudge.model import Case, Execution, Job, Limits, Program, Referee, Result, Rules, Verdict

GENERATOR_LIMITS = Limits(time_s=30, memory_mib=2048, output_mib=1024)
SAME_EVERY_RUN = RunOptions(generator=True)  # With a fixed order for sets of strings.
_VERDICT_BY_BUILD = {"failed": Verdict.CE, "missing": Verdict.SKIPPED, "broken": Verdict.JE}


class Gate:
    """`with gate:` lets many programs run at once, and `with gate.alone():` only one."""

    def __init__(self) -> None:
        self._changed = threading.Condition(threading.Lock())
        self._running = 0
        self._waiting_to_run_alone = 0  # It includes the one that is running alone.
        self._alone = threading.Lock()

    def __enter__(self) -> None:
        with self._changed:
            while self._waiting_to_run_alone:
                self._changed.wait()
            self._running += 1

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._running -= 1
            if self._waiting_to_run_alone:
                self._changed.notify_all()

    @contextlib.contextmanager
    def alone(self) -> Iterator[None]:
        """Let no more programs start, wait for those that run, and then take turns to run."""
        with self._changed:
            self._waiting_to_run_alone += 1
            self._changed.wait_for(lambda: not self._running)
        try:
            with self._alone:
                yield
        finally:
            with self._changed:
                self._waiting_to_run_alone -= 1
                self._changed.notify_all()


class Worker:
    """Does the tasks of one thread. Every task of a runner is a function that takes one first."""

    def __init__(self, executor: Executor, gate: Gate) -> None:
        self.executor = executor
        self._gate = gate

    def build(self, program: Program) -> Build:
        """The program's build. One that is known already does not wait at the gate."""
        if known := self.executor.machine.builder.known(program):
            return known
        try:
            with self._gate:
                return self.executor.build(program)
        except LaunchError as error:
            return Build("broken", str(error))

    def start_spares(self, program: Program, limits: Limits, count: int) -> None:
        """Get ready to judge a solution on `count` cores. Any fault shows when it is judged."""
        with self._gate:
            self.executor.start_spares(program, self._limits(program, limits), count)

    def discard(self, program: Program) -> None:
        """Free the build of a disposable program that no worker will run again."""
        self.executor.discard(program)

    def judge(self, job: Job, options: RunOptions = PLAIN, run: Execution | None = None) -> Result:
        """Build the job's solution, run it unless `run` is that run, and give the verdict."""
        return self._result_of(job, lambda limits: self._run_and_confirm(job, limits, options, run))

    def judge_each(self, jobs: Sequence[Job]) -> Iterator[Result]:
        """Judge one solution's jobs, which have the same limits, in order.

        A Python program that may show the order of a set gets a new hash seed for each.
        """
        runs: list[Execution] = []
        most = len(jobs)
        for at, job in enumerate(jobs):
            if not runs and self.build(job.program).state == "ready":
                limits = self._limits(job.program, job.limits)
                with self._gate, contextlib.suppress(LaunchError):  # `judge` will report it.
                    runs = run_together(self.executor, jobs[at : at + most], limits, OWN_HASH_SEED)
                most = 2 * max(len(runs), 1)  # Inputs that are sent but not run are wasted work.
            yield self.judge(job, OWN_HASH_SEED, runs.pop(0) if runs else None)

    def play(self, job: Job, keyboard: int, show: Callable[[bytes], None]) -> Result:
        """Run on what a person types. Its output goes to `show`, and is not kept."""
        from cpjudge.judging.keyboard import run_on_keyboard

        def played(limits: Limits) -> Judged:
            run = run_on_keyboard(self.executor, job.program, limits, keyboard, show)
            self.executor.require_runtime(job.program, limits, run)
            return Judged(run, fault_of(run, limits, job.program.language) or NO_ANSWER)

        return self._result_of(job, played)._replace(output=None)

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
        from cpjudge.judging import referees

        try:
            with self._gate:
                return referees.objection(self.executor, validator, given, limits)
        except LaunchError as error:
            raise RefereeError(f"the validator: {error}") from None

    def _result_of(self, job: Job, run: Callable[[Limits], Judged]) -> Result:
        """Build the solution, and `run` it under the limits that its language gets."""
        build = self.build(job.program)
        if build.state != "ready":
            return unbuilt(job.case.name, build)
        try:
            return _result(job, run(self._limits(job.program, job.limits)), build)
        except RefereeError as error:
            return Result(job.case.name, Verdict.JE, error.message, stderr=error.stderr)
        except LaunchError as error:
            return Result(job.case.name, Verdict.JE, str(error))

    def _limits(self, program: Program, limits: Limits) -> Limits:
        return limits_for(program.language, limits, self.executor.machine.settings.debug)

    def _attempt(
        self, job: Job, limits: Limits, options: RunOptions, run: Execution | None = None
    ) -> Judged:
        """Judge the job once, with all of its passes, and with the machine to itself if it asks."""
        with self._gate.alone() if job.alone else self._gate:
            if job.rules.passes == 1:
                return judge_run(self.executor, job, limits, options, run)
            from cpjudge.judging.passes import judge_passes

            return judge_passes(self.executor, job, limits, options)

    def _run_and_confirm(
        self, job: Job, limits: Limits, options: RunOptions, run: Execution | None
    ) -> Judged:
        """Judge the job, and once more if a failure may be the machine's or the runtime's."""
        first = self._attempt(job, limits, options, run)
        run, verdict = first.run, first.ruling.verdict
        # A run that was far over its time limit would have been stopped for its CPU time.
        is_just_too_slow = not run.stopped and run.cpu_s > limits.time_s
        if verdict in (Verdict.TLE, Verdict.JE) and (is_just_too_slow or run.stopped == "wall"):
            if job.second_chance:
                return self._attempt(job._replace(alone=True), limits, options)
        elif verdict is Verdict.MLE and _may_hold_garbage(job, run, limits):
            # With a smaller heap the runtime collects its garbage sooner.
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
    # Only a runtime whose command has this placeholder is told of a smaller heap.
    return is_over and any("{memory_mib}" in word for word in job.program.language.run)


def _result(job: Job, judged: Judged, build: Build) -> Result:
    """Join a ruling to its run's figures. An AC drops its texts, unless the job asks for them."""
    run, ruling, transcript = judged
    keep = job.keep_output or ruling.verdict is not Verdict.AC
    stderr = without_copy_path(run.stderr, build.folder) if keep else b""
    if stderr and ruling.verdict is Verdict.RE and job.program.language.family == "c":
        ruling = ruling._replace(message=crash_site(stderr, job.program) or ruling.message)
    ruling = with_remedy(ruling, run._replace(stderr=stderr), job)
    return Result(
        case=job.case.name,
        verdict=ruling.verdict,
        message=ruling.message,
        cpu_s=run.cpu_s,
        wall_s=run.wall_s,
        memory_mib=run.memory_mib,
        memory_is_upper_bound=run.memory_is_upper_bound,
        output=run.stdout if keep else None,
        stderr=stderr,
        transcript=transcript if keep else (),
        difference_at=ruling.difference_at,
        stopped=run.stopped,
        long_message=ruling.long_message,
        share=ruling.share,
        points=ruling.points,
    )
