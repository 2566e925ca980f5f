"""The mapping file: what a team calls its tables, columns and ratings."""

import tomllib
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, ConfigDict, Field, ValidationError

from evalcore.errors import InputError
from evalcore.models.base import Model

_REMEDY = "Correct the file; docs/connect.md shows every key. Nothing was changed."

# Compared with the column as lower-case text, whatever its type.
_Values = list[Annotated[bool | int | str, AfterValidator(lambda value: str(value).strip().lower())]]


class _Strict(Model):
    model_config = ConfigDict(extra="forbid")


class _Table(_Strict):
    schema_name: str | None = Field(default=None, alias="schema", min_length=1)
    table: str | None = Field(default=None, min_length=1)
    columns: dict[str, str] | None = None


class _Messages(_Table):
    agent: _Values | None = None
    user: _Values | None = None


class _Feedback(_Table):
    negative: _Values | None = Field(default=None, min_length=1)
    positive: _Values | None = None


class _Mapping(_Strict):
    timezone: ZoneInfo | None = None
    calls: _Table | None = None
    messages: _Messages | None = None
    feedback: _Feedback | None = None
    cases: _Table | None = None


def read_mapping(path: Path) -> str:
    """The file as JSON. The database checks the names in it, against the tables themselves."""
    try:
        mapping = _Mapping.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][:3]))
        reason = "is not a key of a mapping" if first["type"] == "extra_forbidden" else first["msg"].lower()
        raise InputError(f"{path}, {place}: {reason}.", _REMEDY) from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as TOML: {error}.", _REMEDY) from None
    if (ratings := mapping.feedback) and (both := set(ratings.negative or []) & set(ratings.positive or [])):
        raise InputError(f"{path} lists {both.pop()!r} as both negative and positive.", _REMEDY)
    return mapping.model_dump_json(by_alias=True, exclude_none=True)
