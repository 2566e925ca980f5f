"""Finding and deleting a person's words, and recognising them afterwards."""

from collections.abc import Mapping
from datetime import datetime

from pydantic import Field

from evalcore.models.base import Model
from evalcore.models.copies import Origin
from evalcore.models.turns import Message
from evalcore.store.client import Store, sql_function


class Traces(Origin):
    """All by which the store tells whose words a copy holds."""

    conversation_history: list[Message] = Field(default_factory=list)
    said_at: datetime | None = None


class Identity(Model):
    """An id and a name that occur together, each as its `person_key`, with the logs that bear them."""

    id: str | None
    name: str | None
    logs: list[str]


class People(Model):
    key: str
    """The `person_key` of the id or name that was asked for."""
    people: list[Identity]
    has_logs: bool
    has_ids: bool
    has_names: bool


class Subject(Model):
    """What to erase: a conversation, or a person by the `person_key` of each id and name."""

    conversation: str | None = None
    ids: set[str] = Field(default_factory=set)
    names: set[str] = Field(default_factory=set)
    shared_names: set[str] = Field(default_factory=set)
    """Names of theirs that someone with another id has too. Nothing is erased by these."""
    logs: list[str] = Field(default_factory=list)


class Copies(Model):
    cases: int
    """Also those that the team's own code has deleted, of which evalcore still holds something."""
    turns: int
    """Questions with their history, as runs keep them."""
    results: int
    verdicts: int
    diagnoses: int
    embeddings: int
    """All of them, if anything is found: a vector does not say whose words it stands for."""
    imported_calls: int
    imported_messages: int
    imported_ratings: int
    case_names: list[str]
    """The first twenty of each source."""
    gaps: list[str] = Field(default_factory=list)
    """Why copies may remain."""

    def counts(self) -> dict[str, int]:
        """The kinds of which there are any."""
        return {kind: count for kind, count in self if isinstance(count, int) and count}


class Found(Model):
    copies: Copies
    doubtful: bool
    """Whether a copy stays that has no id and one of the shared names."""


@sql_function
def people(
    store: Store, *, person: str, keys: set[str], since: datetime | None, until: datetime | None
) -> People:
    """Everyone whose id or name is `person` or one of `keys`, with their logs between two times."""


@sql_function
def forget(store: Store, *, subject: Subject, erase: bool, own_logs: bool) -> Found:
    """Counts the copies, and with `erase` deletes them. `own_logs` says that the logs are a copy too."""


@sql_function
def erased(store: Store, *, traces: Mapping[int, Traces]) -> set[int]:
    """The keys of those that hold erased words."""
