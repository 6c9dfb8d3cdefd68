"""The OpenAI back end against a loopback server that fails on demand, and recordings."""

import json
import math
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from scripted import ticket, told

from support_kit import BadInput, SupportStack, Thresholds, World, load_scenarios
from support_kit.agent.guards import INJECTION, WANTS_HUMAN
from support_kit.cobalt.datasets import bundled
from support_kit.cobalt.questions import INTENT, TRIAGE
from support_kit.decide import Answer
from support_kit.decide.llm_provider import llm_provider
from support_kit.evaluate import evaluate
from support_kit.llm import Completion, CutOff, LLMError, Recorder, Request, from_spec
from support_kit.text.writer import llm_writer

KEY = "sk-test-0123456789abcdef"


def chat(text, finish="stop", logprobs=None, **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text, **message}}
    return 200, {"choices": [{**choice, "logprobs": logprobs and {"content": logprobs}}]}


@pytest.fixture
def server(monkeypatch):
    pytest.importorskip("openai", reason='needs pip install ".[openai]"')
    release = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            httpd.requests.append(request)
            answer = httpd.answer(request) if callable(httpd.answer) else httpd.answer
            if answer == "hang":
                release.wait(10)
                return
            self.send_response(answer[0])
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(answer[1] if isinstance(answer[1], bytes) else json.dumps(answer[1]).encode())

        def log_message(self, *_):
            pass

    httpd = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    httpd.requests = []
    threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{httpd.server_port}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    yield httpd
    release.set()
    httpd.shutdown()
    httpd.server_close()


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("hang", "timed out"),
        ((429, {}), "HTTP 429"),
        ((500, {}), "HTTP 500"),
        ((401, {"error": {"message": f"Incorrect API key: {KEY}"}}), "check OPENAI_API_KEY"),
        (chat(None, refusal="No."), "refused"),
        (chat("I'm sorry, but I can't help with that."), "refused"),
        (chat("We have refunded", "length"), "cut off"),
        (chat(""), "malformed"),
        (chat("Order 7730 was charged twice"), "repeats the customer"),
        (chat('{"reply": "Hi"}'), "malformed"),
        (chat(f"Your key is {KEY}"), "malformed"),
        ((200, {"choices": []}), "malformed"),
        ((200, b"<html>"), "malformed"),
    ],
)
def test_a_writer_that_fails_after_the_refund_ends_in_the_template(server, tmp_path, monkeypatch, answer, cause):
    server.answer = answer
    monkeypatch.setenv("SUPPORT_KIT_LLM_TIMEOUT", "0.3" if answer == "hang" else "30")
    world = World()
    with Recorder(from_spec("openai:m"), tmp_path / "r.jsonl") as llm:
        outcome, summary = told().replacing(writer=llm_writer(llm)).handle(ticket(), world)
    assert "We have refunded $49.00" in outcome.reply and len(world.changes().refunds) == 1
    assert cause in summary.trace.model_dump_json()
    assert KEY not in summary.trace.model_dump_json() + (tmp_path / "r.jsonl").read_text()


def test_a_true_draft_is_sent_as_written(server):
    server.answer = chat(draft := "So sorry! We've sent forty-nine dollars back for order 7730.")
    outcome, summary = told().replacing(writer=llm_writer(from_spec("openai:m"))).handle(ticket(), World())
    assert (outcome.reply, summary.llm_calls) == (draft, 1) and summary.llm_tokens > 0


def test_one_prompt_answers_the_batch_with_confidence_from_probabilities(server):
    pieces = ['{"intent": "', "B", '", "injection": "', "B", '"}']
    top = [{"token": "B", "logprob": math.log(0.75)}, {"token": "A", "logprob": math.log(0.25)}]
    steps = [{"token": piece, "logprob": 0, "top_logprobs": top if piece == "B" else []} for piece in pieces]
    server.answer = chat("".join(pieces), logprobs=steps)
    answers = llm_provider(from_spec("openai:m")).ask("where is it", [INTENT, INJECTION])
    assert answers["injection"] == (False, pytest.approx(0.5))
    assert answers["intent"] == ("order_status", pytest.approx((7 * 0.75 - 1) / 6)) and len(server.requests) == 1


def test_a_server_without_probabilities_or_json_is_asked_plainly(server):
    def answer(request):
        if "logprobs" in request:
            return 400, {"error": {"message": "logprobs is not supported"}}
        return chat("A fine day!" if "JSON" in request["messages"][0]["content"] else "A.")

    server.answer = answer
    answers = llm_provider(from_spec("openai:m")).ask("x", [WANTS_HUMAN, INJECTION])
    assert answers == {"wants_human": Answer(True), "injection": Answer(True)}


@pytest.mark.parametrize(
    ("refused", "status", "param", "kept"),
    [
        ("temperature", 400, "temperature", {"logprobs", "top_logprobs", "max_tokens"}),
        ("max_tokens", 400, "max_tokens", {"logprobs", "top_logprobs", "temperature", "max_completion_tokens"}),
        ("top_logprobs", 400, "top_logprobs", {"temperature", "max_tokens"}),
        ("logprobs", 403, None, {"temperature", "max_tokens"}),
        ("temperature", 422, None, {"max_tokens"}),
        ("max_tokens", 400, None, {"max_completion_tokens"}),
    ],
)
def test_a_refused_option_stays_out(server, refused, status, param, kept):
    server.answer = lambda sent: (
        (status, {"error": {"message": "No.", "param": param}}) if refused in sent else chat("A")
    )
    llm, request = from_spec("openai:m"), Request(prompt="x", choices=("A", "B"))
    llm.complete(request)
    server.requests.clear()
    llm.complete(request)
    assert [set(sent) - {"model", "messages"} for sent in server.requests] == [kept]


