"""Writing to a terminal, a file or a pipe, so that text stays text whatever it holds."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from evalcore.errors import InputError

# Control characters, and those that reorder or break a line unseen.
_UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_IN_ASCII = str.maketrans({"→": "->", "…": "...", "“": '"', "”": '"', "’": "'"})


def is_unicode(stream: TextIO) -> bool:
    return _encoding(stream).lower().startswith("utf")


def _encoding(stream: TextIO) -> str:
    # While a progress bar is drawn, standard error is a stand-in that has none.
    return stream.encoding or "ascii"


def printable(text: str, stream: TextIO) -> str:
    """What a terminal would obey, or the stream cannot encode, is spelled out as in `\\x1b`."""
    text = text.replace("\r\n", "\n").replace("\t", "    ")
    text = _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)
    if not is_unicode(stream):
        text = text.translate(_IN_ASCII)
    return text.encode(_encoding(stream), "backslashreplace").decode(_encoding(stream))


def write(stream: TextIO, content: str | bytes) -> None:
    """A reader that has left, as `head` does, neither stops the work nor changes the exit status."""
    try:
        if isinstance(content, bytes):
            stream.buffer.write(content)
        else:
            stream.write(content)
        stream.flush()
    except OSError as error:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        if not isinstance(error, BrokenPipeError):
            raise InputError(
                f"The output could not be written: {error.strerror}.", "Send it to a place that has room."
            ) from None


def note(text: str, end: str = "\n") -> None:
    """Progress and remarks, on standard error."""
    with suppress(InputError):  # There is nowhere left to say it.
        write(sys.stderr, printable(text, sys.stderr) + end)


def complain(cause: str, remedy: str) -> None:
    note(f"Error: {cause}\n{remedy}")
