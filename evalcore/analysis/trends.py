"""When something began: a theme among the thumbs-down, or a model, version or prompt among the calls."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from itertools import accumulate
from math import log
from typing import NamedTuple, TypeVar

_Trait = TypeVar("_Trait", bound=Hashable)

# The log likelihood ratio that a step must reach; steady counts do so in under one window in a hundred.
_EVIDENCE = 7.0
_FACTOR = 3
_ENOUGH_CALLS = 20
_MOSTLY = 0.7


class Step(NamedTuple):
    day: int
    up: bool


def step_in(counts: Sequence[int], volumes: Sequence[int]) -> Step | None:
    """The day from which `counts` per volume are clearly at least three times higher, or lower, than before."""
    total, volume = sum(counts), sum(volumes)
    best, found = _EVIDENCE, None
    for day, (early, early_volume) in enumerate(zip(accumulate(counts), accumulate(volumes), strict=True), 1):
        if not 0 < early_volume < volume:
            continue
        parts = [(early, early_volume), (total - early, volume - early_volume)]
        before, after = (count / size for count, size in parts)
        evidence = sum(count * log(count * volume / (size * total)) for count, size in parts if count)
        if evidence >= best and max(before, after) >= _FACTOR * min(before, after):
            best, found = evidence, Step(day, after > before)
    return found


def arrivals(
    traits: Sequence[Mapping[_Trait, int]], calls: Sequence[int], *, lasting: bool
) -> list[tuple[int, _Trait]]:
    """The days on which a trait that the calls before did not have shows up, and stays in most calls.

    `lasting` asks for two more days of it, which a prompt's line with today's date never gets.
    """
    days = [day for day, count in enumerate(calls) if count]
    found = []
    for position, day in enumerate(days):
        new = traits[day].keys() - traits[days[position - 1]].keys() if position else ()
        if not new:
            continue
        before = _first_calls(days[position - 1 :: -1], calls)
        after = _first_calls(days[position + 1 :], calls) or ([] if lasting else [day])
        if not after or 2 * sum(calls[d] for d in before) < _ENOUGH_CALLS:
            continue
        later: Counter[_Trait] = sum((Counter(traits[d]) for d in after), Counter())
        enough = _MOSTLY * sum(calls[d] for d in after)
        found += [(day, t) for t in new if later[t] >= enough and not any(t in traits[d] for d in before)]
    return found


def _first_calls(days: Sequence[int], calls: Sequence[int]) -> list[int]:
    taken: list[int] = []
    for day in days:
        if len(taken) >= 2 and sum(calls[d] for d in taken) >= _ENOUGH_CALLS:
            break
        taken.append(day)
    return taken
