"""What saving a draft comes to: a new case, a change to one, or nothing."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from evalcore.display.wording import name_for
from evalcore.errors import InputError
from evalcore.models.base import storable
from evalcore.models.cases import MAX_SUITE_NAME, Case, CaseDraft

Row = dict[str, Any]

_IDS = ("person_id", "org_id", "source_log_id")
_TELLING = frozenset({"name", "person_name", "department", *_IDS})


def suite_names(names: Sequence[str]) -> list[str]:
    for name in names:
        if not 0 < len(name.strip()) <= MAX_SUITE_NAME:
            raise InputError("A suite's name is empty or too long.", f"Use 1 to {MAX_SUITE_NAME} characters.")
    return sorted({name.strip() for name in names})


def new_row(draft: CaseDraft) -> Row:
    if not draft.inbound_text.strip():
        raise InputError("A test case needs a question.", "Fill it in.")
    row = draft.model_dump(include=set(CaseDraft.model_fields) - {"id"})
    return row | {"name": draft.name or name_for(draft.inbound_text), "suites": suite_names(draft.suites)}


def changed_row(draft: CaseDraft, was: Case) -> Row:
    """The id, and what the draft changes in the case as its writer saw it. A file cannot tell empty from absent.

    With the suites and checks go those that `was` had, so that the store can keep what others have done since.
    """
    given, before = new_row(draft), was.model_dump()
    fields = draft.model_fields_set & given.keys()
    row = {
        field: given[field] for field in fields - {"name", "checks"} if _differs(given[field], before[field])
    }
    name = draft.name if "name" in fields else was.name
    # A name that was made from the question goes on following it.
    if was.name and (not name or name == was.name == name_for(was.inbound_text)):
        name = name_for(row.get("inbound_text", was.inbound_text))
    if name != was.name:
        row["name"] = name
    checks = draft.checks.model_dump(exclude_unset=True) if "checks" in fields else {}
    if checks := {key: value for key, value in checks.items() if _differs(value, before["checks"][key])}:
        row["checks"] = checks
    if row.keys() & {"suites", "checks"}:
        row["was"] = before["checks"] | {"suites": was.suites}
    if "conversation_history" in row:
        row |= {"history_state": "whole", "history_edited": True}
    if "source_log_id" in row:
        row["production"] = None
    return row | {"id": was.id}


def planned_rows(
    drafts: Sequence[CaseDraft], cases: Sequence[Case], suite: str | None, org: str | None
) -> Iterator[Row]:
    """One row a draft. A row without an id is a new case, and one with only an id changes nothing."""
    by_id = {case.id: case for case in cases}
    named = {draft.id for draft in drafts}
    twins = _Twins([case for case in cases if case.id not in named])
    more = [] if suite is None else [suite]
    for draft in drafts:
        if org:
            draft = draft.model_copy(update={"org_id": org})
        known = by_id.get(draft.id or "")
        if known is None and (known := twins.take(draft)):
            # Without the case's id, a draft adds to its suites and checks, and takes nothing away.
            checks = draft.checks.model_dump(exclude_defaults=True)
            for key in checks.keys() & {"must_contain", "must_not_contain"}:
                had = getattr(known.checks, key)
                checks[key] = had + [phrase for phrase in checks[key] if phrase not in had]
            suites = [*known.suites, *draft.suites]
            draft = CaseDraft(inbound_text=known.inbound_text, suites=suites, checks=checks)
        if more:
            suites = known.suites if known and "suites" not in draft.model_fields_set else draft.suites
            draft = draft.model_copy(update={"suites": [*suites, *more]})
        yield changed_row(draft, known) if known else new_row(draft)


class _Twins:
    """Finds the case that already says what a draft says. Each case stands for one draft only."""

    def __init__(self, cases: list[Case]) -> None:
        self._cases = cases
        self._taken: set[str] = set()
        self._by_fields: dict[tuple[str, ...], dict[Hashable, deque[Case]]] = {}

    def take(self, draft: CaseDraft) -> Case | None:
        # An empty name is made up, and an empty organisation may be taken from the source.
        blank = {field for field in ("name", "org_id") if not getattr(draft, field)}
        fields = tuple(sorted(draft.model_fields_set & _TELLING - blank))
        if fields not in self._by_fields:
            self._by_fields[fields] = defaultdict(deque)
            for case in self._cases:
                self._by_fields[fields][_key(case, fields)].append(case)
        waiting = self._by_fields[fields][_key(draft, fields)]
        while waiting:
            if (case := waiting.popleft()).id not in self._taken:
                self._taken.add(case.id)
                return case
        return None


def _key(draft: CaseDraft, fields: tuple[str, ...]) -> Hashable:
    texts = [draft.inbound_text, *(f"{m.role} {m.content}" for m in draft.conversation_history)]
    for field in fields:
        value = getattr(draft, field) or ""
        # A uuid column gives an id back in lower case.
        texts.append(value.lower() if field in _IDS else value)
    return tuple(map(storable, texts))


def _differs(given: object, now: object) -> bool:
    return (given or None) != (now or None)
