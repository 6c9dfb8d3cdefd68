"""The OpenAI back end against a loopback server that fails on demand, and recordings."""

import asyncio
import json
import math
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from scripted import ticket, told

from support_kit import BadInput, SupportStack, Thresholds, World, load_scenarios
from support_kit.agent.guards import INJECTION, WANTS_HUMAN
from support_kit.base import SCENARIOS
from support_kit.cobalt.questions import INTENT, TRIAGE
from support_kit.decide import Answer
from support_kit.decide.llm_provider import llm_provider, prompt_for, request_for
from support_kit.decide.trace import tracing
from support_kit.evaluate import evaluate
from support_kit.files.cache import digest
from support_kit.llm import CHAT_RECORDING, CutOff, LLMError, Recorder, Request, from_spec
from support_kit.llm.recording import key_of
from support_kit.llm.schemas import arguments_for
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
            if answer == "trickle":  # a good answer in the end, and no single read is slow
                self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n")
                with suppress(OSError):
                    for _ in range(100):
                        self.wfile.write(b" ")
                        release.wait(0.1)
                    self.wfile.write(json.dumps(chat("Hi")[1]).encode())
                return
            self.send_response(answer[0])
            self.send_header("Content-Type", "application/json")
            for header in answer[2].items() if answer[2:] else ():
                self.send_header(*header)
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
        ((402, {}), "out of credit"),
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
    monkeypatch.setattr("support_kit.llm.openai_api.RETRIES", 0)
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
    assert answers["injection"][:2] == (False, pytest.approx(0.5))
    assert answers["intent"][:2] == ("order_status", pytest.approx((7 * 0.75 - 1) / 6)) and len(server.requests) == 1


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

    server.answer = lambda sent: chat("Well", "length") if sent["messages"][0]["content"] == "long" else (402, {})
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


@pytest.mark.parametrize("said", ["Logprobs is not enabled for this model", "LOGPROBS: no"])
def test_a_refused_option_is_matched_in_any_letter_case(server, said):
    server.answer = lambda sent: (400, {"error": {"message": said}}) if "logprobs" in sent else chat("A")
    from_spec("openai:m").complete(Request(prompt="x", choices=("A", "B")))
    assert len(server.requests) == 2 and server.requests[-1]["temperature"] == 0


def test_an_option_that_the_message_names_is_the_only_one_given_up(server):
    server.answer = lambda sent: (
        (400, {"error": {"message": "Temperature: no"}}) if "temperature" in sent else chat("A")
    )
    from_spec("openai:m").complete(Request(prompt="x", choices=("A", "B")))
    assert server.requests[-1]["logprobs"]


@pytest.mark.parametrize("thought", [None, "<think>Let me"])
def test_a_model_that_thinks_first_gets_room_from_then_on(server, thought):
    server.answer = lambda sent: chat("<think>Hm.</think> B") if sent["max_tokens"] > 900 else chat(thought, "length")
    provider = llm_provider(from_spec("openai:m"))
    assert [provider.ask(text, [INJECTION])["injection"] for text in "xy"] == [Answer(False)] * 2
    assert [sent["max_tokens"] for sent in server.requests] == [5, 4005, 4005]


def test_options_reach_the_server_and_endless_reasoning_is_named(server, monkeypatch):
    plain = from_spec("openai:m")
    options = {"reasoning_effort": "low", "max_completion_tokens": 50, "temperature": None}
    monkeypatch.setenv("SUPPORT_KIT_LLM_OPTIONS", json.dumps(options))
    server.answer = chat("", "length")
    with pytest.raises(CutOff, match=r"reasoning used up.*reasoning_effort"):
        (llm := from_spec("openai:m")).complete(Request(prompt="x"))
    [sent] = server.requests
    assert {k: sent[k] for k in sent.keys() - {"model", "messages"}} == {k: v for k, v in options.items() if v}
    assert llm.identity != plain.identity


@pytest.mark.parametrize("options", ["low", "[1]", '{"stream": true}'])
def test_bad_options_are_named(server, monkeypatch, options):
    monkeypatch.setenv("SUPPORT_KIT_LLM_OPTIONS", options)
    with pytest.raises(BadInput, match="SUPPORT_KIT_LLM_OPTIONS"):
        from_spec("openai:m")


