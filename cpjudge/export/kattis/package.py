"""A problem as the files of a Kattis package, laid out so that DOMjudge reads it too.

It is in the legacy format, which every tool takes. That has no multi-pass problems, so those are in
the draft of 2023-07, the newest that problemtools reads.
"""

from __future__ import annotations

import math
import uuid
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import yaml

from cpjudge.blob import Blob
from cpjudge.errors import Warnings
from cpjudge.export.kattis import validators
from cpjudge.export.kattis.data import Data, grading_keys, lay_out, samples_of
from cpjudge.export.kattis.notes import domjudge_limits, format_limits
from cpjudge.export.kattis.programs import validator_files
from cpjudge.export.kattis.statement import statement_files
from cpjudge.export.kattis.submissions import included_files, submission_files
from cpjudge.export.kattis.validators import Validators
from cpjudge.export.writing import Content
from cpjudge.model import MIB, Case, Result
from cpjudge.problems.kattis.groups import ROOT
from cpjudge.problems.kattis.metadata import VALIDATION_TIME_S
from cpjudge.problems.problem import Problem, TimeRule
from cpjudge.search.expectations import SolutionOutcome

_PROBLEM_NAMES = uuid.UUID("6b1d3c0e-5f0a-4a53-9d0c-2f6f1c7f4e11")  # A namespace of our own.
_USUAL_CODE_KIB = 128


class Finished(NamedTuple):
    """All that a package is made from."""

    problem: Problem
    cases: Sequence[Case]  # With their answers and groups.
    outcomes: Sequence[SolutionOutcome]
    dialogues: Mapping[str, Result]  # An accepted solution's, on some cases of an interactive one.
    time_rule: TimeRule | None  # If the time limit was only measured on this machine.


def package_files(finished: Finished, warnings: Warnings) -> Content:
    """Every file of the package. `warnings` hear of what it cannot express."""
    problem, cases, outcomes, dialogues, time_rule = finished
    is_draft = problem.rules.passes > 1
    # Whether a case may earn a part of its points, going by the referees or by a solution's result.
    has_scores = bool(problem.groups) and (
        any(map(validators.may_give_scores, {case.rules for case in cases}))
        or any(0 < (result.share or 0) < 1 for each in outcomes for result in each.results)
    )
    data = lay_out(problem, cases, has_scores, warnings)
    inputs = validators.input_validators(problem, data, warnings)
    # Whether the interactor was seen to write an output file, which can then be compared.
    writes = any(result.output and result.output.size for result in dialogues.values())
    outputs = validators.output_validator(problem, data, has_scores, writes, warnings)
    submissions = submission_files(problem, data, outcomes, warnings)
    content: Content = {**submissions, **included_files(problem, warnings)}
    content |= _data_files(data, inputs, outputs, is_draft)
    for path, case, _ in data.cases:
        if path.startswith("sample/") and (dialogue := dialogues.get(case.name)):
            content[f"data/{path}.interaction"] = _interaction(dialogue)
    # The files of each program, by its folder in the package.
    homes = {f"input_validators/{name}": files for name, files in inputs.programs.items()}
    # In the draft too, problemtools takes each entry of the folder for a program.
    folder = "output_validator" if is_draft else "output_validators"
    homes |= {f"{folder}/{name}": files for name, files in outputs.programs.items()}
    graders = (group.grading.program for group in data.groups if group.grading)
    if grader := next(filter(None, graders), None):  # A package has one at most.
        homes["graders/grader"] = validator_files(grader)
    for home, files in homes.items():
        content |= {f"{home}/{name}": text for name, text in files.items()}
    statement = statement_files(problem, samples_of(problem, cases), warnings)
    home = "statement" if is_draft else "problem_statement"
    for name, text in statement.items():
        is_for_domjudge = name in ("problem.pdf", "problem.html", "problem.txt")
        content[name if is_for_domjudge else f"{home}/{name}"] = text
    settings = _settings(problem, outputs, has_scores)
    settings["limits"] = _limits(finished, submissions)
    content["problem.yaml"] = _as_yaml(settings)
    if time_rule is None:
        content[".timelimit"] = f"{problem.limits.time_s:.10g}\n".encode()
    else:
        warnings.add(
            "the problem has no fixed time limit, and DOMjudge would take 10 s. To give the "
            "package one, use --time-limit."
        )
    warnings.add(*format_limits(problem, cases, has_scores))
    warnings.add(*domjudge_limits(problem, data, content, has_scores))
    return content


