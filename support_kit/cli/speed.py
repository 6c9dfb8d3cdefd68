"""`support-kit bench speed`: how long a ticket takes, beside one pass of the encoder."""

import itertools
import subprocess
import time
from collections.abc import Callable, Sequence
from json import dumps
from statistics import mean, median
from typing import Annotated

from support_kit import BadInput, SupportStack, Ticket, World, load_scenarios
from support_kit.agent.backlog import rehearse
from support_kit.cli.options import POSITIVE, Encoder, Json, flag
from support_kit.cobalt.datasets import bundled
from support_kit.terminal import say
from support_kit.text.language import language_of
from support_kit.text.messages import own_words

BATCHES = flag("N...", "tickets in each batch", consume_multiple=1, validator=POSITIVE)


def speed(
    *,
    sizes: Annotated[Sequence[int], BATCHES] = (1000, 10_000),
    peer: Annotated[tuple[str, str] | None, flag("PYTHON SCRIPT", "also time a script from benchmarks/")] = None,
    encoder: Encoder = None,
    json: Json = False,
) -> None:
    """Time a ticket beside one encoder pass, and batches."""
    stack, world = SupportStack(encoder=encoder), World()
    if not stack.encoder:
        raise BadInput("This benchmark compares a ticket with a pass of the encoder, so it needs one.")
    agent, whole, bare = stack.agent(), [], []
    list(rehearse(agent, many_tickets(100), world))  # a running agent has read its help articles already
    # Other languages and strangers skip the encoder, and would flatter the mean.
    english = [t for t in load_scenarios() if world.find_customer(t.customer_id) and language_of(own_words(t)) == "en"]
    for ticket in english:
        with world.rehearsal():
            whole.append(timed(agent.handle, ticket, world))
        bare.append(timed(stack.encoder.embed, [own_words(ticket)]))
    result = {
        "tickets": len(whole),
        "ticket_ms": 1000 * mean(whole),
        "ticket_median_ms": 1000 * median(whole),
        "encoder_ms": 1000 * mean(bare),
        "encoder_passes": mean(whole) / mean(bare),
        "median_passes": median(whole) / median(bare),
    }
    if peer:
        result["peer_ms"] = _peer_ms(peer, [own_words(ticket) for ticket in english])
        result["times_faster_than_peer"] = result["peer_ms"] / result["ticket_ms"]
    for size in sizes:
        result[f"batch_{size}_seconds"] = seconds = timed(list, rehearse(agent, many_tickets(size), world))
        result[f"batch_{size}_per_second"] = size / seconds
    say(dumps(result) if json else "\n".join(f"{k.replace('_', ' '):<26}{v:>9.2f}" for k, v in result.items()))


def timed(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def many_tickets(count: int) -> list[Ticket]:
    """The bundled messages as tickets. A text comes round again only after thousands, when no cache holds it."""
    texts = [example.text for example in bundled("training") if "intent" in example.labels]
    mixed = (texts[row * 7919 % len(texts)] for row in range(count))  # a prime stride mixes lengths and languages
    pairs = enumerate(zip(mixed, itertools.cycle(World().customers)))
    return [Ticket(id=str(row), customer_id=customer.id, message=text) for row, (text, customer) in pairs]


def _peer_ms(command: Sequence[str], texts: Sequence[str]) -> float:
    try:
        printed = subprocess.run(command, input=dumps(texts), stdout=subprocess.PIPE, text=True, check=True).stdout
        return float(printed.split()[-1])
    except (OSError, subprocess.CalledProcessError, ValueError, IndexError) as error:
        raise BadInput(f"The peer script gave no time in milliseconds ({error}).") from None
