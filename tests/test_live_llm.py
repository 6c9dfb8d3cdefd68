"""Real language models: in this process, and behind a real OpenAI-compatible server."""

import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
from reply_cases import is_grounded
from servers import free_port, serving

from support_kit import BadInput, SupportStack, World, load_scenarios
from support_kit.llm import CHAT_LOCAL, CHAT_RECORDING, Recorder, Request, from_spec

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def extra():
    pytest.importorskip("transformers", reason='needs pip install ".[local]"')


def test_the_live_model_still_says_what_was_recorded(stack):
    live = SupportStack(from_spec("local")).agent("llm", llm_writes=True)
    for ticket in load_scenarios()[::40]:
        now, then = (a.handle(ticket, World())[0] for a in (live, stack.agent("llm", llm_writes=True)))
        assert (now.action, now.reply) == (then.action, then.reply)
        for name, decision in then.decisions.items():
            assert now.decisions[name].confidence == pytest.approx(decision.confidence, abs=0.01)


def test_a_chat_model_decides_and_still_writes_what_was_recorded(tmp_path):
    with Recorder(from_spec(f"local:{CHAT_LOCAL}"), tmp_path / "r.jsonl") as llm:
        stack = SupportStack(llm)
        outcome, _ = stack.agent("llm").handle(load_scenarios()[0], World())
        assert 0 < outcome.decisions["intent"].confidence < 1
        stack.agent("models", llm_writes=True).handle(load_scenarios()[0], World())
    key, entry = list(llm.table.entries.items())[-1]
    recorded = from_spec(f"recorded:{CHAT_RECORDING}").entries[key]
    assert (entry.text, entry.cut_off) == (recorded.text, recorded.cut_off)


def test_a_folder_without_a_model_gets_one_line(tmp_path):
    with pytest.raises(BadInput, match=r"^Cannot load the model [^\n]*$"):
        from_spec(f"local:{tmp_path}")


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The chat model, behind a real OpenAI-compatible server."""
    pytest.importorskip("uvicorn", reason='needs pip install ".[dev]"')
    port = free_port()
    program = Path(sys.executable).with_name("transformers")
    command = [program, "serve", CHAT_LOCAL, "--host", "127.0.0.1", "--port", str(port), "--dtype", "float32"]
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
    monkeypatch.setenv("SUPPORT_KIT_LLM_TIMEOUT", "300")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with serving(command, port, tmp_path / "log"):
        yield from_spec(f"openai:{CHAT_LOCAL}")


def every_call_was_answered(summary):
    errors = [call.data.get("error", "") for call in summary.trace.of_kind("llm")]
    return errors and all(not error or "cut off" in error for error in errors)


def test_a_real_server_decides_and_writes(served):
    assert "Paris" in served.complete(Request(prompt="What is the capital of France? Answer in one word.")).text
    agent = SupportStack(served).agent("llm", llm_writes=True)
    outcome, summary = agent.handle(load_scenarios()[0], World())
    assert every_call_was_answered(summary)
    assert outcome.reply == agent.template(outcome.facts) or is_grounded(outcome.reply, outcome.facts)


def test_the_tool_loop_with_a_changed_prompt_on_a_real_server(served):
    """So small a model never manages a call. The server must still take the tools, and the error that goes back."""
    agent = SupportStack(served).agent("tools").replacing(policy="Be brief.", max_steps=2)
    outcome, summary = agent.handle(load_scenarios()[0], world := World())
    assert every_call_was_answered(summary)
    assert outcome.action == "escalate_triage" and len(world.handoffs) == 1


def test_a_multimodal_models_context_length_is_its_text_models(tmp_path, monkeypatch):
    import transformers

    transformers.Gemma3Config(text_config={"max_position_embeddings": 4321}).save_pretrained(tmp_path)
    for loader in (transformers.AutoTokenizer, transformers.AutoModelForCausalLM):
        monkeypatch.setattr(loader, "from_pretrained", lambda *_, **__: Mock(chat_template=None))
    assert from_spec(f"local:{tmp_path}")._window == 4321
