"""Large language models, named by a short spec."""

from support_kit.base import SCENARIOS, BadInput
from support_kit.llm.base import LLM, Completion, CutOff, LLMError, NotRecorded, Request, Token, ToolCall
from support_kit.llm.recording import Recorder, Replay

__all__ = [
    "CHAT_RECORDING",
    "LLM",
    "Completion",
    "CutOff",
    "LLMError",
    "NotRecorded",
    "Recorder",
    "Replay",
    "Request",
    "Token",
    "ToolCall",
    "from_spec",
]

DEFAULT_LOCAL = "google/flan-t5-base"
CHAT_LOCAL = "HuggingFaceTB/SmolLM2-135M-Instruct"
RECORDING = SCENARIOS / "recordings" / "flan-t5-base.jsonl.gz"
CHAT_RECORDING = SCENARIOS / "recordings" / "smollm2-135m.jsonl.gz"
LARGE_RECORDING = SCENARIOS / "recordings" / "large.jsonl.gz"


def from_spec(spec: str) -> LLM:
    """`local`, `local:MODEL`, `openai:MODEL`, `recorded`, `recorded:large` or `recorded:FILE`."""
    kind, _, model = spec.strip().partition(":")
    if kind == "recorded":
        return Replay({"": RECORDING, "large": LARGE_RECORDING}.get(model, model))
    if kind == "local":
        from support_kit.llm.local import LocalLLM

        return LocalLLM(model or DEFAULT_LOCAL)
    if kind == "openai":
        from support_kit.llm.openai_api import OpenAILLM

        return OpenAILLM(model)
    raise BadInput(
        f"Unknown LLM {spec!r}. Use local, local:MODEL, openai:MODEL, recorded, recorded:large or recorded:FILE."
    )
