"""Cobalt Market as a `Business`. `SupportStack()` and `SupportAgent(engine)` mean this one."""

from support_kit.agent.business import Business
from support_kit.base import SCENARIOS
from support_kit.cobalt.approvals import APPROVALS
from support_kit.cobalt.guards import GUARDS, separate
from support_kit.cobalt.judge import ASKED_FOR, judge
from support_kit.cobalt.policy import policy
from support_kit.cobalt.questions import FLOORS, FOLLOW_UPS, INTENT, MENU, STATED, TARGETS, TRIAGE
from support_kit.cobalt.recipe import CobaltRecipe
from support_kit.cobalt.routes import ROUTES
from support_kit.cobalt.world import TOOLS, World
from support_kit.files.storage import PathLike
from support_kit.text.rules import RULE_PROVIDER


def find_customer(world: World, sender: str) -> str | None:
    customer = world.find_customer(sender)
    return customer.id if customer else None


def open_store(db: PathLike | None) -> World:
    return World(db=db)


COBALT = Business(
    name="Cobalt Market",
    intents=INTENT.options,
    questions=TRIAGE[1:],
    follow_ups=FOLLOW_UPS,
    rules=RULE_PROVIDER,
    targets=TARGETS,
    floors=FLOORS,
    stated=STATED,
    policy=policy,
    test=SCENARIOS / "tickets.jsonl",
    recipe=CobaltRecipe(),
    find_customer=find_customer,
    separate=separate,
    guards=GUARDS,
    routes=ROUTES,
    tools=TOOLS,
    approvals=APPROVALS,
    records=open_store,
    stock_replies=None,
    menu=MENU,
    asked_for=ASKED_FOR,
    judge=judge,
)
