"""What a search has tried, and what it is worth as evidence if it found nothing."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from cpjudge.model import SeveralAnswers
from cpjudge.search.findings import Finding
from cpjudge.search.generators import Generator
from cpjudge.search.inputs import Refused, Undrawable, size_text
from cpjudge.search.trials import Trial

_REPEATS_TO_SUSPECT = 10
_FEW_ROUNDS = 30
# A search is no evidence if it skipped this many inputs for each one that it tried, and tried few.
_MOSTLY_SKIPPED = 4
_FEW_IF_MOSTLY_SKIPPED = 100
_ERRORS_TO_GIVE_UP = 5  # If they also outnumber the rounds that were checked.


class Coverage:
    def __init__(self, given: int, wanted_rounds: int | None) -> None:
        """`given` is how many inputs the user gave, in place of a search."""
        self._given, self._wanted_rounds = given, wanted_rounds
        self.by_generator: Counter[str] = Counter()  # Rounds, by name.
        self.sizes: tuple[int, int] | None = None  # The least and the greatest.
        self.checked = 0  # Rounds with an answer. The others could show only crashes and limits.
        self.cases = 0  # Inputs that were not generated. They are not rounds.
        self._checked_cases = 0  # Those of them with an answer.
        self.refused = 0  # Draws that a validator refused. They are not rounds either.
        self._undrawable = 0  # Draws that found no input to meet the spec.
        self.judge_errors: list[Finding] = []  # A reference, checker or interactor failed.
        self._last_refusal = ""
        self.several_answers: SeveralAnswers | None = None  # Set once outputs have differed.
        self._refused_digests: set[str] = set()
        # For each generator that has played a round, the hashes of its inputs and the sizes asked.
        self._digests: defaultdict[Generator, set[int]] = defaultdict(set)
        self._sizes_asked: defaultdict[Generator, set[int | None]] = defaultdict(set)

    @property
    def rounds(self) -> int:
        return self.by_generator.total()

    @property
    def unchecked(self) -> int:
        return self.rounds - self.checked

    @property
    def distinct(self) -> int:
        return len(set().union(*self._digests.values()))

    @property
    def has_checked_nothing(self) -> bool:
        return not (self._checked_cases if self._given else self.checked)

    @property
    def serious_errors(self) -> list[Finding]:
        """The JEs, less those of a slow reference if it has answered smaller inputs."""
        others = [error for error in self.judge_errors if not error.reference_was_slow]
        return others if others or self.checked else self.judge_errors

    @property
    def has_too_many_errors(self) -> bool:
        count = len(self.serious_errors)
        return count >= _ERRORS_TO_GIVE_UP and count > self.checked

    def add(self, trial: Trial) -> None:
        """Count it as a failed draw, a case or a round, unless it was skipped or cut off."""
        generator, case = trial.request.generator, trial.case
        # A sample may show another answer, though the programs always agree.
        if case and trial.needs_checker and (generator or self._given):
            self.several_answers = case.rules.several_answers
        if isinstance(trial.bad_input, Refused):
            self.refused += 1
            self._refused_digests.add(trial.bad_input.digest)
            self._last_refusal = str(trial.bad_input)
        elif isinstance(trial.bad_input, Undrawable):
            self._undrawable += 1
        elif case and generator is None:
            self.cases += 1
            if trial.checked:
                self._checked_cases += 1
        elif case and generator:
            self.by_generator[generator.name] += 1
            if trial.checked:
                self.checked += 1
            self._digests[generator].add(hash(case.input))
            self._sizes_asked[generator].add(trial.request.size)
            if case.size is not None:
                seen = (case.size, *(self.sizes or ()))
                self.sizes = min(seen), max(seen)

    def warnings(self, size_name: str) -> Iterator[str]:
        yield from self._repeating_generators()
        if self._undrawable:
            yield f"{self._undrawable} rounds were skipped: no input that meets the spec was found."
        if self.refused > self.by_generator["spec"]:  # More were refused than were played.
            yield (
                f"{self.refused:,} of the spec's inputs were refused, and skipped. A tighter spec "
                "or a generator would test more."
            )
        shortest_first = sorted(self.judge_errors, key=lambda error: error.case.input.size)
        if slow := [error for error in shortest_first if error.reference_was_slow]:
            size = slow[0].case.size
            place = "" if size is None else f" at {size_text(size_name, size)}"
            yield f"the sizes were lowered{place}, where {slow[0].result.message}."
        if others := [error for error in shortest_first if not error.reference_was_slow]:
            yield (
                f"{len(others)} of the inputs got JE, and were passed over. "
                f"On {others[0].input[:60]!r}: {others[0].result.message}"
            )

    def not_checked(self, only_references: bool) -> Iterator[str]:
        """What the search did not check, each as a clause."""
        if only_references and self.has_checked_nothing:
            yield "only the reference ran, so no output was checked"
        elif self.unchecked:
            yield f"{self.unchecked:,} of {self.rounds:,} rounds had no answer to check"
        if self._given:
            if unchecked := self._given - self._checked_cases:
                yield f"{unchecked} of the given inputs had no answer to check, or were not tried"
        elif self.rounds < _FEW_ROUNDS and self.rounds != self._wanted_rounds:
            rounds = "1 round" if self.rounds == 1 else f"{self.rounds} rounds"
            yield f"there was time for only {rounds}"
        elif self.distinct < _FEW_ROUNDS and any(self._repeating_generators()):
            yield f"only {self.distinct} of the inputs differed"

    def why_no_evidence(self, only_references: bool) -> str:
        """Why the search is no evidence at all. Empty if it is some.

        `only_references` says that every solution that ran is a reference.
        """
        rounds, distinct, skipped = self.rounds, self.distinct, self.refused + self._undrawable
        if not rounds and not self._given:
            if self.refused:
                return f"every input was refused: {self._last_refusal}"
            return "no round was played. Allow more time, or a greater --max-size."
        # A search that learns can play the few inputs that it has found over and over.
        is_mostly_skipped = (
            skipped > _MOSTLY_SKIPPED * rounds
            or len(self._refused_digests) > _MOSTLY_SKIPPED * distinct
        )
        is_few = distinct < _FEW_IF_MOSTLY_SKIPPED and rounds != self._wanted_rounds
        if is_mostly_skipped and is_few:
            return (
                f"the search was starved: {skipped:,} of {skipped + rounds:,} inputs were refused "
                f"or could not be drawn, so only {distinct} different ones were played. "
                "Tighten the input spec, or write a generator."
            )
        if self._given and not self.cases:
            return "no input was tried. Allow a greater --max-size."
        if self.has_checked_nothing and not only_references:
            return (
                "nothing was checked but crashes and limits. Name a brute force with --reference, "
                "or add a second solution to cross-check against."
            )
        if self.several_answers:
            return f"{self.several_answers.message}. Name one with --checker FILE."
        return ""

    def _repeating_generators(self) -> Iterator[str]:
        """A warning for each generator that is given no seed, or seems to ignore its seed."""
        is_only_generator = len(self._digests) == 1
        for generator, digests in self._digests.items():
            rounds, distinct = self.by_generator[generator.name], len(digests)
            sizes = len(self._sizes_asked[generator])
            # Without a seed, a generator gives at most one input for each size, so only further
            # rounds show it up. If all its inputs are the same, every round does.
            repeats = rounds - sizes if distinct > 1 else rounds
            is_stuck = distinct <= sizes and repeats >= _REPEATS_TO_SUSPECT
            if not generator.takes("seed"):
                if is_only_generator or is_stuck:
                    yield f"the {generator.title} has no {{seed}}, so it repeats its inputs."
            elif is_stuck and not generator.draws_from_spec:  # The spec always uses its seed.
                inputs = "1 distinct input" if distinct == 1 else f"{distinct} distinct inputs"
                yield (
                    f"the generator {generator.name} gave only {inputs} in {rounds} rounds. "
                    "Does it use the seed that it is given as an argument?"
                )
