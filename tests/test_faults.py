"""Real processes, racing and being killed."""

import json
import os
import random
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from jupyter_client.manager import run_kernel

from support_kit import World, load_scenarios
from support_kit.agent.backlog import propose

pytestmark = pytest.mark.slow


def run(file, db, *flags):
    command = [sys.executable, "-m", "support_kit", "run", file, "--db", db, "--json", *flags]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def save(tickets, path):
    path.write_text("".join(ticket.model_dump_json() + "\n" for ticket in tickets), encoding="utf-8")
    return path


def serial(agent, tickets):
    world = World()
    return [outcome.action for outcome in propose(agent, tickets, world)], world


def desk_of(world):
    """What waits for a person, whatever numbers it has."""
    return Counter((each.customer_id, each.queue, each.message, str(each.write)) for each in world.handoffs)


def test_4_runs_of_one_file_at_once_propose_each_write_once(agent, tmp_path):
    tickets = load_scenarios()
    actions, world = serial(agent, tickets)
    file = save(tickets, tmp_path / "t.jsonl")
    with ThreadPoolExecutor(4) as pool:
        outputs = list(pool.map(lambda _: run(file, tmp_path / "s.db").communicate()[0].splitlines(), range(4)))
    assert [[json.loads(line)["action"] for line in lines] for lines in outputs] == [actions] * 4
    raced = World(db=tmp_path / "s.db")
    assert desk_of(raced) == desk_of(world) and raced.changes()[:2] == ([], []) and actions.count("needs_approval") > 5


def test_4_people_who_approve_everything_at_once_pay_each_refund_once(agent, tmp_path):
    world = World(db=tmp_path / "s.db")
    list(propose(agent, load_scenarios(), world))
    ids = [each.id for each in world.handoffs if each.write and each.write.tool == "refund_payment"]
    command = [sys.executable, "-m", "support_kit", "queue", "--db", tmp_path / "s.db", "--json", "--by", "Ada"]
    with ThreadPoolExecutor(4) as pool:
        done = list(pool.map(lambda _: subprocess.run([*command, "--approve", *ids], capture_output=True), range(4)))
    approved = Counter(json.loads(line)["id"] for each in done for line in each.stdout.splitlines())
    paid = Counter(refund.order_id for refund in world.changes().refunds)
    assert len(paid) > 5 and set(paid.values()) == set(approved.values()) == {1}


RACE = """if True:
    import sys
    from support_kit import World
    from support_kit.records import Handoff
    world = World(db=sys.argv[1])
    print(flush=True); input()
    for order in world.orders:
        if order.total <= 150:
            world.refund_payment(order.customer_id, order.id)
        world.open_ticket(Handoff(customer_id=order.customer_id, queue="billing", message=order.id, reason="test"))"""


def test_8_processes_calling_the_tools_at_once_write_once(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    racers = [subprocess.Popen([sys.executable, "-c", RACE, tmp_path / "s.db"], **pipes) for _ in range(8)]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        racer.stdin.write(b"\n")
        racer.stdin.flush()
    assert [racer.communicate() and racer.returncode for racer in racers] == [0] * 8
    world = World(db=tmp_path / "s.db")
    refunds = Counter(refund.order_id for refund in world.changes().refunds)
    assert len(refunds) > 5 and set(refunds.values()) == {1} and len(world.changes().handoffs) == len(world.orders)


def test_a_run_killed_20_times_ends_as_if_it_never_was(agent, tmp_path):
    again = [t.model_copy(update={"message": f"Hello again. {t.message}"}) for t in load_scenarios()]
    tickets = (load_scenarios() + again) * 3
    actions, world = serial(agent, tickets)
    file, out, dice = save(tickets, tmp_path / "t.jsonl"), tmp_path / "out.jsonl", random.Random(0)
    for lines in sorted(dice.sample(range(400), 20)):
        with run(file, tmp_path / "s.db", "--out", out) as process:
            for _ in range(lines):
                process.stdout.readline()
            time.sleep(dice.random() * 0.02)
            process.kill()
        assert process.returncode != 0 and not out.exists()
    run(file, tmp_path / "s.db", "--out", out).communicate()
    assert [json.loads(line)["action"] for line in out.read_bytes().splitlines()] == actions
    assert desk_of(World(db=tmp_path / "s.db")) == desk_of(world)


def test_10_kernels_on_an_empty_cache_come_up_with_the_same_model(stack, tmp_path):
    code = """if True:
        import sys, time
        from support_kit import SupportStack
        from support_kit.files.cache import digest, remembered
        remembered("not-shipped", lambda: [print("built", file=sys.stderr), time.sleep(3)])
        stack = SupportStack()
        print(digest(stack.model.classifiers["messages"].weights.tobytes(), stack.thresholds().model_dump_json()))
        assert "sklearn" not in sys.modules  # the shipped model is unpacked, not trained"""

    def start(_):
        printed = {"stdout": "", "stderr": ""}

        def keep(message):
            if message["msg_type"] == "stream":
                printed[message["content"]["name"]] += message["content"]["text"]

        with run_kernel(startup_timeout=300, env={**os.environ, "SUPPORT_KIT_CACHE": str(tmp_path)}) as kernel:
            assert kernel.execute_interactive(code, output_hook=keep, timeout=900)["content"]["status"] == "ok"
        return printed

    with ThreadPoolExecutor(10) as pool:
        results = list(pool.map(start, range(10)))
    assert len({result["stdout"] for result in results}) == 1 and results[0]["stdout"]
    assert sum("built" in result["stderr"] for result in results) == 1  # one built, and nine waited
