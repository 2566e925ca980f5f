"""The base of every model, and the rule for text that PostgreSQL cannot hold."""

import re

from pydantic import BaseModel, ConfigDict

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class Model(BaseModel):
    # Building validators on first use keeps a command's start quick.
    model_config = ConfigDict(frozen=True, defer_build=True)


def storable(text: str) -> str:
    """Replace NUL and lone surrogates with U+FFFD, the replacement character."""
    return _UNSTORABLE.sub("\ufffd", text)
