"""The demo's assistant: the built-in agent, in releases that differ in what they can find."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from evalcore.agents.builtin import BuiltinAgent, Pipeline, replay_model
from evalcore.agents.library import Article, Library, read_articles
from evalcore.agents.protocol import Agent
from evalcore.demo import story
from evalcore.settings import Settings

DOCUMENTS = Path(__file__).with_name("documents")

_ROLE = "You are the HR assistant of Larkmoor Logistics, a made-up company.\n"
_THOROUGH = _ROLE + "Search the whole staff handbook.\nAnswer kindly, in the employee's language."
_FRUGAL = (
    _ROLE + "Search the core policies only, to save tokens.\nAnswer briefly, in the employee's language."
)


@dataclass(frozen=True)
class Release:
    name: str
    instructions: str
    unindexed: frozenset[str]
    misrouted: dict[str, str] = field(default_factory=dict)

    def pipeline(self, articles: list[Article]) -> Pipeline:
        routes = [replace(a, intent=self.misrouted.get(a.id, a.intent)) for a in articles]
        indexed = [a for a in articles if a.id not in self.unindexed]
        return Pipeline(Library(routes), Library(indexed), self.instructions)


_UNINDEXED = frozenset(
    {"leave/carry-over", "leave/bereavement", "it_support/vpn", "expenses/mileage-last-year"}
)
_MISROUTED = {"expenses/home-office-budget": "remote_work", "benefits/bike-plan": "expenses"}

_V1_2 = Release("hr-assistant 1.2", _THOROUGH, _UNINDEXED | {"payroll/pay-dates"}, _MISROUTED)
_V1_3 = Release("hr-assistant 1.3", _THOROUGH, _UNINDEXED, _MISROUTED)
_V1_4 = Release("hr-assistant 1.4", _FRUGAL, _UNINDEXED | {"leave/parental-leave"}, _MISROUTED)
# Fixes all of the above, but indexes last year's mileage policy in place of this year's.
_V2 = Release("hr-assistant 2.0", _THOROUGH, frozenset({"it_support/vpn-old", "expenses/mileage"}))


def in_production(days_ago: int) -> tuple[Release, str]:
    """The release that answered on that day, and the made-up model name that it logged."""
    if days_ago <= story.RISING_DAYS_AGO:
        return _V1_4, "demo-mini"
    return _V1_3 if days_ago <= story.FIXED_DAYS_AGO else _V1_2, "demo-large"


def demo_agent(settings: Settings, version: int = 2) -> Agent:
    """Version 1 is in production today. Version 2 is the candidate, and uses the model if one is set."""
    release = {1: _V1_4, 2: _V2}[version]
    model = replay_model(settings) if version == 2 else None
    return BuiltinAgent(release.pipeline(read_articles(DOCUMENTS)), model, release.name)
