"""The base of every model, and the rule for text that PostgreSQL cannot hold."""

import re

from pydantic import BaseModel, ConfigDict

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# An escaped backslash is matched too, so that the letters after it are left alone.
_ESCAPED_NUL = re.compile(r"(\\\\)|\\u0000")


class Model(BaseModel):
    # Building validators on first use keeps a command's start quick.
    model_config = ConfigDict(frozen=True, defer_build=True)


def storable(text: str) -> str:
    """Replace NUL and lone surrogates with U+FFFD, the replacement character."""
    return _UNSTORABLE.sub("\ufffd", text)


def storable_json(text: str) -> str:
    """The same for JSON written with `ensure_ascii=False`, which spells NUL as an escape."""
    if "\\u0000" in text:
        text = _ESCAPED_NUL.sub(lambda found: found[1] or "\0", text)
    return storable(text)