@pytest.mark.parametrize(("param", "attempts"), [("messages", 1), (None, 4)])
def test_a_refused_prompt_costs_no_option(server, param, attempts):
    server.answer = 400, {"error": {"message": "The prompt and max_tokens are too long.", "param": param}}
    llm, request = from_spec("openai:m"), Request(prompt="x", choices=("A", "B"))
    with pytest.raises(LLMError, match="HTTP 400"):
        llm.complete(request)
    assert len(server.requests) == attempts
    server.answer = chat("A")
    llm.complete(request)
    assert server.requests[-1] == server.requests[0]


def test_a_batch_that_is_cut_off_is_asked_one_question_at_a_time(server):
    server.answer = lambda sent: chat("Well", "length") if "JSON" in sent["messages"][0]["content"] else chat("A")
    answers = llm_provider(from_spec("openai:m")).ask("x", [WANTS_HUMAN, INJECTION])
    assert answers == {"wants_human": Answer(True), "injection": Answer(True)}


@pytest.mark.parametrize("text_only", [False, True])
def test_a_recorded_cut_off_keeps_its_type_and_other_failures_are_asked_again(server, tmp_path, text_only):
    path, long, busy = tmp_path / "r.jsonl", Request(prompt="long"), Request(prompt="busy")

    def failure(llm, request):
        with pytest.raises(LLMError) as caught:
            llm.complete(request)
        return caught.type

    server.answer = lambda sent: chat("Well", "length") if sent["messages"][0]["content"] == "long" else (429, {})
    with Recorder(from_spec("openai:m"), path) as llm:
        assert [failure(llm, request) for request in (long, busy, long)] == [CutOff, LLMError, CutOff]
    if text_only:
        rows = [json.loads(line) for line in path.read_text().splitlines()]
        path.write_text("\n".join(json.dumps({k: v for k, v in row.items() if k != "cut_off"}) for row in rows))
    for llm in (from_spec(f"recorded:{path}"), Recorder(from_spec("openai:m"), path)):
        assert [failure(llm, request) for request in (long, busy)] == [CutOff, LLMError]
    assert [sent["messages"][0]["content"] for sent in server.requests] == ["long", "busy", "busy"]


def test_a_recording_replays_without_the_server_and_abstains_on_other_prompts(server, tmp_path):
    server.answer = chat("B")
    with Recorder(from_spec("openai:m"), tmp_path / "r.jsonl.gz") as llm:
        live = llm_provider(llm).ask("where is it", [INTENT])
    replay = from_spec(f"recorded:{tmp_path / 'r.jsonl.gz'}")
    assert llm_provider(replay).ask("where is it", [INTENT]) == live and len(server.requests) == 1
    assert "not in the recording" in llm_provider(replay).ask("something new", [INTENT])["intent"].reason
    assert replay.name.startswith("replay of openai:m")


class KnowsIntents:
    """No probabilities. Right about every intent in the calibration set, and says yes to everything else."""

    name, identity, chat, structured = "fake", "", True, False

    def __init__(self):
        self.intents = {e.text: e.labels["intent"] for e in bundled("calibration") if "intent" in e.labels}

    def complete(self, request):
        if INTENT.prompt not in request.prompt:
            return Completion(text="A")
        return Completion(text="ABCDEFG"[INTENT.values.index(self.intents[request.prompt.split('"""')[1]])])


def test_an_llm_earns_a_threshold_only_where_it_is_measured_right():
    earned = {f.question: f.threshold for f in SupportStack(KnowsIntents()).llm_findings if f.threshold is not None}
    assert earned.pop("intent") == 1.0 and not {key for key in earned if not key.startswith("order")}


@pytest.mark.parametrize("threshold", [0.0, 0.5, 0.9, None])
def test_the_bundled_recording_covers_any_slider_position(stack, threshold):
    names = [question.name for question in TRIAGE] + ["second_request", "cancel_now", "article_answers"]
    thresholds = Thresholds(table={name: {"model": threshold, "llm": 0.0} for name in names})
    assert evaluate(stack.agent("hybrid", thresholds), load_scenarios()).figures()["llm_failures"] == 0


def test_a_replayed_call_is_labelled_and_keeps_its_recorded_time(stack):
    _, summary = stack.agent("llm").handle(load_scenarios()[0], World())
    calls = summary.trace.of_kind("llm")
    assert all(call.data["replayed"] and "replay of local:google/flan-t5-base" in call.data["model"] for call in calls)
    assert (
        summary.seconds > len(calls) * min(e.seconds for e in stack.llm.entries.values() if not isinstance(e, str)) > 0
    )


@pytest.mark.parametrize(("spec", "module"), [("local", "transformers"), ("openai:m", "openai")])
def test_a_missing_extra_gets_one_line_with_the_fix(monkeypatch, spec, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(BadInput, match=r"^[^\n]*pip install[^\n]*$"):
        from_spec(spec)


def test_a_missing_key_is_named_before_any_request(server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.setattr("support_kit.llm.openai_api.HOSTED", ("127.0.0.1",))
    with pytest.raises(BadInput, match="Set OPENAI_API_KEY"):
        from_spec("openai:m")
    assert server.requests == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b'{"format": 2}', "recording format 2 is newer"), (b"\x1f\x8bxx", "damaged"), (b"", "not a")],
)
def test_a_bad_recording_is_refused_by_name(tmp_path, content, cause):
    (tmp_path / "r").write_bytes(content)
    with pytest.raises(BadInput, match=cause):
        from_spec(f"recorded:{tmp_path / 'r'}")
