"""Any server that speaks OpenAI's Chat Completions: Ollama, llama.cpp, vLLM, OpenRouter or OpenAI."""

import math
import os
import time
from typing import Any
from urllib.parse import urlsplit

from support_kit.base import BadInput, log
from support_kit.files.cache import digest
from support_kit.llm.base import Completion, CutOff, LLMError, Request, Token

HOSTED = ("api.openai.com", "openrouter.ai")  # these need a key; a server of your own usually does not
GIVE_UP_AFTER, REST_SECONDS = 5, 30  # failures in a row, and how long the server is then left alone
OPTIONAL = ("logprobs", "temperature", "max_tokens")  # in the order in which they are given up


class OpenAILLM:
    chat = structured = True

    def __init__(self, model: str, timeout: float | None = None) -> None:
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
        self.name, self.identity = f"openai:{model}", f"openai:{model}@{digest(address)}"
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
            response = self._send(request)
            self._failures = 0
            return self._read(response, request, time.perf_counter() - began)
        except self._openai.APIError as error:
            raise LLMError(self._explain(error)) from None  # the server's own words may quote the key
        except (AttributeError, IndexError, KeyError, TypeError, ValueError):
            raise LLMError("malformed response") from None

    def _send(self, request: Request, without: frozenset[str] = frozenset()) -> Any:
        """Servers differ in which options they take. Those given up to get an answer are left out from then on."""
        without |= self._unsupported
        limit = "max_completion_tokens" if "max_tokens" in without else "max_tokens"
        options: dict[str, Any] = {limit: request.max_tokens}
        if "temperature" not in without:
            options["temperature"] = 0
        if (request.choices or request.probabilities) and "logprobs" not in without:
            options |= {"logprobs": True, "top_logprobs": 10}
        try:
            chat: Any = [{"role": "user", "content": request.prompt}]
            response = self._client.chat.completions.create(model=self._model, messages=chat, **options)
        except self._openai.APIStatusError as error:
            named = "logprobs" if error.param == "top_logprobs" else error.param
            suspects = [name for name in OPTIONAL if name in options and (name == named or not named)]
            if error.status_code not in (400, 403, 422) or not suspects:
                raise
            return self._send(request, without | {suspects[0]})
        self._unsupported |= without  # only now, or one prompt that is too long would cost every option
        return response

    def _read(self, response: Any, request: Request, seconds: float) -> Completion:
        choice = response.choices[0]
        text = choice.message.content
        if getattr(choice.message, "refusal", None) or choice.finish_reason == "content_filter":
            raise LLMError("the model refused")
        if choice.finish_reason == "length" and not request.choices:
            raise CutOff(f"cut off after {request.max_tokens} tokens")
        if not isinstance(text, str) or not text.strip():
            raise LLMError("malformed response: it holds no text")
        steps = (choice.logprobs and choice.logprobs.content) or ()
        tokens = [
            Token(text=step.token, alternatives={a.token: math.exp(min(a.logprob, 0)) for a in step.top_logprobs or ()})
            for step in steps
        ]
        if len(self._key) >= 8 and self._key in text:
            raise LLMError("malformed response: it holds the API key")
        counted = getattr(response.usage, "total_tokens", None)
        used = counted or math.ceil(len(request.prompt + text) / 4)
        return Completion(text=text, tokens=tuple(tokens), used_tokens=used, estimated=not counted, seconds=seconds)

    def _explain(self, error: Exception) -> str:
        status = getattr(error, "status_code", None)
        if status is None:
            self._failures, self._failed_at = self._failures + 1, time.monotonic()
            timed_out = isinstance(error, self._openai.APITimeoutError)
            cause = "timed out; raise SUPPORT_KIT_LLM_TIMEOUT" if timed_out else "no server; check OPENAI_BASE_URL"
        else:
            fixes = {
                401: "the key was refused; check OPENAI_API_KEY",
                404: f"the server has no model {self._model}; check its name and OPENAI_BASE_URL",
                429: "too many requests",
            }
            cause = f"HTTP {status}, {fixes.get(status, 'the server failed')}"
        if cause not in self._told:
            self._told.add(cause)
            log.warning("%s: %s. Going on without its answer.", self.name, cause)
        return cause
