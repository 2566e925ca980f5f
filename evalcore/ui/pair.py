"""One pair: the conversation, then and now side by side, and a person's verdict."""

from functools import partial

import streamlit as st

from evalcore.models.pairs import Comparison, Judgement, Pair, Verdict
from evalcore.review import verdicts_on
from evalcore.ui import cards, controls, html, navigation, url
from evalcore.ui.case_editor import draft_of, try_variation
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
    if pair.comment:
        html.show("labelled", "The user's comment in production", pair.comment)
    if pair.previous is not None and pair.current is not None:
        _verdict(app, pair, verdicts_on(single).get(pair.case, []))
    _actions(app, pair)
    previous, current = (side.replies if side else [] for side in (pair.previous_side, pair.current_side))
    if previous and current:
        with st.expander("Why this reply? Intent, documents, prompt and model"):
            html.show("why", *cards.why(previous[0], current[0]))
    html.show(
        "quiet", "A replay has the original history, but today's date, documents and data about the person."
    )


def _verdict(app: App, pair: Pair, verdicts: list[Verdict]) -> None:
    work = app.work.acting(app.work.user or url.preference("reviewer"))
    mine = next((v for v in verdicts if v.reviewer == work.reviewer and not v.blind), None)
    # Everything is keyed by the pair, so that no note is carried over to the next one.
    key = f"{pair.run}_{pair.case}_{pair.previous_side and pair.previous_side.key}"
    standing = mine.verdict if mine else None

    def save(verdict: Judgement | None) -> None:
        with callback():
            work.judge(pair, verdict, st.session_state[f"note_{key}"])
            st.session_state["toast"] = "The verdict is saved." if verdict else "The verdict is cleared."

    with controls.row():
        st.markdown("**The current reply is**", width="content")
        for verdict, label in _VERDICTS.items():
            st.button(
                label,
                f"{verdict}_{key}",
                on_click=partial(save, verdict),
                type="primary" if verdict == standing else "secondary",
                icon=":material/check:" if verdict == standing else None,
                disabled=app.locked,
            )

        def noted() -> None:
            # A click that came with the note saves both, and must not be undone by the verdict that stood.
            if standing and not any(st.session_state.get(f"{name}_{key}") for name in (*_VERDICTS, "clear")):
                save(standing)

        st.text_input(
            "Note",
            mine.note if mine else "",
            key=f"note_{key}",
            on_change=noted,
            placeholder="A note, saved with the verdict",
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
    replies = pair.current_side.replies if pair.current_side else []
    key, live = f"{pair.run}_{pair.case}", pair.case_state in ("unchanged", "changed")
    with controls.row():
        if st.button("Try a variation", f"vary_{key}", icon=":material/edit_note:", disabled=app.locked):
            try_variation(app, pair)
        keep = pair.case_state == "none" and st.button(
            "Save as test case", f"keep_{key}", icon=":material/bookmark_add:", disabled=app.locked
        )
        approve = bool(pair.case_state == "unchanged" and replies) and st.button(
            "Withdraw the reference" if pair.approved else "Approve as reference",
            f"approve_{key}_{pair.approved}",
            help="Later runs of this case are compared with its reference.",
            icon=":material/verified:",
            disabled=app.locked,
        )
        if live:
            navigation.link("cases", "Open the case", open=pair.case)
    with attempt():
        if approve:
            app.work.approve(pair.case, None if pair.approved else replies[0].id)
            done(
                "The reference is withdrawn." if pair.approved else "This reply is now the case's reference."
            )
        if keep and pair.case.startswith("variation-"):
            case = app.work.save_case(draft_of(pair), conversation_id=pair.conversation_id)
            navigation.go("cases", open=case.id)
        elif keep:
            feedback = None if pair.source_log_id else pair.case.removeprefix("feedback-")
            save_turn(app, call=pair.source_log_id, feedback=feedback)
