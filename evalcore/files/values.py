"""Ids, numbers and yes-or-no values, as databases and spreadsheets spell them."""

import re
import unicodedata

from evalcore.files.source import CellError, Number, quoted

NULLS = frozenset({"", "null", "NULL", "\\N"})

_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+")
_GROUPED = re.compile(r"([1-9]\d{0,2}([.,\s'’])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
_DECIMAL = re.compile(r"\+?\d+(?:[.,]\d+)?(?:[eE][-+]?\d{1,2})?")
_BOOLEANS = dict.fromkeys(["true", "t", "waar", "yes", "y", "ja", "1", "1.0"], True) | dict.fromkeys(
    ["false", "f", "onwaar", "no", "n", "nee", "0", "0.0"], False
)


def tidy(text: str) -> str:
    """Drop the space around a value, and join the accents that macOS keeps apart."""
    return unicodedata.normalize("NFC", text.strip())


def label(text: str) -> str | None:
    text = tidy(text)
    return None if text in NULLS else text


def identifier(text: str) -> str | None:
    text = text.strip()
    if text in NULLS:
        return None
    if "E+" in text and _ROUNDED.fullmatch(text):
        raise CellError(
            f"a spreadsheet has rounded this id to {quoted(text)}, and its digits are lost.",
            "Use the file as it was exported, or open it with this column set to Text.",
        )
    if len(text) > 500:
        raise CellError("the id is longer than the limit of 500 characters.", "Check the column's header.")
    # Tools that hold whole numbers as decimals write 12 as 12.0.
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text


def amount(text: str, decimal: str | None = None) -> int | None:
    """A count, rounded to a whole number. Give the file's `decimal` mark where fractions can occur."""
    if text.isdecimal() and len(text) < 10:
        return int(text)
    spelling = label(text)
    if spelling is None:
        return None
    if not isinstance(text, Number) and (grouped := _GROUPED.fullmatch(spelling)):
        if grouped[2] == decimal and spelling.index(grouped[2]) == len(spelling) - 4:
            raise CellError(
                f"{quoted(text)} could be read two ways, with decimals or with a thousands separator.",
                "Write whole numbers without a separator.",
            )
        spelling = f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"
    if _DECIMAL.fullmatch(spelling) and (value := float(spelling.replace(",", "."))) <= 2**31 - 1:
        return round(value)
    raise CellError(
        f"{quoted(text)} is not a number from 0 to {2**31 - 1:,}.", "Write digits only, or leave it empty."
    )


def boolean(text: str) -> bool | None:
    spelling = label(text)
    if spelling is None:
        return None
    if spelling.lower() not in _BOOLEANS:
        raise CellError(f"{quoted(text)} is neither true nor false.", "Write true or false.")
    return _BOOLEANS[spelling.lower()]
