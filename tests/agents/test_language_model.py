import asyncio
import random
import threading

import pytest

from evalcore.agents.language_model import Completion, LanguageModel
from evalcore.errors import ModelError
from evalcore.models.turns import Message
from evalcore.settings import load_settings
from tests.parts.fake_services import FakeOpenAI

KEY = "sk-hunter2-hunter2"


def use(server, action, timeout=60, retries=0, **settings):
    defaults = {
        "model": "small",
        "embedding_model": "tiny",
        "openai_api_key": KEY,
        "openai_base_url": server.url,
    }
    model = LanguageModel(load_settings(**defaults | settings), timeout, retries)

    async def session():
        try:
            return await action(model)
        finally:
            await model.close()

    return asyncio.run(session())


def complete(model):
    return model.complete("Be brief.", [Message(role="user", content="Hi")])


def test_a_completion_is_not_stored_and_sets_no_temperature(openai_server):
    assert use(openai_server, complete) == Completion(
        text="A made-up answer.", tokens=42, model="fake-model-1"
    )
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}]
    assert openai_server.requests == [{"model": "small", "messages": messages, "store": False}]
    assert openai_server.headers[0]["Authorization"] == f"Bearer {KEY}"


def test_a_local_service_needs_no_key_and_may_count_no_tokens(openai_server):
    openai_server.respond = lambda _: {"choices": [{"message": {"content": "Yes."}}]}
    assert use(openai_server, complete, openai_api_key=None) == Completion(
        text="Yes.", tokens=None, model="small"
    )


def test_nothing_is_sent_unless_that_kind_of_model_is_set(openai_server):
    with pytest.raises(ModelError, match="EVALCORE_MODEL is not set"):
        use(openai_server, complete, model=None)
    with pytest.raises(ModelError, match="EVALCORE_EMBEDDING_MODEL is not set"):
        use(openai_server, lambda model: model.embed(["Hi"]), embedding_model=None)
    assert openai_server.requests == []


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (FakeOpenAI.completion(None, refusal="I cannot"), "refused"),
        (FakeOpenAI.completion("Half a", "length"), "cut off"),
        (FakeOpenAI.completion("Some", "content_filter"), "content filter"),
        (FakeOpenAI.completion(None), "no text"),
        (FakeOpenAI.completion(" \n"), "no text"),
        (FakeOpenAI.completion(5), "format"),
        ({"choices": []}, "format"),
        ((200, "<html>", {"Content-Type": "text/html"}), "format"),
        ((401, f"Incorrect key {KEY[:12]}..."), "HTTP 401"),
        ((404, "No such model"), "No such model"),
        ((500, f"Failed for {KEY}"), "HTTP 500"),
        (None, "cannot be reached"),
    ],
)
def test_anything_but_a_whole_answer_is_an_error_without_the_key(openai_server, answer, cause):
    openai_server.respond = lambda _: answer
    with pytest.raises(ModelError, match=cause) as caught:
        use(openai_server, complete)
    assert "hunter2" not in str(caught.value)


def test_a_key_that_cannot_be_sent_is_named(openai_server):
    with pytest.raises(ModelError, match="OPENAI_API_KEY"):
        use(openai_server, complete, openai_api_key="sk-…")


def test_a_silent_service_times_out(openai_server):
    released = threading.Event()
    openai_server.respond = lambda _: released.wait(30) and None
    with pytest.raises(ModelError, match=r"within 0\.05 s"):
        use(openai_server, complete, timeout=0.05)
    released.set()


def test_a_busy_service_is_tried_again(openai_server):
    answers = iter([(429, "", {"retry-after-ms": 1}), "At last."])
    openai_server.respond = lambda _: next(answers)
    assert use(openai_server, complete, retries=1).text == "At last."


def test_embeddings_keep_their_order_and_the_limits_of_the_api(openai_server):
    chance = random.Random(1)
    texts = [f"{n} " + "é" * (chance.randrange(20_000) if n < 100 else 3) for n in range(4500)]
    openai_server.embed = lambda text: [float(text.split()[0])]
    assert use(openai_server, lambda model: model.embed(texts)) == [[n] for n in range(4500)]
    for body in openai_server.requests:
        sizes = [len(text.encode()) for text in body["input"]]
        assert len(sizes) <= 2048
        assert max(sizes) <= 8192
        assert sum(sizes) <= 300_000


def test_empty_texts_get_a_vector_without_being_sent_empty(openai_server):
    assert use(openai_server, lambda model: model.embed([])) == []
    assert len(use(openai_server, lambda model: model.embed(["", " \n", "\ud800"]))) == 3
    [body] = openai_server.requests
    assert all(text.strip() for text in body["input"])


@pytest.mark.parametrize(
    "vectors",
    [
        [(0, [1])],
        [(0, [1]), (0, [2])],
        [(0, [1]), (1, [1, 2])],
        [(0, []), (1, [])],
        [(0, [1]), (1, [float("nan")])],
    ],
)
def test_vectors_that_do_not_fit_the_texts_are_refused(openai_server, vectors):
    openai_server.respond_to_embeddings = lambda _: {
        "data": [{"index": i, "embedding": v} for i, v in vectors]
    }
    with pytest.raises(ModelError):
        use(openai_server, lambda model: model.embed(["a", "b"]))


def test_a_service_that_does_not_know_the_store_field_is_asked_without_it(openai_server):
    openai_server.respond = lambda request: (400, 'Unknown name "store"') if "store" in request else "Hello"
    assert use(openai_server, complete).text == "Hello"
    assert ["store" in request for request in openai_server.requests] == [True, False]
