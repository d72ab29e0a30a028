"""Which shapes to try: first those that are known to hurt, and then the neighbours of the best."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from random import Random

from cpjudge.input_spec import Spec
from cpjudge.input_spec.draw.sizes import facts_of
from cpjudge.input_spec.shapes import (
    EVEN_SHARE,
    Shape,
    Variable,
    in_input_order,
    sizes_of,
    variables_of,
    with_greatest_counts,
)

_UP, _NEXT = "counting up", "counting up from the second"
# For two neighbours in a row: the longest and the shortest queries, and then paths and stars.
_PAIRS = (
    *(("least", "greatest"), ("small", "large"), ("random", "least"), ("greatest", "least")),
    *((_UP, _NEXT), (_NEXT, _UP), ("least", _UP), (_UP, "least"), (_UP, "greatest")),
)
# For a pattern and the text that it is looked for in.
_STRINGS = (
    *(("one letter", "last differs"), ("one letter", "middle differs")),
    *(("last differs", "one letter"), ("one letter", "first differs")),
)


def plain_shapes(spec: Spec) -> list[Shape]:
    """Random values with every count at its bound: in one test, and then in as many as may be.

    A shape gives a pattern's word to some variables. With several tests, the last shape divides a
    limited sum evenly between them.
    """
    variables, test_counts = variables_of(spec), facts_of(spec).test_counts
    greatest = dict(with_greatest_counts(spec))
    inner = [label for label in greatest if variables[label].is_repeated]
    choices = [greatest | dict.fromkeys(test_counts & greatest.keys(), "least"), greatest]
    if test_counts:
        choices.append(greatest | dict.fromkeys(inner, EVEN_SHARE))
    # Keep a choice only if each variable can take the word that it is given.
    fitting = (words for words in choices if all(w in variables[k].known for k, w in words.items()))
    return list(dict.fromkeys(in_input_order(spec, words) for words in fitting))


def first_shapes(spec: Spec, base: Shape) -> list[Shape]:
    """`base` with one kind of shape after another. The kinds take turns, in case time is short."""
    variables = list(variables_of(spec).values())
    sequences = [each for each in variables if each.kind in ("sequence", "range end")]
    graphs = [each for each in variables if each.is_graph]
    counts = [each.label for each in variables if each.kind == "count"]

    def for_all(group: list[Variable]) -> Iterator[dict[str, str]]:
        """For each word, a change that gives it to every variable of the group that it suits."""
        for word in dict.fromkeys(word for each in group for word in each.worth_trying):
            yield {each.label: word for each in group if word in each.worth_trying}

    def in_pairs() -> Iterator[dict[str, str]]:
        """Changes to two neighbouring sequences. Of two strings, the second is made shorter."""
        for first, second in itertools.pairwise(sequences):
            for one, other in (*_PAIRS, *_STRINGS):
                if one in first.worth_trying and other in second.worth_trying:
                    halved = {f"len({second.label})": "middle"} if (one, other) in _STRINGS else {}
                    yield {first.label: one, second.label: other} | halved

    # In a hub, `organ pipe` weights make each way to one vertex shorter than the one before.
    hubs = [each for each in graphs if "hub" in each.known]
    kinds = [
        for_all([each for each in sequences if each not in graphs]),
        for_all(graphs),
        in_pairs(),
        (
            {hub.label: "hub"}
            | {each.label: "organ pipe" for each in variables if each.field == hub.field.weights}
            for hub in hubs
        ),
        for_all([each for each in variables if each.kind == "number"]),
        ({label: word} for word in ("least", "middle", "square root") for label in counts),
    ]
    turns = itertools.chain.from_iterable(itertools.zip_longest(*kinds))
    return [_changed(spec, base, words) for words in turns if words]


def neighbours_of(spec: Spec, shape: Shape, rng: Random) -> Iterator[Shape]:
    """Each change of one variable, and then changes of several, without end."""
    variables = list(variables_of(spec).values())
    changes = [{each.label: word} for each in variables for word in each.worth_trying]
    rng.shuffle(changes)
    yield from (_changed(spec, shape, words) for words in changes)
    while True:
        some = rng.sample(variables, min(len(variables), rng.choice((2, 2, 3, len(variables)))))
        yield _changed(spec, shape, {each.label: rng.choice(each.worth_trying) for each in some})


def with_random_values(spec: Spec, shape: Shape) -> Shape:
    """The shape with only its counts and its size, so that all other values are random."""
    sizes = sizes_of(spec)
    return tuple((label, word) for label, word in shape if label in sizes)


def _changed(spec: Spec, shape: Shape, words: dict[str, str]) -> Shape:
    """The shape, with these words for these variables."""
    variables = variables_of(spec)
    every = {label: word for label, word in (dict(shape) | words).items() if label in variables}
    # A count that is left out is not random, so its word stays.
    kept = {k: w for k, w in every.items() if w != "random" or variables[k].kind == "count"}
    return in_input_order(spec, kept)
