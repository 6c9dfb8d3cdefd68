"""A business whose writes go to a SQLite file of its own, where each leaves a row."""

import sqlite3
from contextlib import closing
from datetime import date

from scripted import CALM, saying

from support_kit import Business, SupportAgent, to_queue, writes
from support_kit.decide import Engine


class Library:
    def __init__(self, path, confirm=True):
        self.path, self.fee, self.after_write = path, 5, lambda: None
        self.query("CREATE TABLE IF NOT EXISTS log (tool, member)")

        @writes(rehearsal=lambda world, customer_id: date(2027, 1, 21), confirm=confirm)
        def renew(world, customer_id) -> date:
            """Renew your loans for 21 days."""
            self.write("renew", customer_id)
            return date(2027, 1, 21)

        @writes(rehearsal=lambda world, customer_id: self.fee)
        def waive(world, customer_id):
            self.write("waive", customer_id)
            return self.fee

        @writes
        def move(world, customer_id, address):
            """Change your address."""
            self.write(f"move to {address}", customer_id)

        def both(case):
            due = case.call("renew")
            case.call("waive")
            return case.resolve("renewed", day=due.day)

        def moving(case):
            if "address" not in case.details:
                return case.ask("address", r"\d+ [A-Za-z][\w ,]+")
            case.call("move", address=case.details["address"])
            return case.resolve("moved")

        routes = {
            "renew": lambda case: case.resolve("renewed", day=case.call("renew").day),
            "waive": lambda case: case.resolve("waived", fee=case.call("waive")),
            "both": both,
            "move": moving,
            "other": to_queue("desk"),
        }
        self.business = Business(
            name="The library",
            intents={name: name for name in routes},
            routes=routes,
            tools={"renew": renew, "waive": waive, "move": move},
            templates={"renewed": "Due on day {day}.", "waived": "Waived {fee}.", "moved": "Moved."},
            facts=["day", "fee"],
        )

    def query(self, sql, *values):
        with closing(sqlite3.connect(self.path)) as db, db:
            return db.execute(sql, values).fetchall()

    def write(self, tool, member):
        self.query("INSERT INTO log VALUES (?, ?)", tool, member)
        self.after_write()

    @property
    def made(self):
        return [tool for (tool,) in self.query("SELECT tool FROM log")]

    def agent(self, intent, route=None, **answers):
        agent = SupportAgent(Engine([saying(**{**CALM, "intent": intent, **answers})]), self.business)
        return agent.replacing(routes={intent: route}) if route else agent
