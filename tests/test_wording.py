"""Long text on one line."""

import pytest

from evalcore.display.wording import short_names, shortened


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (None, ""),
        ("one\n two\t3", "one two 3"),
        ("one two 34", "one two …"),
        ("a " * 50, "a a a a …"),
        (" " * 50 + "one" + "\n" * 50 + "two", "one two"),
    ],
)
def test_only_text_that_is_left_out_is_marked(text, line):
    assert shortened(text, 9) == line


def test_names_that_begin_or_also_end_alike_stay_apart_and_short():
    stem = "human_resources.leave.requests."
    names = ["payroll", stem + "annual", stem + "parental", *(f"{stem}{n}.{stem}" for n in range(12))]
    short = short_names(names, 22)
    assert len(set(short.values())) == len(names) and max(map(len, short.values())) <= 22
    assert short["payroll"] == "payroll" and short[stem + "annual"].endswith(".annual")
