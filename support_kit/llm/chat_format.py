"""OpenAI's Chat Completions as plain JSON, for a live server and for a file of prompts alike."""

import json
import math
import os
from collections.abc import Mapping
from typing import Any

from support_kit.base import BadInput
from support_kit.files.storage import parse_json
from support_kit.llm.base import Completion, CutOff, LLMError, Request, Token, ToolCall, Unusable

OPTIONS = "SUPPORT_KIT_LLM_OPTIONS"
LIMITS = ("max_tokens", "max_completion_tokens")
THINKING = 4000  # tokens on top of the answer's, for a model that reasons first: both count against the limit


class StillThinking(CutOff):
    """Reasoning used up the limit."""


def user_options(given: Mapping[str, Any] | None = None) -> dict[str, Any]:
    options = parse_json(os.environ.get(OPTIONS) or "{}", OPTIONS) if given is None else given
    if not isinstance(options, Mapping) or options.keys() & {"model", "messages", "tools", "stream"}:
        example = '{"reasoning_effort": "low"}'
        raise BadInput(f"{OPTIONS} must be a JSON object such as {example}, without model, messages, tools or stream.")
    return dict(options)


def body_of(request: Request, model: str, limit: str, thinking: int, options: Mapping[str, Any]) -> dict[str, Any]:
    """`options` have the last word, and one that is None is left out."""
    messages = [{"role": "system" if request.messages else "user", "content": request.prompt}, *request.messages]
    body: dict[str, Any] = {"model": model, "messages": messages, "tools": list(request.tools) or None}
    body |= {"temperature": 0} | ({} if options.keys() & LIMITS else {limit: request.max_tokens + thinking})
    if (request.choices or request.probabilities) and options.get("logprobs", True):
        body |= {"logprobs": True, "top_logprobs": 10}
    return {name: value for name, value in (body | dict(options)).items() if value is not None}


def size_of(request: Request) -> int:
    """In characters."""
    return len(request.prompt) + sum(len(json.dumps(part)) for part in (*request.messages, *request.tools))


def completion_of(response: Any, prompt_size: int, one_letter: bool) -> Completion:
    """`one_letter`: the answer's start is all that is wanted, so it does no harm if the rest was cut off."""
    try:
        choice, usage = response["choices"][0], response.get("usage") or {}
        message = choice["message"]
        text = message.get("content") or ""
        if text.lstrip().startswith("<think>"):  # some servers leave the reasoning in the answer
            text, choice = text.partition("</think>")[2].strip(), {**choice, "logprobs": None}
        if message.get("refusal") or choice.get("finish_reason") == "content_filter":
            raise Unusable("the model refused")
        if choice.get("finish_reason") == "length" and not (one_letter and text.strip()):
            counted = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
            if counted or message.get("reasoning") or message.get("reasoning_content") or not text.strip():
                fix = f"lower reasoning_effort or raise max_completion_tokens in {OPTIONS}"
                raise StillThinking(f"cut off: reasoning used up the limit of tokens; {fix}")
            raise CutOff("cut off at the limit of tokens")
        calls = [_call(number, call) for number, call in enumerate(message.get("tool_calls") or (), start=1)]
        if not (text.strip() or calls):
            raise LLMError("malformed response: it holds no text")
        size = prompt_size + len(text) + sum(len(call.name + call.arguments) for call in calls)
        return Completion(
            text=text,
            tokens=tuple(map(_token, (choice.get("logprobs") or {}).get("content") or ())),
            tool_calls=tuple(calls),
            used_tokens=usage.get("total_tokens") or math.ceil(size / 4),
            estimated=not usage.get("total_tokens"),
        )
    except (AttributeError, IndexError, KeyError, TypeError, ValueError):
        raise LLMError("malformed response") from None


def _call(number: int, call: Any) -> ToolCall:
    arguments = call["function"].get("arguments") or "{}"
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return ToolCall(id=call.get("id") or f"call_{number}", name=call["function"]["name"], arguments=text)


def _token(step: Any) -> Token:
    others = {other["token"]: math.exp(min(other["logprob"], 0)) for other in step.get("top_logprobs") or ()}
    return Token(text=step["token"], alternatives=others)
