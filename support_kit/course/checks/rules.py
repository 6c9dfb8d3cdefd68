"""Lesson 2: rules that know when to abstain."""

from support_kit.course.exercise import Exercise, Trial

WORDS = {"cancel": ["cancel", "quit"], "status": ["where", "track"]}
INBOX = [
    ("Track my parcel", "status"),
    ("track my order", "status"),
    ("parcel parcel late", "status"),
    ("cancel my order", "cancel"),
    ("late late again", "status"),
]

EXERCISES = (
    Exercise(
        "bare_order_number",
        [
            Trial(("5120",), "5120", "Return the digits, as a string."),
            Trial(("order 881204",), "881204", "The word may come first, and is not part of the answer."),
            Trial(("  ORDER #5120. ",), "5120", "Allow capitals, a #, a full stop, and spaces at both ends."),
            Trial(("#5120",), "5120", "The # may come without the word."),
            Trial(("5120 is my post code",), None, "The whole message must fit: use `re.fullmatch`."),
            Trial(("not 5120",), None, "The whole message must fit, from its first letter."),
            Trial(("512",), None, "An order number has at least four digits."),
            Trial(("51204488",), None, "An order number has at most seven digits."),
            Trial(("5120?",), None, "In a regex a bare dot stands for any character. Put a backslash before it."),
        ],
    ),
    Exercise(
        "sole_intent",
        [
            Trial(("i want to quit", WORDS), "cancel", "Any one of an intent's words is enough."),
            Trial(("hello there", WORDS), None, "With no keyword, abstain."),
            Trial(("WHERE?", WORDS), "status", "Ignore capitals, and punctuation beside a word."),
            Trial(("where is it, or I cancel", WORDS), None, "When two intents match, abstain."),
            Trial(("where can I track it", WORDS), "status", "Count intents and not words: these two words agree."),
            Trial(("a quite nice lamp", WORDS), None, "Match whole words only."),
            Trial(("Hola", {"greeting": ["hola"]}), "greeting", "Use the keywords that you are given."),
        ],
    ),
    Exercise(
        "find_keywords",
        [
            Trial(
                ([("lost box", "status"), ("lost lid", "status")], "status", 2, 0.9),
                ["lost"],
                "Keep the words that are in at least `at_least` messages.",
            ),
            Trial(([("zip gone", "a"), ("zip gone", "a")], "a", 2, 0.9), ["gone", "zip"], "Return a sorted list."),
            Trial(
                ([("Lost!", "a"), ("lost", "a")], "a", 2, 0.9), ["lost"], "Lower the case, and leave punctuation out."
            ),
            Trial(([("help help", "a")], "a", 2, 0.9), [], "A word counts once in each message."),
            Trial(
                (INBOX, "status", 2, 0.9),
                ["late", "parcel", "track"],
                "A word's accuracy must count the other intents' messages too.",
            ),
            Trial(
                (INBOX, "status", 2, 0.5),
                ["late", "my", "order", "parcel", "track"],
                "Reaching a limit exactly is enough, and `at_least` counts the messages of every intent.",
            ),
            Trial((INBOX, "refund", 1, 0.5), [], "No word points to an intent that has no messages."),
        ],
    ),
)
