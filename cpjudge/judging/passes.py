"""Running a solution several times on one case, each time on an input that the last pass led to.

A testlib interactor's file is the next input, for exactly as many passes as the rules say. Any
other checker or interactor asks for a further pass by writing `nextpass.in`.
"""

from __future__ import annotations

from cpjudge.blob import Blob
from cpjudge.execution.executor import Executor, RunOptions
from cpjudge.judging.one_run import judge_run
from cpjudge.judging.verdicts import Judged, Ruling
from cpjudge.model import Job, Limits, Rules, Transcript, Verdict

_SHOWN_BYTES = 2000
_SHOWN_LINES = 5


def judge_passes(executor: Executor, job: Job, limits: Limits, options: RunOptions) -> Judged:
    """Run passes until one decides. Returns that one, with the greatest time and memory of any."""
    # Setting `referee_files`, even to an empty blob, lets the referee ask for a further pass.
    rules, case = job.rules, job.case._replace(referee_files=Blob())
    if rules.has_fixed_passes:
        case = job.case
    elif case.answer is None:
        case = case._replace(answer=Blob())  # `judge_run` checks no output without an answer.
    options = options._replace(is_one_of_passes=True)
    runs, transcript = [], Transcript()
    for number in range(1, rules.passes + 1):
        own_rules, is_last = _rules_of_pass(rules, number), number == rules.passes
        if rules.has_fixed_passes:
            case = case._replace(answer=job.case.answer if is_last else None)
        if number > 1:  # Nothing may be left from the previous pass.
            executor.retire_solutions()
        one_pass = job._replace(case=case, rules=own_rules)
        run, ruling, said = judge_run(executor, one_pass, limits, options)
        runs.append(run)
        if own_rules.interactor:
            transcript += (("pass", b"%d" % number), *said)
        else:
            transcript += ((f"input {number}", _start_of(case.input, job)),)
            transcript += ((f"output {number}", _start_of(run.stdout, job)),)
        if rules.has_fixed_passes and not is_last:
            if ruling.share:
                ruling = Ruling(Verdict.JE, "the interactor gave a score before the last pass")
            elif not ruling.verdict.failed:
                # After an interactor, stdout is its file. A checker still reads the first input.
                case = case._replace(input=run.stdout, checked_input=job.case.input)
                continue
        if ruling.next_pass is None:
            break
        case = ruling.next_pass
    else:
        role = "interactor" if rules.interactor else "checker"
        ruling = Ruling(Verdict.JE, f"the {role} asked for more than {rules.passes} passes")
    if ruling.verdict.failed:
        ruling = ruling._replace(message=f"pass {number}: {ruling.message}")
    slowest = max(runs, key=lambda each: each.cpu_s)
    largest = max(runs, key=lambda each: each.memory_mib)
    run = run._replace(
        cpu_s=slowest.cpu_s,
        wall_s=max(each.wall_s for each in runs),
        memory_mib=largest.memory_mib,
        memory_is_upper_bound=largest.memory_is_upper_bound,
    )
    return Judged(run, ruling, transcript)


def _rules_of_pass(rules: Rules, number: int) -> Rules:
    """The rules without the interactor or the checker, if this pass does not use it."""
    if number in rules.plain_passes:
        rules = rules._replace(interactor=None)
    # Only the last of a fixed number of passes is checked.
    is_checked = number == rules.passes or not rules.has_fixed_passes
    return rules if is_checked else rules._replace(checker=None)


def _start_of(text: Blob, job: Job) -> bytes:
    """The first lines of a pass's input or output, for the transcript."""
    lines = text.slice(0, _SHOWN_BYTES).splitlines(keepends=True)
    shown = b"".join(lines if job.keep_output else lines[:_SHOWN_LINES])
    if len(shown) < text.size:
        return shown.rstrip(b"\n") + b"\n..."
    return shown.rstrip(b"\n") or b"(empty)"
