"""Removing every copy that evalcore holds of a person's or a conversation's words."""

from evalcore.errors import InputError
from evalcore.models.base import Model
from evalcore.scope import Scope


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
        options = {"erase": erase, "own_logs": self.source == "imported"}
        return Copies.model_validate(
            self._editing().call("forget", person=person, conversation=conversation, **options)
        )
