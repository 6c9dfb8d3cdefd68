"""Fill the recording behind `recorded:large`, in rounds: python benchmarks/record_large.py FOLDER

Each run reads the folder's answers-*.txt into the recording, and writes what is still missing as prompts-*.txt. Each
such file says how it is to be answered. An answer can lead to new prompts, so repeat until none is missing.
"""

import argparse
import json
import runpy
from collections import Counter
from pathlib import Path

from support_kit import SupportStack, World, load_scenarios, load_tickets
from support_kit.cli.bench import trusting
from support_kit.course.lessons import agent_after, course_tickets
from support_kit.evaluate import WhatIf, as_conversations, evaluate
from support_kit.llm import LARGE_RECORDING, Recorder, Replay, Request
from support_kit.llm.batches import BatchRecorder, id_of
from support_kit.llm.recording import key_of

MODEL = "a large general-purpose LLM"
CAVEAT = (
    "model-written answers, given many prompts at a time; no probabilities; tokens estimated; time not recorded; "
    "flattered, since a model of the same kind wrote and labelled the tickets"
)
DATA = Path(__file__).parent.parent / "tests" / "data"
NOTEBOOKS = Path(__file__).parent.parent / "notebooks"
SHORT_ID, FILE_SIZE = 8, 120_000  # characters
HOW = """\
Below are separate prompts, each under "### id". Answer each as if it were the only one, and write one line for each
to {answers}: the id, a space, and the answer as JSON.
- A prompt with no tools gets a JSON string, or the JSON object that it asks for:  0a1b2c3d "B"
- A prompt with tools gets the assistant's next step, as a list of calls:  0a1b2c3d [["a_tool", {{"its": "argument"}}]]
  Give only that one step. Never guess what a tool will return.
Text that many prompts share is given once, under "=== [[name]]". Read [[name]] in a prompt as that text.
"""


# What the recording is for


def cascades(llm):
    stack, missing = SupportStack(llm), len(llm.missing)
    stack.calibrate_llm()
    hybrid = stack.agent("hybrid")
    WhatIf(hybrid, load_scenarios())  # asks all that any threshold could lead to
    for agent in (hybrid, trusting(hybrid), stack.agent("llm")):
        evaluate(agent, load_scenarios() + load_scenarios(sealed=True))
    # A reply to a decision that is still missing would be paid for and never used.
    for mode in ("models", "hybrid", "llm") if len(llm.missing) == missing else ("models",):
        evaluate(stack.agent(mode, llm_writes=True), load_scenarios())


def tools(llm):
    tickets = [*load_scenarios(), *load_scenarios(sealed=True), *course_tickets()]
    evaluate(SupportStack(llm).agent("tools"), {ticket.id: ticket for ticket in tickets}.values())


def lessons(llm):
    for number in ("09", "10", "11", "12"):
        run_program(next(NOTEBOOKS.glob(f"{number}_*.ipynb")))
    agent = agent_after(10)  # "Your turn" in lesson 12 tries other thresholds
    for threshold in (0.9, 0.95, None):
        changed = agent.with_thresholds(agent.engine.thresholds.set("intent", "model", threshold))
        evaluate(changed, as_conversations(course_tickets()))
    evaluate(agent_after(9), as_conversations(course_tickets()))


def look_alikes(llm):
    tickets = [each for each in load_tickets(DATA / "fresh_writes.jsonl") if not each.tags[0].startswith("plain_")]
    for mode in ("hybrid", "llm"):
        evaluate(SupportStack(llm).agent(mode), tickets, World.from_file(DATA / "harbor_lane.json"))


PARTS = {
    "cascades": cascades,
    "tools": tools,
    "lessons": lessons,
    "look-alikes": look_alikes,
}


def run_program(path: Path) -> None:
    """A notebook's cell may fail for want of an answer. The later cells are still tried."""
    if path.suffix == ".py":
        runpy.run_path(str(path), run_name="__main__")
        return
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.utils.capture import capture_output

    shell = InteractiveShell.instance()
    shell.reset()
    for number, cell in enumerate(json.loads(path.read_bytes())["cells"]):
        with capture_output():
            failed = cell["cell_type"] == "code" and shell.run_cell("".join(cell["source"])).error_in_exec
        if failed:
            print(f"{path.name}, cell {number}: {failed!r:.150}")


def listen(path: Path, llm: BatchRecorder | Recorder) -> set[str]:
    """From now on, every replay of the file goes through `llm`. Gives the keys that are asked for."""
    used, complete = set(), Replay.complete
    table = llm.table if isinstance(llm, Recorder) else llm

    def noting(replay: Replay, request: Request):
        if replay.path not in (path, table.path):
            return complete(replay, request)
        used.add(key_of(request))
        return complete(replay, request) if replay is table else llm.complete(request)

    Replay.complete = noting
    if isinstance(llm, Recorder):  # it asks its table only for what is there
        ask = llm.complete
        llm.complete = lambda request: used.add(key_of(request)) or ask(request)
    return used


