"""Where a search for the worst input gets its inputs: the spec, the generators and the cases."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

from cpjudge.input_spec import narrowed
from cpjudge.input_spec.shapes import shape_text, with_values_of
from cpjudge.model import Case
from cpjudge.search.context import Context
from cpjudge.search.generators import Generator, SpecGenerator, usable_generators
from cpjudge.search.guessing import generators_to_search_with
from cpjudge.search.inputs import InputRequest
from cpjudge.search.schedule import sizes_for
from cpjudge.search.stored_answers import all_usable, cases_to_judge


class Sources(NamedTuple):
    spec: SpecGenerator | None
    smaller: SpecGenerator | None  # The same spec with lower counts, for trying shapes cheaply.
    programs: tuple[Generator, ...]
    size: int  # The greatest, which programs are asked for.
    cases: tuple[Case, ...]  # The longest first.

    def description_of(self, request: InputRequest, case: Case) -> str:
        """Where the input came from. A shape is given in the words that ask for it again."""
        generator = request.generator
        if generator is None:
            return request.source
        if not isinstance(generator, SpecGenerator):
            return generator.describe(request)
        words = shape_text(with_values_of(generator.spec, request.shape or (), case.input))
        if request.start:
            return ", ".join(filter(None, [words, "changed step by step"]))
        if request.shape is None:
            return ", ".join(filter(None, [words, "mixed patterns"]))
        return words or "random"


def sources_for(context: Context, asked: Sequence[str] = (), with_cases: bool = True) -> Sources:
    """Gather the sources. `asked` names generators; with none at all, a spec is guessed."""
    problem = context.problem
    chosen = generators_to_search_with(context, asked)
    generators = usable_generators(context, chosen)
    spec = next((each for each in generators if isinstance(each, SpecGenerator)), None)
    uses_cases = problem.cases and with_cases and not asked
    cases = all_usable(context, cases_to_judge(context)) if uses_cases else ()
    # With no spec to give a bound, the largest case shows how large an input may be.
    largest = max((case.size or 0 for case in cases), default=0) if problem.spec is None else 0
    return Sources(
        spec,
        dataclasses.replace(spec, spec=narrowed(spec.spec)) if spec else None,
        tuple(each for each in generators if each.programs),
        max(sizes_for(problem, max_size=None, checked_up_to=0).most, largest),
        tuple(sorted(cases, key=lambda case: -case.input.size)),
    )
