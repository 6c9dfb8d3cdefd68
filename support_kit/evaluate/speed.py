"""How long a ticket takes, beside one pass of the encoder."""

import itertools
import time
from collections.abc import Callable, Sequence
from statistics import mean, median

from support_kit.agent.backlog import rehearse
from support_kit.agent.ledger import Ledger
from support_kit.cobalt.datasets import bundled
from support_kit.cobalt.world import World
from support_kit.models.encoder import HOW_TO_GET, EncoderUnavailable
from support_kit.records.tickets import Ticket
from support_kit.stack import SupportStack
from support_kit.text.language import LANGUAGES, language_of
from support_kit.text.messages import own_words
from support_kit.text.ticket_files import load_scenarios


def timed(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def english_tickets() -> list[Ticket]:
    """Only these are timed one by one. Other languages and strangers skip the encoder, and would flatter the mean."""
    world = World()
    return [t for t in load_scenarios() if world.find_customer(t.customer_id) and language_of(own_words(t)) == "en"]


def many_tickets(count: int) -> list[Ticket]:
    """The bundled messages as tickets. A text comes round again only after thousands, when no cache holds it."""
    texts = [example.text for example in bundled("training") if "intent" in example.labels]
    mixed = (texts[row * 7919 % len(texts)] for row in range(count))  # a prime stride mixes lengths and languages
    pairs = enumerate(zip(mixed, itertools.cycle(World().customers)))
    return [Ticket(id=str(row), customer_id=customer.id, message=text) for row, (text, customer) in pairs]


def level_the_field(stack: SupportStack, world: Ledger) -> None:
    """Before timing: a running agent has read its help articles already, but none of the tickets to come."""
    if not stack.engine().similarity:
        return
    search = stack.business.all_tools["search_kb"]
    for language in LANGUAGES:
        search(world, "", query="Warming up", language=language, similarity=stack.model.matcher.similarity)
    if stack.encoder:
        stack.encoder.encode.cache_clear()


def ticket_speed(stack: SupportStack) -> dict[str, float]:
    if not (encoder := stack.encoder):
        raise EncoderUnavailable(f"This benchmark compares with the encoder. {HOW_TO_GET}")
    agent, world = stack.agent(), World()
    for ticket in many_tickets(50):
        agent.handle(ticket, world.copy())
    level_the_field(stack, world)
    whole, bare = [], []
    for ticket in english_tickets():
        with world.rehearsal():
            whole.append(timed(agent.handle, ticket, world))
        bare.append(timed(encoder.embed, [own_words(ticket)]))
    return {
        "tickets": len(whole),
        "ticket_ms": 1000 * mean(whole),
        "ticket_median_ms": 1000 * median(whole),
        "encoder_ms": 1000 * mean(bare),
        "encoder_passes": mean(whole) / mean(bare),
        "median_passes": median(whole) / median(bare),
    }


def batch_seconds(stack: SupportStack, tickets: Sequence[Ticket]) -> float:
    return timed(list, rehearse(stack.agent(), tickets, World()))
