"""Rebuild the bundled recordings from the real local models: python benchmarks/record.py [--fresh]

Answers that a recording already holds are kept, unless --fresh is given. Those that nothing asks for are dropped.
"""

import sys

from record_large import NOTEBOOKS, listen, run_program

from support_kit import SupportStack, load_scenarios
from support_kit.cli.bench import trusting
from support_kit.evaluate import WhatIf, evaluate
from support_kit.llm import CHAT_LOCAL, CHAT_RECORDING, DEFAULT_LOCAL, RECORDING, Recorder, from_spec
from support_kit.progress import progress
from support_kit.text.writer import llm_writer


def weak_llm(llm: Recorder) -> None:
    stack, tickets = SupportStack(llm), load_scenarios()
    stack.calibrate_llm()
    hybrid = stack.agent("hybrid")
    WhatIf(hybrid, tickets + load_scenarios(sealed=True))  # asks all that any threshold could lead to
    evaluate(stack.agent("llm"), load_scenarios(sealed=True))
    for agent in progress([stack.agent("models"), hybrid, trusting(hybrid), stack.agent("llm")], "Replies"):
        evaluate(agent.replacing(writer=llm_writer(llm)), tickets)


def main() -> None:
    for model, path, lesson in ((DEFAULT_LOCAL, RECORDING, "09"), (CHAT_LOCAL, CHAT_RECORDING, "10")):
        if "--fresh" in sys.argv:
            path.unlink(missing_ok=True)
        with Recorder(from_spec(f"local:{model}"), path) as llm:
            used = listen(path, llm)
            run_program(next(NOTEBOOKS.glob(f"{lesson}_*.ipynb")))
            if path == RECORDING:
                weak_llm(llm)
            llm.table.entries = {key: entry for key, entry in llm.table.entries.items() if key in used}


if __name__ == "__main__":
    main()
