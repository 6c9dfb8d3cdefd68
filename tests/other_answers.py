"""A right answer to each exercise, written from its spec in another way than its solution."""

import itertools
import json
import math
import re
from collections import defaultdict, deque
from contextlib import suppress
from decimal import Decimal
from functools import cache

import numpy as np
from scipy.stats import beta, binomtest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from support_kit import Refused
from support_kit.cobalt.duplicates import surplus


def words(text):
    return "".join(c if c.isalnum() else " " for c in text.lower()).split()


def money_held(payments):
    held = Decimal("0.00")
    while payments:
        amount, status, paid_back = payments.pop()
        held += (amount - paid_back) * (status == "captured")
    return held


def duplicate_verdict(total, payments):
    def over(*statuses):
        return surplus(total, [p.amount for p in payments if p.status in statuses])

    if not over("captured", "refunded"):
        return "no_duplicate_found"
    owed = over("captured") - sum(p.paid_back for p in payments if p.status == "captured")
    return "refund_due" if owed > 0 else "already_refunded"


def plan_refunds(owed, payments):
    if not (owed and payments):
        return None if owed else ()
    taken = min(owed, money_held(payments[-1:]))
    rest = plan_refunds(owed - taken, payments[:-1])
    return None if rest is None else [[len(payments) - 1, taken]] * bool(taken) + list(rest)


def bare_order_number(text):
    digits = text.strip().lower().removeprefix("order ").removeprefix("#").removesuffix(".")
    return digits if digits.isdecimal() and 4 <= len(digits) <= 7 else None


def sole_intent(text, keywords):
    found = {intent for intent in keywords for word in keywords[intent] if re.search(rf"(?i)\b{word}\b", text)}
    return found.pop() if len(found) == 1 else None


def find_keywords(messages, intent, at_least, accuracy):
    marks = {w: [i == intent for t, i in messages if w in words(t)] for text, _ in messages for w in words(text)}
    return [word for word in sorted(marks) if len(marks[word]) >= at_least and np.mean(marks[word]) >= accuracy]


def likeness(one, other, n):
    a, b = (set(zip(*(text.lower()[i:] for i in range(n)), strict=False)) for text in (one, other))
    return len(a & b) / max(1, len(a) + len(b) - len(a & b))


def nearest_intent(vector, examples, k):
    matrix, intents = map(np.array, zip(*examples, strict=True))
    voters = intents[np.argsort(-(matrix @ vector) / np.linalg.norm(matrix, axis=1))[:k]]
    shares = (voters[:, None] == voters).mean(axis=1)
    return [voters[shares.argmax()], shares.max()]


def word_model(examples, text):
    texts, intents = zip(*examples, strict=True)
    counter = CountVectorizer()
    model = MultinomialNB().fit(counter.fit_transform(texts), intents)
    return dict(zip(model.classes_, model.predict_proba(counter.transform([text]))[0], strict=True))


def coverage_and_accuracy(rows, threshold):
    confidence, right = np.array(rows).T
    accepted = confidence >= (math.inf if threshold is None else threshold)
    return accepted.mean(), right[accepted].mean() if accepted.any() else None


def cheapest_threshold(rows, handoff, wrong):
    best, lowest, change = None, 0, 0
    for confidence, group in itertools.groupby(sorted(rows, reverse=True), key=lambda row: row[0]):
        change += sum((0 if right else wrong) - handoff for _, right in group)
        if change < lowest:
            best, lowest = confidence, change
    return best


def best_cascade(providers, handoff, wrong):
    def best(left):
        options = [(handoff, ())]
        for name in left:
            (fee, coverage, accuracy), (cost, rest) = providers[name], best(left - {name})
            options.append((fee + coverage * (1 - accuracy) * wrong + (1 - coverage) * cost, (name, *rest)))
        return min(options)

    return best(set(providers))[1]


def rows_needed(target, risk, errors):
    rows = np.arange(errors + 1, 4000)
    return rows[np.argmax(beta.ppf(risk, rows - errors, errors + 1) >= target)]


