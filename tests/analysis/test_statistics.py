import random
from operator import itemgetter

import numpy as np
import pytest
from scipy import stats

from evalcore.analysis.statistics import interval, rising, sign_test


@pytest.mark.parametrize(("negative", "total"), [(0, 1), (1, 1), (3, 10), (0, 150), (400_000, 3_000_000)])
def test_the_interval_is_the_exact_one(negative, total):
    expected = stats.binomtest(negative, total).proportion_ci()
    assert interval(negative, total) == pytest.approx((expected.low, expected.high))


def test_there_is_no_interval_without_a_sample_and_none_above_one():
    assert interval(0, 0) is None
    assert interval(7, 5) == pytest.approx((0.025 ** (1 / 5), 1))


def test_seven_against_three_is_not_established():
    assert sign_test(7, 3) == pytest.approx(2 * (1 + 10 + 45 + 120) / 1024)
    assert sign_test(0, 0) == 1


def test_the_sign_test_is_the_two_sided_binomial_test():
    for better in range(0, 40, 3):
        for worse in range(1, 40, 5):
            assert sign_test(better, worse) == pytest.approx(stats.binomtest(better, better + worse).pvalue)


def test_rising_is_fishers_test_shared_between_the_intents():
    rng = random.Random(0)
    samples = []
    for _ in range(200):
        total, before = (rng.randint(1, 10 ** rng.randint(1, 6)) for _ in range(2))
        rate = min(1, 0.2 + rng.random() * 3 / min(total, before) ** 0.5)
        samples.append((round(total * rate), total, round(before * 0.2), before))
    expected = [stats.hypergeom.sf(a - 1, n + m, a + b, n) < 0.05 / 200 for a, n, b, m in samples]
    assert 20 < sum(expected) < 180
    assert rising(samples) == expected


def test_an_intent_without_both_windows_is_not_rising_and_does_not_raise_the_bar():
    assert rising([(9, 10, 3, 10), *[(5, 5, 0, 0), (0, 0, 1, 9)] * 10]) == [True] + [False] * 20
    assert rising([]) == []


def test_more_ratings_than_calls_count_as_all_of_them():
    assert rising([(30, 20, 1, 20), (30, 20, 25, 20)]) == [True, False]


def flagged(counts, first_rate=0.12, first_total=150):
    """The share of simulated windows of twenty intents whose flags count. `pytest -rP` shows it."""
    share = np.mean([counts(flags) for flags in windows(first_rate, first_total)])
    print(f"{share:.1%} of the windows")
    return share


def windows(first_rate, first_total):
    rng = np.random.default_rng(0)
    for _ in range(1000):
        first = (rng.binomial(first_total, first_rate), first_total, rng.binomial(150, 0.12), 150)
        steady = zip(rng.integers(20, 2000, 19), rng.uniform(0.05, 0.4, 19), strict=True)
        others = [(rng.binomial(n, rate), int(n), rng.binomial(n, rate), int(n)) for n, rate in steady]
        yield rising([first, *others])


def test_twenty_steady_intents_show_a_flag_in_at_most_one_window_in_twenty():
    assert flagged(any) <= 0.05


def test_a_rate_that_triples_is_flagged_nine_times_in_ten():
    assert flagged(itemgetter(0), first_rate=0.36) >= 0.9


def test_triple_the_volume_at_the_same_rate_is_not_flagged():
    assert flagged(itemgetter(0), first_total=450) <= 0.01
