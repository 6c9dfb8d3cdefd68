"""What every LLM back end takes and returns."""

import json
from collections.abc import Iterable
from itertools import accumulate
from typing import Any, Protocol

from support_kit.base import Frozen

Message = dict[str, Any]  # in the form of OpenAI's Chat Completions


class LLMError(Exception):
    """The model gave no usable answer. The message is safe to keep: it never holds a key."""


class CutOff(LLMError):
    """The answer reached its limit of tokens before it ended."""


class NotRecorded(LLMError):
    """A recording lacks the prompt."""


class Request(Frozen):
    prompt: str  # with `messages`, the system prompt
    max_tokens: int = 200
    choices: tuple[str, ...] = ()  # the answer is one of these letters, and their probabilities are wanted
    probabilities: bool = False  # the likely alternatives to each token are wanted
    messages: tuple[Message, ...] = ()
    tools: tuple[dict[str, Any], ...] = ()
    aside: str = ""  # follows the prompt, but a recording ignores it: today's date would make it expire at midnight
    patient: bool = False  # no customer is waiting, so a busy server may be asked again


class Token(Frozen):
    text: str
    alternatives: dict[str, float] = {}  # what the model might have written here, with probabilities


class ToolCall(Frozen):
    id: str
    name: str
    arguments: str  # JSON, if the model got it right
    extra: dict[str, Any] = {}  # whatever else the server put in the call. Gemini wants it back.

    def as_sent(self) -> dict[str, Any]:
        try:
            readable = isinstance(json.loads(self.arguments), dict)
        except (ValueError, RecursionError):
            readable = False  # Ollama, vLLM and llama.cpp refuse a history that holds such arguments
        function = {"name": self.name, "arguments": self.arguments if readable else "{}"}
        return {"id": self.id, "type": "function", "function": function, **self.extra}


class Completion(Frozen):
    text: str
    tokens: tuple[Token, ...] = ()  # empty where the back end has no probabilities
    used_tokens: int = 0  # prompt and answer together
    estimated: bool = False  # the server did not count tokens, so this is one for every four characters
    seconds: float = 0.0
    replayed: bool = False
    timed: bool = True  # False for an answer that came in a file: nobody knows how long it took
    tool_calls: tuple[ToolCall, ...] = ()
    extra: Message = {}  # whatever else the server put in the message. DeepSeek wants its reasoning back.

    def as_message(self) -> Message:
        """The answer as it came, for the history of the next request."""
        calls = {"tool_calls": [call.as_sent() for call in self.tool_calls]} if self.tool_calls else {}
        return {"role": "assistant", "content": self.text, **self.extra, **calls}

    def chances(self, position: int, letters: Iterable[str]) -> dict[str, float]:
        """How likely each letter was at this place in the text. All are 0 if there are no probabilities."""
        ends = accumulate(len(token.text) for token in self.tokens)
        token = next((token for token, end in zip(self.tokens, ends, strict=True) if end > position), Token(text=""))
        shares = dict.fromkeys(letters, 0.0)
        for alternative, probability in token.alternatives.items():
            if (bare := alternative.strip(' \n"():.,*')) in shares:
                shares[bare] += probability
        return shares


class LLM(Protocol):
    name: str  # for people to read
    identity: str  # tells this model from every other, so that its answers can be kept
    chat: bool  # can be shown a customer's message without merely repeating it
    structured: bool  # can answer several questions in one JSON object

    def complete(self, request: Request) -> Completion: ...
