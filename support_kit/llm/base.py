"""What every LLM back end takes and returns."""

import time
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, Protocol

from support_kit.base import Frozen

TRIES, LONGEST_WAIT = 8, 120  # how often, and for how many seconds at a time, a Retry-After is honoured


class LLMError(Exception):
    """The model gave no usable answer. The message is safe to keep: it never holds a key."""

    busy = False  # the server has had too many requests
    retry_after: float | None = None  # the seconds that it asked to be left alone


class Unusable(LLMError):
    """The call went through, and asking again would end the same way."""


class CutOff(Unusable):
    """The answer reached its limit of tokens before it ended."""


class NotRecorded(Unusable):
    """A recording lacks the prompt."""


class Request(Frozen):
    prompt: str  # with `messages`, the system prompt
    max_tokens: int = 200
    choices: tuple[str, ...] = ()  # the answer is one of these letters, and their probabilities are wanted
    probabilities: bool = False  # the likely alternatives to each token are wanted
    messages: tuple[dict[str, Any], ...] = ()  # this and `tools` are in the form of Chat Completions
    tools: tuple[dict[str, Any], ...] = ()


class Token(Frozen):
    text: str
    alternatives: dict[str, float] = {}  # what the model might have written here, with probabilities


class ToolCall(Frozen):
    id: str
    name: str
    arguments: str  # JSON, if the model got it right


class Completion(Frozen):
    text: str
    tokens: tuple[Token, ...] = ()  # empty where the back end has no probabilities
    used_tokens: int = 0  # prompt and answer together
    estimated: bool = False  # the server did not count tokens, so this is one for every four characters
    seconds: float = 0.0
    replayed: bool = False
    timed: bool = True  # False for an answer that came in a file: nobody knows how long it took
    tool_calls: tuple[ToolCall, ...] = ()

    def chances(self, position: int, letters: Iterable[str]) -> dict[str, float]:
        """How likely each letter was at this place in the text. All are 0 if there are no probabilities."""
        ends = accumulate(len(token.text) for token in self.tokens)
        token = next((token for token, end in zip(self.tokens, ends, strict=True) if end > position), None)
        shares = dict.fromkeys(letters, 0.0)
        for alternative, probability in token.alternatives.items() if token else ():
            if (bare := alternative.strip(' \n"():.,*')) in shares:
                shares[bare] += probability
        return shares


class LLM(Protocol):
    name: str  # for people to read
    identity: str  # tells this model from every other, so that its measurements can be cached
    chat: bool  # can be shown a customer's message without merely repeating it
    structured: bool  # can answer several questions in one JSON object

    def complete(self, request: Request) -> Completion: ...


def patiently(llm: LLM, request: Request, pauses: Sequence[float] = ()) -> Completion:
    """For when no customer is waiting. A busy server gets the time that it asks for, or else each of the `pauses`."""
    unused = iter(pauses)
    for _ in range(TRIES - 1):
        try:
            return llm.complete(request)
        except LLMError as error:
            wait = next(unused, None) if error.busy and error.retry_after is None else error.retry_after
            if wait is None or wait > LONGEST_WAIT:
                raise
            time.sleep(wait)
    return llm.complete(request)
