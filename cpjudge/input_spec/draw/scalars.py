"""Drawing a single value: the size, a count or another number. Each raises DrawFailed."""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
from collections.abc import Sequence

from cpjudge.input_spec.draw.attempt import WORK_OF_A_TRY, Attempt, DrawFailed
from cpjudge.input_spec.draw.conditions import candidates, first_broken, fit_flags
from cpjudge.input_spec.draw.mixed import UNIFORM
from cpjudge.input_spec.draw.patterns import PATTERNS, Blank
from cpjudge.input_spec.expressions import Names, names_in
from cpjudge.input_spec.nodes import Condition, InputField, clamp
from cpjudge.input_spec.shapes import EVEN_SHARE

_LONGEST = 10**6  # No varied count is greater.
_MOST_TESTS = 10**4
_names_in = functools.lru_cache(maxsize=64)(names_in)


def draw_scalar(draw: Attempt, field: InputField) -> int:
    """Draw the field's cell, and define its name. The size, a pin and a pattern come first."""
    low, high = field.bounds(draw.names)
    if low > high:
        raise DrawFailed(repr(field.declared), field.line)
    wanted = draw.pinned_cell(field, low, high)
    if wanted is None:
        wanted = _by_pattern(draw, field, low, high)
    is_size, size = field.name == draw.spec.size, draw.plan.size
    if is_size and size is not None:
        # The main pass gets exactly the wanted size, and the other passes get at most that.
        if draw.current.is_main:
            wanted = clamp(size, low, high)
            if not draw.plan.size_only:  # A search for sizes may settle for one nearby.
                low = high = wanted
        else:
            high = clamp(size, low, high)
    if wanted is None and field.name in draw.facts.counts:
        wanted = _count(draw, field, low, high)
    if wanted is None and field.name in draw.current.wanted:
        wanted = clamp(draw.current.wanted[field.name], low, high)
    cell = allowed_cell(draw, field, low, high, wanted, _checks_of(draw, field))
    if is_size:
        draw.size = cell if draw.size is None else max(draw.size, cell)
    return cell


def _by_pattern(draw: Attempt, field: InputField, low: int, high: int) -> int | None:
    """The cell that the plan wants, if it wants one."""
    word, variable = draw.word_of(field), draw.variables.get(field.name)
    if word == "mixed" or draw.is_spread or field.name in draw.current.wanted:
        return None
    if not variable and field.name in draw.facts.counts:  # `_count` chooses it.
        return None
    if variable and variable.kind == "form":  # Its pattern has already chosen the form.
        return low
    if word[0] == "=":  # The word is `= VALUE`.
        return draw.cells(field, 1, low, high)[0]
    if word == EVEN_SHARE:
        # The first pass divides a limited sum's room between all the passes, and each gets that.
        if field.name not in draw.streams:
            times = draw.current.times
            rooms = (room.most for room in draw.current.rooms if field.name in room.names)
            share = math.floor(min(rooms, default=high * times) / times) + low
            draw.streams[field.name] = itertools.repeat(share)
    elif "number" in PATTERNS[word].kinds:
        blank = Blank(draw.rng_of(field), 1, low, high, earlier=draw.latest_array)
        return clamp(PATTERNS[word].fill(blank)[0], low, high)
    elif variable and variable.kind == "range end":  # Its bounds change from pass to pass.
        return None
    return draw.next_cell(field, low, high)


