"""Lesson 5: what a sample can prove."""

from support_kit.course.exercise import Exercise, Trial

EXERCISES = (
    Exercise(
        "rows_needed",
        [
            Trial((0.9, 0.05, 0), 29, "Return the first number of rows at which the chance is at most the risk."),
            Trial((0.9, 0.01, 0), 44, "Use the risk that you are given."),
            Trial((0.95, 0.05, 1), 93, "Use the chance of that many errors or fewer: `binom.cdf`, not `binom.pmf`."),
            Trial((0.8, 0.1, 3), 32, "Use the chance of that many errors or fewer, at an error rate of 1 - target."),
            Trial((0.999, 0.05, 0), 2995, "Do not stop searching at a fixed number of rows."),
        ],
    ),
    Exercise(
        "calibration_gap",
        [
            Trial(
                ([(0.9, True), (0.9, False)], 1),
                0.4,
                "A bin's gap lies between its mean probability and its share of right answers.",
            ),
            Trial(([(0.6, True), (0.6, True)], 1), 0.4, "Being too modest is a gap too: use `abs`."),
            Trial(([(0.2, True), (0.8, False)], 2), 0.8, "Take each bin's gap on its own, so that they cannot cancel."),
            Trial(
                ([(0.1, False), (0.7, True), (0.7, True), (0.7, True)], 2),
                0.25,
                "Weigh each bin by its share of the rows.",
            ),
            Trial(([(0.9, True)], 4), 0.1, "Skip the empty bins."),
            Trial(([(1.0, False), (0.6, True)], 2), 0.3, "A probability of exactly 1 belongs in the last bin."),
            Trial(([(0.5, True), (0.9, False)], 2), 0.2, "A probability on an edge belongs in the higher bin."),
        ],
    ),
    Exercise(
        "first_alarm",
        [
            Trial(([(80, 100), (40, 100)], 0.8, 0.05), 1, "Return the position of the day, counting from 0."),
            Trial(([(79, 100), (77, 100)], 0.8, 0.05), None, "A little under the usual coverage is only luck."),
            Trial(([(30, 100), (10, 100)], 0.8, 0.05), 0, "Return the first such day, and not the worst."),
            Trial(([(100, 100)], 0.8, 0.05), None, "Only a fall in coverage raises the alarm."),
            Trial(([(2, 4), (700, 1000)], 0.8, 0.05), 1, "Judge by the binomial chance: a small day proves little."),
            Trial(([(72, 100)], 0.8, 0.05), 0, "With one day, the whole risk is that day's."),
            Trial(([(72, 100), (80, 100), (81, 100)], 0.8, 0.05), None, "Divide the risk by the number of days."),
            Trial(
                ([(7990, 10000)], 0.8, 0.05),
                None,
                "Use the chance of that many or fewer: `binom.cdf`, not `binom.pmf`.",
            ),
            Trial(([], 0.8, 0.05), None, "With no days there is no alarm, and nothing to divide by."),
        ],
    ),
)
