"""Do chats and the desk wait for each other, and does the work grow in step with its size?"""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support_kit import Business, Conversation, Desk, SupportAgent, SupportStack, Ticket, World, to_queue, writes
from support_kit.agent.backlog import propose
from support_kit.decide import Answer, Engine, Provider
from support_kit.files.database import ReadOnly
from support_kit.records import MAX_MESSAGE_CHARACTERS


@writes(confirm=False)
def slow_write(world, customer_id):
    time.sleep(1)


def slow_route(case):
    case.call("slow_write")
    return case.resolve("done")


ROUTES = {"write": slow_route, "other": to_queue("desk")}
SHOP = Business(
    name="Shop",
    intents={name: name for name in ROUTES},
    routes=ROUTES,
    tools={"slow_write": slow_write},
    templates={"done": "Done."},
)


def agent_that_says(intent, seconds=0.0):
    def ask(text, questions):
        time.sleep(seconds)
        return {"intent": Answer(intent), "injection": Answer(False), "wants_human": Answer(False)}

    return SupportAgent(Engine([Provider("model", "model", ask)]), SHOP)


def timed(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def eight_chats(db):
    def chat(customer):
        return Conversation(agent_that_says("write"), SHOP.world(db), customer).say("Go")

    agent_that_says("other").handle({"customer_id": "a", "message": "Loading"}, SHOP.world(db))
    with ThreadPoolExecutor(8) as pool:
        return timed(lambda: list(pool.map(chat, "abcdefgh")))


def queue_during_a_run(db):
    tickets = [Ticket(id=str(row), customer_id="a", message=f"Message {row}") for row in range(3)]
    with ThreadPoolExecutor(1) as pool:
        pool.submit(list, propose(agent_that_says("other", seconds=2), tickets, SHOP.world(db)))
        time.sleep(2.5)
        return timed(lambda: Desk(SHOP.world(ReadOnly(db)), SHOP).queue())


def thread(turns):
    talk = Conversation(agent_that_says("other"), SHOP.world(), "a")
    return timed(lambda: [talk.say(f"Message {turn}") for turn in range(turns)])


def desk(handoffs):
    world, agent = SHOP.world(), agent_that_says("other")
    for row in range(handoffs):
        agent.handle({"customer_id": "a", "message": f"Message {row}"}, world)
    staff = Desk(world, SHOP)
    return timed(lambda: [staff.close(each.id, "ada") for each in staff.queue()])


def message(characters, agent=SupportStack().agent()):  # noqa: B008
    text = " ".join(f"Part {row} of my parcel is still missing, and I wonder why." for row in range(characters))
    agent.handle({"customer_id": "C-1002", "message": "Where is my order?"}, World())
    return timed(agent.handle, {"customer_id": "C-1002", "message": text[-characters:]}, World())


with tempfile.TemporaryDirectory() as folder:
    print(f"Eight chats whose tool sleeps a second: {eight_chats(Path(folder, 'chats.db')):.2f} s")
    print(f"The queue during a run with a slow model: {queue_during_a_run(Path(folder, 'run.db')):.3f} s")
for work, size in [(thread, 200), (desk, 200), (message, MAX_MESSAGE_CHARACTERS // 10)]:
    small, large = work(size), work(10 * size)
    print(f"A {work.__name__} of {size}: {small:.2f} s. Ten times the size takes {large / small:.1f} times as long.")
