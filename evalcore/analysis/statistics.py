"""Intervals and tests for rates and verdicts.

These use scipy.special, imported on first use: importing scipy.stats takes longer than a command may.
"""

from collections.abc import Sequence
from math import isqrt

SIGNIFICANCE = 0.05


def interval(negative: int, total: int) -> tuple[float, float] | None:
    """The exact (Clopper-Pearson) 95% interval of a rate, or None without a sample."""
    if total == 0:
        return None
    from scipy.special import betaincinv

    # Where the rate is negative ÷ calls, there can be more ratings than calls.
    negative = min(negative, total)
    others = total - negative
    low = betaincinv(negative, others + 1, SIGNIFICANCE / 2) if negative else 0
    high = betaincinv(negative + 1, others, 1 - SIGNIFICANCE / 2) if others else 1
    return float(low), float(high)


def rising(samples: Sequence[tuple[int, int, int, int]]) -> list[bool]:
    """Whether each intent's rate is above the previous window's beyond chance.

    A sample is (negative, total, previous_negative, previous_total). The 5% risk of a false flag is
    shared between the intents that have both windows (Bonferroni), so pass them all in one call.
    """
    tested = sum(1 for _, total, _, previous_total in samples if total and previous_total)
    return [
        _chance_of_rise(min(negative, total), total, min(previous, previous_total), previous_total)
        < SIGNIFICANCE / max(tested, 1)
        for negative, total, previous, previous_total in samples
    ]


def sign_test(better: int, worse: int) -> float:
    """The two-sided exact p-value of so uneven a split, were neither version better."""
    if better == worse:
        return 1.0
    from scipy.special import betainc

    return min(1.0, 2 * float(betainc(max(better, worse), min(better, worse) + 1, 0.5)))


def _chance_of_rise(negative: int, total: int, previous: int, previous_total: int) -> float:
    """Fisher's one-sided exact test, or 1 where the rate did not go up."""
    if negative * previous_total <= previous * total:
        return 1.0
    import numpy as np
    from scipy.special import betaln

    both = negative + previous
    # The terms fall away from the mean: ten standard deviations on, they no longer add anything.
    last = min(total, both, negative + 5 * isqrt(both) + 10)
    counts = np.arange(negative, last + 1)
    log_ways = (
        betaln(both + 1, total + previous_total - both + 1)
        - betaln(counts + 1, total - counts + 1)
        - betaln(both - counts + 1, previous_total - both + counts + 1)
    )
    return float(np.exp(log_ways).sum() * (total + previous_total + 1) / (total + 1) / (previous_total + 1))
