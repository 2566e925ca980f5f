import numpy as np
import pytest

from evalcore.analysis.trends import Step, step_in


@pytest.mark.parametrize("days", [7, 30, 90, 365])
def test_steady_counts_show_a_step_in_under_one_window_in_a_hundred(days):
    chance = np.random.default_rng(days)
    windows = [chance.poisson(mean, days).tolist() for mean in (0.05, 0.3, 1, 3, 10) for _ in range(300)]
    alarms = sum(step_in(counts, [1] * days) is not None for counts in windows) / len(windows)
    print(f"{days} days: {alarms:.1%}")
    assert alarms < 0.01


def test_a_rise_from_one_to_four_a_day_is_mostly_found_within_two_days_of_its_start():
    chance = np.random.default_rng(1)
    steps = [step_in(chance.poisson([1] * 20 + [4] * 10).tolist(), [1] * 30) for _ in range(1000)]
    found = sum(bool(step and step.up and abs(step.day - 20) <= 2) for step in steps) / len(steps)
    print(f"found: {found:.1%}")
    assert found > 0.75


def test_a_step_is_one_of_the_rate_and_of_at_least_a_factor_three():
    assert step_in([20] * 10 + [2] * 5, [1] * 15) == Step(10, up=False)
    assert step_in([2] * 10 + [20] * 5, [10] * 10 + [100] * 5) is None
    assert step_in([100] * 10 + [200] * 5, [1] * 15) is None


@pytest.mark.parametrize(("counts", "volumes"), [([], []), ([9], [1]), ([0, 0], [5, 5]), ([3, 4], [0, 0])])
def test_too_little_to_go_on_is_no_step(counts, volumes):
    assert step_in(counts, volumes) is None
