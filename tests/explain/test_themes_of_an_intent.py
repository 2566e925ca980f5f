"""Themes of the thumbs-down in the store, with and without an embedding model."""

from datetime import UTC, datetime

import pytest

from evalcore.errors import ModelError

ENDINGS = ["", " please", " this year", " exactly", " again", " for me", " now", " here", " today", " then"]
PARENTAL = [f"How many weeks of parental leave do fathers get{ending}?" for ending in ENDINGS]
CARRY = [f"Can unused holidays carry over to January{ending}?" for ending in ENDINGS]


@pytest.fixture
def rate(team):
    def rate(questions):
        now = {"created_at": datetime.now(UTC)}
        messages = team.insert(
            "messages",
            *(now | {"conversation_id": f"{n:032}", "from_self": False} for n in range(len(questions))),
        )
        logs = zip(messages, questions, strict=True)
        team.insert(
            "ai_call_logs", *(now | {"message_id": m, "user_message": q, "intent": "leave"} for m, q in logs)
        )
        return team.insert("ai_feedback", *(now | {"message_id": m, "rating": "negative"} for m in messages))

    return rate


def members(found):
    return {frozenset(theme.feedback_ids) for theme in found.themes}


def test_themes_need_no_model_are_the_same_on_every_visit_and_become_suites(team, rate, openai_server):
    parental, carry = rate(PARENTAL), rate(CARRY)
    app = team.connect(openai_api_key="sk-present", openai_base_url=openai_server.url)

    found = app.themes("leave")

    assert members(found) == {frozenset(parental), frozenset(carry)} and openai_server.requests == []
    assert team.connect().themes("leave") == found
    [theme] = [theme for theme in found.themes if theme.examples[0] in PARENTAL]
    assert sum(theme.daily) == 10 and theme.label
    app.add_cases(feedback=theme.feedback_ids, suite=theme.label)
    assert {case.inbound_text for case in app.cases(theme.label)} == set(PARENTAL)


def test_a_handful_is_a_plain_list_and_no_thumbs_down_is_ever_dropped(team, rate):
    app = team.connect()
    assert app.themes("leave").themes == []
    few = rate(["And next year?", None, "👎"])
    found = app.themes("leave")
    assert not found.grouped and members(found) == {frozenset(few)}
    more = rate(PARENTAL + CARRY)
    assert sorted(id for theme in app.themes("leave").themes for id in theme.feedback_ids) == sorted(
        few + more
    )


def test_each_text_is_embedded_once(team, rate, openai_server):
    openai_server.embed = lambda text: [float("parental" in text), float("carry" in text), len(text) / 1000]
    rate(PARENTAL + CARRY + CARRY[:3])
    options = {"embedding_model": "embed-1", "openai_base_url": openai_server.url}

    assert team.connect(**options).themes("leave") == team.connect(**options).themes("leave")
    rate(["A new question"])
    team.connect(**options).themes("leave")

    sent = [sorted(request["input"]) for request in openai_server.requests]
    assert sent == [sorted(PARENTAL + CARRY), ["A new question"]]


def test_an_embedding_model_that_fails_stores_nothing(team, rate, openai_server):
    rate(PARENTAL + CARRY)
    openai_server.respond_to_embeddings = lambda request: {"data": [{"index": 0, "embedding": [1.0]}]}
    with pytest.raises(ModelError, match="one vector for each text"):
        team.connect(embedding_model="embed-1", openai_base_url=openai_server.url).themes("leave")
    assert team.sql("select count(*) from evalcore.embeddings") == [(0,)]
