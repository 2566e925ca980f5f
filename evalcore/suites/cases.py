"""Test cases: made from calls and thumbs-down, written by hand or imported, and kept in suites."""

import json
from collections.abc import Iterator, Sequence

from pydantic import Field

from evalcore.errors import InputError, NotFoundError
from evalcore.logs.ratings import thumbs_down
from evalcore.logs.turns import copy_of, get_turns, not_erased
from evalcore.models.base import Model
from evalcore.models.cases import Case, CaseChange, CaseDraft, CasePage, NewCase
from evalcore.models.window import Window
from evalcore.scope import Scope
from evalcore.store.api import cases as api
from evalcore.suites.drafts import change_of, new_case, plan_saving, suite_names
from evalcore.suites.items import replayable

_CASES_A_REQUEST = 1_000
# A turn brings its prompt along.
_TURNS_A_REQUEST = 250
_MOST_SAVED_AT_ONCE = 12_000_000


class Saved(Model):
    cases: list[Case]
    added: int
    updated: int = 0
    without_question: int = 0
    """Thumbs-down that were left out, because neither a log nor a message holds their question."""
    notices: list[str] = Field(default_factory=list)
    """What an import left out of its file."""

    def __str__(self) -> str:
        unchanged = len(self.cases) - self.added - self.updated
        return f"{self.added:,} added, {self.updated:,} updated, {unchanged:,} already there."


def list_cases(scope: Scope, suite: str | None = None, *, ids: Sequence[str] | None = None) -> list[Case]:
    return [case for page in case_pages(scope, suite=suite, ids=ids) for case in page]


def get_case(scope: Scope, id: str) -> Case:
    if found := list_cases(scope, ids=[id]):
        return found[0]
    raise NotFoundError(f"There is no test case {id[:80]}.", "It may have been deleted.")


def case_page(
    scope: Scope,
    *,
    suite: str | None = None,
    text: str | None = None,
    offset: int = 0,
    limit: int = 50,
) -> CasePage:
    """Oldest first. Every word of `text` must be in the name or the question."""
    words = (text or "").split()
    return api.cases(
        scope.store, suite=suite, ids=None, words=words, offset=offset, limit=limit, count_suites=True
    )


def add_cases(
    scope: Scope,
    *,
    calls: Sequence[str] = (),
    feedback: Sequence[str] = (),
    intent: str | None = None,
    window: Window | None = None,
    days: int | None = None,
    suite: str | None = None,
) -> Saved:
    """Keep calls, feedback rows, or all thumbs-down of an intent.

    One that has a case gives that case. One that is named by id gives a new case if that one has been edited.
    """
    store, suites = scope.editing(), suite_names([] if suite is None else [suite])
    if intent is not None:
        feedback = [*feedback, *(rating.id for rating in thumbs_down(scope, intent, window, days=days))]
        if not feedback:
            raise NotFoundError(
                f"The intent “{intent[:80]}” has no thumbs-down in this window.",
                "Check its spelling against the issue list, or widen the window.",
            )
    turns = get_turns(scope, calls=calls, feedback=feedback)
    usable = replayable(turns)
    # A call may be named twice: by itself, and by a rating of its question or of its reply.
    distinct = {turn.call_id or id(turn): turn for turn in not_erased(store, usable)}
    new = [
        NewCase(**dict(copy_of(turn)) | {"person_name": turn.person_name or ""}, suites=suites)
        for turn in distinct.values()
    ]
    ids, added = [], 0
    for start in range(0, len(new), _TURNS_A_REQUEST):
        part = new[start : start + _TURNS_A_REQUEST]
        saved = api.save_cases(store, cases=part, reuse="unedited" if intent is None else "always")
        ids += saved.ids or []
        added += saved.added
    return Saved(cases=_read_back(scope, ids), added=added, without_question=len(turns) - len(usable))


def save_case(scope: Scope, draft: CaseDraft, *, was: Case | None = None) -> Case:
    """Add a case, or change the fields that are set on a draft with an id.

    `was` is the case as the draft's writer saw it: only what they changed in that is saved.
    """
    row: NewCase | CaseChange
    if draft.id:
        now = get_case(scope, draft.id)
        renamed_meanwhile = was is not None and now.name != was.name
        row = change_of(draft, was or now, keep_name=renamed_meanwhile and not draft.name)
    else:
        row = new_case(draft)
    [id] = api.save_cases(scope.editing(), cases=[row]).ids or []
    return get_case(scope, id)


def save_cases(
    scope: Scope, drafts: Sequence[CaseDraft], *, suite: str | None = None, conversation_id: str | None = None
) -> Saved:
    """All or none. A known id changes its case; any other draft is added unless a case says the same.

    `conversation_id` says whose words the new cases hold, so that `forget` finds them.
    """
    store = scope.editing()
    while True:
        existing = list_cases(scope)
        planned = list(plan_saving(drafts, existing, suite, store.org, conversation_id))
        unchanged = [row.id if isinstance(row, CaseChange) and row.is_empty else None for row in planned]
        rows = [row for row, id in zip(planned, unchanged, strict=True) if id is None]
        text = json.dumps([row.model_dump() for row in rows], ensure_ascii=False)
        if (size := len(text.encode(errors="replace"))) > _MOST_SAVED_AT_ONCE:
            raise InputError(
                f"These cases take {size / 1e6:.1f} MB; at most {_MOST_SAVED_AT_ONCE / 1e6:g} MB is saved at once.",
                "Import them in parts.",
            )
        # The store declines if cases came or went meanwhile, as when one file is imported twice at once.
        saved = api.save_cases(store, cases=rows, among=len(existing))
        if saved.ids is not None:
            break
    by_id = {case.id: case for case in [*existing, *_read_back(scope, saved.ids)]}
    saved_ids = iter(saved.ids)
    ids = [next(saved_ids) if id is None else id for id in unchanged]
    cases = [by_id[id] for id in ids if id in by_id]
    return Saved(cases=cases, added=saved.added, updated=len(rows) - saved.added)


def delete_cases(scope: Scope, ids: Sequence[str]) -> None:
    """Their results stay."""
    api.delete_cases(scope.editing(), ids=id_list(ids))


def approve(scope: Scope, case: str, result: str | None) -> None:
    """Make a result the case's reference, which later comparisons use. None takes the reference away."""
    api.approve(scope.editing(), case=case, result=result, author=scope.user)


def _read_back(scope: Scope, ids: list[str]) -> list[Case]:
    parts = (ids[start : start + _CASES_A_REQUEST] for start in range(0, len(ids), _CASES_A_REQUEST))
    return [case for part in parts for case in list_cases(scope, ids=part)]


def case_pages(
    scope: Scope, *, suite: str | None = None, ids: Sequence[str] | None = None, text: str | None = None
) -> Iterator[list[Case]]:
    offset, total, words = 0, 1, (text or "").split()
    while offset < total:
        page = api.cases(
            scope.store, suite=suite, ids=id_list(ids), words=words, offset=offset, limit=_CASES_A_REQUEST
        )
        yield page.cases
        offset, total = offset + _CASES_A_REQUEST, page.total


def id_list(ids: Sequence[str] | None) -> list[str] | None:
    """One id by itself is a sequence of strings too."""
    return None if ids is None else [ids] if isinstance(ids, str) else list(map(str, ids))
