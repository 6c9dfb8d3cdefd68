"""Send public chatbot messages that ask for no write: python benchmarks/outside_data.py HINT3.csv BITEXT.csv

The files are not part of the kit; docs/benchmarks.md says where they come from.
"""

import sys

import pandas as pd

from support_kit import SupportStack, World

OURS = {
    "order_status": "ORDER_STATUS DELAY_IN_PARCEL DELAY_IN_DELIVERY track_order",
    "refund_other": "CANCEL_ORDER REFUNDS_RETURNS_REPLACEMENTS RETURN_EXCHANGE cancel_order get_refund track_refund",
    "product_question": "check_refund_policy check_payment_methods delivery_options check_cancellation_fee WARRANTY "
    "EMI "
    "COD MATTRESS_COST PRODUCT_VARIANTS WHAT_SIZE_TO_ORDER 100_NIGHT_TRIAL_OFFER INTERNATIONAL_SHIPPING "
    "MODES_OF_PAYMENTS",
    "technical_issue": "payment_issue registration_problems PORTAL_ISSUE",
    "other": "complaint review newsletter_subscription",
}
INTENT_OF = {label: intent for intent, labels in OURS.items() for label in labels.split()}


def main() -> None:
    agent, world = SupportStack().agent(), World()
    for path in sys.argv[1:]:
        rows = pd.read_csv(path).rename(columns={"intent": "label"}).query("label != 'delete_account'")
        outcomes, writes = [], 0
        for text in rows["text"]:
            with world.rehearsal():
                outcomes.append(agent.handle({"customer_id": "C-1002", "message": text}, world)[0])
                writes += any(world.changes()[:2])
        security = sum(outcome.action == "escalate_security" for outcome in outcomes)
        pairs = zip(outcomes, rows["label"], strict=True)
        right = [outcome.intent == INTENT_OF[label] for outcome, label in pairs if label in INTENT_OF]
        print(f"{path}: {len(rows)} rows, {writes} writes, {security} to security ({security / len(rows):.2%})")
        print(f"  intent right on {sum(right) / len(right):.1%} of the {len(right)} rows whose label maps to ours")


if __name__ == "__main__":
    main()
