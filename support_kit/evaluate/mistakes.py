"""The agent survives a stage that raises, and ignores a name that nothing asks for. Here both come to light."""

from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches

from support_kit.agent.agent import Agent
from support_kit.agent.outcome import Outcome
from support_kit.base import suggestion
from support_kit.decide import Trace
from support_kit.decide.thresholds import sides
from support_kit.text.replies import phrases

# Asked by the kit on some tickets, and declared by no business. Thresholds files of a release also name `cancel_now`.
UNDECLARED = ("menu", "turn", "unmistakable", "cancel_now")
REFUSALS = ("Refused", "NeedsPerson")


def failures(outcome: Outcome, trace: Trace) -> tuple[str, ...]:
    """What went wrong in code, each as "what (where)". The trace adds the errors that a route caught."""
    found = [outcome.error, *(event.data["error"] for event in trace.events if event.name == "route failed")]
    for event in trace.of_kind("tool"):
        error = event.data.get("error", "")
        if error and not error.startswith(REFUSALS) and not any(each.startswith(error) for each in found):
            found.append(f"{error} (the tool {event.name})")
    for attempt in (event.data for event in trace.of_kind("attempt")):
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
    for found in tickets:
        counts.update({first.setdefault((each.partition(":")[0], each.rpartition(" (")[2]), each) for each in found})
    return [f"On {count} ticket{'s' if count > 1 else ''}: {failure}" for failure, count in counts.most_common()]


def not_scored(count: int) -> list[str]:
    if not count:
        return []
    return [
        f"Not scored: {count} of the tickets, which need an LLM call that the recording lacks. Any change to a prompt "
        'makes it a new call. To score them, go live: from_spec("openai:MODEL"), or --llm openai:MODEL in a command.'
    ]


def misspelt(agent: Agent, asked: Iterable[tuple[str, str]]) -> list[str]:
    """A line for each threshold, rule or route under a name that nothing uses. `asked`: (question, provider) pairs."""
    declared = {question.name: sides(question) for question in (*agent.questions, *agent.business.all_questions)}
    providers = {"rule", "model", "llm", *(provider.name for provider in agent.engine.providers)}
    for question, provider in [*asked, *((name, "model") for name in UNDECLARED)]:
        declared.setdefault(question, [f"{question}.yes", f"{question}.no"])
        providers.add(provider)
    questions = {name for question, its_sides in declared.items() for name in (question, *its_sides)}
    table, defaults = agent.engine.thresholds.table, agent.engine.thresholds.defaults
    lines = _unknown("The threshold for", table, "question", questions)
    lines += _unknown("The threshold for", set(defaults).union(*table.values()), "provider", providers)
    for each in agent.engine.providers:
        near_misses = [name for name in each.knows if suggestion(name, declared)]  # others may suit another agent
        lines += _unknown("The rule for", near_misses, "question", declared)
    return lines + _unknown("The route for", agent.routes, "intent", agent.business.intents)


def misspelt_actions(agent: Agent, taken: Iterable[str], labelled: Iterable[str]) -> list[str]:
    """A line for each action that no label and no template has. A queue or a detail may have any name of its own."""
    known = {*labelled, *agent.business.templates, *phrases()["en"]["actions"]}
    own = {f"escalate_{intent}" for intent in agent.business.intents}
    lines = []
    for action in sorted(set(taken) - known - own):
        if not action.startswith(("escalate_", "ask_")) or get_close_matches(action, known, cutoff=0.9):
            lines.append(f"The action {action!r} is in no label and has no template.{suggestion(action, known)}")
    return lines


def _unknown(what: str, names: Iterable[str], kind: str, known: Iterable[str]) -> list[str]:
    return [
        f"{what} {name!r} does nothing: there is no {kind} of that name.{suggestion(name, known)}"
        for name in sorted(set(names) - set(known))
    ]
