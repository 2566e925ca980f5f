"""Removing every copy that evalcore holds of a person's or a conversation's words."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from functools import reduce
from itertools import pairwise
from typing import TYPE_CHECKING, cast

from evalcore.admin.sources import local_server, open_store
from evalcore.errors import InputError
from evalcore.scope import Scope, Source
from evalcore.store.api import erasure as api
from evalcore.store.api.erasure import Copies, People, Subject
from evalcore.store.status import pieces

if TYPE_CHECKING:
    from evalcore.store.postgres import PostgresTransport


ERASE_BY_CONVERSATION = "Erase each of the person's conversations with `evalcore forget --conversation ID`."
_LOCAL: tuple[Source, ...] = ("imported", "demo")
_LOGS = {"connected": "Your logs", "imported": "The imported logs", "demo": "The demo's logs"}


def find_copies(scope: Scope, *, person: str | None = None, conversation: str | None = None) -> Copies:
    """What `forget` would remove. A person is named by id or by name."""
    return _copies(scope, person, conversation, erase=False)


def forget(scope: Scope, *, person: str | None = None, conversation: str | None = None) -> Copies:
    """In every source, and for good. The logs in a connected database are the team's, and stay."""
    return _copies(scope, person, conversation, erase=True)


def _copies(scope: Scope, person: str | None, conversation: str | None, *, erase: bool) -> Copies:
    person, conversation = ((name or "").strip() or None for name in (person, conversation))
    if (person is None) == (conversation is None):
        raise InputError("Erasure needs a person or a conversation.", "Give exactly one of the two.")
    total = reduce(_add, [_in_source(each, person, conversation, erase) for each in _every_source(scope)])
    if total.gaps and not total.counts():
        raise InputError(" ".join(total.gaps), ERASE_BY_CONVERSATION)
    return total


def _add(one: Copies, other: Copies) -> Copies:
    return Copies(**{field: value + getattr(other, field) for field, value in one})


def _every_source(scope: Scope) -> Iterator[Scope]:
    org = scope.editing().org
    yield scope
    for source in _LOCAL:
        if source != scope.source and local_server(scope.settings.home).has(source):
            store = replace(open_store(scope.settings, source), org=org)
            with closing(store.transport):
                yield Scope(scope.settings, store, source)


def _in_source(scope: Scope, person: str | None, conversation: str | None, erase: bool) -> Copies:
    subject, gaps = _identify(scope, person) if person else (Subject(conversation=conversation), [])
    found = api.forget(scope.store, subject=subject, erase=erase, own_logs=scope.source == "imported")
    if found.doubtful:
        gaps.append("Some copies bear no id, and a name that this person shares with another; they stay.")
    if erase and scope.source != "connected" and found.copies.counts():
        from evalcore.store.local.wipe import wipe

        with cast("PostgresTransport", scope.store.transport).connection() as connection:
            wipe(connection)
    return found.copies.model_copy(update={"gaps": gaps})


def _identify(scope: Scope, person: str) -> tuple[Subject, list[str]]:
    """A name leads to all its ids, and an id to its names. Also gives why copies may be missed."""
    # Each round looks up what the last one found: a name's ids, their other names, and who else has those.
    keys: set[str] = set()
    while True:
        answers = _people(scope, person, keys)
        key, people = answers[0].key, [p for answer in answers for p in answer.people]
        ids = {key} | {p.id for p in people if p.id and p.name == key}
        names = {key} | {p.name for p in people if p.name and p.id in ids}
        if ids | names <= keys | {key}:
            break
        keys |= ids | names
    shared_names = names & {p.name for p in people if p.id and p.id not in ids}
    names -= shared_names
    logs = [log for p in people if (p.id in ids if p.id else p.name in names) for log in p.logs]

    kind = "id" if re.search(r"[\d@]", person) else "name"
    searchable = any(answer.has_ids if kind == "id" else answer.has_names for answer in answers)
    gaps = []
    if not logs and not searchable and any(answer.has_logs for answer in answers):
        gaps.append(f"{_LOGS[scope.source]} hold no person_{kind}, so evalcore cannot look for this person.")
    return Subject(ids=ids, names=names, shared_names=shared_names, logs=logs), gaps


def _people(scope: Scope, person: str, keys: set[str]) -> list[People]:
    """No index knows people, so a large table is read in pieces."""
    all_time = [datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)]
    cuts = [bounds[0] for _, bounds in pieces(all_time, scope.status())][1:]
    return [
        api.people(scope.store, person=person, keys=keys, since=since, until=until)
        for since, until in pairwise([None, *cuts, None])
    ]
