"""What may explain an intent's thumbs-down: its documents, and changes of the agent."""

from collections import Counter, defaultdict

from evalcore.analysis.trends import arrivals
from evalcore.models.causes import DocumentUse, Release, Retrieval
from evalcore.models.issues import IssueReport
from evalcore.models.window import Window
from evalcore.scope import Scope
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
    moments = scope.window(window, days).day_starts(scope.zone)
    turns = nothing = 0
    negative: Counter[str | None] = Counter()
    positive: Counter[str | None] = Counter()
    for _, (since, until) in pieces([moments[0], moments[-1]], status or scope.status()):
        answer = scope.store.call("documents", intent=intent, since=since, until=until)
        turns, nothing = turns + answer["turns"], nothing + answer["retrieved_nothing"]
        for name, down, up in answer["documents"]:
            negative[name] += down
            positive[name] += up
    names = sorted(negative, key=lambda name: (-negative[name], name is None, name))[:MAX_DOCUMENTS]
    documents = [DocumentUse(name=name, negative=negative[name], positive=positive[name]) for name in names]
    return Retrieval(turns=turns, retrieved_nothing=nothing, documents=documents)


def find_releases(scope: Scope, report: IssueReport, status: Status | None = None) -> list[Release]:
    """Where the model, version or prompt changed in a report's window, from a sample of each day's calls."""
    days = report.window.days
    every = max(1, report.total.calls // (len(days) * _SAMPLED_CALLS_A_DAY))
    seen: dict[str, list[dict[str, int]]] = defaultdict(lambda: [defaultdict(int) for _ in days])
    for offset, bounds in pieces(report.window.day_starts(scope.zone), status or scope.status()):
        for stretch, kind, value, count in scope.store.call("traits", bounds=bounds, every=every):
            seen[kind][stretch + offset - 1][value] += count
    calls = [traits.get("", 0) for traits in seen["call"]]

    releases = [
        Release(day=days[day], kind=kind, value=value)
        for kind in ("version", "model")
        for day, value in arrivals(seen[kind], calls, lasting=False)
    ]
    changed = {day for day, _ in arrivals(seen["prompt"], calls, lasting=True)}
    # Read backwards, a line that was removed arrives: on its last day, or the one before the change.
    for back, _ in arrivals(seen["prompt"][::-1], calls[::-1], lasting=True):
        last = len(days) - 1 - back
        following = next(day for day in range(last + 1, len(days)) if calls[day])
        changed |= set() if changed & {last, following} else {following}
    releases += [Release(day=days[day], kind="prompt", value=None) for day in changed]
    return sorted(releases, key=lambda release: release.day)
