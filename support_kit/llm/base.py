"""What every LLM back end takes and returns."""

from typing import Protocol

from support_kit.base import Frozen


class LLMError(Exception):
    """The model gave no usable answer. The message is safe to keep: it never holds a key."""


class CutOff(LLMError):
    """The answer reached its limit of tokens before it ended."""


class Request(Frozen):
    prompt: str
    max_tokens: int = 200
    choices: tuple[str, ...] = ()  # the answer is one of these letters, and their probabilities are wanted
    probabilities: bool = False  # the likely alternatives to each token are wanted


class Token(Frozen):
    text: str
    alternatives: dict[str, float] = {}  # what the model might have written here, with probabilities


class Completion(Frozen):
    text: str
    tokens: tuple[Token, ...] = ()  # empty where the back end has no probabilities
    used_tokens: int = 0  # prompt and answer together
    estimated: bool = False  # the server did not count tokens, so this is one for every four characters
    seconds: float = 0.0
    replayed: bool = False


class LLM(Protocol):
    name: str  # for people to read
    identity: str  # tells this model from every other, so that its measurements can be cached
    chat: bool  # can be shown a customer's message without merely repeating it
    structured: bool  # can answer several questions in one JSON object

    def complete(self, request: Request) -> Completion: ...
