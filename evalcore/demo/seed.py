"""What an analyst of the demo company has already done: a suite, a run of today's version, and a fix."""

from collections.abc import Iterable
from datetime import date, timedelta
from functools import partial
from typing import TypeVar

from evalcore.demo import story
from evalcore.demo.agent import demo_agent
from evalcore.logs.fixes import mark_fix
from evalcore.logs.ratings import thumbs_down
from evalcore.logs.search import search
from evalcore.logs.turns import get_turns
from evalcore.models.window import Window
from evalcore.scope import Scope
from evalcore.settings import Settings
from evalcore.store.client import Store
from evalcore.suites.cases import add_cases
from evalcore.suites.compare import compare
from evalcore.suites.reruns import rerun_turns
from evalcore.suites.review import judge
from evalcore.suites.runs import run_cases

_T = TypeVar("_T")

SUITE = "Release check"
_THUMBS_DOWN = 24
_WITH_A_WORD = 4


def seed(settings: Settings, store: Store, fixed_on: date, author: str) -> None:
    analyst = Scope(settings, store, "demo", partial(demo_agent, version=1), user=author)
    rated_down = thumbs_down(analyst, days=story.RISING_DAYS_AGO)
    bad = _one_each(((r.intent, r.diagnosis, r.question), r.id) for r in rated_down if r.call_id)
    recent = search(analyst, limit=300).calls
    good = _one_each((call.intent, call.id) for call in recent if call.intent)
    # Turns that went well belong in a suite too: they are what a new version can break.
    at_risk = search(analyst, story.REGRESSION_WORD, intent=story.REGRESSION_INTENT).calls
    good += _one_each((call.question, call.id) for call in at_risk)[:_WITH_A_WORD]
    add_cases(analyst, calls=good, feedback=bad[:_THUMBS_DOWN], suite=SUITE)
    run_cases(analyst, SUITE, label="The version in production", concurrency=16)
    _prove_fix(analyst, fixed_on)
    mark_fix(analyst, story.FIXED_INTENT, fixed_on, story.FIX_NOTE)


def _prove_fix(analyst: Scope, fixed_on: date) -> None:
    """Replays the thumbs-down from before the fix. Like the thumbs, the verdicts follow from the documents."""
    before = thumbs_down(analyst, story.FIXED_INTENT, Window.ending(fixed_on - timedelta(1), 21))
    turns = get_turns(analyst, feedback=[rating.id for rating in before])
    run = rerun_turns(analyst, turns, label="After the pay dates fix").run
    for pair in compare(analyst, None, run).pairs:
        retrieved = (pair.current_side.results[0].retrieved if pair.current_side else None) or []
        fixed = pair.change != "same" and any(document.name == story.FIXED_DOCUMENT for document in retrieved)
        judge(analyst, pair, "better" if fixed else "same", "A made-up verdict.")


def _one_each(entries: Iterable[tuple[object, _T]]) -> list[_T]:
    first: dict[object, _T] = {}
    for key, value in entries:
        first.setdefault(key, value)
    return list(first.values())
