"""Ids, numbers and yes-or-no values, as databases and spreadsheets spell them."""

import re
import unicodedata

from evalcore.files.source import CellError, Number, quoted

NULLS = frozenset({"", "null", "NULL", "\\N"})
# What pandas, R and Excel write for a missing value. A name can be spelled like this too.
MISSING = NULLS | {"NaN", "nan", "NaT", "NA", "<NA>", "#N/A", "N/A", "n/a"}
TRUE = "true t yes y 1 waar ja wahr vrai verdadero verdadeiro vero"
FALSE = "false f no n 0 onwaar nee falsch nein faux falso"

_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+")
_GROUPED = re.compile(r"([1-9]\d{0,2}([.,\s'’])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
_DECIMAL = re.compile(r"\+?\d+(?:[.,]\d+)?(?:[eE][-+]?\d{1,2})?")
_BOOLEANS = dict.fromkeys(TRUE.split(), True) | dict.fromkeys(FALSE.split(), False)


def tidy(text: str) -> str:
    """Drop the space around a value, and join the accents that macOS keeps apart."""
    return unicodedata.normalize("NFC", text.strip())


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


def amount(text: str, decimal: str | None = None) -> int:
    """A count, rounded to a whole number. Give the file's `decimal` mark where fractions can occur."""
    if text.isdecimal() and len(text) < 10:
        return int(text)
    spelling = text.strip()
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


def boolean(text: str) -> bool:
    spelling = text.strip().lower().removesuffix(".0")
    if spelling not in _BOOLEANS:
        raise CellError(f"{quoted(text)} is neither true nor false.", "Write true or false.")
    return _BOOLEANS[spelling]
