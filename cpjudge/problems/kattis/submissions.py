"""`submissions/`: the solutions, and what their folders and submissions.yaml expect of them."""

from __future__ import annotations

import dataclasses
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from cpjudge.errors import did_you_mean
from cpjudge.model import Expectation, Program, Solution, Verdict
from cpjudge.problems.included import Files, with_included
from cpjudge.problems.kattis.globs import glob_pattern
from cpjudge.problems.kattis.programs import Package, language_coded, members, read_source
from cpjudge.problems.programs import ADD_A_LANGUAGE, holds_unknown_source
from cpjudge.problems.yaml_file import Field, read_fields

# The format has four verdicts. Judges report too much memory as a crash, and too much output as
# either a crash or a wrong answer.
_VERDICTS = {
    "AC": {Verdict.AC},
    "WA": {Verdict.WA, Verdict.OLE},
    "TLE": {Verdict.TLE},
    "RTE": {Verdict.RE, Verdict.MLE, Verdict.OLE},
}
_ANY = "AC WA TLE RTE"
# Permitted, and required.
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
_EXPECTED_RESULTS = re.compile(rb"@EXPECTED_RESULTS@:[ \t]*([\w-]+(?:[ \t]*,[ \t]*[\w-]+)*)")
_RULE_KEYS = ("permitted", "required", "message", "score", "use_for_time_limit")
_KEYS = (*_RULE_KEYS, "language", "entrypoint", "authors", "model_solution")


class Submissions(NamedTuple):
    solutions: tuple[Solution, ...]
    timed: tuple[str, ...]  # The names of those that the time limit must leave room for.


class _Entry(NamedTuple):
    """One top-level key of submissions.yaml."""

    key: Field
    pattern: str
    fields: dict[str, Field]
    scoped: tuple[Expectation, ...]


def read_submissions(
    package: Package, cases: Sequence[str], included: Iterable[tuple[str, Files]]
) -> Submissions:
    home = package.folder / "submissions"
    entries = _entries(package, home / "submissions.yaml", cases)
    paths = {
        f"{folder.name}/{path.name}": path
        for folder in members(package, home)
        for path in members(package, folder)
    }
    solutions: list[Solution] = []
    timed: list[str] = []
    unknown: list[str] = []
    for name, path in paths.items():
        matching = [entry for entry in entries if re.fullmatch(entry.pattern, name)]
        if (program := _program(package, path, matching)) is None:
            if _setting(matching, "language") or holds_unknown_source(path):
                unknown.append(name)
            continue
        expectations, is_timed = _expectations(package, name, program, matching)
        program = with_included(dataclasses.replace(program, name=name), included)
        solutions.append(Solution(program, expectations))
        if is_timed:
            timed.append(name)
    if unknown:
        package.warnings.append(
            f"left out, in no known language: {', '.join(unknown)}. {ADD_A_LANGUAGE}"
        )
    for entry in entries:
        if entry.key.name not in _FOLDERS and not any(
            re.fullmatch(entry.pattern, one) for one in paths
        ):
            package.warnings.append(
                str(entry.key.error(f"'{entry.key.name}' matches no submission."))
            )
    return Submissions(tuple(solutions), tuple(timed))


def _entries(package: Package, path: Path, cases: Sequence[str]) -> list[_Entry]:
    entries: list[_Entry] = []
    for key in (read_fields(path) if os.path.lexists(path) else {}).values():
        fields = key.fields()
        scopes = [field for name, field in fields.items() if name not in _KEYS]
        scoped = tuple(_scoped(package, scope, cases) for scope in scopes)
        entries.append(_Entry(key, _pattern(key), fields, scoped))
    return entries


def _scoped(package: Package, scope: Field, cases: Sequence[str]) -> Expectation:
    if not scope.is_mapping:
        raise scope.error(f"unknown key '{scope.name}'.{did_you_mean(scope.name, list(_KEYS))}")
    pattern = _pattern(scope)
    if not any(re.fullmatch(pattern, case) for case in cases):
        raise scope.error(f"'{scope.name}' matches no case. Write it as in 'secret/group1'.")
    return _rule(package, scope.fields(_RULE_KEYS), _of(_ANY, ""))._replace(cases=(pattern,))


