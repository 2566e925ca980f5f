"""Removing every copy that evalcore holds of a person's or a conversation's words."""

from datetime import UTC, datetime
from itertools import pairwise

from evalcore.errors import InputError
from evalcore.models.base import Model
from evalcore.scope import Scope
from evalcore.store.status import pieces


class Copies(Model):
    cases: int
    """Also those that the team's own code has deleted, of which evalcore still holds something."""
    turns: int
    """Questions with their history, as runs keep them."""
    results: int
    verdicts: int
    diagnoses: int
    embeddings: int
    """All of them: a vector does not say whose words it stands for."""
    imported_calls: int
    imported_messages: int
    case_names: list[str]
    """The first twenty."""


class Erasure(Scope):
    def copies(self, *, person: str | None = None, conversation: str | None = None) -> Copies:
        """What `forget` would remove. A person is named by id or by name."""
        return self._copies(person, conversation, erase=False)

    def forget(self, *, person: str | None = None, conversation: str | None = None) -> Copies:
        """Cannot be undone. The logs in a connected database are the team's, and stay."""
        return self._copies(person, conversation, erase=True)

    def _copies(self, person: str | None, conversation: str | None, *, erase: bool) -> Copies:
        person, conversation = ((name or "").strip() or None for name in (person, conversation))
        if (person is None) == (conversation is None):
            raise InputError("Erasure needs a person or a conversation.", "Give exactly one of the two.")
        store = self._editing()
        ids, logs = self._logged(person, []) if person else ([], [])
        if person and ids:
            # Some of their logs may bear an id and no name.
            ids, logs = self._logged(person, ids)
        options = {"ids": ids, "logs": logs, "erase": erase, "own_logs": self.source == "imported"}
        return Copies.model_validate(
            store.call("forget", person=person, conversation=conversation, **options)
        )

    def _logged(self, person: str, ids: list[str]) -> tuple[list[str], list[str]]:
        """A person's ids and logs. No index knows people, so a large table is read in pieces."""
        all_time = [datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)]
        cuts = [bounds[0] for _, bounds in pieces(all_time, self.status())][1:]
        answers = [
            self.store.call("person", person=person, ids=ids, since=since, until=until)
            for since, until in pairwise(["-infinity", *cuts, "infinity"])
        ]
        return sorted({id for a in answers for id in a["ids"]}), [log for a in answers for log in a["logs"]]
