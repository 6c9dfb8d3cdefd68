"""Lesson 11: what a tool loop costs, using it only where it is needed, and one call run safely."""

from types import SimpleNamespace

from support_kit import SupportStack
from support_kit.agent.flow import flow
from support_kit.course.checking import Exercise, Trial
from support_kit.course.goals import compare
from support_kit.course.lessons import course_tickets
from support_kit.decide import Decision
from support_kit.llm import from_spec


def on_tickets(cheap_first):
    before = SupportStack(from_spec("recorded:large")).agent("tools")
    yours = before.replacing(flow=lambda case: cheap_first(case, flow, before.flow))

    def met(old, new):
        few_calls = new.counts["llm_calls"] <= old.counts["llm_calls"] / 2
        return few_calls and new.counts["right"] >= 0.9 * old.counts["right"]

    return compare(before, yours, course_tickets(), "at most half the LLM calls, at least 90% as many right", met)


def choosing(function, intent, status):
    decisions, ran = {"intent": Decision(question="intent", status=status, value=intent)}, []
    case = SimpleNamespace(decision=decisions.get)

    def way(name):
        return lambda given: ran.append(name) or f"the facts from {name}"

    return went(function(case, way("by_routes"), way("by_loop")), ran)


def went(returned, ran):
    return {"returned": returned, "ran": ran}


def calling(function, name, arguments):
    def refund(customer, order):
        if order == "12":
            raise PermissionError("over the limit")
        return f"{customer} is paid for {order}"

    return function({"refund": refund, "whoami": lambda customer: customer}, "ada", name, arguments)


BILLS = [
    Trial((100, [(10, 0)]), 110, (100, "You pay for what the LLM writes too."), (10, "You pay for what it reads too.")),
    Trial((100, [(10, 50)]), 110, (160, "The last step's results are never sent to the LLM, so they are free.")),
    Trial(
        (100, [(10, 0), (5, 0)]),
        225,
        (115, "Each step reads the prompt again."),
        (215, "The next step reads what the LLM wrote before."),
    ),
    Trial((100, [(10, 50), (5, 0)]), 275, (225, "The next step reads the tools' results too.")),
    Trial((100, [(10, 50), (20, 30), (5, 0)]), 505, (445, "A step reads all the earlier steps, not only the last.")),
    Trial((100, []), 0, (100, "With no step, nothing is sent.")),
]
ROUTES, LOOP = went("the facts from by_routes", ["by_routes"]), went("the facts from by_loop", ["by_loop"])
FLOWS = [
    Trial(("order_status", "accepted"), ROUTES, (went(None, ["by_routes"]), "Return what `by_routes` returns.")),
    Trial(
        ("order_status", "uncertain"),
        LOOP,
        (ROUTES, "An unsure decision has a value too. Look at `accepted`."),
        (went(None, ["by_loop"]), "Return what `by_loop` returns."),
    ),
    Trial(("other", "accepted"), LOOP, (ROUTES, "The route for `other` only hands off, so the loop may try.")),
]
BAD = {"error": "bad arguments"}
CALLS = [
    Trial(("refund", '{"order": "7"}'), {"result": "ada is paid for 7"}),
    Trial(("whoami", "{}"), {"result": "ada"}, (BAD, "An empty dict is fine: this tool needs nothing from the LLM.")),
    Trial(
        ("approve", "{}"),
        {"error": "unknown tool"},
        *[(slip, "An LLM can invent a tool's name.") for slip in (KeyError, {"error": "'approve'"})],
    ),
    Trial(("refund", '{"order": '), BAD, (ValueError, "An LLM can write broken JSON.")),
    Trial(("refund", '["7"]'), BAD),
    Trial(("whoami", '{"customer": "bo"}'), BAD, ({"result": "bo"}, "The LLM may never name the customer.")),
    Trial(
        ("refund", '{"order": "12"}'),
        {"error": "over the limit"},
        *[(slip, "Whatever a tool raises goes back in its own words.") for slip in (PermissionError, BAD)],
    ),
]

EXERCISES = (
    Exercise("tokens_billed", BILLS),
    Exercise("cheap_first", FLOWS, choosing, "The small model's intent is {}, with the status {}.", on_tickets),
    Exercise(
        "run_call", CALLS, calling, "Ada is signed in; the tools are refund and whoami. The LLM calls {} with {}."
    ),
)
