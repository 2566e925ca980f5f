"""The one exception family: what happened, and what to do about it."""

UNUSABLE_HOME = "Check that it is yours to write and its disk has room, or set EVALCORE_HOME elsewhere."


class EvalcoreError(Exception):
    """A problem that a person can act on. Neither text ever holds a secret."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}"


class InputError(EvalcoreError):
    """A setting, argument or file is not usable as given."""


class NotFoundError(EvalcoreError):
    """An id names nothing in this source and organisation."""


class StoreError(EvalcoreError):
    """The database refused or failed."""


class StoreUnavailableError(StoreError):
    """The database cannot be reached or is too busy right now; trying again may work."""


class RequestRefusedError(StoreError):
    """A gateway before the database will not pass on this very request, for its size or its text."""


class SetupNeededError(StoreError):
    """evalcore's SQL is missing, outdated or no longer fits the team's tables."""


class AgentError(EvalcoreError):
    """The agent could not be used, or did not give a reply."""


class AgentDownError(AgentError):
    """The agent cannot be reached, or turns every request away."""


class AgentBusyError(AgentError):
    """The agent turned the request away unprocessed (HTTP 429), so it may be sent again."""

    def __init__(self, cause: str, remedy: str, retry_after: float | None = None) -> None:
        super().__init__(cause, remedy)
        self.retry_after = retry_after


class ModelError(EvalcoreError):
    """The language or embedding model failed, refused or answered something else."""


class ModelBusyError(ModelError):
    """The model's service turned the request away unprocessed (HTTP 429)."""
