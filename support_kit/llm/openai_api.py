"""Any server that speaks OpenAI's Chat Completions: Ollama, llama.cpp, vLLM, OpenRouter or OpenAI."""

import asyncio
import json
import os
import re
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from support_kit.base import BadInput, log
from support_kit.files.cache import digest
from support_kit.llm import chat_format
from support_kit.llm.base import Completion, LLMError, Request
from support_kit.llm.chat_format import LIMITS, OPTIONS, THINKING, StillThinking

HOSTED = ("api.openai.com", "openrouter.ai")  # these need a key; a server of your own usually does not
GIVE_UP_AFTER, REST_SECONDS = 5, 30  # failures in a row, and how long the server is then left alone
RETRIES, PATIENCE = 4, 240  # for a patient request: how often the SDK tries again, and the seconds that this may add
OPTIONAL = ("logprobs", "temperature", "max_tokens")  # in the order in which they are given up
CAUSES = {  # the first to match the status and the server's words. Those are never shown: they may quote the key.
    r"support tool|tool.* not supported|tool.choice.* requires|--jinja": "this model or server cannot call tools",
    r"^402|insufficient_quota|current quota|credit balance": "the account is out of credit or quota; add some",
    r"^401|valid api key|api key not valid": "the key was refused; check OPENAI_API_KEY",
    r"^400": f"the request was refused; check its length and {OPTIONS}",
    r"^404": "the server has no such model; check its name and OPENAI_BASE_URL",
    r"^429": "too many requests",
    r"": "the server failed",
}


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
        self._address = os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not self._key and urlsplit(self._address).hostname in HOSTED:
            raise BadInput("No API key. Set OPENAI_API_KEY, or set OPENAI_BASE_URL to a server of your own.")
        try:
            self._timeout = timeout or float(os.environ.get("SUPPORT_KIT_LLM_TIMEOUT") or 30)
        except ValueError:
            raise BadInput("SUPPORT_KIT_LLM_TIMEOUT must be a number of seconds, such as 30.") from None
        self._model, self._openai, self._options = model, openai, chat_format.user_options(options)
        self.name = f"openai:{model}"
        self.identity = f"{self.name}@{digest(self._address, json.dumps(self._options, sort_keys=True))}"
        self._room, self._unsupported = 0, set[str]()  # what the calls so far have shown of this model
        self._failures, self._failed_at, self._told = 0, 0.0, set[str]()

    def complete(self, request: Request) -> Completion:
        from anyio.from_thread import start_blocking_portal

        if self._failures >= GIVE_UP_AFTER and time.monotonic() < self._failed_at + REST_SECONDS:
            raise LLMError(f"not tried: the last {GIVE_UP_AFTER} calls found no server or timed out")
        began, seconds = time.perf_counter(), self._timeout + (PATIENCE if request.patient else 0)
        try:
            # The SDK's time-out is for each read, so an answer that trickles would never meet it. A task can be
            # stopped as a whole. It gets a thread of its own, because a notebook's event loop is taken.
            with start_blocking_portal() as thread:
                completion = thread.call(asyncio.wait_for, self._ask(request, self._room, self._unsupported), seconds)
        except (self._openai.APIError, TimeoutError) as error:
            raise LLMError(self._warn(self._explain(error))) from None
        except ValueError:
            raise LLMError("malformed response") from None
        if len(self._key) >= 8 and self._key in completion.model_dump_json():
            raise LLMError("malformed response: it holds the API key")
        return completion.replacing(seconds=time.perf_counter() - began)

    async def _ask(self, request: Request, room: int, without: set[str]) -> Completion:
        """Servers differ in which options they take, and models in how much `room` they need for reasoning."""
        options = dict.fromkeys(without - {"max_tokens"}) | self._options
        body = chat_format.body_of(request, self._model, LIMITS["max_tokens" in without], room, options)
        settings: dict[str, Any] = {"timeout": self._timeout, "max_retries": RETRIES if request.patient else 0}
        try:
            async with self._openai.AsyncOpenAI(base_url=self._address, api_key=self._key or "none", **settings) as api:
                response = await api.post("/chat/completions", body=body, cast_to=object)
            self._failures, self._unsupported = 0, without  # only now, or a prompt that is too long costs every option
            completion = chat_format.completion_of(response, chat_format.size_of(request), bool(request.choices))
        except StillThinking as error:
            if room or self._options.keys() & LIMITS:
                raise StillThinking(self._warn(str(error))) from None
            return await self._ask(request, THINKING, without)
        except self._openai.APIStatusError as error:
            suspects = [name for name in OPTIONAL if name in body and name not in self._options]
            named = [name for name in suspects if name in str(error.param or error.message).lower()]
            if error.status_code not in (400, 403, 422):
                raise
            if room > 100 and named in ([], ["max_tokens"]):  # the prompt and the room may not fit a short context
                return await self._ask(request, room // 2, without)
            if not named and (error.param or not suspects):
                raise
            return await self._ask(request, room, without | {(named or suspects)[0]})
        self._room = max(self._room, room)
        return completion

    def _explain(self, error: Exception) -> str:
        if isinstance(error, self._openai.APIStatusError):
            said = f"{error.status_code} {error.message}".lower()
            return f"HTTP {error.status_code}, " + next(why for sign, why in CAUSES.items() if re.search(sign, said))
        self._failures, self._failed_at = self._failures + 1, time.monotonic()
        timed_out = isinstance(error, self._openai.APITimeoutError | TimeoutError)
        return "timed out; raise SUPPORT_KIT_LLM_TIMEOUT" if timed_out else "no server; check OPENAI_BASE_URL"

    def _warn(self, cause: str) -> str:
        if cause not in self._told:
            self._told.add(cause)
            log.warning("%s: %s. Going on without its answer.", self.name, cause)
        return cause
