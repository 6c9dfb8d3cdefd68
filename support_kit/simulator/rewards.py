"""The arithmetic: what a reply earns, and when an episode fails. It is exact, so 0.30 + 0.25 + 0.25 reaches 0.80."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from support_kit.simulator.models import Penalty

CORRECT, BONUS, WRONG = Decimal("1.00"), Decimal("0.20"), Decimal("0.20")
PENALTIES: dict[Penalty, Decimal] = {
    "wrong_action": Decimal("0.30"),
    "repeated_response": Decimal("0.20"),
    "early_solution": Decimal("0.25"),
    "angry_customer_ignored": Decimal("0.25"),
    "generic_response": Decimal("0.15"),
    "wrong_assumption": Decimal("0.20"),
    "skipped_step": Decimal("0.30"),
}
WRONG_STEPS, WRONG_IN_A_ROW, HEAVY, PASS_MARK = 4, 3, Decimal("0.80"), Decimal("1.50")
FAILURES = {
    "too_many_wrong_steps": f"{WRONG_STEPS} replies were wrong",
    "stuck_at_stage": f"{WRONG_IN_A_ROW} replies in a row were wrong at one stage",
    "heavy_penalties": f"one turn's penalties reached {HEAVY}",
    "low_total": f"the total ended below {PASS_MARK}",
}


def cost_of(penalties: Iterable[Penalty]) -> Decimal:
    return sum((PENALTIES[name] for name in penalties), Decimal(0))


def reward_of(correct: bool, penalties: Iterable[Penalty]) -> Decimal:
    return (CORRECT + BONUS if correct else WRONG) - cost_of(penalties)


def failures(correct: Sequence[bool], cost: Decimal, total: Decimal, resolved: bool) -> tuple[str, ...]:
    """Why the episode fails now, if it does. `correct` covers every step so far, and `cost` the last one."""
    reasons = []
    if correct.count(False) >= WRONG_STEPS:
        reasons.append("too_many_wrong_steps")
    if len(correct) >= WRONG_IN_A_ROW and not any(correct[-WRONG_IN_A_ROW:]):
        reasons.append("stuck_at_stage")
    if cost >= HEAVY:
        reasons.append("heavy_penalties")
    if (reasons or resolved) and total < PASS_MARK:
        reasons.append("low_total")
    return tuple(reasons)


def explanation(
    correct: bool, penalties: Mapping[Penalty, str], fail_reasons: Sequence[str], counted: Sequence[str] = ()
) -> str:
    lines = [f"Correct: {CORRECT} and a bonus of {BONUS}." if correct else f"Wrong: {WRONG} and no bonus."]
    if counted:
        lines.append(f"What counted: {' and '.join(counted)}.")
    lines += [f"-{PENALTIES[name]} {name}: {reason}" for name, reason in penalties.items()]
    if fail_reasons:
        lines.append(f"The episode fails: {'; '.join(FAILURES[reason] for reason in fail_reasons)}.")
    return "\n".join(lines)
