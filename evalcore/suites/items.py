"""Making the items of a rerun, from logged turns or from an edited question."""

import secrets

from evalcore.display.wording import name_for
from evalcore.errors import InputError, NotFoundError
from evalcore.logs.turns import copy_of, not_erased
from evalcore.models.calls import LoggedTurn
from evalcore.models.cases import CaseDraft
from evalcore.models.copies import RunItem, Snapshot
from evalcore.models.turns import Turn
from evalcore.store.client import Store


def replayable(turns: list[LoggedTurn]) -> list[LoggedTurn]:
    if usable := [turn for turn in turns if turn.question and turn.question.strip()]:
        return usable
    raise NotFoundError(
        "No log or message holds the question, so there is nothing to replay.", "Write the case by hand."
    )


def rerun_items(store: Store, turns: list[LoggedTurn]) -> list[RunItem]:
    """One item a rating or call, leaving out those that have no question or have been erased."""
    by_id = {
        f"feedback-{turn.feedback_id}" if turn.rating else f"call-{turn.call_id}": turn
        for turn in not_erased(store, replayable(turns))
    }
    return [RunItem(**dict(copy_of(turn)), item=id) for id, turn in by_id.items()]


def variation_item(draft: CaseDraft, original: Turn | None, conversation_id: str | None) -> RunItem:
    if not draft.inbound_text.strip():
        raise InputError("A variation needs a question.", "Fill it in.")
    return RunItem(
        # Not its log's id: the question is no longer the one in that log.
        **draft.model_dump(include=CaseDraft.model_fields.keys() - {"name", "source_log_id"}),
        item=f"variation-{secrets.token_hex(6)}",
        is_variation=True,
        name=name_for(draft.inbound_text),
        conversation_id=conversation_id,
        production=original and Snapshot.of(original),
    )
