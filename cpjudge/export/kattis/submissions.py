"""`submissions/` and `include/`: each solution in the folder that says what it should get."""

from __future__ import annotations

import math
import posixpath
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from cpjudge.errors import Warnings
from cpjudge.export.kattis.data import Data, distinct_names
from cpjudge.export.kattis.programs import (
    LANGUAGES,
    as_the_format_builds,
    python_starter,
    with_macros,
)
from cpjudge.export.standalone import MAIN
from cpjudge.model import Program, Result, Unusable, Verdict
from cpjudge.problems.kattis.groups import ROOT
from cpjudge.problems.problem import Included, Problem
from cpjudge.scoring import Score, parts_of, score, shown_points
from cpjudge.search.expectations import SolutionOutcome, describe, overall_verdict

_FOLDERS = {
    Verdict.WA: "wrong_answer",
    Verdict.TLE: "time_limit_exceeded",
    Verdict.RE: "run_time_error",
    Verdict.MLE: "run_time_error",
}
_NODE_NEEDS_MIB = 768  # Node reserves this much address space as it starts.
_SCORE_TOLERANCE = 1e-4  # Each folder's score is rounded.


def submission_files(
    problem: Problem, data: Data, outcomes: Sequence[SolutionOutcome], warnings: Warnings
) -> dict[str, bytes]:
    """The files of `submissions/`, by their paths in the package."""
    folders, names, contents = [], [], []
    for outcome in outcomes:
        program = outcome.solution.program
        if isinstance(program, Unusable):
            warnings.add(f"{outcome.name} is left out: {program.reason}")
        elif folder := _folder(problem, data, outcome, warnings):
            name, files = _submission(_without_included(program, problem.included))
            folders.append(folder)
            names.append(name)
            contents.append(files)
            is_node = program.language.name == "javascript"
            if is_node and problem.limits.memory_mib < _NODE_NEEDS_MIB:
                warnings.add(
                    f"{outcome.name} cannot start under problemtools, which counts the memory "
                    f"that Node only reserves. It needs a limit of {_NODE_NEEDS_MIB} MiB there."
                )
    if "accepted" not in folders:
        warnings.add("the format needs an accepted solution, and the package has none.")
    return {
        f"submissions/{folder}/{name}/{path}".rstrip("/"): text
        for folder, name, files in zip(folders, distinct_names(names), contents, strict=True)
        for path, text in files.items()
    }


def _submission(program: Program) -> tuple[str, dict[str, bytes]]:
    """Its name, and its files by their paths below that. A lone file has the empty path."""
    files, name = as_the_format_builds(program), PurePosixPath(program.name)
    first = next(iter(files))
    # Java and a Python grader find a solution by its file's name.
    keeps_name = program.language.family == "java" or program.grader
    if len(files) > 1 or (keeps_name and first != name.name):
        return name.stem, files
    return name.stem + PurePosixPath(first).suffix, {"": files[first]}


def included_files(problem: Problem, warnings: Warnings) -> dict[str, bytes]:
    """The files of `include/`. The format starts a program at one that is called main."""
    by_language = {each.language: each for each in problem.included}
    content: dict[str, bytes] = {}
    for language, (code, extension, *_) in LANGUAGES.items():
        included = by_language.get(language, by_language.get(""))
        # PyPy has the same code in the format as Python, and so the same folder.
        if included is None or language == "pypy":
            continue
        files, grader = dict(included.working_files + included.files), included.grader
        # C and C++ link all their files, so the name of the one with `main` does not matter.
        if grader and language not in ("c", "cpp") and PurePosixPath(grader).stem.lower() != "main":
            if language == "python":
                files[MAIN] = python_starter(grader)
            elif language == "java":
                call = f"{PurePosixPath(grader).stem}.main(args);"
                main = f"public static void main(String[] args) throws Exception {{ {call} }}"
                files["Main.java"] = f"public class Main {{ {main} }}\n".encode()
            else:
                files[f"main{extension}"] = files.pop(grader)
        for each in problem.languages:
            if each.name == language:
                files = with_macros(files, each)
        if included.module:
            warnings.add(f"a Python solution must be submitted as {included.module}.py.")
        content |= {f"include/{code}/{name}": text for name, text in files.items()}
    for language in sorted(by_language.keys() - {"", *LANGUAGES}):
        warnings.add(f"the grader for {language} is left out: the format's code for it is unknown.")
    return content


