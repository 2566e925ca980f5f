import asyncio

from evalcore.demo import story
from evalcore.demo.agent import demo_agent
from evalcore.demo.script import read_script
from evalcore.models.turns import AgentRequest, Message
from evalcore.settings import load_settings


def ask(agent, question, *earlier):
    async def turn():
        history = [Message(role="user", content=text) for text in earlier]
        answer = await agent.answer(
            AgentRequest(conversation_id="c", inbound_text=question, override_history=history)
        )
        await agent.close()
        return answer

    return asyncio.run(turn())


def test_version_2_finds_the_right_document_for_everything_but_mileage():
    agent = demo_agent(load_settings())
    missed = {
        topic.document
        for topic in read_script().topics
        if topic.document
        for language, questions in topic.questions.items()
        for question in questions
        for turn in [(question,), *((follow_up, question) for follow_up in topic.follow_ups[language])]
        if ask(agent, *turn).log_params.retrieved[0].id != topic.document
    }
    assert missed == {f"{story.REGRESSION_INTENT}/{story.REGRESSION_WORD}"}


def test_version_2_mends_parental_leave_and_changes_the_mileage_rate():
    old, new = (demo_agent(load_settings(), version) for version in (1, 2))
    assert "26 weeks" not in ask(old, "How long is parental leave here?").reply
    assert "26 weeks" in ask(new, "How long is parental leave here?").reply
    assert "€0.23" in ask(old, "What is the mileage rate?").reply
    assert "€0.19" in ask(new, "What is the mileage rate?").reply


def test_only_version_2_uses_the_model(openai_server):
    settings = load_settings(model="small", openai_base_url=openai_server.url)
    assert "24th" in ask(demo_agent(settings, 1), "When is payday?").reply
    assert openai_server.requests == []
    assert ask(demo_agent(settings), "When is payday?").reply == "A made-up answer."
