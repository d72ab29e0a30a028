"""What a submission should get: by its folder, by submissions.yaml, or by DOMjudge's comment."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cpjudge.errors import did_you_mean
from cpjudge.model import Program, Verdict
from cpjudge.problems.directives import ending_in
from cpjudge.problems.kattis.groups import ROOT, signed_number
from cpjudge.problems.kattis.programs import KattisPackage
from cpjudge.problems.problem import Expectation, ExpectedScore, Problem, Solution
from cpjudge.problems.yaml_file import Field, Fields, read_fields

# The format has four verdicts. Judges report too much memory as a crash, and too much output as
# either a crash or a wrong answer.
_VERDICTS = {
    "AC": {Verdict.AC},
    "WA": {Verdict.WA, Verdict.OLE},
    "TLE": {Verdict.TLE},
    "RTE": {Verdict.RE, Verdict.MLE, Verdict.OLE},
}
_ANY = "AC WA TLE RTE"
_ANYTHING = Expectation(frozenset().union(*_VERDICTS.values()))
# The verdicts that each folder permits, and those of which it requires one.
_FOLDERS = {
    "accepted": ("AC", ""),
    "rejected": (_ANY, "WA TLE RTE"),
    "wrong_answer": ("AC WA", "WA"),
    "time_limit_exceeded": ("AC TLE", "TLE"),
    "run_time_error": ("AC RTE", "RTE"),
    "brute_force": ("AC TLE RTE", "TLE RTE"),
    "partially_accepted": (_ANY, "AC"),
}
_LEGACY_FOLDERS = _FOLDERS | {
    "time_limit_exceeded": ("AC WA TLE", "TLE"),
    "run_time_error": (_ANY, "RTE"),
}
_DOMJUDGE = {
    **dict.fromkeys(["CORRECT", "ACCEPTED"], _VERDICTS["AC"]),
    **{name: {Verdict.WA} for name in ("WRONG-ANSWER", "NO-OUTPUT", "PRESENTATION-ERROR")},
    **dict.fromkeys(["TIMELIMIT", "TIME-LIMIT-EXCEEDED"], _VERDICTS["TLE"]),
    **dict.fromkeys(["RUN-ERROR", "RUN-TIME-ERROR", "MEMORY-LIMIT"], _VERDICTS["RTE"]),
    "OUTPUT-LIMIT": {Verdict.OLE},
    "COMPILER-ERROR": {Verdict.CE},
}
# DOMjudge's comment, as in `@EXPECTED_RESULTS@: CORRECT, TIMELIMIT`.
_EXPECTED_RESULTS = re.compile(
    rb"@EXPECTED_RESULTS@:[ \t]*([\w-]+(?:[ \t]*,[ \t]*[\w-]+)*)", re.IGNORECASE
)
_STANDARD_FOLDERS = ("accepted", "wrong_answer", "time_limit_exceeded", "run_time_error")
EVERY_CASE = ".*"
_RULE_KEYS = ("permitted", "required", "message", "score", "use_for_time_limit")
_KEYS = (*_RULE_KEYS, "language", "entrypoint", "authors", "model_solution")
# Each further wildcard or brace can multiply the time that a failing match takes.
MAX_WILDCARDS = 6
MAX_BRACES = 8


class Entry(NamedTuple):
    """One top-level key of submissions.yaml."""

    key: Field
    pattern: str
    fields: Fields
    scoped: dict[str, Fields]  # The rules for some cases only, by a pattern for those.


def with_expectations(
    program: Program, problem: Problem, package: KattisPackage, entries: list[Entry], stops: bool
) -> tuple[Solution, str]:
    """The submission as a solution, and a pattern for the cases that set the time limit.

    `entries` are those that match it, and `stops` says that judging ends at the first failure.
    The pattern is empty if its times do not count.
    """
    base = _folder_rule(package, program)
    base = base._replace(first_failure_decides=stops and bool(base.required))
    scores = list(_expected_scores(problem, package, entries))
    if graded := _graded_expectation(problem, package, program.name, base):
        scores.append(graded)
        # The verdict of the whole is checked instead, so a single case may get any.
        base = base._replace(permitted=_ANYTHING.permitted)
    expectations, timed = _expectations(package, program.name, base, entries)
    solution = Solution(program, expectations, expected_scores=tuple(scores))
    return solution, EVERY_CASE if EVERY_CASE in timed else "|".join(timed)


def read_entries(package: KattisPackage, submissions: list[str], cases: list[str]) -> list[Entry]:
    """The entries of submissions.yaml. Their patterns are checked against these names."""
    path, entries = package.folder / "submissions/submissions.yaml", []
    for key in (read_fields(path) if os.path.lexists(path) else {}).values():
        fields, pattern = key.fields(), _pattern(key)
        # Any key that is not a setting is a pattern for some cases.
        scopes = [field for name, field in fields.items() if name not in _KEYS]
        scoped = {_scope_pattern(scope, cases): scope.fields(_RULE_KEYS) for scope in scopes}
        entries.append(Entry(key, pattern, fields, scoped))
        if key.name not in _FOLDERS and not any(re.fullmatch(pattern, n) for n in submissions):
            package.warnings.add(key.warning(f"'{key.name}' matches no submission."))
    return entries


def _scope_pattern(scope: Field, cases: Sequence[str]) -> str:
    """The pattern of a key that names some cases. Raises if it matches none."""
    if not scope.is_mapping:
        raise scope.error(f"unknown key '{scope.name}'.{did_you_mean(scope.name, _KEYS)}")
    pattern = _pattern(scope)
    if not any(re.fullmatch(pattern, case) for case in cases):
        raise scope.error(f"'{scope.name}' matches no case. Write it as in 'secret/group1'.")
    return pattern


def glob_pattern(glob: str) -> str:
    """A regular expression for the names that match `glob`, or that lie in a folder that does."""
    if "**" in glob or "[" in glob:
        raise ValueError(f"the package format has no '**' or '[...]', as in '{glob}'.")
    if glob.count("*") > MAX_WILDCARDS or glob.count("{") > MAX_BRACES:
        raise ValueError(f"a pattern may have {MAX_WILDCARDS} '*' and {MAX_BRACES} '{{' at most.")
    pattern, depth = "", 0  # `depth` counts the open braces of choices such as `{a, b}`.
    for character in glob.strip("/"):
        depth += {"{": 1, "}": -1}.get(character, 0)
        if depth < 0:
            break
        special = {"*": "[^/]*", "{": "(?:", "}": ")", ",": "|" if depth else ","}
        if not (depth and character.isspace()):
            pattern += special.get(character) or re.escape(character)
    if depth:
        raise ValueError(f"the braces of '{glob}' do not pair up.")
    return f"{pattern}(?:/.*)?"


def _pattern(key: Field) -> str:
    try:
        return glob_pattern(key.name)
    except ValueError as error:
        raise key.error(str(error)) from None


def _folder_rule(package: KattisPackage, program: Program) -> Expectation:
    """What the folder expects. Outside the four standard ones, DOMjudge's comment replaces that."""
    folder = program.name.partition("/")[0]
    defaults = _LEGACY_FOLDERS if package.metadata.legacy else _FOLDERS
    rule = _expecting(*defaults.get(folder, (_ANY, "")))
    found = next(filter(None, (_EXPECTED_RESULTS.search(text) for _, text in program.files)), None)
    names = re.split(r"[\s,]+", found[1].decode().upper().replace("_", "-")) if found else []
    verdicts = frozenset(verdict for name in names for verdict in _DOMJUDGE.get(name, ()))
    if folder not in _STANDARD_FOLDERS:
        return ending_in(verdicts) if verdicts else rule
    # A comment that agrees with the folder is ignored too, but needs no warning.
    if not verdicts <= (rule.required or rule.permitted):
        package.warnings.add(
            f"@EXPECTED_RESULTS@ in {program.name} is ignored: its folder decides."
        )
    return rule


