"""Finding the groups that hold each case."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError, ProblemError, did_you_mean, listed
from cpjudge.groups import Group
from cpjudge.input_spec import Spec
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, digest_of
from cpjudge.problems.problem import Problem
from cpjudge.search.context import Context
from cpjudge.search.inputs import spec_objection


def with_groups(context: Context, cases: Sequence[Case], unmade: Collection[str]) -> list[Case]:
    """The cases with their groups. An `unmade` one has no input, and is in all that might hold it.

    Raises ProblemError for a case that a group names, and that breaks the group's conditions.
    """
    problem = context.problem
    pairs = [(group, case) for case in cases for group in problem.groups]
    pairs = [(group, case) for group, case in pairs if group.matches(case.name)]
    to_check = [(group.spec, c.input) for group, c in pairs if group.spec and c.name not in unmade]
    objections = iter(_objections(context, to_check))
    held: dict[str, list[str]] = {case.name: [] for case in cases}
    for group, case in pairs:
        objection = next(objections) if group.spec and case.name not in unmade else ""
        if not objection:
            held[case.name].append(group.name)
        elif not group.collects:  # A group that collects just leaves such a case out.
            raise ProblemError(
                f"case '{case.name}' is in the group '{group.name}', but breaks its conditions: "
                f"{objection}. Change the case, or the group.",
                *(case.origin or group.origin or ()),
            )
    # If the problem is narrowed to one group, the cases outside that are just dropped.
    strays = [name for name, groups in held.items() if not groups]
    if strays and not problem.narrowed_from:
        context.warnings.add(f"in no group, and so worth no points: {listed(strays)}.")
    grouped = (case._replace(groups=tuple(held[case.name])) for case in cases)
    return [case for case in grouped if case.groups or not problem.narrowed_from]


def require_filled(problem: Problem, cases: Sequence[Case], every_case: bool) -> None:
    """Raise JudgeError if a group has no case, since it could have no score.

    Unless `cases` are `every_case`, it is enough that there is one at all.
    """
    if not (cases or every_case):
        raise JudgeError(f"none of these cases is in the group '{problem.groups[0].name}'.")
    # A group that holds other groups needs no case of its own.
    filled = {name for case in cases for name in case.groups} | {g.parent for g in problem.groups}
    for group in problem.groups:
        if every_case and group.name not in filled:
            raise empty_group(problem, group)


def empty_group(problem: Problem, group: Group) -> ProblemError:
    """The error for a group that holds no case."""
    names = [case.name for case in (problem.narrowed_from or problem).cases]
    if group.collects:
        why = f"no case meets {listed(group.require)}. Add one, or change the conditions."
    else:
        hint = did_you_mean(group.cases[0], names) if group.cases else ""
        if names and not hint:
            hint = f" Cases have names like '{names[0]}'."
        why = f"no case matches '{', '.join(group.cases)}'.{hint}"
    return ProblemError(f"the group '{group.name}' is empty: {why}", *(group.origin or ()))


def _objections(context: Context, pairs: Sequence[tuple[Spec, Blob]]) -> list[str]:
    """Why each input breaks its spec, or nothing. Large inputs take long, so this is cached."""
    sources = {spec.source for spec, _ in pairs}
    files = {source: context.cache.file(digest_of("group", source)) for source in sources}
    known = [files[spec.source].blob(data.digest) for spec, data in pairs]
    unknown = [pair for pair, found in zip(pairs, known, strict=True) if found is None]
    fresh = iter(context.map("grouping cases", _objection, unknown))
    objections = []
    for (spec, data), found in zip(pairs, known, strict=True):
        objections.append(next(fresh) if found is None else found.text())
        if found is None and data.is_intact():
            files[spec.source].keep_blob(data.digest, Blob(objections[-1].encode()))
    return objections


def _objection(worker: Worker, pair: tuple[Spec, Blob]) -> str:
    _, objection, _ = spec_objection(worker, *pair)
    return objection
