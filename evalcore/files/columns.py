"""What an export is made of, and what comes of it."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from pydantic import Field

from evalcore.models.base import Model

Kind = Literal["text", "integer", "number", "boolean", "time", "json"]
Pages = Iterable[Sequence[Sequence[Any]]]


class Column(NamedTuple):
    name: str
    kind: Kind = "text"


class Written(Model):
    rows: int
    notices: list[str] = Field(default_factory=list)
