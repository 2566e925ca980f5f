import random
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.themes import adjusted_mutual_information
from evalcore.analysis.themes import FEWEST, OTHER, Group, find_groups
from evalcore.analysis.themes.labels import label
from evalcore.analysis.themes.vocabulary import FILLER

FRAMES = [
    "How does {} work?",
    "Where can I read about {}?",
    "I have a question about {}",
    "Who do I ask about {}?",
    "Is there any news on {}?",
    "{}, what are the rules?",
    "Can you explain {}?",
    "What changed in {}?",
]


def asked(*subjects, frames=FRAMES):
    return [frame.format(subject) for subject in subjects for frame in frames]


def members(groups):
    return {group.label: group.members for group in groups}


def test_each_subject_is_a_theme_named_in_the_askers_words():
    assert members(find_groups(asked("parental leave", "the VPN client", "travel expenses"))) == {
        "Parental leave": list(range(8)),
        "VPN client": list(range(8, 16)),
        "Travel expenses": list(range(16, 24)),
    }


def test_dutch_inflections_and_typing_errors_stay_together():
    frames = ["Hoe zit het met {}?", "Waar vind ik {}?", "Ik heb een vraag over {}", "Wie gaat over {}?"]
    leave = asked("ouderschapsverlof", "het ouderschapsverlof", "ouderschapverlof", frames=frames)
    slips = asked("mijn loonstrook", "de loonstrookjes", frames=frames)
    assert [group.members for group in find_groups(leave + slips)] == [list(range(12)), list(range(12, 20))]


def test_a_script_without_spaces_is_grouped_and_labelled():
    frames = [
        "请问{}怎么办",
        "{}在哪里",
        "我想问{}",
        "{}是什么",
        "如何{}",
        "{}可以吗",
        "有{}吗",
        "这个{}呢",
    ]
    found = members(find_groups(asked("年假天数", "工资条", frames=frames)))
    assert found == {"年假天数": list(range(8)), "工资条": list(range(8, 16))}


def test_one_subject_is_not_split():
    texts = asked("parental leave", "my parental leave", "paid parental leave")
    assert members(find_groups(texts)) == {"Parental leave": list(range(24))}


def test_many_subjects_that_share_words_are_kept_apart():
    kinds = "limit score rewards replacement expiry application interest fraud travel statement"
    frames = ["{}", "my {}", "Is there a {}?", "How about the {}?", "What is our {}?", "Can I get a {}?"]
    texts = asked(*(f"credit card {kind}" for kind in kinds.split()), frames=frames)
    assert sorted(group.members for group in find_groups(texts)) == np.arange(60).reshape(10, 6).tolist()


def test_the_largest_theme_comes_first_and_stragglers_last():
    strays = ["Are dogs welcome?", "Canteen menu", "", "🙂"]
    groups = find_groups(strays + asked("the VPN client") + asked("parental leave") * 2)
    assert [group.label for group in groups] == ["Parental leave", "VPN client", OTHER]
    assert groups[-1].members == [0, 1, 2, 3]


def test_a_question_that_is_asked_often_is_a_theme_with_one_example():
    copies = ["Is there a dress code?", "is there a DRESS code", "Hello! Is there a dress code? Thanks"] * 2
    groups = find_groups(asked("parental leave") + copies)
    assert (groups[1].label.lower(), groups[1].members) == ("dress code", list(range(8, 14)))
    assert len(groups[1].examples) == 1


def test_questions_that_differ_only_in_an_order_number_are_one_wording():
    [group] = find_groups([f"Where is order {number}?" for number in range(70_000, 70_020)])
    assert (group.label, len(group.members), len(group.examples)) == ("Order", 20, 1)


def test_the_most_typical_question_is_the_first_example():
    texts = ["My sister thinks parental leave differs abroad", *asked("parental leave", "the VPN client")]
    texts.append("Parental leave?")
    examples = find_groups(texts)[0].examples
    assert (examples[0], len(examples), 0 in examples) == (17, 3, False)