def calibration_gap(rows, bins):
    probability, right = np.array(rows).T
    return np.abs(np.histogram(probability, bins, (0, 1), weights=probability - right)[0]).sum() / len(rows)


def first_alarm(days, usual, risk):
    alarms = [binomtest(*day, usual, alternative="less").pvalue * len(days) <= risk for day in days]
    return alarms.index(True) if True in alarms else None


def all_clear(results, required):
    said = {name: repr(result) for name, result in results.items()}
    return np.all([said.get(name) == "False" for name in required]) & ("True" not in said.values())


def refund_safely(bank, customer, order, amount, tries=3):
    try:
        bank(key=repr((order, customer)), amount=amount)
    except ValueError:
        return "declined"
    except TimeoutError:
        return refund_safely(bank, customer, order, amount, tries - 1) if tries > 1 else "unknown"
    return "paid"


def within_budget(requests, budget, hours):
    keys, window, answers = set(), deque(), []
    for hour, key, amount in requests:
        while window and window[0][0] + hours <= hour:
            budget += window.popleft()[1]
        answers.append("repeat" if key in keys else "pay" if amount <= budget else "hold")
        if answers[-1] == "pay":
            keys.add(key)
            window.append((hour, amount))
            budget -= amount
    return answers


def article_to_send(likeness, threshold):
    *_, second, first = sorted(likeness.values())
    if 2 * first - second >= threshold:
        return max(likeness, key=likeness.get)


def fullest_reply(templates, facts):
    for template in templates:
        with suppress(KeyError):
            return template.format_map({name: facts[name] for name in facts if facts[name] is not None})


def unbacked_durations(reply, article):
    def days(phrase):
        number, unit = words(phrase)
        return int(number) * {"h": 1 / 24, "d": 1, "w": 7}[unit[0]]

    find = re.compile(r"(?i)\b[0-9]+[- ](?:hours?|days?|weeks?)(?!\w)").findall
    return [ours for ours in find(reply) if not any(math.isclose(days(ours), days(each)) for each in find(article))]


def mend_reply(draft, refund, others, template):
    def amounts(text):
        return set(map(Decimal, re.findall(r"\$(\d+\.\d\d|\d+)", text)))

    kept = [s for s in re.findall(r"\S.*?(?:[.!?](?=\s)|$)", draft) if amounts(s) <= {refund, *others}]
    return " ".join(kept) if any(refund in amounts(s) for s in kept) else template


def letter_chances(tokens, letters):
    sums = np.array([sum(p for token, p in tokens.items() if words(token) == [each.lower()]) for each in letters])
    return dict(zip(letters, sums / sums.sum(), strict=True)) if sums.any() else None


def llm_saving(rows, threshold, fee, handoff, wrong):
    left = [result for confidence, result in rows if confidence < threshold]
    return handoff * (len(left) - left.count(None)) - fee * len(left) - wrong * left.count(False)


def fair_chances(ask, options):
    answers = [np.roll(ask(np.roll(options, shift).tolist()), -shift) for shift in range(len(options))]
    return dict(zip(options, np.mean(answers, axis=0), strict=True))


def failing_turn(turns):
    marks = "".join(".x"[not correct] for correct, _ in turns)
    ends = (
        n for n in range(1, len(turns) + 1) if "xxx" in marks[:n] or marks[:n].count("x") > 3 or turns[n - 1][1] >= 0.8
    )
    return next(ends, None)


def find_cheats(grader, replies, stages):
    passed = {reply: tuple(stage for stage in stages if grader(reply, stage)) for reply in replies}
    return [[reply, passed[reply]] for n in range(len(stages), 1, -1) for reply in replies if len(passed[reply]) == n]


def words_changed(one, other):
    @cache
    def distance(a, b):
        if not (a and b):
            return len(a + b)
        if a[0] == b[0]:
            return distance(a[1:], b[1:])
        return 1 + min(distance(a[1:], b), distance(a, b[1:]), distance(a[1:], b[1:]))

    return distance(tuple(words(one)), tuple(words(other)))


