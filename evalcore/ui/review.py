"""Blind review by keyboard, and then what the verdicts prove."""

from collections import Counter

import streamlit as st

from evalcore.analysis.diff import word_diff
from evalcore.display import wording
from evalcore.models.pairs import Comparison, Verdict
from evalcore.suites.review import BlindPair, Choice, proof, verdicts_on
from evalcore.ui import controls, html, navigation
from evalcore.ui.cards import Card
from evalcore.ui.session import App, attempt, callback, show_failure

_CHOICES: dict[Choice, tuple[str, str]] = {
    "left": ("Left is better", "Left"),
    "equal": ("Equal", "E"),
    "both_bad": ("Both bad", "B"),
    "right": ("Right is better", "Right"),
}
_WITHOUT_A_PAIR = {
    "unsent": "not sent",
    "error": "where the agent failed",
    "added": "without a previous reply",
    "removed": "not in this run",
}


@st.fragment
def review(app: App, comparison: Comparison) -> None:
    queue = app.work.blind_pairs(comparison)
    left_out = _left_out(comparison, queue)
    if not queue:
        html.show("empty", "There is nothing to review in this run.", left_out)
        navigation.link("cases", "Go to the test cases")
        return
    with st.container(key="review"), attempt():
        # Saving a verdict gives all of them back, which spares a request.
        verdicts = st.session_state.pop("verdicts", None) or app.work.verdicts(comparison.run.id)
        given = verdicts_on(comparison, verdicts)
        mine = {
            item.pair.case: verdict
            for item in queue
            for verdict in given.get(item.pair.case, [])
            if verdict.blind and verdict.reviewer_id == app.work.reviewer_id
        }
        waiting = [item for item in queue if item.pair.case not in mine]
        with controls.row():
            st.progress(
                len(mine) / len(queue),
                f"{len(mine):,} of {wording.counted(len(queue), 'pair')} judged by you",
            )
            last = max(mine.values(), key=lambda verdict: verdict.created_at, default=None)
            undone = next((item for item in queue if last and item.pair.case == last.case), None)
            st.button(
                "Undo",
                on_click=_undo,
                args=(app, undone, last),
                shortcut="U",
                disabled=not last or app.locked,
            )
            # A running score would tell which side the last choice was, so it shows only when asked for.
            peek = bool(waiting) and not app.locked and st.toggle("Show the result so far")
        show_failure()
        if waiting and not (peek or app.locked):
            _ask(app, waiting[0])
            # Scrolls to the top for each new pair: the count changes the script, so that it runs again.
            html.script(f"document.querySelector('[data-testid=stMain]').scrollTo(0, 0) // {len(waiting)}")
        else:
            _result(comparison, verdicts, left_out)


def _left_out(comparison: Comparison, queue: list[BlindPair]) -> str:
    asked = {item.pair.case for item in queue}
    reasons = Counter(
        _WITHOUT_A_PAIR[pair.change] if None in (pair.previous, pair.current) else "with identical replies"
        for pair in comparison.pairs
        if pair.case not in asked
    )
    counts = ", ".join(f"{wording.counted(n, 'case')} {reason}" for reason, n in reasons.most_common())
    return f"Left out: {counts}." if counts else ""


def _ask(app: App, item: BlindPair) -> None:
    pair = item.pair
    html.show("conversation", pair.history, pair.history_state, pair.question)
    left, right = word_diff(*item.texts)
    html.show("side_by_side", Card("Left", left), Card("Right", right), blind=True)
    with st.container(horizontal=True, key="choices"):
        for choice, (label, key) in _CHOICES.items():
            # Keyed by the pair, so that a key pressed twice never judges a pair that was not yet seen.
            st.button(
                label,
                f"{choice}_{pair.run}_{pair.case}",
                on_click=_judge,
                args=(app, item, choice),
                shortcut=key,
            )
        st.text_input(
            "Note",
            key=_note_key(item),
            placeholder="A note, saved with your choice",
            persist_state="session",
            label_visibility="collapsed",
        )


def _judge(app: App, item: BlindPair, choice: Choice) -> None:
    note = st.session_state.get(_note_key(item), "")
    with callback():
        st.session_state["verdicts"] = app.work.judge(item.pair, item.judgement(choice), note, blind=True)


def _undo(app: App, item: BlindPair, verdict: Verdict) -> None:
    with callback():
        st.session_state["verdicts"] = app.work.judge(item.pair, None, blind=True)
        st.session_state[_note_key(item)] = verdict.note


def _note_key(item: BlindPair) -> str:
    return f"blind_note_{item.pair.run}_{item.pair.case}"


def _result(comparison: Comparison, verdicts: list[Verdict], left_out: str) -> None:
    proven = proof(comparison, verdicts)
    if not proven.judged:
        html.show("empty", "No pair has been judged yet.", "An analyst's verdicts show here.")
        return
    st.subheader("What the verdicts prove", anchor=False)
    meaning = {
        "an improvement": "So uneven a split is unlikely to be chance: the current replies are better.",
        "a regression": "So uneven a split is unlikely to be chance: the current replies are worse.",
    }.get(proven.outcome, "A split like this can be chance. More cases would tell.")
    html.show("lead", str(proven))
    html.show("quiet", meaning)
    with st.container(horizontal=True):
        for label, cases in (("Better", proven.better), ("Worse", proven.worse), ("Equal", proven.equal)):
            st.metric(label, len(cases), border=True)
    html.show(
        "quiet",
        f"A case counts once, as most of its reviewers lean. Judged blind: {proven.blind:,} of {proven.judged:,}. "
        f"Both replies bad: {len(proven.both_bad):,}, counted as equal. {left_out}",
    )
    if proven.worse:
        st.subheader("Judged worse", anchor=False)
        worse = [pair for pair in comparison.pairs if pair.case in set(proven.worse)]
        if case := html.pickable("worse", "pair_list", worse[:200], None, verdicts_on(comparison, verdicts)):
            navigation.go("compare", run=comparison.run.id, base=comparison.base, show="worse", open=case)
