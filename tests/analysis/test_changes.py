import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.changes import PLANTED, made_up_trials, shares
from evalcore.analysis.changes import difference
from evalcore.models.turns import Turn


def compare(previous, current):
    sides = ([side] if isinstance(side, str) else side for side in (previous, current))
    return difference(*([Turn(reply=text) for text in side] for side in sides))


REWORDED = """
The budget is € 1.500,00. | The budget is 1,500.00 EUR.
Het budget is € 750,-. | Het budget is 750 euro.
It costs €1.5 million. | It costs 1,500,000 euros.
You get 23 cents per km. | You get €0.23 per kilometre.
You have twelve days left. | You have 12 days left.
Je hebt nog twaalf dagen. | You have twelve days left.
Je hebt vijfentwintig vakantiedagen. | Je hebt 25 dagen vakantie.
Je krijgt tweeëndertig uur. | Je krijgt 32 uur.
Het kost tweehonderdvijftig euro. | It costs two hundred and fifty euros.
Het kost duizendvijfhonderd euro. | It costs fifteen hundred euros.
You get twenty-five paid vacation days. | Your allowance is 25 days.
Apply by 1 mei. | Apply by May 1.
Apply by the 1st of May. | Apply by 2026-05-01.
Apply by Friday, May 1st, 2026. | Apply by 01-05-2026.
Apply by the twenty-first of March. | Apply by 21 mrt.
We close from May 1 to 5. | We close from 1 to 5 May.
Up to 5 may be carried over. | You can carry over up to five.
May I add that one may first ask HR? | You can ask HR.
The bonus is 8%. | The bonus is eight percent.
De bonus is 8,5 procent. | De bonus is 8.5 %.
The bonus is 8 per cent. | The bonus is 8%.
We open at 9:00. | We open at 9 am.
We openen om 9.00 uur. | We open at 9 a.m.
We close at 5:30 pm. | We sluiten om 17.30 uur.
Lunch is at noon. | Lunch is at 12:00.
Open 9:00-17:00. | Open from 9am to 5pm.
Notice is one month. | Notice is a month.
De opzegtermijn is een maand. | De opzegtermijn is 1 maand.
It takes two weeks. | It takes 14 days.
Take half an hour. | Take 30 minutes.
You get 25 days a year. | You get 25 days annually.
Pick the one you like. | Pick the laptop you like.
Dien een aanvraag in. | Dien de aanvraag in.
Je hebt ten minste 5 dagen. | Je hebt minimaal vijf dagen.
Steps: 1. Open the portal. 2. Choose leave. | First open the portal, then choose leave.
See https://hr.example.com/leave. | See [the page](http://HR.example.com/leave/) for this.
Mail HR@example.com. | Send a mail to hr@example.com!
Call 020-1234567. | Call 020 123 4567.
You get 25 days [1]. | You get 25 days [2].
You get 25 vacation days and 10 sick days. | You get 10 sick days and 25 vacation days.
Staff get 25 days. Managers get 30 days. | Managers get 30 days. Staff get 25 days.
It rose from 20 to 25 days. | It rose to 25 days from 20.
Ask your manager. | No problem! Ask your manager. Don't hesitate to ask if anything is not clear.
Vraag het je manager. | Geen probleem! Vraag het je manager. Aarzel niet om contact op te nemen.
You cannot carry days over. | You can’t carry days over.
You are not able to carry days over. | You are unable to carry days over.
No, you cannot carry days over. | Carrying days over is not allowed.
That is not possible. Days cannot be sold. | You can't sell days, so they cannot be sold.
Smoking is prohibited. | Smoking is not allowed.
You cannot book without approval. | You can book only with approval.
Carry over no more than 5 days. | Carry over at most 5 days.
Je mag geen dagen meenemen. | Dagen meenemen mag niet.
If you don't apply you won't be paid. | If you do not apply, you will not be paid.
I can't help with that. | Sorry, I don't have any information on this topic.
Hello! | Hi there, how can I help?
"""

