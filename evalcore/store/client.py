"""Calls evalcore's SQL functions, always within one organisation or across all."""

import json
from dataclasses import dataclass
from typing import Any
from zoneinfo import ZoneInfo

from pydantic_core import to_jsonable_python

from evalcore.models.base import storable_json
from evalcore.store import script
from evalcore.store.transport import Transport


@dataclass(frozen=True)
class Store:
    transport: Transport
    zone: ZoneInfo
    org: str | None = None

    def call(self, function: str, /, **args: Any) -> Any:
        # Last, so that no argument can stand in for the organisation.
        args |= {
            "org": self.org,
            "zone": str(self.zone),
            "version": script.VERSION,
            "revision": script.revision(),
        }
        text = json.dumps(args, ensure_ascii=False, default=to_jsonable_python)
        return self.transport.call(f"evalcore_{function}", storable_json(text))
