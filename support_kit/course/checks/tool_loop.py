"""Lesson 13: what a tool loop costs, one call run safely, and a loop that knows when to stop."""

from support_kit.course.exercise import Exercise, Function, Trial


def calling(function: Function, name: str, arguments: str) -> object:
    def refund(customer: str, order: str) -> str:
        if order == "12":
            raise PermissionError("over the limit")
        return f"{customer} is paid for {order}"

    return function({"refund": refund, "whoami": lambda customer: customer}, "ada", name, arguments)


def looping(function: Function, script: list[list[str]], max_steps: int) -> dict[str, object]:
    answers, shown, ran = iter(script), [], []

    def llm(results: list[str]) -> list[str]:
        shown.append(list(results))
        return next(answers)

    def run(call: str) -> str:
        ran.append(call)
        return "error" if call == "bad" else "ok"

    return looped(function(llm, run, max_steps), ran, shown)


def looped(finished: object, ran: list[str], shown: list[list[str]]) -> dict[str, object]:
    return {"finished": finished, "calls run": ran, "the LLM was shown": shown}


BILLS = [
    Trial((100, [(10, 0)]), 110, "A step is billed for what the LLM reads and for what it writes."),
    Trial((100, [(10, 50)]), 110, "The last step's results are never sent to the LLM, so they are free."),
    Trial((100, [(10, 0), (5, 0)]), 225, "Each step reads the prompt again, with what the LLM wrote before."),
    Trial((100, [(10, 50), (5, 0)]), 275, "The next step reads the tools' results too."),
    Trial((100, [(10, 50), (20, 30), (5, 0)]), 505, "A step reads all the earlier steps, not only the last one."),
    Trial((100, []), 0, "With no step, nothing is sent."),
]
CALLS = [
    Trial(("refund", '{"order": "7"}'), {"result": "ada is paid for 7"}, "Call the tool for the signed-in customer."),
    Trial(("whoami", "{}"), {"result": "ada"}, "A tool may need no argument from the LLM."),
    Trial(("approve", "{}"), {"error": "unknown tool"}, "An LLM can make up a tool's name."),
    Trial(("refund", '{"order": '), {"error": "bad arguments"}, "An LLM can write broken JSON."),
    Trial(("refund", '["7"]'), {"error": "bad arguments"}, "Valid JSON need not be a dict."),
    Trial(("whoami", '{"customer": "bo"}'), {"error": "bad arguments"}, "The LLM may never name the customer."),
    Trial(("refund", '{"order": "12"}'), {"error": "over the limit"}, "Whatever a tool raises goes back as an error."),
]
LOOPS = [
    Trial(([["finish"]], 3), looped(True, [], [[]]), "Finish ends the loop. It is not given to `run`."),
    Trial(([["read"], ["finish"]], 3), looped(True, ["read"], [[], ["ok"]]), "Show the LLM the results."),
    Trial(([["pay", "finish", "pay"]], 3), looped(True, ["pay"], [[]]), "Nothing runs after a finish that counts."),
    Trial(
        ([["read"], ["read"], ["read"], ["finish"]], 3),
        looped(False, ["read"] * 3, [[], ["ok"], ["ok", "ok"]]),
        "Ask at most `max_steps` times, and show all the results so far.",
    ),
    Trial(([["bad", "finish"]], 1), looped(False, ["bad"], [[]]), "A finish after a failed call does not count."),
    Trial(
        ([["bad", "read", "finish"]], 1),
        looped(False, ["bad", "read"], [[]]),
        "Any earlier failure in the step stops a finish, not only that of the call just before.",
    ),
    Trial(
        ([["bad", "finish"], ["finish"]], 3),
        looped(True, ["bad"], [[], ["error", "error"]]),
        "A refused finish has a result too. By the next step the LLM has read the error, and may finish.",
    ),
]

EXERCISES = (
    Exercise("tokens_billed", BILLS),
    Exercise(
        "run_call", CALLS, calling, "Ada is signed in; the tools are refund and whoami. The LLM calls {} with {}."
    ),
    Exercise("until_finished", LOOPS, looping, "The LLM's steps are {}, and max_steps is {}. The call 'bad' fails."),
)
