import pytest

from evalcore.agents import library
from evalcore.errors import AgentError, InputError
from evalcore.models.turns import Message
from tests.agents.turns import converse, request

DOCUMENTS = {
    "leave/days.md": "# Leave\n<!-- vacation -->\nYou have 27 days.\n## Next year\nYou get 29.\n"
    "## Verlof\nJe hebt 27 dagen in het jaar.",
    "pay/raise.md": "# Salary\nYour salary is paid monthly.\n## Next year\nIt goes up by 3%.",
    "café.txt": "The café opens at eight.",
}


@pytest.fixture
def ask(tmp_path):
    for name, text in DOCUMENTS.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")

    def ask(question, *earlier, **settings):
        turn = request(question, override_history=[Message(role="user", content=text) for text in earlier])
        return converse(turn, agent="builtin", documents=tmp_path, **settings)[1]

    return ask


def test_without_a_model_it_quotes_and_says_so_and_sends_nothing(ask, openai_server):
    answer = ask("How much vacation?", openai_api_key="sk-1", openai_base_url=openai_server.url)
    facts = answer.log_params
    assert answer.reply == "You have 27 days.\n\nQuoted from “Leave”."
    assert (facts.intent, facts.model, facts.total_tokens) == ("leave", None, None)
    assert [document.id for document in facts.retrieved] == ["leave/days"]
    assert openai_server.requests == []


def test_a_dutch_question_gets_a_dutch_reply(ask):
    assert ask("Hoeveel verlof heb ik?").reply == "Je hebt 27 dagen in het jaar.\n\nGeciteerd uit “Leave”."


def test_a_follow_up_is_about_the_last_subject(ask):
    assert ask("And next year?", "My salary?", "My leave?", "Thanks!").reply.startswith("You get 29.")
    assert ask("And next year?", "My leave?", "My salary?").reply.startswith("It goes up by 3%.")


def test_a_new_subject_ignores_the_history_and_accents(ask):
    assert ask("Where is the CAFE?", "My leave?").log_params.intent == "general"


@pytest.mark.parametrize("question", ["Can I bring a dog?", "", "🙂"])
def test_it_admits_finding_nothing(ask, question):
    answer = ask(question)
    assert "couldn't find" in answer.reply
    assert (answer.log_params.intent, answer.log_params.retrieved) == (None, [])


def test_a_model_gets_the_passage_the_history_and_the_question(ask, openai_server):
    answer = ask("And next year?", "My leave?", model="small", openai_base_url=openai_server.url)
    prompt, *turns = [message["content"] for message in openai_server.requests[0]["messages"]]
    assert turns == ["My leave?", "And next year?"]
    assert "You get 29." in prompt
    facts = answer.log_params
    assert (answer.reply, facts.total_tokens, facts.model) == ("A made-up answer.", 42, "fake-model-1")
    assert facts.system_prompt == prompt


def test_a_failing_model_fails_the_turn(ask, openai_server):
    openai_server.respond = lambda _: ""
    with pytest.raises(AgentError, match="no text"):
        ask("My leave?", model="small", openai_base_url=openai_server.url)


def test_missing_documents_name_the_setting(tmp_path):
    for folder in (None, tmp_path, tmp_path / "absent"):
        with pytest.raises(InputError, match="EVALCORE_DOCUMENTS"):
            converse(agent="builtin", documents=folder)


def test_an_unreadable_or_oversized_folder_is_refused(ask, tmp_path):
    (tmp_path / "old.txt").write_bytes("café".encode("cp1252"))
    with pytest.raises(InputError, match=r"old\.txt cannot be read"):
        ask("Hi")
    with (tmp_path / "old.txt").open("wb") as file:
        file.truncate(library.MAX_FOLDER_BYTES + 1)
    with pytest.raises(InputError, match="more than 20 MB"):
        ask("Hi")