def _count(draw: Attempt, field: InputField, low: int, high: int) -> int:
    """A count that is not the size. Later attempts pick smaller ones, to meet tight limits."""
    rng, scale, counts, failures = draw.rng, draw.scale, draw.plan.counts, draw.failures
    counts_tests = field.name in draw.facts.test_counts
    if draw.is_spread:
        return rng.randint(low, min(low + 20, high))
    if counts == "least" or (counts == "level" and counts_tests):
        return clamp(rng.log_uniform(1, 1 + failures), low, high)
    if counts == "level":
        return clamp(scale, low, high)
    # The count stays small while the size is, and reaches its own bound when the size does.
    _, greatest_size = draw.facts.sizes
    progress = math.log(scale) / math.log(max(greatest_size, scale, 2))  # From 0 to 1.
    limit = max(min(2 * scale + 2, _LONGEST), round(clamp(high, 1, _LONGEST) ** (progress**2)))
    if counts_tests:
        limit = rng.choice((1, 2, 3, 3, min(limit, _MOST_TESTS)))
    elif not draw.current.is_main:  # The other passes share the limit, to keep the input short.
        limit = min(limit, max(4, 4 * limit // draw.current.times))
    if _tries_greater(draw):
        limit = max(limit, failures**2)
    else:
        limit //= 2 ** rng.randint(0, 2 * failures)
    top = clamp(limit, low, high)
    if counts == "near the size" and not counts_tests:
        # These are the edges of a path, of a chain of diamonds, and of layers of two.
        near = (scale - 1, scale - 1, scale, 4 * scale // 3, 2 * scale - 4, top)
        return clamp(rng.choice(near), low, top)
    if rng.random() < 0.4:
        return rng.randint(low, top)
    return rng.choice((top, clamp(scale, low, top), rng.log_uniform(low, top)))


def _tries_greater(draw: Attempt) -> bool:
    """Whether this attempt tries greater counts. Every fourth does, as some specs need them."""
    return draw.failures % 4 == 3


def _checks_of(draw: Attempt, field: InputField) -> tuple[Condition, ...]:
    """The field's own checks, and those that leave room for the rest of the input."""
    names, facts, size = draw.names, draw.facts, draw.plan.size
    checks = field.checks + field.lookahead + _decided_by(field, draw.current.checks, names)
    for room in draw.current.rooms:
        if field.name in room.names and all(n in names or n in facts.least for n in room.names):
            # The later variables of the sum are taken to be at their least.
            names.update({name: facts.least[name] for name in room.names if name not in names})
            checks += room.checks
    is_before_size = draw.size is None and field.name != draw.spec.size
    if size is not None and is_before_size and not _tries_greater(draw):
        names[draw.spec.size or ""] = size  # The wanted size must stay possible.
        checks += _decided_by(field, facts.size_checks, names)
    if field.name in facts.counts:
        checks += _decided_by(field, facts.sum_checks, names)
    return checks


def _decided_by(
    field: InputField, checks: Sequence[Condition], names: Names
) -> tuple[Condition, ...]:
    """The checks that use the field, and nothing that is still unknown."""
    decided: tuple[Condition, ...] = ()
    for check in checks:
        used = _names_in(check.holds)
        if field.name in used and all(name in names or name == field.name for name in used):
            decided += (check,)
    return decided


def allowed_cell(
    draw: Attempt,
    field: InputField,
    low: int,
    high: int,
    wanted: int | None,
    checks: Sequence[Condition],
) -> int:
    """A cell that meets the checks: the wanted one, or a random one, or else one near that."""

    def names_at(cell: int) -> Names:
        draw.names[field.name] = field.value_of(cell)
        return draw.names

    rng, distribution = draw.rng, draw.distribution_of(field)
    if wanted is not None:
        cell = wanted
        if not (broken := first_broken(checks, names_at(cell))):
            return cell
    else:  # Solving finds only values at the edge of what is allowed, so chance goes first.
        for retry, chosen in enumerate((distribution, distribution, UNIFORM, UNIFORM)):
            cell = chosen.value(rng, low, high)
            if not retry:  # The first try may copy an earlier variable's cell.
                cell = rng.choice(draw.mixer.cells_to_copy(field, low, high) or [cell])
            # If no prime is in range, the cell stays as it is.
            if "prime" in field.flags and field.is_number:
                with contextlib.suppress(ArithmeticError):
                    [cell] = fit_flags(field.flags, [cell], low, high)
            if not (broken := first_broken(checks, names_at(cell))):
                draw.mixer.earlier[field.name] = field, [cell]
                return cell
    assert broken is not None
    others = candidates(cell, low, high, checks, names_at)
    if any(room.is_full and field.name in room.names for room in draw.current.rooms):
        others = itertools.chain([low], others)  # The sum is used up, so only the least value fits.
    for other in others:
        if not first_broken(checks, names_at(other)):
            # A value that the shape gives as `= VALUE` must not be replaced by another.
            if wanted is not None and draw.word_of(field)[0] == "=":
                raise DrawFailed(repr(broken.text), field.line)
            return other
        draw.work.waste(WORK_OF_A_TRY)
    raise DrawFailed(repr(broken.text), broken.line)
