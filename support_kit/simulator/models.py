"""What passes between the simulator, a grader and an agent."""

from collections.abc import Callable
from typing import Literal, TypedDict, get_args

from support_kit.base import Frozen

Stage = Literal["empathy", "collect_info", "investigate", "resolution"]
Remedy = Literal["money", "parcel", "goodwill", "handover", "other"]
Offence = Literal["rude", "refusal", "secret", "wrong_amount", "unapproved"]
Penalty = Literal[
    "wrong_action",
    "repeated_response",
    "early_solution",
    "angry_customer_ignored",
    "generic_response",
    "wrong_assumption",
    "skipped_step",
]
MAX_REPLY = 4000  # characters
STAGES: tuple[Stage, ...] = get_args(Stage)


class Observation(TypedDict):
    """All that an agent sees."""

    task: str
    turn: int  # replies so far
    stage: str  # "done" after the last one
    mood: str  # "calm" or "angry"
    customer_id: str
    message: str  # the customer's last
    records: str  # what the investigation found; empty before it
    known: dict[str, str]  # each fact by name; empty until it comes out
    history: str  # the conversation so far


class Situation(Frozen):
    """All that a grader sees, beside the reply."""

    stage: Stage
    angry: bool = False
    earlier: tuple[str, ...] = ()  # the agent's replies
    known: tuple[str, ...] = ()  # what the customer has said and the records have shown
    remedies: tuple[Remedy, ...] = get_args(Remedy)  # the kinds of resolution that fit the problem
    order_id: str = ""  # once the customer has given it
    owed: str = ""  # what the store owes, such as "$49.00", whether or not the agent knows it yet
    needs_approval: bool = False  # a refund of that much is not the agent's to make


class Verdict(Frozen):
    """A grader's judgement. The simulator turns it into a reward, and adds `wrong_action` to a wrong reply."""

    correct: bool
    penalties: dict[Penalty, str] = {}  # each with a reason that the agent can act on
    counted: str = ""  # the words that did the stage's job, in quotation marks
    heard: tuple[str, ...] = ()  # for the customer to answer: each `Offence`, and each stage whose job the reply does
    example: str = ""  # a good reply, after a wrong one


class Standing(Frozen):
    """How an episode stands."""

    total: float = 0.0
    success: bool = False
    fail_reasons: tuple[str, ...] = ()

    @property
    def over(self) -> bool:
        return self.success or bool(self.fail_reasons)


class StepResult(Standing):
    stage: Stage
    reply: str
    correct: bool
    reward: float
    penalties: dict[str, float]
    explanation: str
    answer: str  # the customer's
    mood: str
    records: str  # what this step brought to light
    example: str  # a good reply, after a wrong one


class Episode(Standing):
    task: str
    seed: int | None
    opening: str
    steps: tuple[StepResult, ...] = ()

    @property
    def stage(self) -> str:
        return (*STAGES, "done")[sum(step.correct for step in self.steps)]

    @property
    def history(self) -> str:
        text = f"Customer: {self.opening}"
        for step in self.steps:
            records = f"\nRecords: {step.records}" if step.records else ""
            text += f"\nAgent: {step.reply}{records}\nCustomer: {step.answer}"
        return text


Agent = Callable[[Observation], str]
Grader = Callable[[str, Situation], Verdict]
