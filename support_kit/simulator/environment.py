"""The simulator as a Gymnasium environment: an action is a reply, in words."""

from decimal import Decimal
from numbers import Integral
from typing import Any

import gymnasium
from gymnasium import spaces

from support_kit.base import BadInput
from support_kit.files.storage import PathLike
from support_kit.simulator import rewards
from support_kit.simulator.customer import Customer
from support_kit.simulator.graders import GRADERS
from support_kit.simulator.models import STAGES, Episode, Grader, Observation, Situation, StepResult, Verdict
from support_kit.simulator.reading import as_reply
from support_kit.simulator.script import job
from support_kit.simulator.spaces import AnyText
from support_kit.simulator.tasks import FACTS, Task, load_task

MAX_TURNS = len(STAGES) + rewards.WRONG_STEPS - 1
MAX_MESSAGE, MAX_HISTORY = 10_000, 100_000  # characters


class SupportEnv(gymnasium.Env[Observation, str]):
    def __init__(self, task: Task | PathLike = "easy", grader: Grader | None = None, render_mode: None = None) -> None:
        """`task` is easy, medium, hard or a task file. A `grader` of your own replaces the task's."""
        if render_mode is not None:
            raise BadInput("The simulator has no render mode. transcript(env.episode) gives an episode as text.")
        self.task = load_task(task)
        self.grader = grader or GRADERS[self.task.grader]
        self.action_space = AnyText()
        texts = ("task", "stage", "mood", "customer_id", "message", "records")
        parts: dict[str, spaces.Space[Any]] = {name: AnyText(MAX_MESSAGE) for name in texts}
        parts["history"] = AnyText(MAX_HISTORY)
        parts |= {"turn": spaces.Discrete(MAX_TURNS + 1), "known": spaces.Dict({name: AnyText(100) for name in FACTS})}
        self.observation_space = spaces.Dict(parts)  # type: ignore[assignment]
        self._episode: Episode | None = None

    @property
    def episode(self) -> Episode:
        """The conversation so far, with every reward."""
        if self._episode is None:
            raise BadInput("No episode has begun. Call reset() first.")
        return self._episode

    @property
    def hint(self) -> str:
        """What the next reply should do."""
        return "" if self.episode.over else job(self._situation(), self.task.grader == "strict")

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        if seed is not None and (not isinstance(seed, Integral) or seed < 0):
            raise BadInput(f"A seed is a whole number, 0 or more, not {seed!r}.")
        seed = None if seed is None else int(seed)  # Gymnasium refuses NumPy's
        super().reset(seed=seed)
        self._customer = Customer(self.task, self.np_random)
        self._done, self._total = 0, Decimal(0)
        self._history = f"Customer: {self._customer.message}"
        self._episode = Episode(task=self.task.name, seed=seed, opening=self._customer.message)
        return self._observe(), {"title": self.task.title}

    def step(self, action: str) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """The last value is the `StepResult` as a dict. A reply that is refused with an error costs no turn."""
        episode, reply = self.episode, as_reply(action)
        if episode.over:
            raise BadInput("The episode is over. Call reset() to begin another.")
        customer, stage = self._customer, STAGES[self._done]
        verdict = self.grader(reply, self._situation())
        if not isinstance(verdict, Verdict):
            raise BadInput(f"A grader returns a Verdict, such as Verdict(correct=True), not {type(verdict).__name__}.")
        penalties = dict(verdict.penalties)
        if not verdict.correct:
            penalties = {"wrong_action": f"At this stage, {self.hint}.", **penalties}

        reward = rewards.reward_of(verdict.correct, penalties)
        self._total += reward
        self._done += verdict.correct
        resolved = self._done == len(STAGES)
        marks = [*(step.correct for step in episode.steps), verdict.correct]
        fail_reasons = rewards.failures(marks, rewards.cost_of(penalties), self._total, resolved)

        customer.hear(stage, verdict.correct, ignored="angry_customer_ignored" in penalties, heard=verdict.heard)
        found = customer.records if verdict.correct and stage == "investigate" else ""
        self._history += f"\nAgent: {reply}" + (found and f"\nRecords: {found}") + f"\nCustomer: {customer.message}"
        result = StepResult(
            stage=stage,
            reply=reply,
            correct=verdict.correct,
            reward=float(reward),
            penalties={name: float(rewards.PENALTIES[name]) for name in penalties},
            explanation=rewards.explanation(verdict.correct, penalties, fail_reasons, verdict.counted),
            answer=customer.message,
            mood=customer.mood,
            records=found,
            total=float(self._total),
            success=resolved and not fail_reasons,
            fail_reasons=fail_reasons,
            example=verdict.example,
        )
        standing = result.model_dump(include={"total", "success", "fail_reasons"})
        self._episode = episode.model_copy(update={"steps": (*episode.steps, result), **standing})
        info = {**result.model_dump(), "fail_reasons": list(fail_reasons)}
        return self._observe(), result.reward, self._episode.over, False, info

    def _situation(self) -> Situation:
        return Situation(
            stage=STAGES[self._done],
            angry=self._customer.angry,
            earlier=tuple(step.reply for step in self.episode.steps),
            known=tuple(self._customer.told),
            remedies=self.task.remedies,
            order_id=self._customer.known["order_id"],
            owed=self._customer.owed,
            needs_approval=self.task.orders == "charged_twice_over_limit",
        )

    def _observe(self) -> Observation:
        return Observation(
            task=self.task.name,
            turn=len(self.episode.steps),
            stage=(*STAGES, "done")[self._done],
            mood=self._customer.mood,
            customer_id=self._customer.id,
            message=self._customer.message,
            records=self._customer.records,
            known=dict(self._customer.known),
            history=self._history,
        )


gymnasium.register("SupportKit/Support-v0", entry_point=f"{__name__}:SupportEnv")
