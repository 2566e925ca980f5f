"""Writing and editing a case, and trying a variation of a turn."""

from collections.abc import Sequence
from itertools import count

import streamlit as st

from evalcore.display.wording import name_for
from evalcore.models.cases import Case, CaseDraft, Checks
from evalcore.models.pairs import Pair
from evalcore.models.turns import Message
from evalcore.ui import controls, navigation, url
from evalcore.ui.session import App, attempt, done

_ROLES = {"user": "User", "assistant": "Agent"}
_keys = count()


def edit_case(app: App, draft: CaseDraft, suites: Sequence[str]) -> None:
    _begin(draft.conversation_history)
    title = "Edit the test case" if draft.id else "New test case"
    st.dialog(title, width="large", dismissible=False)(_case)(app, draft, suites)


def try_variation(app: App, pair: Pair) -> None:
    _begin(pair.history)
    _variation(app, pair)


def draft_of(pair: Pair) -> CaseDraft:
    return CaseDraft(
        **pair.model_dump(include={"person_id", "department", "org_id"}),
        person_name=pair.person_name or "",
        inbound_text=pair.question,
        conversation_history=pair.history,
    )


def _case(app: App, draft: CaseDraft, suites: Sequence[str]) -> None:
    left, right = st.columns([3, 2], gap="medium")
    with left:
        question = st.text_area("Question", draft.inbound_text)
        history = _history_editor()
    with right:
        # A name that was made from the question goes on following it.
        own_name = "" if draft.name == name_for(draft.inbound_text) else draft.name
        name = st.text_input("Name", own_name, placeholder="By default, the question")
        with st.container(horizontal=True):
            chosen = st.multiselect(
                "Suites", sorted({*suites, *draft.suites}), draft.suites, placeholder="None"
            )
            # A field of its own: the list drops a typed name unless Enter follows.
            if new_suite := st.text_input("Or a new suite").strip():
                chosen = [*chosen, new_suite]
        with st.container(horizontal=True):
            person = st.text_input("Person", draft.person_name)
            department = st.text_input("Department", draft.department or "")
        checks = _checks_editor(draft.checks)
    if _confirmed("Save"):
        with attempt():
            fields = {"name": name, "person_name": person, "department": department or None, "suites": chosen}
            edited = CaseDraft.model_validate(
                fields
                | {
                    "id": draft.id,
                    "inbound_text": question,
                    "conversation_history": history,
                    "checks": checks,
                }
            )
            url.put(open=app.work.save_case(edited, was=draft if isinstance(draft, Case) else None).id)
            done("The test case is saved.")


@st.dialog("Try a variation", width="large", dismissible=False)
def _variation(app: App, pair: Pair) -> None:
    st.caption(
        "Change the question or the history, and see the reply beside this one. No test case is changed."
    )
    question = st.text_area("Question", pair.question)
    history = _history_editor()
    if _confirmed("Replay"):
        with attempt():
            replies = [side.shown for side in (pair.current_side, pair.previous_side) if side and side.shown]
            report = app.work.try_variation(
                draft_of(pair).model_copy(update={"inbound_text": question, "conversation_history": history}),
                original=next(iter(replies), None),
                original_question=pair.question,
                conversation_id=pair.conversation_id,
                background=True,
            )
            navigation.go("compare", run=report.run)


def _confirmed(label: str) -> bool:
    """Cancel is the only other way out, so that Escape or a stray click loses no typing."""
    with controls.row():
        confirmed = st.button(label, type="primary")
        if st.button("Cancel"):
            st.rerun()
    return confirmed


def _begin(history: Sequence[Message]) -> None:
    st.session_state["history_rows"] = {next(_keys): message for message in history}


def _history_editor() -> list[Message]:
    """Each message keeps its own key, so that removing one leaves the edits of the others where they are."""
    rows: dict[int, Message] = st.session_state["history_rows"]
    history = []
    st.caption("The conversation before it, oldest first" if rows else "No conversation comes before it.")
    long = len(rows) > 2
    # The key changes with each new message, which scrolls the box to its end again.
    box = st.container(
        height=260 if long else "content", border=long, autoscroll=True, key=f"history_{max(rows, default=0)}"
    )
    for key, message in rows.items():
        with box.container(horizontal=True, vertical_alignment="bottom", wrap=False):
            text = st.text_area(_ROLES[message.role], message.content, height="content", key=f"message_{key}")
            st.button(
                "",
                f"remove_{key}",
                "Remove this message",
                rows.__delitem__,
                (key,),
                icon=":material/close:",
                type="tertiary",
            )
        if text.strip() or text == message.content != "":
            history.append(Message(role=message.role, content=text))
    with controls.row():
        for message in (Message(role="user", content=""), Message(role="assistant", content="")):
            label = f"Earlier {_ROLES[message.role].lower()} message"
            added = ({next(_keys): message},)
            st.button(label, on_click=rows.update, args=added, icon=":material/add:", size="small")
    return history


def _checks_editor(checks: Checks) -> Checks:
    def phrases(label: str, given: list[str]) -> list[str]:
        text = st.text_area(label, "\n".join(given), placeholder="One phrase a line", height=68)
        return (
            given
            if text == "\n".join(given)
            else [line.strip() for line in text.splitlines() if line.strip()]
        )

    with st.container(horizontal=True):
        must = phrases("The reply must contain", checks.must_contain)
        must_not = phrases("It must not contain", checks.must_not_contain)
    with st.container(horizontal=True):
        intent = st.text_input("Expected intent", checks.expected_intent or "")
        document = st.text_input(
            "Expected document", checks.expected_document or "", placeholder="Title or id"
        )
    return Checks(
        must_contain=must,
        must_not_contain=must_not,
        expected_intent=intent.strip() or None,
        expected_document=document.strip() or None,
    )