def _pattern(key: Field) -> str:
    try:
        return glob_pattern(key.name)
    except ValueError as error:
        raise key.error(str(error)) from None


def _setting(entries: list[_Entry], key: str) -> Field | None:
    return next((entry.fields[key] for entry in reversed(entries) if key in entry.fields), None)


def _program(package: Package, path: Path, entries: list[_Entry]) -> Program | None:
    code, entry = _setting(entries, "language"), _setting(entries, "entrypoint")
    language = language_coded(code.text(), package.languages) if code else None
    if code and language is None:
        return None
    return read_source(package, path, language, entry.text() if entry else None)


def _expectations(
    package: Package, name: str, program: Program, entries: list[_Entry]
) -> tuple[tuple[Expectation, ...], bool]:
    """The rules for a submission, and whether the time limit must leave room for it."""
    folder = name.partition("/")[0]
    defaults = _LEGACY_FOLDERS if package.metadata.legacy else _FOLDERS
    base = _from_comment(program) or _of(*defaults.get(folder, (_ANY, "")))
    # The folder's own name changes its defaults. Any other pattern adds to them.
    own = next((entry.fields for entry in entries if entry.key.name == folder), {})
    added = [entry.fields for entry in entries if entry.key.name != folder]
    rules = [_rule(package, own, base), *(_rule(package, one, _of(_ANY, "")) for one in added)]
    uses = [_use(fields) for fields in (own, *added)]
    if package.metadata.legacy:
        timed = folder == "accepted" and Verdict.TLE not in rules[0].permitted
    else:
        timed = any(
            use == "lower" or (use == "true" and not rule.permitted & {Verdict.TLE, Verdict.CE})
            for rule, use in zip(rules, uses, strict=True)
        )
    for use in uses:
        if use in ("lower", "upper"):
            rules.append(_of("AC WA RTE", "") if use == "lower" else _of(_ANY, "TLE"))
    rules += [rule for entry in entries for rule in entry.scoped]
    if binding := [rule for rule in rules if rule != _of(_ANY, "")]:
        return tuple(dict.fromkeys(binding)), timed
    package.warnings.append(f"nothing says what to expect of {folder}/, so any verdict will do.")
    return (_of(_ANY, ""),), timed


def _rule(package: Package, fields: dict[str, Field], base: Expectation) -> Expectation:
    if "score" in fields:
        package.warnings.append("the scores in submissions.yaml are not checked.")
    permitted, required = (
        _verdicts(
            item.choice([name.lower() for name in _VERDICTS]).upper()
            for item in fields[key].items()
        )
        if key in fields
        else getattr(base, key)
        for key in ("permitted", "required")
    )
    message = (
        fields["message"].text() if "message" in fields and fields["message"].node.value else ""
    )
    return Expectation(permitted, required, message=message)


def _use(fields: dict[str, Field]) -> str:
    if (field := fields.get("use_for_time_limit")) is None:
        return "true"
    return field.choice(("true", "false", "lower", "upper"))


def _from_comment(program: Program) -> Expectation | None:
    """DOMjudge lets a comment list the verdicts that a submission may end with."""
    found = _EXPECTED_RESULTS.search(program.text)
    names = re.split(r"[\s,]+", found[1].decode().upper().replace("_", "-")) if found else []
    if not (verdicts := frozenset(one for name in names for one in _DOMJUDGE.get(name, ()))):
        return None
    return Expectation(verdicts | {Verdict.AC}, frozenset() if Verdict.AC in verdicts else verdicts)


def _of(permitted: str, required: str) -> Expectation:
    return Expectation(_verdicts(permitted.split()), _verdicts(required.split()))


def _verdicts(names: Iterable[str]) -> frozenset[Verdict]:
    return frozenset(verdict for name in names for verdict in _VERDICTS[name])
