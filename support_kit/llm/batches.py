"""Recording without a connection: prompts go out, and answers come back, as files in OpenAI's Batch format."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from support_kit.base import BadInput
from support_kit.files.storage import PathLike, json_lines, read_text, write_text
from support_kit.llm.base import Completion, CutOff, LLMError, NotRecorded, Request
from support_kit.llm.chat_format import THINKING, StillThinking, body_of, completion_of, size_of, user_options
from support_kit.llm.recording import CutOffEntry, Entry, key_of, read_recording, replayed, write_recording

# A prompt's id holds all that reading its answer takes, so that the file of prompts need not be kept.
_ID = re.compile(r"(?P<key>[0-9a-f]{24})-(?P<size>\d{1,9})-(?P<kind>letter|text)")


class BatchRecorder:
    """An LLM that replays what its recording holds, and notes each prompt that it lacks."""

    identity = ""  # nothing measured through it is cached

    def __init__(self, path: PathLike, model: str | None = None, caveat: str = "") -> None:
        """A new recording needs the `model`'s name. A `caveat` is shown wherever the recording is named."""
        self.path = Path(path)
        self.header: dict[str, Any] = {"model": model, "chat": True, "structured": True}
        self.entries: dict[str, Entry] = {}
        if self.path.exists():
            self.header, self.entries = read_recording(path)
        self.header |= {"caveat": caveat} if caveat else {}
        if not self.header["model"]:
            raise BadInput(f"{path}: there is no such recording yet. To start one, name the model with --model.")
        self.name = str(self.header["model"])
        if model and model.removeprefix("openai:") != self.name.removeprefix("openai:"):
            raise BadInput(f"{path}: holds a recording of {self.name}, not {model}. Name a new file.")
        self.chat, self.structured = bool(self.header.get("chat", True)), bool(self.header.get("structured"))
        self.missing: dict[str, Request] = {}
        self.misses = 0  # repeats included

    def complete(self, request: Request) -> Completion:
        if not isinstance(entry := self.entries.get(key := key_of(request)), Completion | CutOffEntry):
            self.missing[key] = request
            self.misses += 1
            raise NotRecorded("this prompt is not in the recording yet")
        return replayed(entry)

    def write_prompts(self, path: PathLike, options: Mapping[str, Any] | None = None) -> None:
        options = user_options(options)
        if options.get("reasoning_effort", "none") != "none":  # such a model refuses both, and a file cannot try again
            options = {"temperature": None, "logprobs": None, **options}
        rows = [
            {
                "custom_id": f"{key}-{size_of(request)}-{'letter' if request.choices else 'text'}",
                "method": "POST",
                "url": "/v1/chat/completions",
                "body": body_of(request, self.name.removeprefix("openai:"), "max_completion_tokens", THINKING, options),
            }
            for key, request in sorted(self.missing.items())
        ]
        write_text(path, "".join(json.dumps(row) + "\n" for row in rows))
        if not self.path.exists():
            write_recording(self.path, self.header, self.entries)

    def read_answers(self, path: PathLike) -> tuple[int, Counter[str]]:
        """Add a file's answers to the recording. Gives their number, and why others failed; those stay missing."""
        answers: dict[str, Entry] = {}
        failures = Counter[str]()
        for number, row in json_lines(read_text(path), path):
            if not (prompt := _ID.fullmatch(str(row.get("custom_id")))):
                raise BadInput(f"{path}, row {number}: its custom_id is not one that `support-kit record` wrote.")
            if not row.keys() & {"response", "error"}:
                raise BadInput(f"{path}, row {number}: has no response. Is this the file of prompts?")
            try:
                completion = completion_of(_body(row), int(prompt["size"]), prompt["kind"] == "letter")
                answers[prompt["key"]] = completion.model_copy(update={"timed": False})
            except LLMError as error:
                failures[str(error)] += 1
                if isinstance(error, CutOff) and not isinstance(error, StillThinking):
                    answers[prompt["key"]] = CutOffEntry(error)
        # An answer that is already there stays: later prompts may have been built on it.
        self.entries |= {key: new for key, new in answers.items() if not isinstance(self.entries.get(key), Completion)}
        write_recording(self.path, self.header, self.entries)
        return sum(isinstance(answer, Completion) for answer in answers.values()), failures


def _body(row: Mapping[str, Any]) -> Any:
    response = row["response"] if isinstance(row.get("response"), dict) else {}
    if response and str(response.get("status_code", 200)) == "200":
        return response.get("body")
    error = row.get("error") or (isinstance(body := response.get("body"), dict) and body.get("error"))
    cause = (error.get("param") or error.get("code")) if isinstance(error, dict) else None
    raise LLMError(f"the server failed ({str(cause or response.get('status_code') or 'no reason given')[:60]})")
