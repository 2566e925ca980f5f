"""What may explain an intent's thumbs-down: its documents, and changes of the agent."""

from collections import Counter, defaultdict

from evalcore.analysis.trends import arrivals
from evalcore.models.causes import DocumentUse, Release, Retrieval
from evalcore.models.issues import IssueReport
from evalcore.models.window import Window, span
from evalcore.scope import Scope
from evalcore.store.api import causes as causes_api
from evalcore.store.status import Status, pieces

_SAMPLED_CALLS_A_DAY = 40
MAX_DOCUMENTS = 200


def count_documents(
    scope: Scope,
    intent: str,
    window: Window | None = None,
    *,
    days: int | None = None,
    status: Status | None = None,
) -> Retrieval:
    """The documents behind an intent's rated turns, those with the most thumbs-down first."""
    bounds = list(span(scope.window(window, days), scope.zone))
    turns = nothing = 0
    negative: Counter[str | None] = Counter()
    positive: Counter[str | None] = Counter()
    for _, (since, until) in pieces(bounds, status or scope.status()):
        piece = causes_api.documents(scope.store, intent=intent, since=since, until=until)
        turns, nothing = turns + piece.turns, nothing + piece.retrieved_nothing
        for document in piece.documents:
            negative[document.name] += document.negative
            positive[document.name] += document.positive
    names = sorted(negative, key=lambda name: (-negative[name], name is None, name))[:MAX_DOCUMENTS]
    documents = [DocumentUse(name=name, negative=negative[name], positive=positive[name]) for name in names]
    return Retrieval(turns=turns, retrieved_nothing=nothing, documents=documents)


def find_releases(scope: Scope, report: IssueReport, status: Status | None = None) -> list[Release]:
    """Where the model, version or prompt changed in a report's window, from a sample of each day's calls."""
    days = report.window.days
    one_in = max(1, report.total.calls // (len(days) * _SAMPLED_CALLS_A_DAY))
    seen: dict[str, list[dict[str, int]]] = defaultdict(lambda: [defaultdict(int) for _ in days])
    for first_day, bounds in pieces(report.window.day_starts(scope.zone), status or scope.status()):
        for count in causes_api.count_versions(scope.store, bounds=bounds, one_in=one_in):
            seen[count.kind][first_day + count.bucket][count.value] += count.calls
    calls = [day.get("", 0) for day in seen["call"]]

    releases = [
        Release(day=days[day], kind=kind, value=value)
        for kind in ("version", "model")
        for day, value in arrivals(seen[kind], calls, lasting=False)
    ]
    changed = {day for day, _ in arrivals(seen["prompt"], calls, lasting=True)}
    # A line that was removed from the prompt is one that arrives when the days are read backwards.
    # The change is dated the next day with calls, unless an added line has marked it already.
    for back, _ in arrivals(seen["prompt"][::-1], calls[::-1], lasting=True):
        last = len(days) - 1 - back
        following = next(day for day in range(last + 1, len(days)) if calls[day])
        if last not in changed:
            changed.add(following)
    releases += [Release(day=days[day], kind="prompt", value=None) for day in changed]
    return sorted(releases, key=lambda release: release.day)
