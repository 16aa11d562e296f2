"""Foreign, oversized and malformed requests."""

import anyio
import pytest

import hopfield as hf
from benchmarks.harness import random_patterns
from hopfield.playground.bounds import MAX_REQUEST_BYTES


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://127.0.0.1:8982"}, 200),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "example.test:8982"}, 403),
        ({"Host": "127.0.0.1.example.test"}, 403),
        ({"Origin": "http://example.test"}, 403),
        ({"Origin": "http://127.0.0.1:3000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_only_the_page_itself_is_answered(alphabet, headers, status):
    assert alphabet.client.get("/", headers=headers).status_code == status
    assert alphabet.client.post("/api/opening", json={}, headers=headers).status_code == status


@pytest.mark.parametrize("token", ["", "secre", "secret2", "é"])
def test_a_request_without_the_token_is_refused(alphabet, token):
    for method, path in ("GET", "/"), ("GET", "/index.html"), ("POST", "/api/opening"):
        response = alphabet.client.request(method, path, params={"token": token}, json={})
        assert (response.status_code, "printed" in response.text) == (403, True)


def test_the_page_may_load_nothing_from_outside(alphabet):
    assert "default-src 'self'" in alphabet.client.get("/").headers["content-security-policy"]


@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_request_is_refused(alphabet, chunked):
    body = bytes(MAX_REQUEST_BYTES + 1)
    response = alphabet.client.post("/api/picture", content=iter([body]) if chunked else body)
    assert response.status_code == 413


@pytest.mark.parametrize("body", [b"", b"[]", b"\xff", b"[" * 100_000], ids=range(4))
def test_a_body_that_is_no_json_object_is_refused(alphabet, body):
    response = alphabet.client.post("/api/recall", content=body)
    assert (response.status_code, "JSON object" in response.text) == (400, True)


@pytest.mark.parametrize("value", [-1, 10**400, "é", [[]], [26], [True], {}], ids=range(7))
@pytest.mark.parametrize(
    ("route", "field"),
    [
        *(("recall", field) for field in ("key", "patterns", "model", "rule", "probe", "update")),
        *[("recall", "temperature"), ("unit", "unit"), ("noise", "share"), ("memory", "names")],
        *[("picture", "data"), ("noise", "model"), ("opening", "example"), ("opening", "rows")],
    ],
)
def test_a_bad_field_gets_a_message(alphabet, route, field, value):
    assert alphabet.refusal(route, **{field: value})


@pytest.mark.parametrize("data", [b"", b"not a picture", b"\x89PNG\r\n\x1a\n" + bytes(40)])
def test_a_bad_upload_gets_a_message(alphabet, data):
    response = alphabet.upload("picture", data)
    assert (response.status_code, "image" in response.text) == (400, True)


def test_patterns_that_make_no_network_get_a_message(alphabet, opened):
    assert "nothing is stored" in alphabet.refusal("network", patterns=[])
    assert "at most 1000" in alphabet.refusal("network", patterns=[0] * 1001)
    assert "hidden cells" in alphabet.refusal("network", patterns=[alphabet.picture([0] * 1024)])
    crowded = opened(hf.DenseMemory(random_patterns(40, 16)))
    assert "too many" in crowded.refusal("network", model="hopfield")


def test_a_question_that_the_page_gave_up_on_is_not_worked_out(alphabet):
    waiting, sent = [{"type": "http.disconnect"}, {"type": "http.request", "body": b"{}"}], []
    scope = {"type": "http", "method": "POST", "path": "/api/opening"}
    scope |= {"query_string": b"token=secret", "headers": [(b"host", b"127.0.0.1")]}

    async def receive():
        return waiting.pop()

    async def send(message):
        sent.append(message)

    anyio.run(alphabet.client.app, scope, receive, send)
    assert sent[0]["status"] == 503


def test_training_is_bounded(alphabet, opened):
    assert "up to 256 patterns" in alphabet.refusal("network", patterns=[0] * 257, rule="margin")
    assert "up to 64 patterns" in alphabet.refusal("network", patterns=[0] * 65, rule="unlearning")
    assert alphabet.ask("network", patterns=[0] * 129, model="continuous")["stable"] is None
    large = opened(hf.Hopfield(random_patterns(2, 4096)))
    assert "2,304 cells" in large.refusal("network", rule="storkey")
