"""What is connected, and how well it fits."""

from pydantic import Field

from evalcore.models.base import Model
from evalcore.store.client import Store, sql_function
from evalcore.store.status import Status


class Access(Model):
    not_granted: list[str] = Field(default_factory=list)
    """The GRANT statements that the role lacks. If there are any, the rest is not looked at."""
    changed: list[str] = Field(default_factory=list)
    """Tables whose columns differ from what set-up found."""
    shut_out: list[str] = Field(default_factory=list)
    """Tables whose row-level security applies to the role."""
    cases_are_public: bool = False


class Health(Model):
    """How the newest feedback rows, some messages and the newest replays are read."""

    ratings: int
    matched: int
    unknown_ratings: list[str]
    replaced: int
    """Feedback rows whose message got a later one."""
    other_roles: list[str]
    lookalikes: int
    """Logs of replays that count as production calls."""
    replays_show: bool
    """Whether a log's conversation id can show that a replay wrote it."""


@sql_function
def status(store: Store, *, choices: bool = False) -> Status:
    """`choices` adds what the pages' pickers offer."""


@sql_function
def access(store: Store) -> Access: ...


@sql_function
def health(store: Store) -> Health: ...