def _graded_expectation(
    problem: Problem, package: KattisPackage, name: str, base: Expectation
) -> ExpectedScore | None:
    """What the folder expects where groups are graded: a verdict of the whole, not of a case."""
    root = next((group for group in problem.groups if group.grading), None)
    if root is None or root.grading is None or not base.required:
        return None
    lowest, _ = root.grading.allowed
    best = lowest if package.metadata.lower_is_better else root.points
    # A partly accepted submission must not reach the best score.
    short_of = best if name.startswith("partially_accepted/") else None
    return ExpectedScore(group=ROOT, short_of=short_of, verdicts=base.required)


def _expected_scores(
    problem: Problem, package: KattisPackage, entries: list[Entry]
) -> Iterator[ExpectedScore]:
    """The scores that the entries expect under `score`, for the total or for some groups."""
    for entry in entries:
        # The empty pattern, and below the empty name, stand for the total.
        for pattern, fields in {"": entry.fields, **entry.scoped}.items():
            if (field := fields.get("score")) is None:
                continue
            if not problem.groups:
                package.warnings.add(field.warning("this is no scoring problem, so has no score."))
                continue
            ends = [each.parsed(signed_number) for each in field.entries()]
            if len(ends) not in (1, 2) or ends[0] > ends[-1]:
                raise field.error("'score' is a number, or the least and greatest as in [20, 50].")
            matched = {
                each.name: each for each in problem.groups if re.fullmatch(pattern, each.name)
            }
            # A pattern also matches the groups inside one, but the score is for the outermost.
            names = [name for name, group in matched.items() if group.parent not in matched]
            if pattern and not names:
                raise field.error("'score' is for the total or for a group, and this is neither.")
            yield from (ExpectedScore(ends[0], ends[-1], name) for name in names or [""])


