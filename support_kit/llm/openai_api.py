"""Any server that speaks OpenAI's Chat Completions: Ollama, llama.cpp, vLLM, OpenRouter or OpenAI."""

import json
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

from support_kit.base import BadInput, log
from support_kit.files.cache import digest
from support_kit.llm.base import Completion, LLMError, Request
from support_kit.llm.chat_format import (
    LIMITS,
    OPTIONS,
    THINKING,
    StillThinking,
    body_of,
    completion_of,
    size_of,
    user_options,
)

HOSTED = ("api.openai.com", "openrouter.ai")  # these need a key; a server of your own usually does not
GIVE_UP_AFTER, REST_SECONDS = 5, 30  # failures in a row, and how long the server is then left alone
OPTIONAL = ("logprobs", "temperature", "max_tokens")  # in the order in which they are given up


class OpenAILLM:
    chat = structured = True

    def __init__(self, model: str, timeout: float | None = None, options: Mapping[str, Any] | None = None) -> None:
        """`options` join each request, such as {"reasoning_effort": "low"}. Default: SUPPORT_KIT_LLM_OPTIONS."""
        try:
            import openai
        except ImportError:
            raise BadInput('openai:MODEL needs an extra. In the kit\'s folder, run: pip install ".[openai]"') from None
        if not model:
            raise BadInput("Name the model after the colon, such as openai:llama3.2.")
        address = os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not self._key and urlsplit(address).hostname in HOSTED:
            raise BadInput("No API key. Set OPENAI_API_KEY, or set OPENAI_BASE_URL to a server of your own.")
        try:
            timeout = timeout or float(os.environ.get("SUPPORT_KIT_LLM_TIMEOUT") or 30)
        except ValueError:
            raise BadInput("SUPPORT_KIT_LLM_TIMEOUT must be a number of seconds, such as 30.") from None
        self._options, self._thinking = user_options(options), 0
        self.name = f"openai:{model}"
        self.identity = f"{self.name}@{digest(address, json.dumps(self._options, sort_keys=True))}"
        self._model, self._openai = model, openai
        # No retries: a failure has a safe way out, and the customer is waiting.
        self._client = openai.OpenAI(base_url=address, api_key=self._key or "none", timeout=timeout, max_retries=0)
        self._unsupported: set[str] = set()
        self._failures, self._failed_at = 0, 0.0
        self._told: set[str] = set()

    def complete(self, request: Request) -> Completion:
        if self._failures >= GIVE_UP_AFTER and time.monotonic() < self._failed_at + REST_SECONDS:
            raise LLMError(f"not tried: the last {GIVE_UP_AFTER} calls found no server or timed out")
        began = time.perf_counter()
        try:
            completion = self._answer(request)
        except self._openai.APIError as error:
            failure = LLMError(self._warn(self._explain(error)))  # the server's own words may quote the key
            if isinstance(error, self._openai.APIStatusError):
                failure.busy = error.status_code == 429
                failure.retry_after = _seconds(error.response.headers.get("retry-after", ""))
            raise failure from None
        except ValueError:
            raise LLMError("malformed response") from None
        if len(self._key) >= 8 and self._key in completion.model_dump_json():
            raise LLMError("malformed response: it holds the API key")
        return completion.model_copy(update={"seconds": time.perf_counter() - began})

    def _answer(self, request: Request) -> Completion:
        """A model that turns out to reason before it answers gets room for that from then on."""
        had_room = bool(self._thinking or self._options.keys() & LIMITS)
        try:
            return completion_of(self._send(request), size_of(request), bool(request.choices))
        except StillThinking as error:
            if had_room:
                self._warn(str(error))
                raise
        self._thinking = THINKING
        return self._answer(request)

    def _send(self, request: Request, without: frozenset[str] = frozenset()) -> Any:
        """Servers differ in which options they take. Those given up to get an answer are left out from then on."""
        without |= self._unsupported
        options = dict.fromkeys(without - {"max_tokens"}) | self._options
        body = body_of(request, self._model, LIMITS["max_tokens" in without], self._thinking, options)
        try:
            response = self._client.post("/chat/completions", body=body, cast_to=object)
        except self._openai.APIStatusError as error:
            suspects = [name for name in OPTIONAL if name in body and name not in self._options]
            named = [name for name in suspects if name in str(error.param or error.message).lower()]
            suspects = named if named or error.param else suspects
            if error.status_code not in (400, 403, 422) or not suspects:
                raise
            return self._send(request, without | {suspects[0]})
        self._unsupported |= without  # only now, or one prompt that is too long would cost every option
        self._failures = 0
        return response

    def _explain(self, error: Exception) -> str:
        status = getattr(error, "status_code", None)
        if status is None:
            self._failures, self._failed_at = self._failures + 1, time.monotonic()
            timed_out = isinstance(error, self._openai.APITimeoutError)
            cause = "timed out; raise SUPPORT_KIT_LLM_TIMEOUT" if timed_out else "no server; check OPENAI_BASE_URL"
        else:
            fixes = {
                400: f"the request was refused; check its length and {OPTIONS}",
                401: "the key was refused; check OPENAI_API_KEY",
                402: "the account is out of credit; add some, or use a free model",
                404: f"the server has no model {self._model}; check its name and OPENAI_BASE_URL",
                429: "too many requests",
            }
            cause = f"HTTP {status}, {fixes.get(status, 'the server failed')}"
        return cause

    def _warn(self, cause: str) -> str:
        if cause not in self._told:
            self._told.add(cause)
            log.warning("%s: %s. Going on without its answer.", self.name, cause)
        return cause


def _seconds(retry_after: str) -> float | None:
    """The header holds either a number of seconds or a date."""
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return None
