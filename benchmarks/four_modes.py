"""The four modes with the large recording, on sealed tickets and look-alikes: python benchmarks/four_modes.py"""

from pathlib import Path

from support_kit import SupportStack, World, load_scenarios, load_tickets
from support_kit.decide.calibration import interval
from support_kit.evaluate import evaluate
from support_kit.llm import from_spec
from support_kit.stack import CASCADES, MODES

DATA = Path(__file__).parent.parent / "tests" / "data"
look_alikes = [
    ticket for ticket in load_tickets(DATA / "fresh_writes.jsonl") if not ticket.tags[0].startswith("plain_")
]
sets = {
    "sealed": (load_scenarios(sealed=True), World(), MODES),
    "look-alikes": (look_alikes, World.from_file(DATA / "harbor_lane.json"), CASCADES),  # tools is not recorded
}
stack = SupportStack(from_spec("recorded:large"))


def share(count: int, total: int) -> str:
    low, high = interval(count, total)
    return f"{count} = {count / total:.1%} ({low:.0%}-{high:.0%})"


print(stack.llm.name)
for name, (tickets, world, modes) in sets.items():
    print(f"{len(tickets)} {name}")
    for mode in modes:
        report = evaluate(stack.agent(mode), tickets, world)
        if report.unrecorded:
            raise SystemExit(report.mistakes[0])
        shares = ", ".join(
            f"{key} {share(report.counts[key], len(tickets))}" for key in ("right", "handled", "harmful")
        )
        print(
            f"  {mode}: {shares},",
            "{questions} questions, {llm_calls} calls, {llm_tokens} tokens,".format(**report.figures()),
            f"cost {report.cost():.0f}",
        )