CHANGED = """
You have 25 days left. | You have 20 days left. | number | 25 days → 20 days
You have 25 days left. | You have 25 weeks left. | number | 25 days → 25 weeks
Wait 5 working days. | Wait 5 calendar days. | number | 5 working days → 5 calendar days
Wacht vijf werkdagen. | Wacht zes werkdagen. | number | vijf werkdagen → zes werkdagen
De termijn is een maand. | De termijn is twee maanden. | number | een maand → twee maanden
You get 2 days a week. | You get 2 days a month. | number | a week → a month
Days left: 12. Enjoy! | Days left: 21. Enjoy! | number | 12 → 21
Your balance is 5 hours. | Your balance is -5 hours. | number | 5 hours → -5 hours
You get leave. | You get 25 days of leave. | number | (nothing) → 25 days
Use version 1.2.3. | Use version 1.2.4. | number | 1.2.3 → 1.2.4
Staff get 25 days, managers 30 days. | Staff get 30 days, managers 25 days. | number | 25 days → 30 days
It went from 20 to 25. | It went from 25 to 20. | number | 20 → 25
The budget is €500. | The budget is $500. | amount | €500 → $500
Het budget is € 1.500. | Het budget is € 1,50. | amount | €1.500 → €1,50
Apply by 1 mei. | Apply by June 1. | date | 1 mei → June 1
Apply by 2026-05-01. | Apply by 1 May 2027. | date | 2026-05-01 → 1 May 2027
It is paid in May. | It is paid in June. | date | May → June
We close on Friday. | We close on Monday. | date | Friday → Monday
We open at 9 am. | We open at 9 pm. | time | 9 am → 9 pm
We openen om 9.00 uur. | We openen om 9.30 uur. | time | 9.00 uur → 9.30 uur
See example.com/a. | See example.com/b. | link | example.com/a → example.com/b
Mail hr@example.com. | Mail it@example.com. | link | hr@example.com → it@example.com
You can sell days. | You can't sell days. | negation | You can sell days → You can't sell days
Je mag thuiswerken. | Je mag niet thuiswerken. | negation | Je mag thuiswerken → Je mag niet thuiswerken
Interns are eligible. | Interns are ineligible. | negation | Interns are eligible → Interns are ineligible
Dogs can enter, cats can't. | Dogs can't enter, cats can. | negation | cats can't → cats can
It can exceed €50. | It cannot exceed €50. | negation | It can exceed € 50 → It cannot exceed € 50
Yes. | No. | negation | yes → no
Ask payroll. | I can't help with payroll. | refusal | Ask payroll. → I can't help with payroll
Vraag het HR. | Dat weet ik niet. | refusal | Vraag het HR. → Dat weet ik niet
Ask your manager. | The canteen serves soup. | subject | Ask your manager. → The canteen serves soup.
年假需要经理批准。 | 食堂今天供应面条。 | subject | 年假需要经理批准。 → 食堂今天供应面条。
"""


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


@pytest.mark.parametrize(("previous", "current"), rows(REWORDED))
def test_another_spelling_of_the_same_facts_is_wording(previous, current):
    for found in compare(previous, current), compare(current, previous):
        assert (found.change, found.facts) == ("wording", [])


@pytest.mark.parametrize(("previous", "current", "kind", "shown"), rows(CHANGED))
def test_a_changed_fact_is_content_and_is_shown(previous, current, kind, shown):
    found = compare(previous, current)
    assert (found.change, found.facts[0].kind, str(found.facts[0])) == ("content", kind, shown)
    assert compare(current, previous).change == "content"


def test_list_numbers_are_no_facts_but_the_numbers_in_a_list_are():
    listed = "Do this:\n1. Open the portal\n2) Wait 3 days\n**3.** Sign"
    assert compare(listed, "Open the portal, wait three days and sign.").change == "wording"
    assert compare(listed, listed.replace("3 days", "2 days")).change == "content"


def test_identical_replies_are_the_same():
    found = compare(["Ask HR.", "Please ask HR."], ["Please ask HR.", "Ask HR."])
    assert (found.change, found.size) == ("same", 0)


def test_an_empty_reply_is_content():
    assert compare("Hello!", "").change == "content"


def test_repeats_that_disagree_are_unstable_before_they_are_content():
    found = compare(["You get 30 days."], ["You get 25 days.", "You get 25 days.", "You get 20 days."])
    assert (found.change, found.previous_unstable, found.current_unstable) == ("unstable", False, True)
    assert [str(fact) for fact in found.facts] == ["25 days → 20 days"]


def test_an_intent_counts_only_where_both_sides_report_one():
    leave, pay, unknown = (Turn(reply="Ask HR.", intent=intent) for intent in ("leave", "pay", None))
    assert [str(fact) for fact in difference([leave], [pay]).facts] == ["leave → pay"]
    assert difference([leave], [unknown]).change == "same"
    assert difference([leave, unknown], [pay, unknown]).change == "content"
    assert difference([unknown, leave, pay], [leave]).previous_unstable


