import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalcore.analysis.diff import word_diff


def marked(previous, current):
    return tuple([span.text for span in side if span.changed] for side in word_diff(previous, current))


@pytest.mark.parametrize(
    ("previous", "current", "removed", "added"),
    [
        ("You have 12 days left.", "You have 21 days left.", ["12"], ["21"]),
        ("It is €1.500,00.", "It is €1.500,50.", ["1.500,00"], ["1.500,50"]),
        ("You can go.", "You can't go.", ["can"], ["can't"]),
        ("Ask HR.", "Ask HR today.", [], ["today"]),
        ("Ask  HR.\n", " Ask\nHR.", [], []),
        (
            "Please ask the manager.",
            "Please email the helpdesk.",
            ["ask the manager"],
            ["email the helpdesk"],
        ),
        ("你还有十二天假期。", "你还有十五天假期。", ["二"], ["五"]),
        ("休暇は12日です。", "休暇は21日です。", ["12"], ["21"]),
        ("यह किताब है", "यह किताबें है", ["किताब"], ["किताबें"]),
        ("", "Hello there", [], ["Hello there"]),
    ],
)
def test_whole_changed_words_are_marked(previous, current, removed, added):
    assert marked(previous, current) == (removed, added)


texts = st.text(st.sampled_from("ab1 \n\t.,'-天\u0301\ud800\x1c") | st.characters(), max_size=40)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(texts, texts)
def test_the_spans_join_to_the_exact_texts_and_what_is_unmarked_is_shared(previous, current):
    sides = word_diff(previous, current)
    assert ["".join(span.text for span in side) for side in sides] == [previous, current]
    old, new = ("".join("".join(s.text for s in side if not s.changed).split()) for side in sides)
    assert old == new


def test_one_word_is_found_in_a_very_long_reply():
    long = "".join(f"Rule {number} applies to all of the staff in every office. " for number in range(9000))
    assert marked(long, long.replace("Rule 4321 applies", "Rule 4321 matters")) == (["applies"], ["matters"])


def test_replies_too_long_to_align_are_marked_whole():
    assert marked("a " * 50_000 + "z", "b " * 50_000 + "z") == (["a " * 50_000 + "z"], ["b " * 50_000 + "z"])
