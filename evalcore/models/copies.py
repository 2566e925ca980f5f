"""What evalcore keeps of a turn, in a case or in a run, so that it outlives the log."""

from pydantic import Field

from evalcore.models.base import Model
from evalcore.models.turns import HistoryState, Message, Turn


class Origin(Model):
    """Whose turn it is, and where it was logged. Erasure finds copies by these fields."""

    org_id: str | None = None
    conversation_id: str | None = None
    person_id: str | None = None
    person_name: str | None = None
    department: str | None = None
    source_log_id: str | None = None
    feedback_id: str | None = None

    @property
    def origin(self) -> "Origin":
        """These fields alone, to hand on to another record: `TurnCopy(**dict(turn.origin), …)`."""
        return Origin.model_validate(self.model_dump(include=set(Origin.model_fields)))


class Snapshot(Turn):
    """The turn to compare replays with, as it is stored in a `production` column."""

    person_name: str | None = None
    """Lets erasure find the snapshot after its case is renamed or deleted."""
    comment: str | None = None
    """What the user said with their thumb."""

    @classmethod
    def of(cls, turn: Turn, *, person_name: str | None = None, comment: str | None = None) -> "Snapshot":
        # The history is stored only once, where a person can edit it.
        return cls(**turn.model_dump(exclude={"history"}) | {"person_name": person_name, "comment": comment})


class TurnCopy(Origin):
    """The question and its history are named as in `ai_test_cases`."""

    name: str = ""
    inbound_text: str | None = None
    conversation_history: list[Message] = Field(default_factory=list)
    history_state: HistoryState = "whole"
    production: Snapshot | None = None


class RunItem(TurnCopy):
    """A turn that a run replays without making a case of it."""

    item: str
    """Its id within the run."""
    is_variation: bool = False
