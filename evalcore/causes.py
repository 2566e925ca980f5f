"""What may explain an intent's thumbs-down, and whether a fix held."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from typing import Literal

from evalcore.analysis.statistics import rising
from evalcore.analysis.trends import arrivals
from evalcore.errors import InputError
from evalcore.issues import Basis, Figures, Fix, IssueReport, Issues
from evalcore.models.base import Model
from evalcore.store.status import Status, pieces
from evalcore.window import Window

_SAMPLED_CALLS_A_DAY = 40
FIX_DAYS = 30
MAX_DOCUMENTS = 200


class DocumentUse(Model):
    name: str | None
    """None stands for the turns that retrieved nothing."""
    negative: int
    positive: int


class Retrieval(Model):
    turns: int
    """The intent's calls that logged what they retrieved."""
    retrieved_nothing: int
    documents: list[DocumentUse]


class Release(Model):
    day: date
    kind: Literal["model", "version", "prompt"]
    value: str | None

    def __str__(self) -> str:
        return f"{self.kind} {self.value}" if self.value else "a new prompt"


class FixOutcome(Model):
    """Up to 30 days on either side of a fix; its own day counts as after."""

    fix: Fix
    basis: Basis
    before: Figures
    after: Figures
    fell: bool
    """The rate is lower beyond chance."""
    rose: bool


class Causes(Issues):
    def retrieval(
        self,
        intent: str,
        window: Window | None = None,
        *,
        days: int | None = None,
        status: Status | None = None,
    ) -> Retrieval:
        """The documents behind an intent's rated turns, those with the most thumbs-down first."""
        moments = self._window(window, days).moments(self.zone)
        turns = nothing = 0
        negative: Counter[str | None] = Counter()
        positive: Counter[str | None] = Counter()
        for _, (since, until) in pieces([moments[0], moments[-1]], status or self.status()):
            answer = self.store.call("documents", intent=intent, since=since, until=until)
            turns, nothing = turns + answer["turns"], nothing + answer["retrieved_nothing"]
            for name, down, up in answer["documents"]:
                negative[name] += down
                positive[name] += up
        names = sorted(negative, key=lambda name: (-negative[name], name is None, name))[:MAX_DOCUMENTS]
        documents = [
            DocumentUse(name=name, negative=negative[name], positive=positive[name]) for name in names
        ]
        return Retrieval(turns=turns, retrieved_nothing=nothing, documents=documents)

    def releases(self, report: IssueReport, status: Status | None = None) -> list[Release]:
        """Where the model, version or prompt changed in a report's window, from a sample of each day's calls."""
        days = report.window.days
        every = max(1, report.total.calls // (len(days) * _SAMPLED_CALLS_A_DAY))
        seen: dict[str, list[dict[str, int]]] = defaultdict(lambda: [defaultdict(int) for _ in days])
        for offset, bounds in pieces(report.window.moments(self.zone), status or self.status()):
            for stretch, kind, value, count in self.store.call("traits", bounds=bounds, every=every):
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

    def mark_fix(self, intent: str, fixed_on: date, note: str = "") -> Fix:
        """For the organisation in view, or else for all. The same mark made twice is one mark."""
        return self._save_fix("mark_fix", fixed_on, intent=intent, note=note)

    def edit_fix(self, id: str, fixed_on: date, note: str) -> Fix:
        """The mark keeps its scope. One for all organisations cannot be changed from within one of them."""
        return self._save_fix("edit_fix", fixed_on, id=id, note=note)

    def remove_fix(self, id: str) -> None:
        self._editing().call("remove_fix", id=id)

    def fix_outcome(self, fix: Fix, status: Status | None = None) -> FixOutcome:
        """The live rate before and after. A fix for one organisation is judged on its ratings alone."""
        after = Window(
            fix.fixed_on, max(fix.fixed_on, min(self.today(), fix.fixed_on + timedelta(FIX_DAYS - 1)))
        )
        old, new, basis = self.acting(self.user, org=fix.org_id)._figures(
            fix.intent, (Window.ending(fix.fixed_on - timedelta(1), FIX_DAYS), after), status
        )
        [fell] = rising([(old.negative, old.sample, new.negative, new.sample)])
        [rose] = rising([(new.negative, new.sample, old.negative, old.sample)])
        return FixOutcome(fix=fix, basis=basis, before=old, after=new, fell=fell, rose=rose)

    def _save_fix(self, function: str, fixed_on: date, **fields: str) -> Fix:
        if fixed_on.year < 1970 or fixed_on > self.today():
            raise InputError(f"{fixed_on} cannot be the day of a fix.", "Give the day on which it went live.")
        return Fix.model_validate(
            self._editing().call(function, fixed_on=fixed_on, author=self.user, **fields)
        )
