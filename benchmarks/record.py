"""Rebuild the bundled recordings from the real local models: python benchmarks/record.py [--fresh]

Answers that a recording already holds are kept, unless --fresh is given. Those that nothing asks for are dropped.
"""

import sys

from support_kit import SupportStack, load_scenarios
from support_kit.cli.bench import trusting
from support_kit.evaluate import WhatIf, evaluate
from support_kit.llm import CHAT_LOCAL, CHAT_RECORDING, RECORDING, Recorder, from_spec
from support_kit.progress import progress
from support_kit.text.writer import llm_writer

CHAT_TICKETS = 60


def forget_unused(llm: Recorder) -> None:
    llm.table.entries = {key: entry for key, entry in llm.table.entries.items() if key in llm.used}


def main() -> None:
    tickets = load_scenarios()
    RECORDING.parent.mkdir(exist_ok=True)
    if "--fresh" in sys.argv:
        RECORDING.unlink(missing_ok=True)
        CHAT_RECORDING.unlink(missing_ok=True)

    with Recorder(from_spec("local"), RECORDING) as llm:
        stack = SupportStack(llm)
        stack.calibrate_llm()
        hybrid = stack.agent("hybrid")
        WhatIf(hybrid, tickets + load_scenarios(sealed=True))  # asks all that any threshold could lead to
        for agent in progress([stack.agent("models"), hybrid, trusting(hybrid), stack.agent("llm")], "Replies"):
            evaluate(agent.replacing(writer=llm_writer(llm)), tickets)
        forget_unused(llm)

    with Recorder(from_spec(f"local:{CHAT_LOCAL}"), CHAT_RECORDING) as llm:
        english = [ticket for ticket in tickets if ticket.language == "en"][:CHAT_TICKETS]
        evaluate(SupportStack(llm).agent("models", llm_writes=True), english, progress="Chat model's replies")
        forget_unused(llm)


if __name__ == "__main__":
    main()
