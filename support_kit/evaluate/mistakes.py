"""The agent survives a stage that raises, and ignores a threshold that nothing asks for. Here both come to light."""

from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches

from support_kit.agent.agent import SupportAgent
from support_kit.agent.outcome import Outcome
from support_kit.agent.tools import Refused
from support_kit.decide import Trace
from support_kit.decide.thresholds import sides


def failures(outcome: Outcome, trace: Trace | None = None) -> tuple[str, ...]:
    """What went wrong in code, each as "what (where)". The trace adds earlier turns, and errors that a route caught."""
    events = trace.events if trace else []
    found = [outcome.error, *(event.data["error"] for event in events if event.name.startswith("route failed"))]
    for event in events:
        error = event.data.get("error", "") if event.kind == "tool" else ""
        if error and not error.startswith(Refused.__name__) and not any(each.startswith(error) for each in found):
            found.append(f"{error} (the tool {event.name})")
    attempts = [attempt._asdict() for decision in outcome.decisions.values() for attempt in decision.attempts]
    for attempt in attempts + [event.data for event in events if event.kind == "attempt"]:
        kind, _, what = attempt["reason"].partition(": ")
        if kind == "failed":
            found.append(what)
        elif kind == "malformed" and attempt["plane"] != "llm":  # an LLM's nonsense is no fault in anyone's code
            found.append(f"Malformed answer: {what} (the provider {attempt['provider']})")
    return tuple(dict.fromkeys(filter(None, found)))


def tally(tickets: Iterable[Iterable[str]]) -> list[str]:
    """One line for each fault, given each ticket's failures. Of a message that varies, the first is shown."""
    first: dict[tuple[str, str], str] = {}
    counts = Counter[str]()
    for found in filter(None, tickets):
        counts.update({first.setdefault((each.partition(":")[0], each.rpartition(" (")[2]), each) for each in found})
    return [f"On {count} ticket{'s' * (count > 1)}: {failure}" for failure, count in counts.most_common()]


def misspelt(agent: SupportAgent, asked: Iterable[tuple[str, str]]) -> list[str]:
    """One line for each name among the thresholds that is neither the agent's nor in `asked`: (question, provider)."""
    questions = {name for q in (*agent.questions, *agent.business.all_questions) for name in (q.name, *sides(q))}
    questions |= {"unmistakable", "unmistakable.yes", "unmistakable.no"}  # consulted by a route, and not declared
    providers = {"rule", "model", "llm", *(provider.name for provider in agent.engine.providers)}
    declared = set(questions)
    for question, provider in asked:
        questions |= set() if question in declared else {question, f"{question}.yes", f"{question}.no"}
        providers.add(provider)
    table, defaults = agent.engine.thresholds.table, agent.engine.thresholds.defaults
    named = {name for row in (defaults, *table.values()) for name in row}
    return [
        f"The threshold for {name!r} does nothing: no {kind} of that name was asked.{suggestion(name, known)}"
        for kind, names, known in (("question", set(table), questions), ("provider", named, providers))
        for name in sorted(names - known)
    ]


def suggestion(name: str, known: Iterable[str]) -> str:
    return "".join(f" Did you mean {match!r}?" for match in get_close_matches(name, sorted(known), 1))
