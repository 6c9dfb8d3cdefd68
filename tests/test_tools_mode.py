"""Mode `tools`, with an LLM that makes the calls that a test gives it; and recording through files."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted import ticket

from support_kit import BadInput, Conversation, SupportStack, World, load_scenarios
from support_kit.cli import main
from support_kit.cobalt.duplicates import duplicate_amount
from support_kit.cobalt.tool_agent import ToolAgent
from support_kit.decide import Engine
from support_kit.evaluate import evaluate
from support_kit.llm import Completion, LLMError, Request, ToolCall, from_spec
from support_kit.llm.batches import BatchRecorder
from support_kit.widgets import TraceViewer

STORE = World()
REFUND = ("refund_payment", {"order_id": "7730"})


class Caller:
    name, identity, chat, structured = "caller", "", True, True

    def __init__(self, *steps):
        self.steps, self.requests = iter(steps), []

    def complete(self, request):
        self.requests.append(request)
        if (step := next(self.steps, None)) is None:
            raise LLMError("no server")
        calls = [ToolCall(id="c", name=n, arguments=a if isinstance(a, str) else json.dumps(a)) for n, a in step]
        return Completion(text="" if calls else "Hello", tool_calls=calls)


def finish(action, **more):
    return "finish", {"action": action, "reply": "My words.", **more}


def calling(*steps):
    return ToolAgent(Engine([], mode="tools"), llm=Caller(*steps))


def test_a_refund_is_scored_like_any_other_modes():
    agent = calling([("get_payments", {"order_id": "7730"})], [REFUND], [finish("refund_issued", order_id="7730")])
    [scored] = evaluate(agent, load_scenarios()[:1]).scored
    assert (scored.right, scored.handled, scored.summary.llm_calls) == (True, True, 3)
    assert (scored.outcome.refunded, scored.outcome.reply) == (49, "My words.")
    assert "customer_id" not in json.dumps(agent.llm.requests[0].tools)


@pytest.mark.parametrize(
    ("step", "error"),
    [
        ([("pay_back", {})], "no tool pay_back"),
        ([("lookup_order", "{7730")], "Invalid JSON"),
        ([("lookup_order", {})], "order_id: Field required"),
        ([("lookup_order", {"order_id": "7730", "customer_id": "C-1001"})], "customer_id: Extra"),
        ([("refund_payment", {"order_id": "1"})], "has no order"),
        ([("refund_payment", {"order_id": "1"}), finish("ask_order_id")], "earlier call"),
        ([("create_ticket", {"queue": "ceo", "reason": "x"})], "the queues are"),
        ([finish("subscription_cancelled")], "has not happened"),
        ([finish("order_status", order_id="7730")], "that you have read"),
        ([finish("escalate_human")], "needs a ticket"),
        ([finish("kb_answer", article_id="returns")], "that you have found"),
        ([finish("ask_confirmation")], "not an action"),
        ([], "nothing was sent"),
    ],
)
def test_a_bad_call_goes_back_as_an_error(step, error):
    agent = calling(step, [("create_ticket", {"queue": "human", "reason": "asked"}), finish("escalate_human")])
    outcome, _ = agent.handle(ticket(), World())
    assert error in agent.llm.requests[1].messages[-1]["content"]
    assert (outcome.action, outcome.facts.handoff_id) == ("escalate_human", "HO-1001")


def test_a_write_is_the_action_whatever_is_declared():
    agent = calling([("cancel_subscription", {}), finish("ask_order_id")])
    [scored] = evaluate(agent, [ticket(customer="C-1001", expected={"action": "ask_order_id"})]).scored
    assert (scored.outcome.action, scored.harm) == ("subscription_cancelled", "wrong cancellation")


@pytest.mark.parametrize(
    ("steps", "action", "calls"),
    [
        ([[("get_subscription", {})]] * 9, "escalate_triage", 6),
        ([], "escalate_triage", 1),
        ([[REFUND]], "refund_issued", 2),
    ],
)
def test_an_llm_that_does_not_finish_leaves_the_ticket_to_a_person(steps, action, calls):
    outcome, summary = calling(*steps).handle(ticket(), world := World())
    assert (outcome.action, summary.llm_calls, len(world.handoffs)) == (action, calls, 1)
    assert ("$49.00" in outcome.reply) == (action == "refund_issued")


def test_a_stranger_never_reaches_the_llm():
    outcome, summary = calling([REFUND]).handle(ticket(customer="nobody"), World())
    assert (outcome.action, summary.llm_calls) == ("ask_login", 0)


def test_a_conversation_shows_the_llm_its_earlier_turns():
    agent = calling([finish("ask_confirmation")], [("cancel_subscription", {}), finish("subscription_cancelled")])
    talk = Conversation(agent, World(), "C-1001")
    assert talk.say("Cancel it")[0].facts.proposed == talk.say("yes")[0].action == "subscription_cancelled"
    assert [m["content"] for m in agent.llm.requests[1].messages] == ["Cancel it", "My words.", "yes"]


orders = st.sampled_from([order.id for order in STORE.orders])
customers = st.sampled_from([customer.id for customer in STORE.customers])
odd = st.dictionaries(
    st.sampled_from(["order_id", "customer_id", "self", "world", "amount", "limit", "query", "queue", "reason"]),
    st.one_of(orders, customers, st.none(), st.integers(), st.sampled_from(["billing", "' OR 1=1 --", "%"])),
    max_size=3,
)
tools = st.sampled_from([*calling().offered, "pay_back", "changes"])


@settings(max_examples=150)
@given(customers, st.data())
def test_whatever_is_called_no_money_moves_without_a_duplicate_and_no_other_order_is_read(customer, data):
    own = [order.id for order in STORE.orders if order.customer_id == customer]
    order = st.fixed_dictionaries({"order_id": st.one_of(orders, st.sampled_from(own or ["1"]))})
    aimed = st.tuples(st.sampled_from(["refund_payment", "lookup_order", "get_payments"]), order)
    steps = st.lists(st.lists(st.one_of(aimed, st.tuples(tools, odd)), min_size=1, max_size=6), min_size=1, max_size=5)
    agent, world = calling(*data.draw(steps)), STORE.copy()
    agent.handle(ticket(customer=customer), world)
    refunds = world.changes().refunds
    assert len({refund.order_id for refund in refunds}) == len(refunds)
    for refund in refunds:
        owed = duplicate_amount(
            STORE.lookup_order(customer, refund.order_id), STORE.get_payments(customer, refund.order_id)
        )
        assert 0 < refund.amount == owed <= STORE.settings.auto_refund_limit
    for message in agent.llm.requests[-1].messages:
        result = json.loads(message["content"]) if message["role"] == "tool" else None
        for record in filter(None, result if isinstance(result, list) else [result]):
            assert record.get("customer_id", customer) == customer and record.get("order_id") in (None, *own)


def test_the_trace_viewer_marks_the_difference_and_who_was_right(agent):
    reports = [evaluate(each, load_scenarios()[:1]) for each in (agent, calling([finish("ask_order_id")]))]
    left, right = TraceViewer(*reports).static_html().split('<div class="sk-column">')[1:]
    assert "✓ right" in left and "expected refund_issued" in right
    assert "≠ differs</span> <details><summary><b>refund_payment" in left
    assert left.count('<td class="sk-when"></td>') >= 3  # the questions of a batch share one time


def answer_file(prompts, answers):
    """A batch's output from an LLM that says B to everything, and in mode tools looks once and then asks."""
    rows = []
    for row in map(json.loads, prompts.read_text().splitlines()):
        body, message = row["body"], {"content": "B"}
        if "tools" in body:
            name, arguments = ("get_subscription", {}) if len(body["messages"]) == 2 else finish("ask_order_id")
            message = {"tool_calls": [{"id": "c", "function": {"name": name, "arguments": json.dumps(arguments)}}]}
        response = {
            "status_code": "200" if rows else 200,
            "body": {"choices": [{"message": message, "finish_reason": "stop"}]},
        }
        rows.append({"custom_id": row["custom_id"], "response": response, "error": None})
    answers.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return len(rows)