def test_a_recorder_waits_for_a_busy_server_and_a_customer_does_not(server, tmp_path):
    server.answer = lambda sent: (429, {}, {"Retry-After": "0.01"}) if len(server.requests) < 4 else chat("Hi")
    with pytest.raises(LLMError, match="too many requests"):
        from_spec("openai:m").complete(Request(prompt="x"))
    assert len(server.requests) == 1
    with Recorder(from_spec("openai:m"), path := tmp_path / "r.jsonl") as llm:
        assert llm.complete(Request(prompt="x")).text == "Hi"
    assert sys.platform == "win32" or path.stat().st_mode & 0o777 == 0o600


def test_the_assistants_message_goes_back_as_it_came_but_for_arguments_that_are_not_json(server):
    good = {"id": "a", "type": "function", "function": {"name": "f", "arguments": '{"x": 1}'}}
    good["extra_content"] = {"google": {"thought_signature": "abc"}}
    bad = {"id": "b", "type": "function", "function": {"name": "f", "arguments": "{7730"}}
    server.answer = chat(None, "tool_calls", tool_calls=[good, bad], reasoning_content="Hm.")
    answer = from_spec("openai:m").complete(Request(prompt="x"))
    back = answer.as_message()
    assert back["reasoning_content"] == "Hm." and back["tool_calls"][0] == good
    assert (back["tool_calls"][1]["function"]["arguments"], answer.tool_calls[1].arguments) == ("{}", "{7730")


@pytest.mark.parametrize(
    ("content", "before", "after"),
    [
        ("B", ["B", " or", " A", "?", "</think>", "\n\n"], ["<|im_end|>"]),  # the reasoning is in a field of its own
        ("A.\nNo, wait.</think>\n\nB", ["A", ".\n", "No, wait.", "</think>", "\n\n"], []),
        ("<think>A.</think>B\n", ["<think>", "A", ".", "</think>"], ["\n", ""]),
        ([{"type": "thinking", "thinking": "A."}, {"type": "text", "text": "B"}], ["A", "."], []),
    ],
)
def test_the_answer_and_its_confidence_come_from_after_the_reasoning(server, content, before, after):
    def sure(pieces):
        return [{"token": each, "logprob": 0, "top_logprobs": [{"token": each, "logprob": 0}]} for each in pieces]

    top = [{"token": "B", "logprob": math.log(0.55)}, {"token": "A", "logprob": math.log(0.45)}]
    server.answer = chat(content, logprobs=[*sure(before), {"token": "B", "top_logprobs": top}, *sure(after)])
    answer = llm_provider(from_spec("openai:m")).ask("x", [INJECTION])["injection"]
    assert (answer.value, answer.confidence) == (False, pytest.approx(0.1))


def test_a_discarded_answer_in_reasoning_with_no_opening_tag_is_not_taken(server):
    server.answer = chat('{"wants_human": "A", "injection": "A"} No.</think>{"wants_human": "B", "injection": "B"}')
    answers = llm_provider(from_spec("openai:m")).ask("x", [WANTS_HUMAN, INJECTION])
    assert answers == {"wants_human": Answer(False), "injection": Answer(False)}


def test_room_for_reasoning_shrinks_to_fit_a_short_context(server):
    def answer(sent):
        if len(sent["messages"][0]["content"]) + sent["max_tokens"] > 4096:
            return 400, {"error": {"message": "'max_tokens' is too large. The maximum context length is 4096 tokens."}}
        return chat("", "length") if len(server.requests) == 1 else chat("Hi")

    server.answer, llm = answer, from_spec("openai:m")
    assert [llm.complete(Request(prompt="x" * size)).text for size in (500, 500, 3700)] == ["Hi"] * 3
    assert server.requests[-1]["temperature"] == 0


def test_the_time_out_bounds_an_answer_that_trickles(server, monkeypatch):
    monkeypatch.setenv("SUPPORT_KIT_LLM_TIMEOUT", "0.5")
    server.answer = "trickle"
    with pytest.raises(LLMError, match="timed out"):
        from_spec("openai:m").complete(Request(prompt="x"))


