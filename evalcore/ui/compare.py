"""A run's pairs, the largest change first, and the history of runs."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from evalcore.models.pairs import Comparison, Pair
from evalcore.models.results import Run
from evalcore.models.selection import Selection
from evalcore.suites.review import proof, verdicts_on
from evalcore.ui import controls, html, navigation, runs, url
from evalcore.ui.export import export_button
from evalcore.ui.pair import pair_panel
from evalcore.ui.session import App, attempt

_FILTERS: dict[str, tuple[str, Callable[[Pair], bool]]] = {
    "all": ("All", lambda pair: True),
    "changed": ("Changed", lambda pair: pair.change in ("content", "unstable", "wording")),
    "content": ("Content", lambda pair: pair.change == "content"),
    "unstable": ("Unstable", lambda pair: pair.change == "unstable"),
    "wording": ("Wording", lambda pair: pair.change == "wording"),
    "error": ("Errors", lambda pair: pair.change == "error"),
    "checks": ("Failed checks", lambda pair: bool(pair.failed_checks)),
    "unpaired": ("Unpaired", lambda pair: pair.change in ("added", "removed")),
    "unsent": ("Not sent", lambda pair: pair.change == "unsent"),
}


def tools(app: App, run: Run, base: str | None, history: Sequence[Run]) -> None:
    if st.button("History", icon=":material/history:"):
        _history(app, history)
    export_button(app, {"This run's results, with verdicts": ("results", Selection(run=run.id, base=base))})


def pairs(app: App, run: Run, base: str | None) -> None:
    comparison = runs.comparison_of(app, run, base)
    if len(comparison.pairs) == 1:
        pair_panel(app, app.work.compare_case(comparison.pairs[0].case, run.id, base))
        return

    top = controls.row()
    left, right = st.columns([3, 7], gap="medium")
    worse = url.get("show") == "worse"
    verdicts = app.work.verdicts(run.id) if worse else None
    shown = _shown(comparison, proof(comparison, verdicts).worse)
    opened = url.opened("pair", [pair.case for pair in controls.page_of(shown)])
    with right, attempt():
        if opened:
            single = app.work.compare_case(opened, run.id, base)
            verdicts = single.verdicts
            pair_panel(app, single)
    proven = proof(comparison, verdicts)
    with top:
        _filter(comparison, len(proven.worse))
        html.show("quiet", f"Verdicts: {proven}" if proven.judged else " ")
        navigation.link("review", "Review blind", run=run.id, base=base)
    with left:
        by_case = verdicts_on(comparison, verdicts)
        html.pickable(
            "pairs", "pair_list", controls.page_of(shown), opened, by_case, on_pick=controls.open_item
        )
        controls.pager(len(shown))


def _shown(comparison: Comparison, worse: list[str]) -> list[Pair]:
    if (choice := url.get("show")) == "worse":
        cases = set(worse)
        return [pair for pair in comparison.pairs if pair.case in cases] or comparison.pairs
    return list(filter(_FILTERS.get(choice or "", _FILTERS["all"])[1], comparison.pairs)) or comparison.pairs


def _filter(comparison: Comparison, worse: int) -> None:
    counts = Counter({name: sum(map(keep, comparison.pairs)) for name, (_, keep) in _FILTERS.items()})
    options = {name: f"{label} {counts[name]:,}" for name, (label, _) in _FILTERS.items() if counts[name]}
    options |= {"worse": f"Judged worse {worse:,}"} if worse else {}
    url.segments("show", "Show", options, clears=url.POSITION, size="small")


@st.dialog("Run history", width="large")
def _history(app: App, history: Sequence[Run]) -> None:
    columns = {"errors": "Errors", "agent_version": "Agent version", "author": "By"}
    filled = {field: name for field, name in columns.items() if any(getattr(run, field) for run in history)}
    if run := html.pickable(
        "history", "run_table", history, runs.name_of, partial(runs.started, app), filled
    ):
        navigation.go("compare", run=run)
