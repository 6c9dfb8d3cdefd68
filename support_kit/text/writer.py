"""An LLM as the writer of replies. What it writes is a draft until the grounding check has passed it."""

import re
from collections.abc import Callable

from support_kit.decide.llm_provider import call
from support_kit.llm import LLM, LLMError, Request
from support_kit.records import Facts
from support_kit.text.language import nearest_language
from support_kit.text.replies import template_reply
from support_kit.text.sentences import fold
from support_kit.text.words import wording

LANGUAGE_NAMES = {"en": "English", "es": "Spanish", "de": "German"}

_NOT_PROSE = re.compile(r'^[{\[]|```|<\|?/?(?:think|im_|tool)|"""|\[[A-Za-z\' ]{3,30}\]|[\x00-\x08\x0b-\x1f\x7f]')


def reply_prompt(text: str, facts: Facts) -> str:
    return (
        f'Customer message: """{text}"""\n\n'
        f"What our records say: {facts.wording or template_reply(facts)}\n\n"
        f"Write the store's reply to the customer in {LANGUAGE_NAMES[facts.language]}, in two to four friendly "
        "sentences. State what our records say. Add no other amount, date, duration, code or promise."
    )


def llm_writer(llm: LLM, prompt: Callable[[str, Facts], str] = reply_prompt) -> Callable[[str, Facts], str]:
    def write(text: str, facts: Facts) -> str:
        request = Request(prompt=prompt(text, facts), max_tokens=250)
        if not llm.chat:  # it would merely repeat the customer
            plain = facts.wording or template_reply(facts)
            request = Request(prompt=f"Rewrite this message to a customer in a friendly way: {plain}", max_tokens=150)
        draft = call(llm, request, "reply").text.strip()
        if wording("refusals").search(fold(draft)):
            raise LLMError("the model refused")
        if _NOT_PROSE.search(draft.replace("\r", "")) or not any(letter.isalpha() for letter in draft):
            raise LLMError("malformed: not a finished reply")
        if len(draft) > 20 and draft.strip('" ') in text:
            raise LLMError("malformed: it only repeats the customer")
        if facts.language != "en" and nearest_language(draft) == "en":
            raise LLMError(f"malformed: not in {LANGUAGE_NAMES[facts.language]}")
        return draft

    return write
