"""Fit the weights of the test for "unmistakable" on its calibration messages, and show what each threshold passes."""

import math

import numpy as np
from sklearn.linear_model import LogisticRegression

from support_kit.cobalt.unmistakable import CALIBRATION, WEIGHTS, chance, familiar
from support_kit.models.examples import rows_in

# The head start is set so that a threshold of 0.5 (a chance of 0.75) passes this share of look-alikes.
LET_THROUGH = 0.04

rows = rows_in(CALIBRATION)
plain = np.array([row["kind"] == "plain" for row in rows])
measures = np.array([familiar().measures(row["text"]) for row in rows])
costs = -LogisticRegression().fit(measures, plain).coef_[0].round(2)
start = np.quantile(measures[~plain] @ costs, LET_THROUGH) + math.log(3)
print(f"Fitted ({start:.2f}, {', '.join(map(str, costs))}), in use {WEIGHTS}")
confidence = np.array([2 * chance(row["text"]) - 1 for row in rows])
for threshold in (0.0, 0.5, 0.8):
    passed = confidence >= threshold
    counts = f"{passed[plain].sum()} of {plain.sum()} plain, {passed[~plain].sum()} of {(~plain).sum()} look-alikes"
    print(f"A threshold of {threshold:.2f} passes {counts}")