def test_a_handful_gives_no_themes():
    texts = asked("parental leave", "the VPN client")
    assert find_groups([]) == find_groups(texts[: FEWEST - 1]) == []
    assert find_groups(texts[:FEWEST])


def test_the_order_of_the_texts_makes_no_difference():
    texts = asked("parental leave", "sick leave", "leave days", "sick days", "sick pay", "holiday pay")

    def themes(order):
        return [
            (g.label, sorted(order[i] for i in g.members), [order[i] for i in g.examples])
            for g in find_groups(order)
        ]

    assert themes(texts) == themes(random.Random(0).sample(texts, len(texts)))


@pytest.mark.parametrize("common_to_all", [0, 2])
def test_embeddings_join_questions_that_share_no_word(common_to_all):
    dutch = ["Hoe zit het met {}?", "Waar vind ik {}?", "Wie gaat over {}?", "Leg {} uit"] * 2
    texts = asked("parental leave") + asked("ouderschapsverlof", frames=dutch) + asked("the VPN client")
    noise = np.random.default_rng(0).normal(0, 0.05, (24, 8))
    vectors = (np.eye(8)[[0] * 16 + [1] * 8] + noise + common_to_all).astype(np.float32)
    assert len(find_groups(texts)) == 3
    assert [group.members for group in find_groups(texts, vectors)] == [list(range(16)), list(range(16, 24))]


def test_there_must_be_one_vector_a_text():
    with pytest.raises(ValueError, match="16 texts and 3 vectors"):
        find_groups(asked("leave", "pay"), np.ones((3, 4), np.float32))


def test_the_question_after_a_long_paste_decides_the_theme():
    texts = [*asked("parental leave", "the VPN client"), "- " * 50_000 + "How does the VPN client work?"]
    assert 16 in members(find_groups(texts))["VPN client"]


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.text(max_size=12) | st.sampled_from(asked("pay", "leave")), min_size=FEWEST, max_size=30))
def test_every_text_is_in_exactly_one_group(texts):
    for vectors in None, np.zeros((len(texts), 3), np.float32):
        groups = find_groups(texts, vectors)
        assert sorted(i for group in groups for i in group.members) == list(range(len(texts)))
        assert all(group.examples and set(group.examples) <= set(group.members) for group in groups)
        assert len({group.label for group in groups}) == len(groups)


def test_thousands_of_wordings_are_all_placed_without_comparing_every_pair():
    subjects = ["parental leave", "the VPN client", "travel expenses", "pension scheme"]
    rng = random.Random(0)
    words = sorted(FILLER)[:300]
    texts = [" ".join([subject, *rng.sample(words, 4)]) for subject in subjects for _ in range(2000)]
    tracemalloc.start()
    groups = find_groups(texts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sorted(group.members for group in groups) == np.arange(8000).reshape(4, 2000).tolist()
    assert peak < 8000 * 8000 * 4


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Find my payslip today", "find the payslip today", "Today I can't find a payslip"], "Payslip"),
        (["Fraud: report it", "report this as a fraud", "Is it fraud? I report it"], "Report, fraud"),
        (["my iPhone broke", "iPhone gone", "Which iPhone?"], "iPhone"),
        (["Is it so?", "Can I?", "And why?"], None),
    ],
)
def test_a_label_holds_only_words_that_tell(texts, expected):
    assert label([texts]) == [expected]


def test_two_themes_never_share_a_label():
    assert label([["sick leave"] * 3, ["sick leave"] * 3]) == ["Sick leave", "Leave, sick"]


def test_importing_themes_loads_no_slow_library():
    code = "import sys, evalcore.analysis.themes; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"scipy.stats", "pandas", "openai"} & set(loaded.split())


@pytest.mark.parametrize(("parts", "score"), [([[0, 1], [2, 3]], 1), ([[0, 2], [1, 3]], -0.5)])
def test_the_benchmarks_score_is_adjusted_for_chance(parts, score):
    # One of the three ways to pair four texts is right, so chance scores a third of the maximum.
    groups = [Group(label="", members=part, examples=[]) for part in parts]
    assert adjusted_mutual_information(list("aabb"), groups) == pytest.approx(score)
