"""One pair: the conversation, then and now side by side, and a person's verdict."""

from functools import partial
from typing import Any

import streamlit as st

from evalcore.display import wording
from evalcore.models.pairs import Comparison, Judgement, Pair, Verdict
from evalcore.models.turns import Turn
from evalcore.suites.review import verdicts_on
from evalcore.ui import cards, controls, html, navigation
from evalcore.ui.case_editor import draft_of, try_variation
from evalcore.ui.reviewer import reviewing
from evalcore.ui.session import App, attempt, callback, done, show_failure
from evalcore.ui.turn import save_turn

_VERDICTS: dict[Judgement, str] = {"better": "Better", "same": "Same", "worse": "Worse"}
_SINCE = {
    "changed": "The case has been changed since. This is the question and history that the run really sent.",
    "deleted": "The case has been deleted since. Its results stay.",
}


def pair_panel(app: App, single: Comparison) -> None:
    [pair] = single.pairs
    if pair.case_state in _SINCE:
        html.notice("note", _SINCE[pair.case_state])
    if pair.input_differs and pair.case_state != "none":
        html.notice("warning", "The two sides did not get the same question and history.")
    html.show("conversation", pair.history, pair.history_state, pair.question)
    html.show("pair_summary", pair)
    html.show("side_by_side", *cards.cards(pair, app.work.zone))
    for failure in pair.failed_checks:
        html.notice("problem", failure)
    for failure in pair.failed_later_checks:
        html.notice("note", failure, "The case got this check after the run began.")
    if pair.comment:
        html.show("labelled", "The user's comment in production", pair.comment)
    if pair.previous is not None and pair.current is not None:
        _verdict(app, pair, verdicts_on(single).get(pair.case, []))
    _actions(app, pair)
    previous, current = (side.shown if side else None for side in (pair.previous_side, pair.current_side))
    if previous and current and any(why := cards.why(previous, current)):
        with st.expander("Why this reply? Intent, documents, prompt and model"):
            html.show("why", *why)
    html.show(
        "quiet", "A replay has the original history, but today's date, documents and data about the person."
    )


def _verdict(app: App, pair: Pair, verdicts: list[Verdict]) -> None:
    work = reviewing(app).work
    mine = next((v for v in verdicts if v.reviewer_id == work.reviewer_id and not v.blind), None)
    # Everything is keyed by the pair, so that no note is carried over to the next one.
    key = f"{pair.run}_{pair.case}_{pair.previous_side and pair.previous_side.key}"
    saved = mine.verdict if mine else None
    # A typed note survives a visit to another pair. Saving changes the key, and so resets the field.
    note_key = f"note_{key}_{mine and mine.created_at}"

    def save(verdict: Judgement | None) -> None:
        with callback():
            work.judge(pair, verdict, st.session_state[note_key])
            st.session_state["toast"] = "The verdict is saved." if verdict else "The verdict is cleared."

    with controls.row():
        st.markdown("**The current reply is**", width="content")
        for verdict, label in _VERDICTS.items():
            st.button(
                label,
                f"{verdict}_{key}",
                on_click=partial(save, verdict),
                type="primary" if verdict == saved else "secondary",
                icon=":material/check:" if verdict == saved else None,
                disabled=app.locked,
            )

        def save_note() -> None:
            # A click that came with the note saves both, and must not be undone by the earlier verdict.
            if saved and not any(st.session_state.get(f"{name}_{key}") for name in (*_VERDICTS, "clear")):
                save(saved)

        st.text_input(
            "Note",
            mine.note if mine else "",
            key=note_key,
            on_change=save_note,
            placeholder="A note, saved with the verdict",
            persist_state="session",
            label_visibility="collapsed",
            disabled=app.locked,
        )
        if mine:
            st.button(
                "Clear", f"clear_{key}", on_click=partial(save, None), type="tertiary", disabled=app.locked
            )
    show_failure()
    if others := [verdict for verdict in verdicts if verdict is not mine]:
        html.show("verdict_list", others)


def _actions(app: App, pair: Pair) -> None:
    key, live = f"{pair.run}_{pair.case}", pair.case_state in ("unchanged", "changed")
    with controls.row():
        if st.button("Try a variation", f"vary_{key}", icon=":material/edit_note:", disabled=app.locked):
            try_variation(app, pair)
        keep = pair.case_state == "none" and st.button(
            "Save as test case", f"keep_{key}", icon=":material/bookmark_add:", disabled=app.locked
        )
        if pair.case_state == "unchanged" and pair.current_side and pair.current_side.shown:
            _approval(app, pair, pair.current_side.shown, pair.current_side.replies)
        if live:
            navigation.link("cases", "Open the case", open=pair.case)
    with attempt():
        if keep and pair.is_variation:
            [case] = app.work.save_cases([draft_of(pair)], conversation_id=pair.conversation_id).cases
            navigation.go("cases", open=case.id)
        elif keep:
            save_turn(app, call=None if pair.feedback_id else pair.source_log_id, feedback=pair.feedback_id)


def _approval(app: App, pair: Pair, reply: Turn, repeats: list[Turn]) -> None:
    """Where the repeats say different things, another than the `reply` on show can be picked."""
    key = f"{pair.run}_{pair.case}"
    by_text = {reply.reply: reply} | {r.reply: r for r in repeats if r.reply != reply.reply}
    if len(by_text) > 1:
        labels = {text: f"Repeat {r.repeat}: {wording.shortened(text, 60)}" for text, r in by_text.items()}
        looks: dict[str, Any] = {"key": f"repeat_{key}", "label_visibility": "collapsed", "width": 260}
        reply = by_text[st.selectbox("Reply to approve", labels, format_func=labels.__getitem__, **looks)]
    with attempt():
        if reply.reply != pair.reference and st.button(
            "Approve as reference",
            f"approve_{key}",
            help="Later runs of this case are compared with its reference.",
            icon=":material/verified:",
            disabled=app.locked,
        ):
            app.work.approve(pair.case, reply.id)
            done("This reply is now the case's reference.")
        if pair.reference is not None and st.button(
            "Withdraw the reference", f"withdraw_{key}", type="tertiary", disabled=app.locked
        ):
            app.work.approve(pair.case, None)
            done("The reference is withdrawn.")
