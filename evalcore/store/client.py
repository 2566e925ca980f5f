"""Calls evalcore's SQL functions, always within one organisation or across all."""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from evalcore.models.base import storable_json
from evalcore.store import script
from evalcore.store.transport import Transport

_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")


@dataclass(frozen=True)
class Store:
    transport: Transport
    zone: ZoneInfo
    org: str | None = None

    def _call(self, function: str, /, **args: Any) -> Any:
        # Last, so that no argument can stand in for the organisation.
        args |= {"org": self.org, "zone": str(self.zone), **script.expected_by_this_release()}
        text = json.dumps(args, ensure_ascii=False, default=to_jsonable_python)
        return self.transport.call(f"evalcore_{function}", storable_json(text))


def sql_function(
    declared: Callable[Concatenate[Store, _Arguments], _Answer],
) -> Callable[Concatenate[Store, _Arguments], _Answer]:
    """Gives a signature its body: a call of the SQL function `evalcore_<name>`.

    The arguments after the store are sent by name, and the answer is checked against the return type.
    """
    signature = inspect.signature(declared)

    # Built on first use, which keeps a command's start quick.
    @cache
    def answer_type() -> TypeAdapter[_Answer]:
        return TypeAdapter(signature.return_annotation)

    @wraps(declared)
    def call(store: Store, /, *args: _Arguments.args, **named: _Arguments.kwargs) -> _Answer:
        given = signature.bind(store, *args, **named)
        given.apply_defaults()
        del given.arguments["store"]
        answer = store._call(declared.__name__, **given.arguments)
        # A function that has nothing to say answers {}, since Supabase's client takes no bare null.
        return answer_type().validate_python(None if signature.return_annotation is None else answer)

    return call