def _data_files(data: Data, inputs: Validators, outputs: Validators, is_draft: bool) -> Content:
    """The files of `data/`: inputs, answers, and the testdata.yaml of each folder."""
    content: Content = {}
    for path, case, _ in data.cases:
        content |= {f"data/{path}.in": case.input, f"data/{path}.ans": case.answer or Blob()}
    folders: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for name, keys in grading_keys(data.groups).items():
        folders["" if name == ROOT else name] |= keys
    for kind, by_folder in (("input", inputs.flags), ("output", outputs.flags)):
        for folder, flags in by_folder.items():
            # The folder "" is for all. The legacy format has those flags in problem.yaml.
            if folder or (is_draft and flags):
                folders[folder][f"{kind}_validator_flags"] = flags
    for folder, keys in folders.items():
        content[f"data/{folder}".rstrip("/") + "/testdata.yaml"] = _as_yaml(keys)
    return content


def _settings(problem: Problem, outputs: Validators, has_scores: bool) -> dict[str, Any]:
    """problem.yaml, but for its limits."""
    name = problem.name.encode(errors="replace").decode()
    settings: dict[str, Any] = {"name": name, "uuid": str(uuid.uuid5(_PROBLEM_NAMES, name))}
    interactive = ["interactive"] if problem.rules.interactor else []
    if problem.rules.passes > 1:  # Only the draft has passes, and its keys differ.
        types = ["multi-pass", *interactive, *(["scoring"] if problem.groups else [])]
        settings["type"] = types if len(types) > 1 else types[0]
        return {"problem_format_version": "2023-07-draft"} | settings
    if problem.groups:
        grading = {"objective": "min"} if problem.lower_is_better else {}
        settings |= {"type": "scoring", "grading": grading | {"show_test_data_groups": True}}
    if outputs.programs:
        score = ["score"] if has_scores else []
        settings["validation"] = " ".join(["custom", *interactive, *score])
    if flags := outputs.flags.get(""):
        settings["validator_flags"] = flags
    return settings


def _limits(finished: Finished, submissions: Mapping[str, bytes]) -> dict[str, Any]:
    """`limits` in problem.yaml, in the whole numbers that the format takes."""
    problem = finished.problem
    longest = max((case.answer.size for case in finished.cases if case.answer), default=0)
    limits: dict[str, Any] = {
        "memory": math.ceil(problem.limits.memory_mib),
        "output": math.ceil(max(problem.limits.output_mib, longest / MIB)),
    }
    sizes: defaultdict[str, int] = defaultdict(int)
    for path, text in submissions.items():
        submission = "/".join(path.split("/")[:3])  # That is `submissions/FOLDER/NAME`.
        sizes[submission] += len(text)
    if (code_kib := math.ceil(max(sizes.values(), default=0) / 1024)) > _USUAL_CODE_KIB:
        limits["code"] = code_kib
    for referee in filter(None, (problem.rules.checker, problem.rules.interactor)):
        if referee.time_s and referee.time_s > VALIDATION_TIME_S:
            limits["validation_time"] = math.ceil(referee.time_s)
        if referee.memory_mib:
            limits["validation_memory"] = math.ceil(referee.memory_mib)
    if problem.rules.passes > 1:
        limits["validation_passes"] = problem.rules.passes
    # The draft, which a problem with passes is in, has another key for the factor.
    if (rule := finished.time_rule) and problem.rules.passes > 1:
        limits["time_multipliers"] = {"ac_to_time_limit": rule.factor}
    elif rule:
        limits["time_multiplier"] = rule.factor
    return limits


def _interaction(dialogue: Result) -> bytes:
    """A sample's `.interaction` file: what the solution reads after `<`, and prints after `>`."""
    lines: list[bytes] = []
    # A speaker is "interactor", "solution", "input N" or "output N". "pass" only marks a new pass.
    for speaker, said in dialogue.transcript:
        is_input = speaker.startswith("input")
        if (is_input or speaker == "pass") and lines and lines[-1] != b"---":
            lines.append(b"---")  # Another pass begins.
        if speaker != "pass":
            mark = b"<" if is_input or speaker == "interactor" else b">"
            lines += [mark + line for line in said.splitlines()]
    return b"".join(line + b"\n" for line in lines)


def _as_yaml(keys: Mapping[str, Any]) -> bytes:
    return yaml.safe_dump(dict(keys), sort_keys=False, allow_unicode=True, width=math.inf).encode()
