"""What saving a draft comes to: a new case, a change to one, or nothing."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from evalcore.display.wording import name_for
from evalcore.errors import InputError
from evalcore.models.base import storable
from evalcore.models.cases import MAX_SUITE_NAME, Case, CaseChange, CaseDraft, CaseLists, NewCase

_IDS = ("person_id", "org_id", "source_log_id")
_EDITABLE = CaseDraft.model_fields.keys() - {"id"}
_IDENTIFYING = frozenset({"name", "person_name", "department", *_IDS})


def suite_names(names: Sequence[str]) -> list[str]:
    for name in names:
        if not 0 < len(name.strip()) <= MAX_SUITE_NAME:
            raise InputError("A suite's name is empty or too long.", f"Use 1 to {MAX_SUITE_NAME} characters.")
    return sorted({name.strip() for name in names})


def new_case(draft: CaseDraft, conversation_id: str | None = None) -> NewCase:
    _require_question(draft)
    filled = {"name": draft.name or name_for(draft.inbound_text), "suites": suite_names(draft.suites)}
    return NewCase(**draft.model_dump(include=_EDITABLE) | filled, conversation_id=conversation_id)


def change_of(draft: CaseDraft, was: Case, *, keep_name: bool = False) -> CaseChange:
    """What the draft changes in the case as its writer saw it."""
    _require_question(draft)
    given = dict(draft) | {"suites": suite_names(draft.suites)}
    fields = draft.model_fields_set & _EDITABLE
    row: dict[str, Any] = {
        field: given[field]
        for field in fields - {"name", "checks"}
        if _differs(given[field], getattr(was, field))
    }
    name = draft.name if "name" in fields else was.name
    # A name that was made from the question goes on following it.
    if was.name and (not name or name == was.name == name_for(was.inbound_text)):
        name = name_for(row.get("inbound_text", was.inbound_text))
    if name != was.name and not keep_name:
        row["name"] = name
    checks = draft.checks.model_dump(exclude_unset=True) if "checks" in fields else {}
    if checks := {key: value for key, value in checks.items() if _differs(value, getattr(was.checks, key))}:
        row["checks"] = checks
    if row.keys() & {"suites", "checks"}:
        row["was"] = CaseLists(**dict(was.checks), suites=was.suites)
    if "conversation_history" in row:
        row |= {"history_state": "whole", "history_edited": True}
    if "source_log_id" in row:
        row["production"] = None
    return CaseChange(id=was.id, **row)


def plan_saving(
    drafts: Sequence[CaseDraft],
    cases: Sequence[Case],
    suite: str | None,
    org: str | None,
    conversation_id: str | None = None,
) -> Iterator[NewCase | CaseChange]:
    """For each draft a new case, or a change that may be empty."""
    by_id = {case.id: case for case in cases}
    named = {draft.id for draft in drafts}
    duplicates = _Duplicates([case for case in cases if case.id not in named])
    more = [] if suite is None else [suite]
    for draft in drafts:
        if org:
            draft = draft.model_copy(update={"org_id": org})
        known = by_id.get(draft.id or "")
        if known is None and (known := duplicates.take(draft)):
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
        yield change_of(draft, known) if known else new_case(draft, conversation_id)


class _Duplicates:
    """Finds the case that already says what a draft says. Each case stands for one draft only."""

    def __init__(self, cases: list[Case]) -> None:
        self._cases = cases
        self._taken: set[str] = set()
        self._by_fields: dict[tuple[str, ...], dict[Hashable, deque[Case]]] = {}

    def take(self, draft: CaseDraft) -> Case | None:
        # An empty name is made up, and an empty organisation may be taken from the source.
        blank = {field for field in ("name", "org_id") if not getattr(draft, field)}
        fields = tuple(sorted(draft.model_fields_set & _IDENTIFYING - blank))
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


def _require_question(draft: CaseDraft) -> None:
    if not draft.inbound_text.strip():
        raise InputError("A test case needs a question.", "Fill it in.")


def _differs(given: object, now: object) -> bool:
    """A file cannot tell empty from absent, so the two count as equal."""
    return (given or None) != (now or None)
