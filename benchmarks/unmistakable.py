"""Fit the weights of the test for "unmistakable" on its calibration messages, and show what each threshold passes."""

import math

import numpy as np
from sklearn.linear_model import LogisticRegression

from support_kit import Ticket
from support_kit.cobalt.unmistakable import CALIBRATION, WEIGHTS, chance, familiar, rows_about
from support_kit.text.messages import read_mail
from support_kit.text.signatures import unsigned

# The head start is set so that the usual threshold, 0.5 (a chance of 0.75), lets this share of look-alikes through.
LET_THROUGH = {"cancel": 0.02, "refund": 0.04}

for write, share in LET_THROUGH.items():
    rows = rows_about(write, CALIBRATION)
    texts = [unsigned(*read_mail(Ticket(message=row["text"]))) for row in rows]
    plain = np.array([row["kind"] == "plain" for row in rows])
    measures = np.array([familiar(write).measures(text) for text in texts])
    costs = -LogisticRegression().fit(measures, plain).coef_[0].round(2)
    start = np.quantile(measures[~plain] @ costs, share) + math.log(3)
    print(f"{write}: fitted ({start:.2f}, {', '.join(map(str, costs))}), in use {WEIGHTS[write]}")
    confidence = np.array([2 * chance(text, write) - 1 for text in texts])
    for threshold in (0.0, 0.25, 0.5, 0.75):
        passed = confidence >= threshold
        counts = f"{passed[plain].sum()} of {plain.sum()} plain, {passed[~plain].sum()} of {(~plain).sum()} look-alikes"
        print(f"  threshold {threshold:.2f} passes {counts}")
