"""Services that speak OpenAI's format, each in its own way."""

import json

import pytest

from evalcore.errors import ModelError
from evalcore.models.turns import Message
from tests.agents.test_language_model import complete, use
from tests.parts.fake_services import FakeOpenAI

FOUND = '{"diagnosis": "The wrong document."}'
FILTERED = {
    "error": {
        "message": "The response was filtered due to the prompt triggering the content management policy.",
        "code": "content_filter",
        "innererror": {"code": "ResponsibleAIPolicyViolation"},
    }
}


def diagnose(team, server, questions):
    ids = [team.turn(question, rating="negative")["feedback"] for question in questions]
    return ids, team.connect(model="model-1", openai_base_url=server.url).diagnose(ids)


@pytest.mark.parametrize("indexed", [bool, lambda _: False], ids=["but the first", "none"])
def test_embeddings_come_a_hundred_at_a_time_and_may_lack_an_index(openai_server, indexed):
    def gemini(request):
        if len(request["input"]) > 100:
            return 400, {"error": {"message": "at most 100 requests can be in one batch"}}
        numbered = enumerate(request["input"])
        return {"data": [{"embedding": [int(t)]} | ({"index": n} if indexed(n) else {}) for n, t in numbered]}

    openai_server.respond_to_embeddings = gemini
    for count in (3, 250):
        texts = [str(n) for n in range(count)]
        assert use(openai_server, lambda m, texts=texts: m.embed(texts)) == [[n] for n in range(count)]


@pytest.mark.parametrize(
    "content",
    [
        f'<think>Perhaps {{"diagnosis": "No."}}?</think>\n\n{FOUND}',
        f"It is {{unclear}}.\n</think>\n```json\n{FOUND}\n```",
        f"[THINK]It is {{unclear}}.[/THINK]{FOUND}",
        [{"type": "thinking", "thinking": [{"type": "text", "text": "{"}]}, {"type": "text", "text": FOUND}],
        [{"type": "reasoning", "text": "It is {unclear}."}, {"type": "text", "text": FOUND}],
    ],
)
def test_a_models_reasoning_is_no_part_of_its_answer(direct_team, openai_server, content):
    openai_server.respond = lambda _: FakeOpenAI.completion(content)
    [id], done = diagnose(direct_team, openai_server, ["Days?"])
    assert done.diagnoses == {id: "The wrong document."}
    assert "unclear" not in use(openai_server, complete).text


@pytest.mark.parametrize(
    "refusal",
    [
        (400, FILTERED),
        FakeOpenAI.completion(None, "content_filter"),
        (400, {"error": {"code": "context_length_exceeded"}}),
    ],
)
def test_prompts_that_are_turned_away_do_not_stop_the_others(direct_team, openai_server, refusal):
    openai_server.respond = lambda request: refusal if "Rude" in json.dumps(request) else FOUND
    ids, done = diagnose(direct_team, openai_server, ["Polite"] * 3 + ["Rude"] * 8)
    assert set(done.diagnoses) == set(ids[:3])
    assert "choose another model" in done.failure


@pytest.mark.parametrize("takes_a_system_prompt", [True, False], ids=["Mistral", "Gemma"])
@pytest.mark.parametrize("roles", ["assistant user assistant user", "user assistant assistant user user"])
def test_any_history_fits_a_strict_chat_template(openai_server, takes_a_system_prompt, roles):
    def template(request):
        sent = [message["role"] for message in request["messages"]]
        if sent[0] == "system" and not takes_a_system_prompt:
            return 400, {"error": {"message": "System role not supported"}}
        turns = sent[sent[0] == "system" :]
        if any((role == "user") != (n % 2 == 0) for n, role in enumerate(turns)):
            return 400, {"error": {"message": "Conversation roles must alternate user/assistant/user/..."}}
        return " ".join(message["content"] for message in request["messages"])

    openai_server.respond = template
    messages = [Message(role=role, content=str(n)) for n, role in enumerate(roles.split())]
    answer = use(openai_server, lambda model: model.complete("Brief.", messages))
    assert answer.text.replace("…", "").split() == ["Brief.", *(message.content for message in messages)]


def test_a_secret_in_the_services_path_stays_out_of_errors(openai_server):
    openai_server.answer = lambda request, _: (404, f"Cannot POST {request.path}; no key gw-hunter2")
    with pytest.raises(ModelError, match="Cannot POST") as caught:
        use(openai_server, complete, openai_base_url=f"{openai_server.url}/gw-hunter2/openai")
    assert "hunter2" not in str(caught.value)
