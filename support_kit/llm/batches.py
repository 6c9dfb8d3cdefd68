"""Recording without a connection: prompts go out, and answers come back, as files in OpenAI's Batch format."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from support_kit.base import BadInput
from support_kit.files.storage import PathLike, json_lines, read_text, write_file
from support_kit.llm.base import CutOff, LLMError, Request
from support_kit.llm.chat_format import THINKING, body_of, completion_of, size_of, user_options
from support_kit.llm.recording import Entry, Header, Replay, key_of

_ID = re.compile(r"(?P<key>[0-9a-f]{24})-(?P<size>\d{1,9})-(?P<kind>letter|text)")


def id_of(request: Request) -> str:
    """It holds all that reading the answer takes, so that the file of prompts need not be kept."""
    return f"{key_of(request)}-{size_of(request)}-{'letter' if request.choices else 'text'}"


class BatchRecorder(Replay):
    def __init__(self, path: PathLike, model: str | None = None, caveat: str = "") -> None:
        if not (model or Path(path).exists()):
            raise BadInput(f"{path}: there is no such recording yet. To start one, name the model with --model.")
        super().__init__(path, Header(model=model, structured=True, caveat=caveat) if model else None)

    def write_prompts(self, path: PathLike, options: Mapping[str, Any] | None = None) -> None:
        options = user_options(options)
        if options.get("reasoning_effort", "none") != "none":  # such a model refuses both, and a file cannot try again
            options = {"temperature": None, "logprobs": None, **options}
        model, rows = self.header.model.removeprefix("openai:"), []
        for _, request in sorted(self.missing.items()):
            body = body_of(request, model, "max_completion_tokens", THINKING, options)
            rows.append({"custom_id": id_of(request), "method": "POST", "url": "/v1/chat/completions", "body": body})
        write_file(path, "".join(json.dumps(row) + "\n" for row in rows))
        self.save()

    def read_answers(self, path: PathLike) -> tuple[int, Counter[str]]:
        """Add a file's answers to the recording. Gives their number, and why others failed; those stay missing."""
        answers, failures = dict[str, Entry](), Counter[str]()
        for number, row in json_lines(read_text(path), path):
            if not (prompt := _ID.fullmatch(str(row.get("custom_id")))):
                raise BadInput(f"{path}, row {number}: its custom_id is not one that `support-kit record` wrote.")
            if not row.keys() & {"response", "error"}:
                raise BadInput(f"{path}, row {number}: has no response. Is this the file of prompts?")
            try:
                completion = completion_of(_body(row), int(prompt["size"]), prompt["kind"] == "letter")
                answers[prompt["key"]] = Entry(**dict(completion) | {"timed": False})
            except LLMError as error:
                failures[str(error)] += 1
                if type(error) is CutOff:  # and not by its reasoning, which other options may mend
                    answers[prompt["key"]] = Entry.of(error)
        # An answer that is already there stays: later prompts may have been built on it.
        self.entries |= answers | {key: entry for key, entry in self.entries.items() if not entry.error}
        self.save()
        return sum(not answer.error for answer in answers.values()), failures


def _body(row: Mapping[str, Any]) -> Any:
    response = row["response"] if isinstance(row.get("response"), dict) else {}
    if response and str(response.get("status_code", 200)) == "200":
        return response.get("body")
    error = row.get("error") or (isinstance(body := response.get("body"), dict) and body.get("error"))
    cause = (error.get("param") or error.get("code")) if isinstance(error, dict) else None
    raise LLMError(f"the server failed ({str(cause or response.get('status_code') or 'no reason given')[:60]})")
