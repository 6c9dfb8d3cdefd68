"""The capstone of release 0.1.0, which has one list of prices and no targets."""

from support_kit.course.checks import capstone
from support_kit.course.exercise import Function
from support_kit.course.result import Result


class Capstone:
    name = "cheapest_agent"

    def mark(self, function: Function) -> Result:
        from support_kit.course.capstone import examine  # brings pandas, which no other check needs

        return examine(function)


EXERCISES = (*capstone.EXERCISES[:-1], Capstone())