def test_size_puts_facts_before_wording_and_more_before_less():
    base = "You get 25 days and a budget of €500 for courses."
    others = [
        base.replace("You get", "You have"),
        "Your allowance is 25 days, with €500 for training.",
        base.replace("25", "20"),
        base.replace("25", "20").replace("500", "400"),
    ]
    sizes = [compare(base, other).size for other in others]
    assert 0 < sizes[0] < sizes[1] <= 0.5 < sizes[2] < sizes[3] <= 1


def test_any_amount_is_equal_in_both_spellings_and_differs_by_a_cent():
    rng = random.Random(1)
    for _ in range(300):
        cents = rng.randrange(10 ** rng.randint(1, 11))
        english, more = (f"It costs €{amount / 100:,.2f}." for amount in (cents, cents + 1))
        dutch = english[:-1].translate(str.maketrans(",.", ".,"))
        assert (compare(english, dutch).change, compare(more, dutch).change) == ("wording", "content")


PIECES = (
    "1 2 25 1.500,00 2026 1st one een twenty hundred first half May may mei Friday 9:30 pm € % days week "
    "working a of the and not no unable without I help more than from to leave budget . , \n 1. ² ٣ İ "
    "x@y.nl 31-12-2026"
)
replies = st.lists(st.sampled_from(PIECES.split(" ")) | st.text(max_size=4), max_size=12).map(" ".join)
sides = st.lists(replies, min_size=1, max_size=3)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(sides, sides)
def test_swapping_the_sides_changes_neither_label_nor_who_is_unstable(previous, current):
    forth, back = compare(previous, current), compare(current, previous)
    assert (forth.change, forth.previous_unstable) == (back.change, back.current_unstable)
    assert 0 <= forth.size <= 1
    assert bool(forth.facts) == (forth.change in ("content", "unstable"))


def test_a_change_at_the_end_of_a_very_long_reply_is_found():
    body = "".join(f"Rule {number} does not apply to interns. " for number in range(100, 5000))
    assert [str(fact) for fact in compare(body + "Wait 5 days.", body + "Wait 6 days.").facts] == [
        "5 days → 6 days"
    ]


def test_one_mention_turning_into_another_value_of_the_reply_is_content():
    found = compare("Version 3 ends. Move from 3 to 4.", "Version 4 ends. Move from 3 to 4.")
    assert [str(fact) for fact in found.facts] == ["3 → 4"]


def test_repeats_that_flip_a_statement_are_unstable_even_beside_a_changed_number():
    flipping = ["You can sell days. Wait 5 days.", "You cannot sell days. Wait 5 days."]
    assert compare(flipping, "You can sell days. Wait 6 days.").change == "unstable"


def test_a_denial_that_may_be_a_rewording_is_unstable_but_hides_no_changed_number():
    doubtful = ["You get 25 days. They expire.", "You get 25 days. They do not carry over."]
    assert compare(doubtful, doubtful[:1]).change == "unstable"
    assert compare(doubtful, [text.replace("25", "20") for text in doubtful]).change == "content"


def test_an_unknown_courtesy_that_comes_and_goes_neither_unsettles_nor_hides_a_denial():
    allowed, refused = (
        [f"No sweat. {text} Wait 5 days.", f"{text} Wait 5 days."]
        for text in ("Dogs are welcome.", "You can't bring a pet.")
    )
    assert compare(allowed, allowed[1:]).change == "wording"
    assert compare(allowed, refused).change == "content"


def test_a_terse_denial_counts_if_every_repeat_makes_it_or_a_reply_contradicts_it():
    assert (
        compare("Wait 5 days.", ["No refunds. Wait 5 days.", "Wait 5 days. No refunds."]).change == "content"
    )
    assert (
        compare("We refund. Wait 5 days.", ["No refunds. Wait 5 days.", "Wait 5 days."]).change == "unstable"
    )


@pytest.mark.parametrize("wordings", ["tuning", "held_out"])
def test_planted_changes_are_found_and_the_same_agent_twice_is_quiet(wordings):
    labels = shares(made_up_trials(wordings, rounds=200))
    found = [labels[planted]["content"] / 200 for planted in PLANTED]
    assert sum(found) / len(found) >= 0.95
    assert min(found) >= 0.9
    assert labels["nothing"]["content"] <= 0.01 * 200
    assert labels["nothing"]["unstable"] <= 0.05 * 200
