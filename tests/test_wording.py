"""Long text on one line."""

import pytest

from evalcore.wording import shortened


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