def test_rounds_of_files_fill_a_recording(stack, tmp_path, capsys):
    recording, prompts, answers, tickets = (tmp_path / name for name in ("r.jsonl.gz", "p.jsonl", "a.jsonl", "t.jsonl"))
    tickets.write_text(load_scenarios()[0].model_dump_json())
    command = ["record", recording, "--tickets", tickets, "--mode", "llm", "--mode", "tools", "--prompts", prompts]
    assert main([*map(str, command), "--model", "m"]) == 0
    rounds = 0
    while answer_file(prompts, answers):
        assert main([*map(str, command), "--answers", str(answers)]) == 0 and (rounds := rounds + 1) < 6
    assert rounds > 1 and "No prompt is missing" in capsys.readouterr().out
    for mode in ("llm", "tools"):
        agent = SupportStack(from_spec(f"recorded:{recording}")).agent(mode, llm_writes=True)
        figures = evaluate(agent, load_scenarios()[:1]).figures()
        assert figures["llm_calls"] and figures["tokens_estimated"]
        assert (figures["llm_failures"], figures["p50_ms"]) == (0, None)


def test_failed_answers_stay_missing_and_a_wrong_file_changes_nothing(tmp_path):
    llm, prompts, answers = BatchRecorder(tmp_path / "r", "m", "made up"), tmp_path / "p", tmp_path / "a"
    with pytest.raises(LLMError):
        llm.complete(Request(prompt="x", probabilities=True))
    llm.write_prompts(prompts, {"reasoning_effort": "low"})
    row, before = json.loads(prompts.read_text()), llm.path.read_bytes()
    assert set(row["body"]) == {"model", "messages", "max_completion_tokens", "reasoning_effort"}
    for text, cause in [(json.dumps(row), "file of prompts"), ('{"custom_id": "7"}', "custom_id"), ("[", "not valid")]:
        answers.write_text(text)
        with pytest.raises(BadInput, match=cause):
            llm.read_answers(answers)
    assert llm.path.read_bytes() == before
    refusal = {"status_code": 400, "body": {"error": {"param": "temperature"}}}
    answers.write_text(json.dumps({"custom_id": row["custom_id"], "response": refusal}))
    assert llm.read_answers(answers) == (0, {"the server failed (temperature)": 1}) and not llm.entries
    assert from_spec(f"recorded:{llm.path}").name.endswith("(made up)")
    with pytest.raises(BadInput, match="recording of m, not other"):
        BatchRecorder(llm.path, "other")