def _without_included(program: Program, included: Sequence[Included]) -> Program:
    """The solution's own files, since the other judge adds the rest."""
    added = {(posixpath.basename(name), text) for each in included for name, text in each.files}
    files = {n: text for n, text in program.files if (posixpath.basename(n), text) not in added}
    if not (sources := tuple(name for name in program.sources if name in files)):
        return program  # Every source is also an included file, so nothing can be left out.
    return replace(program, files=tuple(files.items()), sources=sources)


def _folder(problem: Problem, data: Data, outcome: SolutionOutcome, warnings: Warnings) -> str:
    """The folder for a solution, by its directive or else by what it got; empty if none fits."""
    solution, name = outcome.solution, outcome.name
    if not outcome.as_expected:
        reason = outcome.reason or outcome.complaint
        warnings.add(f"{name} is not as expected: {outcome.verdict}, {reason}. See: judge {name}")
    if solution.should_pass:
        return "accepted"
    # The verdicts that its directives say it must get.
    required = frozenset().union(*(rule.required for rule in solution.expectations))
    verdict = outcome.verdict
    if verdict not in (Verdict.SKIPPED, Verdict.CE, Verdict.JE):
        results = _as_the_format_sees(data, outcome)
        verdict = overall_verdict(list(results.values()))
        # With groups, the verdict is that of the outermost folder, ROOT.
        if earned := _score(problem, data, outcome, results, warnings):
            verdict = earned.groups[ROOT].verdict
            is_full = earned.points == earned.max_points < math.inf
            if verdict is Verdict.AC:
                return "accepted" if is_full else "partially_accepted"
    # Directives that mean one folder decide. With groups, a failed `verdict` overrides them.
    implied = {_FOLDERS.get(each, "") for each in required}
    if len(implied) == 1 and "" not in implied and not (data.groups and verdict in _FOLDERS):
        return implied.pop()
    if verdict in _FOLDERS and (required or solution.expected_scores):
        return _FOLDERS[verdict]
    expected = describe(required or solution.expectations[0].permitted)
    warnings.add(f"{name} is left out: the format has no folder for 'expect {expected}'.")
    return ""


def _as_the_format_sees(data: Data, outcome: SolutionOutcome) -> dict[str, Result]:
    """Its results by path. A skipped case is a TLE, and one that earns anything is accepted."""
    by_case, results = {result.case: result for result in outcome.results}, {}
    for path, case, checks in data.cases:
        result = by_case[case.name]
        if result.verdict is Verdict.SKIPPED:
            result = result._replace(verdict=Verdict.TLE)
        elif checks.needs_full_score:
            result = result._replace(share=None, points=None)
        elif result.share:
            result = result._replace(verdict=Verdict.AC)
        results[path] = result
    return results


def _score(
    problem: Problem,
    data: Data,
    outcome: SolutionOutcome,
    results: dict[str, Result],
    warnings: Warnings,
) -> Score | None:
    """What the package will give it, with a warning if the problem gives it another score."""
    # Groups with `grading` came from a legacy package, and are exported with the same scoring.
    if outcome.score is None or problem.groups[0].grading:
        return outcome.score
    parts = parts_of(data.groups, {placed.path: [placed.folder] for placed in data.cases})
    earned, points = score(data.groups, parts, results), outcome.score.points
    if points is not None and (
        earned.points is None or abs(earned.points - points) > _SCORE_TOLERANCE
    ):
        warnings.add(
            f"{outcome.name} scores {shown_points(points)} here, but "
            f"{shown_points(earned.points)} in the package."
        )
    return earned
