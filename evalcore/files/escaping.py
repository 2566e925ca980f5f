"""The marks that an export adds to text for a spreadsheet's sake, and that an import takes off."""

import re

from evalcore.files.source import CellError

# Apostrophes count too, so that text which already looks guarded survives the way back.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[-=+@＝＋－＠]|#NA(?:ME|AM)\?)")

# What an English or Dutch Excel saves for text that it took for a formula.
FORMULA_ERRORS = ("#NAME?", "#NAAM?")
CUT_MARK = " […cut by evalcore to fit an Excel cell]"


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet could run as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    """Undo `guard`, and refuse cut text. Other apostrophes, as in the Dutch 's ochtends, stay."""
    if text.rstrip().endswith(CUT_MARK.strip()):
        raise CellError(
            "this text was cut to fit an Excel cell, and would replace the whole one.",
            "Remove this row from the file, or use a JSONL export.",
        )
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text
