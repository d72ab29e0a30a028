"""What a search learns from its small rounds: which inputs are valid, and which are worth changing.

A round is learnt from only when a fixed number of later ones have been asked for. So what is known
at each request does not depend on how many rounds run at once.
"""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Iterable
from random import Random
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.search.generators import SMALL_BYTES
from cpjudge.search.inputs import is_only_unlucky
from cpjudge.search.trials import Trial

_LEAST_DELAY = 64  # Rounds. The delay grows with the search, so that many cores stay busy.
_MOST_ANSWERS = 300
_MOST_FOR_AN_ANSWER = 30
# The share of small rounds that change a valid input: when no draw is refused, and at most.
_LEAST_CHANGED, _MOST_CHANGED = 0.2, 0.85
_FROM_CASES = 0.25  # The share of those that start from one of the problem's cases.
_ANSWER_BYTES, _KIND_LENGTH = 24, 12  # How much of an answer is read, and how much of that counts.


class ValidInput(NamedTuple):
    data: Blob
    size: int | None


class AcceptedInputs:
    """The valid inputs that a search has seen, and how often its draws were refused."""

    def __init__(self, cases: Iterable[ValidInput] = ()) -> None:
        self._cases = list(cases)
        # Random inputs often share one dull answer, such as -1. The others are the ones to change.
        self._by_answer: dict[str, deque[ValidInput]] = {}
        self._waiting: deque[Trial] = deque()
        self._asked = self._learnt = 0
        self._drawn: Counter[int | None] = Counter()  # By the size asked for.
        self._refused: Counter[int | None] = Counter()

    def is_up_to_date(self) -> bool:
        """Learn from all but the latest rounds asked for. False if some are not yet added."""
        due = self._asked - max(_LEAST_DELAY, self._asked // 4)
        while self._waiting and self._learnt < due:
            self._learn(self._waiting.popleft())
        return self._learnt >= due

    def expect(self) -> None:
        """Count a round that has been asked for."""
        self._asked += 1

    def add(self, trial: Trial) -> None:
        """Note a round. They come in the order in which they were asked for."""
        self._waiting.append(trial._replace(findings=()))  # `_learn` needs no outputs.

    def chance_of_valid(self, size: int | None) -> float:
        """The chance that a fresh draw of this size is valid. It is 1 until one is refused."""
        return 1 - self._refused[size] / (self._drawn[size] + 1)

    def chance_from(self, least: int) -> float:
        """The chance that a fresh draw of any size from `least` on is valid."""
        sizes = [size for size in self._drawn if size is not None and size >= least]
        drawn = sum(self._drawn[size] for size in sizes)
        return 1 - sum(self._refused[size] for size in sizes) / (drawn + 1)

    def to_change(self, rng: Random, most_size: float) -> Blob | None:
        """A valid input to change a little, or None to draw afresh.

        The more draws have been refused, the likelier it is to choose one.
        """
        refused_share = self._refused.total() / (self._drawn.total() + 1)
        if rng.random() >= min(max(refused_share, _LEAST_CHANGED), _MOST_CHANGED):
            return None
        groups = list(self._by_answer.values())
        if self._cases and (not groups or rng.random() < _FROM_CASES):
            chosen = [rng.choice(self._cases)]
        else:
            # Taking the longest of a few lets inputs grow where only small draws are valid.
            tries = rng.choice((1, 1, 4)) if groups else 0
            chosen = [rng.choice(rng.choice(groups)) for _ in range(tries)]
        fitting = (each.data for each in chosen if (each.size or 0) <= most_size)
        return max(fitting, key=lambda data: data.size, default=None)

    def _learn(self, trial: Trial) -> None:
        """Count whether the draw was refused, and keep a short valid input under its answer."""
        self._learnt += 1
        request, case, answers = trial.request, trial.case, self._by_answer
        if request.generator and request.generator.draws_from_spec and not request.start:
            self._drawn[request.size] += 1
            if is_only_unlucky(trial.bad_input):
                self._refused[request.size] += 1
        if case and trial.checked and case.input.size <= SMALL_BYTES:
            group = answers.setdefault(_kind_of(case.answer), deque(maxlen=_MOST_FOR_AN_ANSWER))
            if (valid := ValidInput(case.input, case.size)) not in group:
                group.append(valid)
            if len(answers) > _MOST_ANSWERS:  # Forget the kind of answer that came first.
                del answers[next(iter(answers))]


def _kind_of(answer: Blob | None) -> str:
    """The start of an answer, with numbers of several digits told apart only by their length."""
    start = answer.slice(0, _ANSWER_BYTES).decode(errors="replace") if answer else ""
    return re.sub(r"\d{2,}", lambda number: "9" * len(number[0]), start)[:_KIND_LENGTH]
