"""Test cases: made from calls and thumbs-down, written by hand or imported, and kept in suites."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from evalcore.calls import Calls, Turn
from evalcore.errors import InputError, NotFoundError
from evalcore.issues import Issues
from evalcore.models.base import Model
from evalcore.models.cases import Case, CaseDraft
from evalcore.window import Window

MAX_SUITE_NAME = 200
_CASES_A_REQUEST = 1_000
_NAME_LENGTH = 80


class CasePage(Model):
    cases: list[Case]
    total: int
    suites: dict[str, int]
    """Every suite, with its number of cases."""


class Saved(Model):
    cases: list[Case]
    added: int
    updated: int = 0
    without_question: int = 0
    """Thumbs-down that were left out, because neither a log nor a message holds their question."""


class Cases(Calls, Issues):
    def cases(self, suite: str | None = None, *, ids: Sequence[str] | None = None) -> list[Case]:
        return [case for page in self._case_pages(suite=suite, ids=ids) for case in page]

    def case(self, id: str) -> Case:
        if found := self.cases(ids=[id]):
            return found[0]
        raise NotFoundError(f"There is no test case {id[:80]}.", "It may have been deleted.")

    def case_page(
        self,
        *,
        suite: str | None = None,
        ids: Sequence[str] | None = None,
        text: str | None = None,
        offset: int = 0,
        limit: int = 50,
    ) -> CasePage:
        """Oldest first. `text` is looked for in the name and the question."""
        found = self.store.call("cases", suite=suite, ids=ids, text=text or None, offset=offset, limit=limit)
        return CasePage.model_validate(found)

    def add_cases(
        self,
        *,
        calls: Sequence[str] = (),
        feedback: Sequence[str] = (),
        intent: str | None = None,
        window: Window | None = None,
        days: int | None = None,
        suite: str | None = None,
    ) -> Saved:
        """Keep calls, feedback rows, or all thumbs-down of an intent. One that has a case gives that case."""
        if intent is not None:
            feedback = [*feedback, *(rating.id for rating in self.thumbs_down(intent, window, days=days))]
            if not feedback:
                raise NotFoundError(
                    f"The intent “{intent[:80]}” has no thumbs-down in this window.",
                    "Check its spelling against the issue list, or widen the window.",
                )
        turns = self.turns(calls=calls, feedback=feedback)
        usable = replayable(turns)
        rows = [_row_of(turn) | {"suites": _suites([suite] if suite is not None else [])} for turn in usable]
        ids, added = [], 0
        for start in range(0, len(rows), _CASES_A_REQUEST):
            answer = self._editing().call(
                "save_cases", cases=rows[start : start + _CASES_A_REQUEST], once=True
            )
            ids += answer["ids"]
            added += answer["added"]
        return Saved(cases=self.cases(ids=ids), added=added, without_question=len(turns) - len(usable))

    def save_case(self, draft: CaseDraft, *, conversation_id: str | None = None) -> Case:
        """Add a case, or change the fields that are set on a draft with an id.

        `conversation_id` says whose words a new case holds, so that `forget` finds it.
        """
        row = _change(draft, self.case(draft.id)) if draft.id else _fields(draft)
        if conversation_id:
            row["conversation_id"] = conversation_id
        return self.case(self._editing().call("save_cases", cases=[row])["ids"][0])

    def save_cases(self, drafts: Sequence[CaseDraft], *, suite: str | None = None) -> Saved:
        """All or none. A known id changes its case; any other draft is added unless a case says the same."""
        existing = {case.id: case for case in self.cases()}
        named = {draft.id for draft in drafts}
        alike: dict[str, list[Case]] = defaultdict(list)
        for case in reversed(existing.values()):
            if case.id not in named:
                alike[case.inbound_text].append(case)

        rows: list[dict[str, Any]] = []
        kept: list[str] = []
        for draft in drafts:
            if self.store.org:
                draft = draft.model_copy(update={"org_id": None})
                draft.model_fields_set.discard("org_id")
            known = existing.get(draft.id or "") or _take_twin(draft, alike[draft.inbound_text])
            row = _change(draft, known) if known else _fields(draft)
            if suite is not None:
                row["suites"] = _suites([*row.get("suites", known.suites if known else []), suite])
            if known and row.keys() <= {"id", "suites"} and row.get("suites", known.suites) == known.suites:
                kept.append(known.id)
            else:
                rows.append(row)
        answer = self._editing().call("save_cases", cases=rows)
        cases = self.cases(ids=[*kept, *answer["ids"]])
        return Saved(cases=cases, added=answer["added"], updated=len(rows) - answer["added"])

    def delete_cases(self, ids: Sequence[str]) -> None:
        """Their results stay."""
        self._editing().call("delete_cases", ids=ids)

    def approve(self, case: str, result: str | None) -> None:
        """Make a result the case's reference, which later comparisons use. None takes the reference away."""
        self._editing().call("approve", case=case, result=result, author=self.user)

    def _case_pages(self, **filters: Any) -> Iterator[list[Case]]:
        offset, total = 0, 1
        while offset < total:
            page = self.case_page(**filters, offset=offset, limit=_CASES_A_REQUEST)
            yield page.cases
            offset, total = offset + _CASES_A_REQUEST, page.total