def _expectations(
    package: KattisPackage, name: str, base: Expectation, entries: list[Entry]
) -> tuple[tuple[Expectation, ...], list[str]]:
    """A submission's rules, and patterns for the cases where the time limit must leave it room."""
    folder = name.partition("/")[0]
    # The folder's own name changes its defaults. Any other pattern adds to them.
    own = next((entry.fields for entry in entries if entry.key.name == folder), Fields())
    sections = [(own, base)]
    sections += [(entry.fields, _ANYTHING) for entry in entries if entry.key.name != folder]
    for entry in entries:
        for pattern, fields in entry.scoped.items():
            sections.append((fields, _ANYTHING._replace(cases=(pattern,))))
    rules: list[Expectation] = []
    timed_cases: list[str] = []
    for fields, default in sections:
        rules.append(rule := _rule(fields, default))
        use = fields.choice("use_for_time_limit", ("true", "false", "lower", "upper"))
        # A lower bound on the time limit must not time out, and an upper bound must.
        if use in ("lower", "upper"):
            implied = _expecting("AC WA RTE", "") if use == "lower" else _expecting(_ANY, "TLE")
            rules.append(implied._replace(cases=rule.cases))
        must_finish = not rule.permitted & {Verdict.TLE, Verdict.CE}
        # "true" is the default. In the legacy format only accepted submissions set the limit.
        counts = use == "true" and (folder == "accepted" or not package.metadata.legacy)
        if use == "lower" or (counts and must_finish):
            timed_cases += rule.cases or [EVERY_CASE]
    # A rule that allows anything is dropped, whichever cases it is for.
    if binding := [rule for rule in rules if rule._replace(cases=()) != _ANYTHING]:
        return tuple(dict.fromkeys(binding)), timed_cases
    if not any(fields.keys() & {"permitted", "score"} for fields, _ in sections):
        package.warnings.add(f"nothing says what to expect of {folder}/, so any verdict will do.")
    return (_ANYTHING,), timed_cases


def _rule(fields: Fields, base: Expectation) -> Expectation:
    """`base`, with what the fields say in place of its own verdicts and message."""
    rule = base._replace(message=fields["message"].text_or_empty() if "message" in fields else "")
    if "permitted" in fields:
        rule = rule._replace(permitted=_verdicts_in(fields["permitted"]))
    if "required" in fields:
        rule = rule._replace(required=_verdicts_in(fields["required"]))
    return rule


def _verdicts_in(field: Field) -> frozenset[Verdict]:
    return _verdicts(entry.choice(_VERDICTS) for entry in field.entries())


def _expecting(permitted: str, required: str) -> Expectation:
    """A rule from two lists of the format's verdicts, each written as in "AC WA"."""
    return Expectation(_verdicts(permitted.split()), _verdicts(required.split()))


def _verdicts(names: Iterable[str]) -> frozenset[Verdict]:
    return frozenset(verdict for name in names for verdict in _VERDICTS[name])
