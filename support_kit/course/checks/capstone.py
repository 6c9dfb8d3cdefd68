"""The capstone, and two tools for it."""

from support_kit.course.exercise import Exercise, Function, Trial
from support_kit.course.result import Result


def distance_from_3_and_1(settings: dict[str, int]) -> int:
    return abs(settings["x"] - 3) + abs(settings.get("y", 1) - 1)


def x_follows_y(settings: dict[str, int]) -> int:
    return abs(settings["x"] - settings["y"]) + 3 * abs(settings["y"] - 2)


def always_7(settings: dict[str, int]) -> int:
    return 7


class Capstone:
    name = "priced_agent"

    def mark(self, function: Function) -> Result:
        from support_kit.course.pricing import examine  # brings pandas, which no other check needs

        return examine(function)


EXERCISES = (
    Exercise(
        "break_even",
        [
            Trial(
                (1, 4), 0.75, "Acting costs (1 - accuracy) * wrong. Find the accuracy at which that equals `handoff`."
            ),
            Trial((1, 3), 2 / 3, "Do not round."),
            Trial((0, 9), 1.0, "When a hand-off is free, only certainty breaks even."),
            Trial((6, 3), 0.0, "An accuracy cannot be below 0."),
            Trial((2, 0), 0.0, "When mistakes are free, any accuracy will do. Do not divide by 0."),
        ],
    ),
    Exercise(
        "tune",
        [
            Trial(
                (distance_from_3_and_1, {"x": 0}, {"x": [1, 3, 5]}), {"x": 3}, "Try every value, and keep the cheapest."
            ),
            Trial(
                (distance_from_3_and_1, {"x": 0, "y": 0}, {"x": [3, 4], "y": [1, 2]}),
                {"x": 3, "y": 1},
                "Keep one setting's gain while you tune the next.",
            ),
            Trial(
                (distance_from_3_and_1, {"x": 3}, {"x": [1, 5]}), {"x": 3}, "The start may be better than any choice."
            ),
            Trial(
                (distance_from_3_and_1, {"x": 0, "y": 9}, {"x": [3]}),
                {"x": 3, "y": 9},
                "A setting with no choices stays as it is.",
            ),
            Trial((always_7, {"x": 0}, {"x": [1, 2]}), {"x": 0}, "Change a setting only for a strictly lower cost."),
            Trial(
                (x_follows_y, {"x": 0, "y": 0}, {"x": [0, 2], "y": [0, 2]}),
                {"x": 2, "y": 2},
                "Go round again until a whole pass changes nothing.",
            ),
        ],
    ),
    Capstone(),
)
