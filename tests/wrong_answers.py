"""Plausible mistakes, as edits to each solution: (this, becomes this, words that the advice must hold)."""

WRONG = {
    "plain_yes": [("bool(agreeing) and ", "", "agree to nothing"), (' and "?" not in text', "", "question mark")],
    "take_up": [("offers.pop(", "offers.get(", "used once"), ("<= 24", "< 24", "exactly 24")],
    "approve_once": [
        ('paid = owed[handoff["order"]]', 'paid = handoff["amount"]', "records show now"),
        ('status="approved", ', "", "decided once"),
    ],
    "money_held": [(" - p.paid_back", "", "paid_back"), ('== "captured"', '!= "failed"', "Only captured")],
    "duplicate_verdict": [
        ("surplus(total, ever)", 'any(p.status == "refunded" for p in payments)', "refund alone"),
        ("sum(p.paid_back for p in captured)", "0", "paid_back"),
        (' if p.status in ("captured", "refunded")', "", "failed payment"),
    ],
    "plan_refunds": [
        ("reversed(list(enumerate(payments)))", "enumerate(payments)", "newest"),
        ("None if owed else plan", "plan", "half a plan"),
        (" and amount > 0", " and owed", "refunds of 0"),
    ],
    "bare_order_number": [
        ("fullmatch", "search", "whole message"),
        ("{4,7}", "+", "four digits"),
        (r"\.?", ".?", "bare dot"),
    ],
    "sole_intent": [
        ("len(matches) == 1", "matches", "two intents"),
        ("words & set(its_words)", "any(w in text.lower() for w in its_words)", "whole words"),
    ],
    "find_keywords": [
        ("set(re", "list(re", "counts once"),
        (">= accuracy", "> accuracy", "exactly"),
        ("seen[word] >= at_least", "right[word] >= at_least", "every intent"),
    ],
    "likeness": [("len(either) if", "max(1, len(ours)) if", "together"), ("one.lower()", "one", "case")],
    "nearest_intent": [
        (" / (math.hypot(*vector) * math.hypot(*example[0]))", "", "lengths"),
        ("/ len(voters)", "/ k", "fewer"),
        ("max(voters,", "max(sorted(voters),", "tied"),
    ],
    "word_model": [
        ("share * ", "", "share"),
        (" if word in vocabulary", "", "Skip"),
        ("count.total()", "len(count)", "repeats included"),
    ],
    "coverage_and_accuracy": [
        (">= threshold", "> threshold", "equal"),
        ("sum(accepted) / len(accepted)", "sum(accepted) / len(rows)", "accepted rows only"),
    ],
    "cheapest_threshold": [
        ("[None, *sorted", "[*sorted", "None"),
        ("reverse=True", "reverse=False", "strictest"),
        ("threshold is not None", "threshold", "is None"),
    ],
    "best_cascade": [
        ("reaching * (fee + ", "fee + reaching * (", "reach it"),
        ("range(len(providers) + 1)", "[len(providers)]", "empty cascade"),
        ("fee + coverage *", "coverage * fee + coverage *", "accepted or not"),
    ],
    "rows_needed": [("binom.cdf", "binom.pmf", "cdf"), ("> risk", "> 0.05", "risk")],
    "calibration_gap": [
        ("abs(sum(group))", "sum(group)", "abs"),
        ("len(group) / len(rows)", "1 / len(groups)", "Weigh"),
        ("bins - 1", "bins", "last bin"),
    ],
    "first_alarm": [
        (" / len(days)", "", "Divide the risk"),
        ("binom.cdf", "binom.pmf", "cdf"),
        ("return day", "return day + 1", "from 0"),
    ],
    "all_clear": [
        ("results.get(name) is False", "not results.get(name)", "is False"),
        ("results.get(name)", "results.get(name, False)", "missing"),
    ],
    "refund_safely": [
        ("{order}", "{order}/{_}", "same key"),
        ("{customer}/", "", "both"),
        ("}/{", "}{", "apart"),
        ("for _ in range(3)", "while True", "three tries"),
        ("except TimeoutError", "except Exception", "ValueError"),
    ],
    "within_budget": [
        ("< hours", "<= hours", "stops counting"),
        ("> budget", ">= budget", "exactly"),
        ("hour - when < hours", "hour // hours == when // hours", "slides"),
    ],
    "article_to_send": [(" + lead", "", "Add the lead"), (">= threshold", "> threshold", "exactly")],
    "unbacked_durations": [
        ("hours not in known", "words not in article", "pieces of text"),
        (r"s?\b", "s?", "whole word"),
        ("[ -]", " ", "hyphen"),
    ],
    "mend_reply": [
        ("refund in amounts_in(kept)", "kept", "no longer"),
        (r"\s+", r"\s*", "white space"),
        (", *others", "", "others"),
    ],
    "letter_chances": [
        ("chance / total", "chance", "divide"),
        (".upper() == letter", ".upper().startswith(letter)", "starts with"),
        ('.strip(" ).")', "", "Tidy"),
    ],
    "llm_saving": [
        ("None: handoff", "None: wrong", "not a mistake"),
        ("< threshold", "<= threshold", "exactly"),
        (" if confidence < threshold", "", "never sees"),
    ],
    "fair_chances": [
        ("zip(rotated,", "zip(options,", "that place"),
        ("options[start:] + options[:start]", "options[:: (-1) ** start]", "Reversing"),
    ],
    "failing_turn": [
        ("0 if correct else in_a_row + 1", "wrong", "ends a run"),
        (">= 0.8", "> 0.8", "exactly"),
        ("wrong == 4 or ", "", "fourth"),
    ],
    "find_cheats": [
        (">= 2", ">= 1", "one stage"),
        ("-len(cheat[1])", "len(cheat[1])", "most stages"),
        ("-len(cheat[1])", "(-len(cheat[1]), cheat[0])", "tie"),
    ],
    "words_changed": [
        ("+ (old_word != new_word)", "+ 2 * (old_word != new_word)", "Replacing"),
        ("text.lower()", "text", "capitals"),
        ("above[-1]", "max(len(set(old) - set(new)), len(set(new) - set(old)))", "order"),
    ],
    "exploring_chances": [
        (" / sum(best)", "", "tie"),
        ("explore / len(scores) +", "(not is_best) * explore / (len(scores) - 1) +", "its part"),
    ],
    "returns": [
        ("backwards[::-1]", "backwards", "order of the turns"),
        ("reward + discount * later", "discount * (reward + later)", "own reward"),
    ],
    "learn_values": [
        (" - old)", ")", "difference"),
        ("max(", "sum(", "not the sum"),
        ("reward + discount * later", "reward", "discounted"),
    ],
    "who_approves": [("<= limit", "< limit", "Exactly"), ("sum(waived)", "max(waived, default=0)", "Add all")],
    "rehearse_renewal": [
        ("dict(loan)", "loan", "change no record"),
        ("dict(loan)", '{**loan, "reserved": False}', "reserved"),
    ],
    "lost_card_route": [
        ("leans_yes", "is_yes", "not is_yes"),
        ('== "blocked"', "is None", "before you write"),
        ("except Refused", "except KeyError", "Catch Refused"),
    ],
    "tidy_label": [("not isinstance(label, str)", "label is None", "NaN"), ("]+", "]", "run of")],
    "leaks": [("tuple(", "frozenset(", "same order"), ('"0"', '""', "Do not drop"), (r"\w+", "[a-z0-9]+", "accents")],
    "labelling_batch": [
        ("taken[guess] += 1", "pass", "each guess"),
        ("(taken[guess], confidence,", "(taken[guess], guess,", "confidence"),
    ],
    "break_even": [("1 - handoff / wrong", "handoff / wrong", "1 - accuracy"), ("wrong > handoff", "wrong", "below 0")],
    "tune": [
        ("while best != before", "for _ in range(1)", "round again"),
        ("< cost(best)", "< cost(start)", "Try every value"),
    ],
    "tokens_billed": [
        ("read += written + results", "read += written", "results too"),
        ("read += written + results", "read = prompt + written + results", "all the earlier"),
        ("bill += read + written", "bill += read + written + results", "free"),
    ],
    "run_call": [
        (' or "customer" in given', "", "never name"),
        ("not isinstance(given, dict) or ", "", "need not be a dict"),
        ("except Exception", "except TypeError", "Whatever a tool raises"),
    ],
    "until_finished": [
        ("range(max_steps)", "range(max_steps + 1)", "at most"),
        (" and not failed", "", "does not count"),
        ("failed = failed or ", "failed = ", "Any earlier failure"),
        ("not failed", '"error" not in results', "next step"),
    ],
}