def replayable(turns: list[Turn]) -> list[Turn]:
    if usable := [turn for turn in turns if turn.question and turn.question.strip()]:
        return usable
    raise NotFoundError(
        "No log or message holds the question, so there is nothing to replay.", "Write the case by hand."
    )


def name_for(question: str) -> str:
    line = " ".join(question[: 4 * _NAME_LENGTH].split())
    return line if len(line) <= _NAME_LENGTH else line[: _NAME_LENGTH - 1] + "…"


def _row_of(turn: Turn) -> dict[str, Any]:
    return turn.model_dump(
        include={"org_id", "conversation_id", "person_id", "department", "history_state"}
    ) | {
        "name": name_for(turn.question or ""),
        "person_name": turn.person_name or "",
        "inbound_text": turn.question,
        "conversation_history": [message.model_dump() for message in turn.history],
        "source_log_id": turn.call_id,
        "feedback_id": turn.rating.id if turn.rating else None,
        "production": turn.as_production(),
    }


def _fields(draft: CaseDraft) -> dict[str, Any]:
    if not draft.inbound_text.strip():
        raise InputError("A test case needs a question.", "Fill it in.")
    row = draft.model_dump(include=set(CaseDraft.model_fields) - {"id"})
    return row | {"name": draft.name or name_for(draft.inbound_text), "suites": _suites(draft.suites)}


def _change(draft: CaseDraft, case: Case) -> dict[str, Any]:
    """The id, and those fields that are set on the draft and differ."""
    given, now = _fields(draft), case.model_dump()
    given["checks"] = now["checks"] | draft.checks.model_dump(exclude_unset=True)
    if not draft.name and not case.name:
        given["name"] = ""
    row = {
        field: given[field] for field in draft.model_fields_set & given.keys() if given[field] != now[field]
    }
    if "conversation_history" in row:
        row["history_state"] = "whole"
    return row | {"id": case.id}


def _take_twin(draft: CaseDraft, candidates: list[Case]) -> Case | None:
    """A case that the draft would not change, suites and checks aside. Each case stands for one draft only."""
    for position in reversed(range(len(candidates))):
        case = candidates[position]
        same_history = draft.conversation_history == case.conversation_history
        if same_history and _change(draft, case).keys() <= {"id", "suites", "checks"}:
            return candidates.pop(position)
    return None


def _suites(names: Sequence[str]) -> list[str]:
    for name in names:
        if not 0 < len(name.strip()) <= MAX_SUITE_NAME:
            raise InputError("A suite's name is empty or too long.", f"Use 1 to {MAX_SUITE_NAME} characters.")
    return sorted({name.strip() for name in names})
