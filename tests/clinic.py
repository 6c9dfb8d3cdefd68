"""A business with a SQLite file of its own. Nothing here comes from Cobalt Market."""

import sqlite3
from contextlib import closing
from itertools import product

from support_kit import Business, Question, Refused, to_queue, writes

WORDINGS = {
    "cancel_visit": ["cancel my appointment {}", "call off booking {}", "I cannot come to {}, take it off the diary"],
    "bill": ["send me the invoice for {}", "how much do I owe for {}", "I need a receipt for {}"],
    "hours": ["when are you open, I have {}", "what time do you close on the day of {}", "opening hours for {}?"],
}
TOOTHACHE = {True: ["My tooth hurts badly.", "I am in a lot of pain."], False: ["Hope you are well.", "Thanks."]}
MOODS = {"calm": "Hello,", "cross": "Ridiculous!!"}
QUESTIONS = [
    Question(name="in_pain", kind="yes_no", prompt="Is the patient in pain?"),
    Question(name="mood", kind="score", prompt="How cross?", options={"calm": "at ease", "cross": "annoyed"}),
    Question(name="branch", kind="choice", prompt="Where?", options={"North": "uptown", "South": "harbour"}),
    Question(name="booking", kind="extract", prompt="Which booking is meant?", pattern=r"B-\d{3}"),
]


def rows(first, name="Ann"):
    """Made by rule: these test the plumbing, and measure nothing."""
    found = []
    pains = [(pain, words) for pain, wordings in TOOTHACHE.items() for words in wordings]
    for intent, (pain, words), mood, branch in product(WORDINGS, pains, MOODS, ("North", "South")):
        for wording in WORDINGS[intent]:
            booking = f"B-{first + len(found)}"
            room = " My parking space was B-001." * (len(found) % 2)
            text = f"{MOODS[mood]} {wording.format(booking)} at {branch} street. {words}{room} From {name}"
            labels = {"intent": intent, "in_pain": pain, "mood": mood, "branch": branch, "booking": booking}
            found.append({"text": text, **labels})
    return found


def make_diary(path):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE visits (id TEXT, patient TEXT, cancelled INTEGER)")
        db.execute("INSERT INTO visits VALUES ('B-777', 'P-1', 0), ('B-778', 'P-2', 0)")


def clinic(path, rehearsed=True, confirm=True, **changes):
    def query(sql, *values):
        with closing(sqlite3.connect(path)) as db, db:
            return db.execute(sql, values).fetchall()

    def find_patient(world, sender):
        return sender.upper() if query("SELECT 1 FROM visits WHERE patient = ?", sender.upper()) else None

    def check(world, customer_id, booking):
        if not query("SELECT 1 FROM visits WHERE id = ? AND patient = ?", booking, customer_id):
            raise Refused("not this patient's booking")

    @writes(rehearsal=check if rehearsed else None, confirm=confirm)
    def cancel(world, customer_id, booking):
        check(world, customer_id, booking)
        query("UPDATE visits SET cancelled = 1 WHERE id = ?", booking)

    def cancel_visit(case):
        case.call("cancel", booking=case.decision("booking").value)
        return case.resolve("visit_cancelled", booking=case.decision("booking").value)

    parts = {
        "name": "The clinic",
        "intents": {"cancel_visit": "to cancel a visit", "bill": "about a bill", "hours": "opening hours"},
        "questions": QUESTIONS,
        "training": rows(100),
        "calibration": rows(400, "Bob"),
        "find_customer": find_patient,
        "routes": {"cancel_visit": cancel_visit, "bill": to_queue("accounts"), "hours": to_queue("desk")},
        "tools": {"cancel": cancel},
        "templates": {"visit_cancelled": {"en": "{booking} is cancelled.", "de": "{booking} ist abgesagt."}},
        "facts": ["booking"],
    }
    return Business(**parts | changes)
