"""The simulator as a Gymnasium environment: an action is a reply, in words."""

from functools import partial
from numbers import Integral
from typing import Any

import gymnasium
from gymnasium import spaces

from support_kit.base import BadInput
from support_kit.files.storage import PathLike
from support_kit.simulator import rewards
from support_kit.simulator.graders import base_grader
from support_kit.simulator.hints import job
from support_kit.simulator.models import STAGES, Episode, Grader, Observation, Situation, StepResult, Verdict
from support_kit.simulator.reading import as_reply
from support_kit.simulator.spaces import AnyText
from support_kit.simulator.tasks import FACTS, Customer, Task, load_task

MAX_TURNS = len(STAGES) + rewards.WRONG_STEPS - 1
MAX_MESSAGE, MAX_HISTORY = 10_000, 100_000  # characters


class SupportEnv(gymnasium.Env[Observation, str]):
    def __init__(self, task: Task | PathLike = "easy", grader: Grader | None = None, render_mode: None = None) -> None:
        """`task` is easy, medium, hard or a task file. A `grader` of your own replaces the task's."""
        if render_mode is not None:
            raise BadInput("The simulator has no render mode. transcript(env.episode) gives an episode as text.")
        self.task = load_task(task)
        self.grader = grader or partial(base_grader, strict=self.task.grader == "strict")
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
        self._episode = Episode(task=self.task.name, seed=seed, opening=self._customer.message)
        return self._observe(), {"title": self.task.title}

    def step(self, action: str) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """The last value is the `StepResult` as a dict. A reply that is refused with an error costs no turn."""
        episode, reply = self.episode, as_reply(action)
        if episode.over:
            raise BadInput("The episode is over. Call reset() to begin another.")
        situation = self._situation()
        verdict = self.grader(reply, situation)
        if not isinstance(verdict, Verdict):
            raise BadInput(f"A grader returns a Verdict, such as Verdict(correct=True), not {type(verdict).__name__}.")
        if not verdict.correct:
            verdict = verdict.replacing(penalties={"wrong_action": f"At this stage, {self.hint}."} | verdict.penalties)

        standing = rewards.standing_after(episode, verdict)
        records = self._customer.hear(situation.stage, verdict)
        result = StepResult(
            stage=situation.stage,
            reply=reply,
            correct=verdict.correct,
            reward=rewards.reward_of(verdict),
            penalties={name: rewards.PENALTIES[name] for name in verdict.penalties},
            explanation=rewards.explanation(verdict, standing),
            answer=self._customer.message,
            mood=self._customer.mood,
            records=records,
            example=verdict.example,
            **dict(standing),
        )
        self._episode = episode.replacing(steps=(*episode.steps, result), **dict(standing))
        return self._observe(), result.reward, result.over, False, result.model_dump(mode="json")

    def _situation(self) -> Situation:
        return Situation(
            stage=self.episode.stage,
            angry=self._customer.angry,
            earlier=[step.reply for step in self.episode.steps],
            known=self._customer.told,
            remedies=self.task.remedies,
            order_id=self._customer.known["order_id"],
            owed=self._customer.facts.get("amount", ""),
            needs_approval=self.task.orders == "charged_twice_over_limit",
        )

    def _observe(self) -> Observation:
        return Observation(
            task=self.task.name,
            turn=len(self.episode.steps),
            stage=self.episode.stage,
            mood=self._customer.mood,
            customer_id=self._customer.facts["customer_id"],
            message=self._customer.message,
            records="".join(step.records for step in self.episode.steps),
            known=dict(self._customer.known),
            history=self.episode.history,
        )


gymnasium.register("SupportKit/Support-v0", entry_point=f"{__name__}:SupportEnv")
