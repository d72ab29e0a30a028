"""What a search that found nothing is worth."""

from __future__ import annotations

from collections.abc import Iterator

from cpjudge.commands.stress.outcome import Coverage, StressOptions

_FEW_ROUNDS = 30
_ROUNDS_IF_MOST_ARE_SKIPPED = 100  # With fewer, such a search is no evidence.


def is_unchecked(coverage: Coverage, options: StressOptions) -> bool:
    return not coverage.checked_cases if options.given else coverage.unchecked == coverage.rounds


def gaps_in(coverage: Coverage, options: StressOptions, only_references: bool) -> Iterator[str]:
    """What it did not check, each as a clause."""
    if only_references and is_unchecked(coverage, options):
        yield "only the reference ran, so no output was checked"
    elif coverage.unchecked:
        yield f"{coverage.unchecked:,} of {coverage.rounds:,} rounds had no answer to check"
    if options.given:
        if unchecked := len(options.given) - coverage.checked_cases:
            yield f"{unchecked} of the given inputs had no answer to check, or were not tried"
    elif coverage.rounds < _FEW_ROUNDS and coverage.rounds != options.rounds:
        yield f"there was time for only {coverage.rounds} round{'s' * (coverage.rounds != 1)}"
    elif coverage.distinct < _FEW_ROUNDS and any(coverage.generator_faults()):
        yield f"only {coverage.distinct} of the inputs differed"


def shortfall_of(coverage: Coverage, options: StressOptions, only_references: bool) -> str:
    """Why it is no evidence at all. Empty if it is some."""
    rounds, skipped = coverage.rounds, coverage.refused + coverage.undrawable
    if not rounds and not options.given:
        if coverage.refused:
            return f"every input was refused: {coverage.last_refusal}"
        return "no round was played. Allow more time, or a greater --max-size."
    # A search that learns can play the few inputs that it has found over and over.
    is_few = coverage.distinct < _ROUNDS_IF_MOST_ARE_SKIPPED and rounds != options.rounds
    if is_few and (skipped > 4 * rounds or len(coverage.distinct_refused) > 4 * coverage.distinct):
        return (
            f"the search was starved: {skipped:,} of {skipped + rounds:,} inputs were refused "
            f"or could not be drawn, so only {coverage.distinct} different ones were played. "
            "Tighten the input spec, or write a generator."
        )
    if options.given and not coverage.cases:
        return "no input was tried. Allow a greater --max-size."
    if is_unchecked(coverage, options) and not only_references:
        return (
            "nothing was checked but crashes and limits. Mark a solution `judge: reference`, "
            "or add a second solution to cross-check against."
        )
    return ""