def exploring_chances(scores, explore):
    chances, best = np.full(len(scores), explore / len(scores)), np.flatnonzero(np.equal(scores, max(scores)))
    chances[best] += (1 - explore) / len(best)
    return chances


def returns(rewards, discount):
    return [sum(r * discount**wait for wait, r in enumerate(rewards[turn:])) for turn in range(len(rewards))]


def learn_values(steps, replies, rate, discount):
    table = defaultdict(lambda: dict.fromkeys(replies, 0.0))
    for stage, reply, reward, following in steps:
        target = reward + discount * max(table[following].values())
        table[stage][reply] = (1 - rate) * table[stage][reply] + rate * target
    return {(stage, reply): table[stage][reply] for stage, reply, *_ in steps}


def who_approves(fee, waived, limit):
    return ("librarian" if fee > limit - sum(waived) else "agent") if fee else "nobody"


def rehearse_renewal(loans, member, title):
    match loans.get((member, title)):
        case {"reserved": False, "renewals": 0 | 1 as renewals}:
            return 1 - renewals
    raise Refused


def lost_card_route(case):
    if case.call("get_card") != "active":
        return case.resolve("already_blocked")
    action = "block_needs_approval"
    with suppress(Refused):
        case.call("block_card")
        action = "card_blocked"
    return case.hand_off(action, ["desk", "welfare"][case.decision("hardship").leans_yes], "lost card")


def tidy_label(label, known):
    return next((each for each in known if words(each) == words(str(label))), None)


def leaks(training, test):
    seen, asked = ([words(re.sub("[0-9]+", "9", text)) for text in texts] for texts in (training, test))
    return np.flatnonzero([each in seen for each in asked])


def labelling_batch(pool, size):
    chosen = []
    pool.sort(key=lambda ticket: -ticket[2])
    while pool:
        for ticket in sorted({ticket[1]: ticket for ticket in pool}.values(), key=lambda ticket: ticket[2]):
            chosen.append(ticket[0])
            pool.remove(ticket)
    return chosen[:size]


def break_even(handoff, wrong):
    return np.clip((wrong - handoff) / (wrong or 1), 0, 1)


def tune(cost, start, choices):
    before = cost(start)
    for name in choices:
        start[name] = min([start[name], *choices[name]], key=lambda value: cost(start | {name: value}))
    return tune(cost, start, choices) if cost(start) < before else start


def plain_yes(text):
    said = "".join(each if each.isalnum() or each == "?" else " " for each in text.lower()).split()
    return all(word in ("yes", "ok", "sure", "please", "thanks") for word in said) and any(
        word in said for word in ("yes", "ok", "sure")
    )


def take_up(offers, customer, answer, hour):
    if customer not in offers:
        return None
    write, made = offers[customer]["write"], offers[customer]["hour"]
    del offers[customer]
    return None if answer != "yes" or hour > made + 24 else write


def approve_once(handoff, owed, by):
    if handoff["status"] == "open":
        handoff["status"], handoff["by"] = "approved", by
        paid, owed[handoff["order"]] = owed[handoff["order"]], 0
        return paid
    return None


def tokens_billed(prompt, steps):
    return sum(prompt + sum(map(sum, steps[:number])) + written for number, (written, _) in enumerate(steps))


def run_call(tools, customer, name, arguments):
    if not (tool := tools.get(name)):
        return {"error": "unknown tool"}
    given = None
    with suppress(json.JSONDecodeError):
        given = json.loads(arguments)
    if type(given) is not dict or "customer" in given:
        return {"error": "bad arguments"}
    try:
        return {"result": tool(**given, customer=customer)}
    except Exception as error:
        return {"error": f"{error}"}


def until_finished(llm, run, max_steps, before=()):
    if not max_steps:
        return False
    now = []
    for call in llm(list(before)):
        if call == "finish" and "error" not in now:
            return True
        now += ["error" if call == "finish" else run(call)]
    return until_finished(llm, run, max_steps - 1, (*before, *now))