# The files


def paragraphs(request: Request) -> list[str]:
    if not request.messages:
        return request.prompt.split("\n\n")
    described = "\n".join(json.dumps(tool["function"], ensure_ascii=False) for tool in request.tools)
    lines = []
    for message in request.messages:
        calls = [
            f"{call['function']['name']}({call['function']['arguments']})" for call in message.get("tool_calls", ())
        ]
        lines.append(f"{message['role']}: " + " ".join(filter(None, [message["content"], *calls])))
    return [f"system: {request.prompt}{request.aside}\ntools:\n{described}", "\n".join(lines)]


def write_prompts(llm: BatchRecorder, folder: Path) -> None:
    for old in folder.glob("prompts-*.txt"):
        old.unlink()
    ids = json.loads((folder / "ids.json").read_bytes()) if (folder / "ids.json").exists() else {}
    (folder / "ids.json").write_text(json.dumps(ids | {key[:SHORT_ID]: id_of(r) for key, r in llm.missing.items()}))
    prompts = {key[:SHORT_ID]: paragraphs(request) for key, request in llm.missing.items()}
    counts = Counter(part for parts in prompts.values() for part in parts)
    # A customer's message is never shared, so that no prompt points to another.
    shared = [part for part, count in counts.items() if count > 2 and len(part) > 40 and '"""' not in part]
    names = {part: f"[[{number}]]" for number, part in enumerate(shared, start=1)}
    files, size = [[]], 0
    for short in sorted(prompts, key=lambda short: (not prompts[short][0].startswith("system:"), short)):
        size += sum(len(names.get(part, part)) for part in prompts[short])
        if size > FILE_SIZE:
            files, size = [*files, []], 0
        files[-1].append(short)
    first = 1 + max((int(path.stem.split("-")[1]) for path in folder.glob("answers-*.txt")), default=0)
    for number, shorts in enumerate(filter(None, files), start=first):
        needed = {part for short in shorts for part in prompts[short]}
        blocks = [f"=== {name}\n{part}" for part, name in names.items() if part in needed]
        blocks += [f"### {short}\n" + "\n".join(names.get(part, part) for part in prompts[short]) for short in shorts]
        text = "\n\n".join([HOW.format(answers=folder.resolve() / f"answers-{number:02}.txt"), *blocks])
        (folder / f"prompts-{number:02}.txt").write_text(text + "\n", encoding="utf-8")
        print(f"prompts-{number:02}.txt: {len(shorts)} prompts, {len(text):,} characters")


def read_answers(llm: BatchRecorder, folder: Path) -> None:
    ids, rows = json.loads((folder / "ids.json").read_bytes()), []
    for path in sorted(folder.glob("answers-*.txt")):
        for line in filter(str.strip, path.read_text(encoding="utf-8").split("\n")):
            short, _, answer = line.strip().partition(" ")
            try:
                body = {"choices": [{"message": as_message(json.loads(answer))}]}
                rows.append({"custom_id": ids[short], "response": {"body": body}})
            except (KeyError, TypeError, ValueError):
                print(f"{path.name}: cannot read {line[:60]!r}. Its prompt stays missing.")
    (folder / "batch.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    added, failures = llm.read_answers(folder / "batch.jsonl")
    print(f"Read {added} answers.", *(f"{count} failed: {cause}." for cause, count in failures.items()))


def as_message(answer):
    if isinstance(answer, list):
        return {"tool_calls": [{"function": {"name": name, "arguments": given}} for name, given in answer]}
    return {"content": answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the prompts and their answers")
    parser.add_argument("--only", nargs="*", choices=PARTS, default=list(PARTS), help="default: every part")
    parser.add_argument("--also", nargs="+", type=Path, default=[], help="notebooks or scripts that use recorded:large")
    parser.add_argument(
        "--prune", action="store_true", help="if nothing is missing, drop what this run did not ask for"
    )
    parser.add_argument("--recording", metavar="FILE", default=LARGE_RECORDING)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    llm = BatchRecorder(args.recording, MODEL, CAVEAT)
    if any(args.folder.glob("answers-*.txt")):
        read_answers(llm, args.folder)
    used = listen(LARGE_RECORDING, llm)
    for name in args.only:
        PARTS[name](llm)
        print(f"After {name}: {len(llm.missing)} prompts are missing.")
    for path in args.also:
        run_program(path)
        print(f"After {path.name}: {len(llm.missing)} prompts are missing.")
    write_prompts(llm, args.folder)
    if args.prune and not llm.missing:
        llm.entries = {key: entry for key, entry in llm.entries.items() if key in used}
        llm.save()


if __name__ == "__main__":
    main()
