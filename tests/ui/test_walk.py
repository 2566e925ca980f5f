"""A seeded random walk over all pages, while ratings, cases and runs arrive.

Another or a longer one: WALK_SEED=7 WALK_STEPS=3000 python -m pytest tests/ui/test_walk.py -s
"""

import os
from contextlib import suppress
from random import Random

from tests.parts.app import running_app
from tests.parts.visitor import visiting
from tests.ui.walk.invariants import TITLES, check
from tests.ui.walk.steps import WEIGHTS
from tests.ui.walk.walker import NotHereError, Walker
from tests.ui.walk.world import World

SEED = int(os.environ.get("WALK_SEED", "1"))
STEPS = int(os.environ.get("WALK_STEPS", "200"))


def take_a_step(walk, again):
    """`again` is tried first."""
    walk.before = walk.screen
    step = again
    while True:
        step = step or walk.random.choices(list(WEIGHTS), WEIGHTS.values())[0]
        with suppress(NotHereError):
            step(walk)
            return step
        step = None


def test_the_pages_stay_right_whatever_one_does(browser, direct_team, http_agent, tmp_path):
    random = Random(SEED)
    world = World(direct_team, http_agent, random)
    with (
        running_app(direct_team.environment(http_agent), cwd=tmp_path) as app,
        visiting(browser, app.url) as user,
    ):
        user.open()
        walk, step = Walker(user, world, random), None
        for number in range(STEPS):
            arrived = world.something_arrives() if random.random() < 0.3 else "nothing"
            print(f"{number}: {arrived}, at {walk.user.page.url}", end=", ")
            step = take_a_step(walk, again=step if random.random() < 0.2 else None)
            print(step.__name__)
            check(walk.look(), world)
        assert {page for page, _ in walk.visited.values()} == set(TITLES)
        assert "Traceback" not in app.log()
