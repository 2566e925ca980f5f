"""What an analyst of the demo company has already done: a suite, a run of today's version, and a fix."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import TypeVar

from evalcore.agents.protocol import Agent
from evalcore.causes import Causes
from evalcore.compare import Compare
from evalcore.demo import story
from evalcore.demo.agent import demo_agent
from evalcore.review import Review
from evalcore.runs import Runs
from evalcore.settings import Settings
from evalcore.store.client import Store
from evalcore.window import Window

_T = TypeVar("_T")

SUITE = "Release check"
_THUMBS_DOWN = 24
_WITH_A_WORD = 4


class _Analyst(Runs, Causes, Compare, Review):
    def agent(self) -> Agent:
        return demo_agent(self.settings, version=1)

    def agent_name(self) -> str:
        return "builtin"


def seed(settings: Settings, store: Store, fixed_on: date, author: str) -> None:
    analyst = _Analyst(settings, store, "demo", user=author)
    thumbs_down = analyst.thumbs_down(days=story.RISING_DAYS_AGO)
    bad = _one_each(((r.intent, r.diagnosis, r.question), r.id) for r in thumbs_down if r.call_id)
    recent = analyst.search(limit=300).calls
    good = _one_each((call.intent, call.id) for call in recent if call.intent)
    # Turns that went well belong in a suite too: they are what a new version can break.
    at_risk = analyst.search(story.REGRESSION_WORD, intent=story.REGRESSION_INTENT).calls
    good += _one_each((call.question, call.id) for call in at_risk)[:_WITH_A_WORD]
    analyst.add_cases(calls=good, feedback=bad[:_THUMBS_DOWN], suite=SUITE)
    analyst.run(SUITE, label="The version in production", concurrency=16)
    _prove_fix(analyst, fixed_on)
    analyst.mark_fix(story.FIXED_INTENT, fixed_on, story.FIX_NOTE)


def _prove_fix(analyst: _Analyst, fixed_on: date) -> None:
    """Replays the thumbs-down from before the fix. Like the thumbs, the verdicts follow from the documents."""
    before = analyst.thumbs_down(story.FIXED_INTENT, Window.ending(fixed_on - timedelta(1), 21))
    turns = analyst.turns(feedback=[rating.id for rating in before])
    run = analyst.rerun_turns(turns, label="After the pay dates fix").run
    for pair in analyst.compare(None, run).pairs:
        retrieved = (pair.current_side.results[0].retrieved if pair.current_side else None) or []
        mended = pair.change != "same" and any(
            document.name == story.FIXED_DOCUMENT for document in retrieved
        )
        analyst.judge(pair, "better" if mended else "same", "A made-up verdict.")


def _one_each(entries: Iterable[tuple[object, _T]]) -> list[_T]:
    first: dict[object, _T] = {}
    for key, value in entries:
        first.setdefault(key, value)
    return list(first.values())
