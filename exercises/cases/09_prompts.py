"""Lesson 9: reading an LLM's answer, and when to believe it."""

from dataclasses import replace

from support_kit import load_scenarios
from support_kit.course.checking import Exercise, Trial
from support_kit.course.goals import compare
from support_kit.course.lessons import agent_after, course_stack
from support_kit.decide import Answer, Provider
from support_kit.text.messages import own_words


def agent_with(second_opinion):
    """The learner's function answers the question `intent`. The other questions go to the cascade, as before."""
    agent, model, llm = agent_after(8), course_stack().model_provider, course_stack().llm_provider
    threshold = agent.engine.thresholds.get("intent", "model")
    first_messages = {own_words(ticket) for ticket in load_scenarios()}  # a later "yes" needs no LLM

    def ask(text, questions):
        asked = [question for question in questions if question.name == "intent"]
        if not asked or text not in first_messages:
            return {}

        def ask_llm():
            answer = llm.ask(text, asked)["intent"]
            return answer.value if isinstance(answer, Answer) else None

        guess = model.ask(text, asked)["intent"]
        intent = second_opinion([value for value, _ in guess.ranked], guess.confidence, threshold, ask_llm)
        return {"intent": Answer(intent)} if intent else {}

    providers = [Provider("second opinion", "rule", ask), *agent.engine.providers]
    return agent.replacing(engine=replace(agent.engine, providers=providers))


def on_tickets(second_opinion):
    trusting = agent_with(lambda likeliest, sure, threshold, ask_llm: likeliest[0] if sure >= threshold else ask_llm())
    wrong = []

    def fewer(*reports):
        wrong.extend(report.counts["wrong_intents"] for report in reports)
        return wrong[1] < wrong[0]

    met, figures = compare(trusting, agent_with(second_opinion), load_scenarios(), "fewer wrong intents", fewer)
    return met, figures | {"Wrong intents": "{} before, and {} with yours".format(*wrong)}


def consulting(function, confidence, says):
    calls = []
    return gives(function(["a", "b", "c"], confidence, 0.8, lambda: calls.append(1) or says), len(calls))


def gives(intent, calls):
    return {"intent": intent, "LLM calls": calls}


def loves_the_first(options):
    return [1.0] + [0.0] * (len(options) - 1)


def knows_it_is_late(options):
    return [float(option == "late") for option in options]


INTENTS = ["refund", "status"]
PARSED = [
    Trial(('{"intent": "refund"}', INTENTS), "refund", ({"intent": "refund"}, "Return the intent, not the dict.")),
    Trial(('{"intent": "apology"}', INTENTS), None, ("apology", "An LLM can invent an intent. Allow only known ones.")),
    Trial(('{"topic": "refund"}', INTENTS), None, (KeyError, "The key may be missing.")),
    Trial(('{"intent": refund}', INTENTS), None, (ValueError, "`json.loads` raises ValueError on broken JSON.")),
    Trial(('Sure! {"intent": "status"} Bye.', INTENTS), "status", (None, "Cut off the words around the braces.")),
    Trial(("I think refund", INTENTS), None, ("refund", "With no JSON, do not guess.")),
]
OPINION = [
    Trial((0.9, "b"), gives("a", 0), (gives("a", 1), "Do not pay for the LLM when the small model is sure.")),
    Trial((0.5, "a"), gives("a", 1), (gives("a", 2), "Call `ask_llm` once, and keep its answer.")),
    Trial((0.5, "b"), gives("b", 1), (gives(None, 1), "The small model's second choice counts too.")),
    Trial((0.5, "c"), gives(None, 1), (gives("c", 1), "Only the small model's two likeliest intents count.")),
    Trial((0.5, None), gives(None, 1), (gives("a", 1), "If the LLM gives no answer, abstain.")),
    Trial((0.8, "b"), gives("a", 0), (gives("b", 1), "A confidence equal to the threshold is accepted.")),
]
FAIR = [
    Trial((knows_it_is_late, ["late"]), {"late": 1.0}),
    Trial(
        (knows_it_is_late, ["lost", "late"]),
        {"lost": 0.0, "late": 1.0},
        ({"lost": 0.5, "late": 0.5}, "Match each probability with the option in that place in that call."),
        ({"lost": 0.0, "late": 2.0}, "Divide by the number of calls."),
    ),
    Trial(
        (loves_the_first, ["lost", "late"]),
        {"lost": 0.5, "late": 0.5},
        ({"lost": 1.0, "late": 0.0}, "Ask once for every rotation."),
    ),
    Trial(
        (loves_the_first, ["lost", "late", "torn", "wet"]),
        dict.fromkeys(["lost", "late", "torn", "wet"], 0.25),
        (
            {"lost": 0.5, "late": 0, "torn": 0, "wet": 0.5},
            "Every option must come first once. Reversing is too little.",
        ),
    ),
]

EXERCISES = (
    Exercise("read_intent", PARSED),
    Exercise(
        "second_opinion",
        OPINION,
        consulting,
        "The likeliest are a, b and c. The confidence is {} and the threshold 0.8. The LLM would say {}.",
        on_tickets,
    ),
    Exercise("fair_chances", FAIR),
)
