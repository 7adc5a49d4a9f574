"""Against a stand-in on loopback, which answers as each test tells it to."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from msgspec.structs import replace

from rolecall import Advert, Topic, Utterance
from rolecall.errors import RolecallError
from rolecall.retitling import Retitler
from rolecall.retitling.chat import api_root
from rolecall.retitling.wording import EXCERPT_CHARACTERS, excerpt_of, title_in
from tests.support import labels_of

SAID = ["The bridge needs new cables.", "Buy Fizzo today.", "Parking fees go up in May."]
UTTERANCES = [Utterance("talk", text, seq, "A") for seq, text in enumerate(SAID)]


def answer(content, finish_reason="stop"):
    return 200, json.dumps({"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]}).encode()


SILENCE = None


@pytest.fixture
def server():
    ended = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.reply(200, json.dumps({"data": [{"id": name} for name in stand_in.models]}).encode())

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            stand_in.requests.append((self.path, self.headers["Authorization"], body))
            reply = stand_in.replies.pop(0)
            ended.wait() if reply is SILENCE else self.reply(*reply)

        def reply(self, status, body):
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as stand_in:
        stand_in.models, stand_in.replies, stand_in.requests = ["small"], [], []
        stand_in.url = f"http://127.0.0.1:{stand_in.server_port}"
        threading.Thread(target=stand_in.serve_forever, args=(0.01,)).start()
        yield stand_in
        ended.set()
        stand_in.shutdown()


@pytest.fixture(scope="module")
def labels():
    topics = [Topic(0, None, None, False, "A", ["bridge"], "Bridge"), Topic(2, None, None, False, "A", [], "Fees")]
    return replace(labels_of(UTTERANCES), topics=topics, adverts=[Advert(1, 1, None, None)], warnings=[])


def titles(labels):
    return [topic.title for topic in labels.topics]


def test_the_servers_titles_replace_ours_and_it_sees_no_advert(server, labels, monkeypatch):
    monkeypatch.setenv("ROLECALL_TITLES_KEY", "secret")
    server.replies = [answer("New cables for the bridge"), answer('Title: "Higher parking fees".')]
    retitled = Retitler(server.url).retitled(labels, UTTERANCES)
    assert (titles(retitled), retitled.warnings) == (["New cables for the bridge", "Higher parking fees"], [])
    assert retitled.id != labels.id
    path, key, body = server.requests[0]
    assert (path, key, body["model"]) == ("/v1/chat/completions", "Bearer secret", "small")
    assert SAID[0] in body["messages"][-1]["content"]
    assert "Fizzo" not in json.dumps(server.requests)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (answer("I'm sorry, I can't help with parking."), "were not titles"),
        (answer(None, "content_filter"), "were not titles"),
        (answer("Purple monkey dishwasher"), "were not titles"),
        (answer("Parking fees and the", "length"), "were not titles"),
        (answer("BRIDGE CABLES AND PARKING"), "repeated others"),
        ((200, b"<html>Welcome</html>"), "not that of an OpenAI-compatible server"),
        ((200, b" " * 2_000_000), "far too long"),
        ((401, b"{}"), "HTTP 401"),
        ((307, b""), "HTTP 307"),
        (SILENCE, "longer than 2 s"),
    ],
    ids=["refusal", "filtered", "nonsense", "cut", "repeat", "html", "endless", "unauthorised", "redirect", "silence"],
)
def test_a_topic_that_the_server_fails_on_keeps_our_title_with_a_warning(server, labels, reply, cause):
    server.replies = [answer("Bridge cables and parking"), reply]
    retitled = Retitler(server.url, timeout=2 if reply is SILENCE else 60).retitled(labels, UTTERANCES)
    assert titles(retitled) == ["Bridge cables and parking", "Fees"]
    [warning] = retitled.warnings
    assert warning.startswith("1 of 2 topics keep")
    assert cause in warning


def test_a_server_that_is_down_is_given_up_on(labels):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        retitler = Retitler(f"http://127.0.0.1:{unused.getsockname()[1]}")
        results = [retitler.retitled(labels, UTTERANCES) for _ in range(4)]
    assert all(titles(result) == titles(labels) for result in results)
    assert "cannot be reached" in results[2].warnings[0]
    assert "no longer asked" in results[3].warnings[0]


def test_among_several_models_the_user_must_choose(server, labels):
    server.models = ["small", "dear"]
    assert "name one with --titles-model" in Retitler(server.url).retitled(labels, UTTERANCES).warnings[0]
    assert not server.requests


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_an_address_may_be_given_in_any_usual_form(path):
    assert str(api_root(f"http://localhost:8080{path}")) == "http://localhost:8080/v1"


@pytest.mark.parametrize("url", ["localhost:8080", "ftp://localhost", "http://", "http://[", ""])
def test_what_is_no_address_is_refused(url):
    with pytest.raises(RolecallError, match="must be like"):
        Retitler(url)


@pytest.mark.parametrize(
    ("given", "title"),
    [
        ("<think>Hmm.\nCables?</think>\n\n**Bridge cables**", "Bridge cables"),
        ("Here is a title:\n\n## Bridge cables\nIt sums up the talk.", "Bridge cables"),
        ("《大桥的维修》", "大桥的维修"),
        ("The bridge " + "very " * 12 + "old", None),
        ("<script>bridge</script>", None),
        ("Bridge\x1b[2J", None),
    ],
)
def test_a_title_is_taken_out_of_its_wrapping(given, title):
    assert title_in(given, [*SAID, "大桥要维修了"]) == title


def test_a_long_topic_is_sent_as_an_excerpt_from_all_of_it():
    excerpt = excerpt_of(["early"] * 3000 + ["late"] * 3000)
    assert len(excerpt) < EXCERPT_CHARACTERS + 20
    assert {"early", "late"} <= set(excerpt.split())
