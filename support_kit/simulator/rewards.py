"""The arithmetic: what a reply earns, and when an episode fails. It is exact, so 0.30 + 0.25 + 0.25 reaches 0.80."""

from decimal import Decimal

from support_kit.simulator.models import STAGES, Episode, Penalty, Standing, Verdict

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


def cost_of(verdict: Verdict) -> Decimal:
    return sum((PENALTIES[name] for name in verdict.penalties), Decimal(0))


def reward_of(verdict: Verdict) -> Decimal:
    return (CORRECT + BONUS if verdict.correct else WRONG) - cost_of(verdict)


def standing_after(episode: Episode, verdict: Verdict) -> Standing:
    correct = [*(step.correct for step in episode.steps), verdict.correct]
    resolved = correct.count(True) == len(STAGES)
    total = Decimal(str(episode.total)) + reward_of(verdict)
    reasons = []
    if correct.count(False) >= WRONG_STEPS:
        reasons.append("too_many_wrong_steps")
    if len(correct) >= WRONG_IN_A_ROW and not any(correct[-WRONG_IN_A_ROW:]):
        reasons.append("stuck_at_stage")
    if cost_of(verdict) >= HEAVY:
        reasons.append("heavy_penalties")
    if (reasons or resolved) and total < PASS_MARK:
        reasons.append("low_total")
    return Standing(total=total, success=resolved and not reasons, fail_reasons=reasons)


def explanation(verdict: Verdict, standing: Standing) -> str:
    lines = [f"Correct: {CORRECT} and a bonus of {BONUS}." if verdict.correct else f"Wrong: {WRONG} and no bonus."]
    if verdict.counted:
        lines.append(f"What counted: {verdict.counted}.")
    lines += [f"-{PENALTIES[name]} {name}: {reason}" for name, reason in verdict.penalties.items()]
    if standing.fail_reasons:
        lines.append(f"The episode fails: {'; '.join(FAILURES[reason] for reason in standing.fail_reasons)}.")
    return "\n".join(lines)
