"""OpenAI's Chat Completions as plain JSON, for a live server and for a file of prompts alike."""

import json
import math
import os
from collections.abc import Mapping
from typing import Any

from support_kit.base import BadInput
from support_kit.files.storage import parse_json
from support_kit.llm.base import Completion, CutOff, LLMError, Request, Token, ToolCall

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


def body_of(request: Request, model: str, limit: str, room: int, options: Mapping[str, Any]) -> dict[str, Any]:
    """`options` have the last word, and one that is None is left out."""
    first = {"role": "system" if request.messages else "user", "content": request.prompt + request.aside}
    body = {"model": model, "messages": [first, *request.messages], "tools": request.tools or None, "temperature": 0}
    if not options.keys() & LIMITS:
        body[limit] = request.max_tokens + room
    if (request.choices or request.probabilities) and options.get("logprobs", True):
        body |= {"logprobs": True, "top_logprobs": 10}
    return {name: value for name, value in (body | dict(options)).items() if value is not None}


def size_of(request: Request) -> int:
    return len(request.prompt) + sum(len(json.dumps(part)) for part in (*request.messages, *request.tools))


def completion_of(response: Any, prompt_size: int, one_letter: bool) -> Completion:
    """`one_letter`: the answer's start is all that is wanted, so it does no harm if the rest was cut off."""
    try:
        choice, usage = response["choices"][0], response.get("usage") or {}
        message, text = choice["message"], _answer_in(choice["message"].get("content") or "")
        if message.get("refusal") or choice.get("finish_reason") == "content_filter":
            raise LLMError("the model refused")
        if choice.get("finish_reason") == "length" and not (one_letter and text):
            counted = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
            if counted or message.get("reasoning") or message.get("reasoning_content") or not text:
                fix = f"lower reasoning_effort or raise max_completion_tokens in {OPTIONS}"
                raise StillThinking(f"cut off: reasoning used up the limit of tokens; {fix}")
            raise CutOff("cut off at the limit of tokens")
        calls = [_call(number, call) for number, call in enumerate(message.get("tool_calls") or (), start=1)]
        if not (text or calls):
            raise LLMError("malformed response: it holds no text")
        size = prompt_size + len(text) + sum(len(call.name + call.arguments) for call in calls)
        return Completion(
            text=text,
            tokens=_tokens_of(text, (choice.get("logprobs") or {}).get("content") or ()),
            tool_calls=tuple(calls),
            extra=_without(message, "role", "tool_calls", "content" if message.get("content") == text else ""),
            used_tokens=usage.get("total_tokens") or math.ceil(size / 4),
            estimated=not usage.get("total_tokens"),
        )
    except (AttributeError, IndexError, KeyError, TypeError, ValueError):
        raise LLMError("malformed response") from None


def _answer_in(content: Any) -> str:
    """Some servers leave the reasoning in the content, and its opening tag may have been part of the prompt."""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    return str(content.rpartition("</think>")[2].partition("<think>")[0].strip())


def _tokens_of(text: str, steps: Any) -> tuple[Token, ...]:
    """Only the answer's own tokens, found from the end: those of the reasoning may come first, and an end mark last."""
    tokens: list[Token] = []
    for step in reversed(steps):
        piece = step["token"] if tokens else step["token"].rstrip()
        if text and (tokens or (piece and not piece.endswith(">"))):
            others = {other["token"]: math.exp(min(other["logprob"], 0)) for other in step.get("top_logprobs") or ()}
            tokens.insert(0, Token(text=piece[-len(text) :], alternatives=others))
            text = text[: max(0, len(text) - len(piece))]
    return tuple(tokens)


def _call(number: int, call: Any) -> ToolCall:
    name, arguments = call["function"]["name"], call["function"].get("arguments") or "{}"
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    extra = _without(call, "id", "type", "function")
    return ToolCall(id=call.get("id") or f"call_{number}", name=name, arguments=text, extra=extra)


def _without(fields: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in names and value is not None}
