import time

import pytest

from evalcore import CaseDraft


@pytest.fixture
def app(team, http_agent):
    return team.connect(http_agent)


@pytest.fixture
def direct(direct_team, http_agent):
    return direct_team.connect(http_agent)


@pytest.fixture
def write():
    """Makes cases of questions, or of the numbers from 0 up to a count, and gives their ids."""

    def write(app, questions, suite=None):
        questions = map(str, range(questions)) if isinstance(questions, int) else questions
        saved = app.save_cases([CaseDraft(inbound_text=question) for question in questions], suite=suite)
        return [case.id for case in saved.cases]

    return write


@pytest.fixture
def replay(app, http_agent):
    """Runs all cases against an agent that gives these answers in turn."""

    def replay(*answers, **options):
        waiting = list(answers)
        http_agent.respond = lambda _: waiting.pop(0)
        return app.run(concurrency=1, **options)

    return replay


@pytest.fixture
def until():
    """Waits for a condition, and gives its value."""

    def until(condition):
        deadline = time.monotonic() + 60
        while not (value := condition()):
            assert time.monotonic() < deadline, "It never happened."
            time.sleep(0.02)
        return value

    return until