def test_it_can_be_called_from_a_running_event_loop_as_in_a_notebook(server):
    async def cell():
        return from_spec("openai:m").complete(Request(prompt="x")).text

    server.answer = chat("Hi")
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(asyncio.run, cell()).result() == "Hi"


@pytest.mark.parametrize(
    ("status", "said", "cause"),
    [
        (400, "registry.ollama.ai/library/gemma:2b does not support tools", "cannot call tools"),
        (400, '"auto" tool choice requires --enable-auto-tool-choice to be set', "cannot call tools"),
        (500, "tools param requires --jinja flag", "cannot call tools"),
        (404, "No endpoints found that support tool use.", "cannot call tools"),
        (400, "API key not valid. Please pass a valid API key.", "key was refused"),
        (429, "You exceeded your current quota, please check your plan and billing details.", "credit or quota"),
        (429, "Rate limit reached", "too many requests"),
        (404, "model 'm' not found", "no such model"),
    ],
)
def test_what_the_server_lacks_is_named(server, status, said, cause):
    server.answer = status, {"error": {"message": said}}
    with pytest.raises(LLMError, match=cause):
        from_spec("openai:m").complete(Request(prompt="x"))


def test_null_leaves_out_an_optional_argument_only():
    def tool(world, customer_id, order_id: str, note: str = "none"): ...

    assert arguments_for(tool, '{"order_id": 7, "note": null}') == {"order_id": "7"}
    with pytest.raises(BadInput, match="order_id"):
        arguments_for(tool, '{"order_id": null}')


def test_a_prompt_of_your_own_is_used_for_each_question_and_is_marked_if_unrecorded(server, tmp_path):
    def prompt(text, question):
        return f"Be careful. {prompt_for(text, question)}"

    server.answer = chat("B")
    with Recorder(from_spec("openai:m"), path := tmp_path / "r.jsonl") as llm:
        llm_provider(llm, prompt=prompt).ask("x", [WANTS_HUMAN, INJECTION])
    assert [sent["messages"][0]["content"][:11] for sent in server.requests] == ["Be careful."] * 2
    with tracing([]) as events:
        for each in (prompt, prompt_for):
            llm_provider(from_spec(f"recorded:{path}"), prompt=each).ask("x", [INJECTION])
    assert [event.data.get("unrecorded") for event in events] == [None, True]


def test_the_keys_of_released_recordings_stand():
    request = request_for("where is it", INJECTION)
    assert key_of(request) == digest(request.prompt, "5", "A", "B")


@pytest.mark.slow
@pytest.mark.parametrize("threshold", [0.0, 0.5, 0.9, None])
def test_the_bundled_recording_covers_any_slider_position(stack, threshold):
    names = [question.name for question in TRIAGE] + ["second_request", "article_answers"]
    thresholds = Thresholds(table={name: {"model": threshold, "llm": 0.0} for name in names})
    assert evaluate(stack.agent("hybrid", thresholds), load_scenarios()).figures()["llm_failures"] == 0


def test_a_replayed_call_is_labelled_and_keeps_its_recorded_time(stack):
    _, summary = stack.agent("llm").handle(load_scenarios()[0], World())
    calls = summary.trace.of_kind("llm")
    assert all(call.data["replayed"] and "replay of local:google/flan-t5-base" in call.data["model"] for call in calls)
    assert summary.seconds > len(calls) * min(e.seconds for e in stack.llm.entries.values() if e.seconds) > 0


@pytest.mark.parametrize(("spec", "module"), [("local", "torch"), ("openai:m", "openai")])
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


def test_each_recorded_draft_of_the_small_chat_model_has_a_label():
    labelled = {json.loads(line)["draft"] for line in (SCENARIOS / "labelled_drafts.jsonl").read_bytes().splitlines()}
    tickets = [ticket for ticket in load_scenarios() if ticket.language == "en"][:60]
    agent = SupportStack(from_spec(f"recorded:{CHAT_RECORDING}")).agent("models", llm_writes=True)
    report = evaluate(agent, tickets)
    checks = [event for scored in report.scored for event in scored.trace.events if "draft" in event.data]
    assert report.mistakes == [] and {event.data["draft"] for event in checks} == labelled
