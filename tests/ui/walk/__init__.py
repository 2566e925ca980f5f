"""The parts of the random walk in test_walk.py."""

import pytest

pytest.register_assert_rewrite(*(f"{__name__}.{part}" for part in ("invariants", "steps", "walker")))
