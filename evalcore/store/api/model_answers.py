"""What a model said about a thumbs-down, kept so that it is paid for once."""

from collections.abc import Sequence

from evalcore.models.base import Model
from evalcore.models.copies import TurnCopy
from evalcore.store.client import Store, sql_function


class Diagnosis(TurnCopy):
    """The turn's text is not saved. It lets the store refuse a diagnosis of words that were erased meanwhile."""

    feedback_id: str
    diagnosis: str
    model: str | None


class Embedding(Model):
    key: str
    vector: str
    """In base64."""
    # Whose text it is, so that the store can refuse that of someone who has been erased.
    feedback_id: str
    source_log_id: str | None
    org_id: str | None


@sql_function
def save_diagnoses(store: Store, *, diagnoses: Sequence[Diagnosis]) -> None: ...


@sql_function
def embeddings(store: Store, *, keys: Sequence[str]) -> dict[str, str]:
    """The vectors that are known, by key."""


@sql_function
def save_embeddings(store: Store, *, embeddings: Sequence[Embedding]) -> None: ...
