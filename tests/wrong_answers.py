"""Typical mistakes, as edits to each solution: (this, becomes this, words of the hint).

With no words, no hint fits the mistake, so none may be given.
"""

WRONG = {
    "money_held": [
        (" - p.paid_back", "", "Subtract"),
        ('== "captured"', '!= "failed"', "pending"),
        (' if p.status == "captured"', "", "Only captured"),
        ("p.amount - p.paid_back", "float(p.amount - p.paid_back)", "Decimals"),
    ],
    "where_is_it": [
        (", status=order.status", "", "status too"),
        ("if order is None", "if False", "gives None"),
        ("if number is None", "if False", "no number"),
        ('"order_not_found"', '"not_found"', ""),
    ],
    "plan_refunds": [
        ("reversed(list(enumerate(payments)))", "enumerate(payments)", "newest"),
        ("None if owed else plan", "plan", "cannot cover"),
        (" and amount > 0", "", "refunds of 0"),
        (" - payment.paid_back", "", "paid_back"),
    ],
    "precision_and_recall": [
        ("both / guessed if guessed else None", "both / guessed", "precision is None"),
        ("for _, label in pairs", "for guess, label in pairs if guess", "abstains"),
        ("guess == label == intent", "guess == label", ""),
    ],
    "sole_intent": [
        ("len(matches) == 1", "matches", "two intents"),
        ("words & set(its_words)", "any(word in text.lower() for word in its_words)", "whole words"),
        (r're.findall(r"\w+", text.lower())', "text.lower().split()", "punctuation"),
        ("text.lower()", "text", "capitals"),
    ],
    "find_keywords": [
        ("set(re", "list(re", "counts once"),
        (">= precision", "> precision", "Exactly"),
        ("seen[word] >= at_least", "right[word] >= at_least", "every intent"),
    ],
    "likeness": [
        ("len(either) if", "max(1, len(ours)) if", "together"),
        ("other.lower()", "other", "second text"),
        (" if either else 0", "", "before you divide"),
    ],
    "word_model": [
        ("math.prod(", "sum(", "Multiply"),
        (" if word in share", "", "Skip"),
        ("in words", "in set(words)", "repeated"),
        ("score / sum(scores.values())", "score", "Divide"),
    ],
    "nearest_intent": [
        (" / (math.hypot(*vector) * math.hypot(*example[0]))", "", "lengths"),
        ("/ len(voters)", "/ k", "fewer"),
        ("max(voters,", "max(sorted(voters),", "tie"),
    ],
    "coverage_and_accuracy": [
        (">= threshold", "> threshold", "equal"),
        ("sum(accepted) / len(accepted)", "sum(accepted) / len(rows)", "accepted rows only"),
        ("threshold is not None", "threshold", "is None"),
    ],
    "cheapest_threshold": [
        ("[None, *sorted", "[*sorted", "candidate"),
        ("reverse=True", "reverse=False", "strictest"),
        ("threshold is not None", "threshold", "is None"),
        (">= threshold", "> threshold", ""),
    ],
    "best_cascade": [
        ("range(len(providers) + 1)", "[len(providers)]", ""),
        ("fee + coverage *", "coverage * fee + coverage *", "accepted or not"),
        ("coverage * (1 - accuracy)", "(1 - accuracy)", "Only accepted"),
    ],
    "rows_needed": [("binom.cdf", "binom.pmf", "cdf"), ("> risk", "> 0.05", "risk"), ("1 - target", "target", "")],
    "threshold_for_all": [
        ("max(", "min(", "never measured"),
        ("None if None in thresholds else ", "", "none works for all"),
        (", target))", ", 0.9))", "Pass `target`"),
    ],
    "calibration_gap": [
        ("abs(sum(group))", "sum(group)", "abs"),
        ("len(group) / len(rows)", "1 / len(groups)", "share of the rows"),
        ("bins - 1", "bins", "last bin"),
    ],
    "all_clear": [
        (" and not any(result is True for result in results.values())", "", "not required"),
        ("results.get(name)", "results.get(name, False)", "missing"),
        ("result is True", "result is not False", "may be broken"),
    ],
    "card_guard": [
        ("[ -]?", " ?", "hyphens"),
        (" and checksum_ok(digits)", "", "fails `checksum_ok`"),
        ("13 <= len(digits) <= 19", "len(digits) == 16", "13 to 19"),
        ("13 <= len(digits) <= 19", "True", "short number"),
        ("case.message)", "case.message)[:1]", "every number"),
    ],
    "within_budget": [
        ("< hours", "<= hours", "stops counting"),
        ("> budget", ">= budget", "exactly"),
        ("hour - when < hours", "hour // hours == when // hours", "slides"),
    ],
    "plain_yes": [
        ("bool(agreeing) and ", "", "agree to nothing"),
        (' and "?" not in text', "", "makes it a question"),
        ('agreeing <= {"yes", "yep", "sure"}', 'bool(agreeing & {"yes", "yep", "sure"})', "Every word"),
    ],
    "careful_gate": [
        ("amount is not None and ", "", "no amount"),
        ("asks_first or large", "large", "must still ask"),
        ("asks_first or large", "True", "needs no yes"),
    ],
    "refund_safely": [
        ("{order}", "{order}/{_}", "Every try"),
        ("{customer}/", "", "both"),
        ("range(3)", "range(9)", "three tries"),
        ("except TimeoutError", "except Exception", "ValueError"),
    ],
    "picked": [("start=1", "start=0", "counts from 1"), (".strip()", "", "spaces"), ("n value", "n words", "value")],
    "best_move": [
        ("(1 - sum(chances))", "(1 - chances[0])", "Add up"),
        ("sum(chances)) * handoff", "sum(chances)) * wrong", "not a mistake"),
        (" + (1 - sum(chances)) * handoff", "", "not on the menu"),
    ],
    "shortest_menu": [
        ("(2, 3)", "(1, 2, 3)", "at least two"),
        (">= enough", "> enough", "exactly"),
        ("sorted(ranked, key=lambda pair: pair[1], reverse=True)", "ranked", "Sort"),
    ],
    "read_intent": [
        (' if found.get("intent") in intents else None', "", "invent"),
        ("except ValueError", "except KeyError", "broken JSON"),
        ('text[text.find("{") : text.rfind("}") + 1]', "text", "braces"),
    ],
    "second_opinion": [
        ("[:2]", "", "two likeliest"),
        ("return intent if", "return ask_llm() if", "once"),
        (">= threshold", "> threshold", "equal"),
        ("else None", "else likeliest[0]", ""),
    ],
    "fair_chances": [
        ("zip(rotated,", "zip(options,", "that place"),
        ("options[start:] + options[:start]", "options[:: (-1) ** start]", "Reversing"),
    ],
    "recall_at": [(" if answer is not None", "", "Leave out"), ("[:k]", "[: k + 1]", "no further")],
    "article_to_send": [(" + lead", "", "Add the lead"), (">= threshold", "> threshold", "exactly")],
    "unbacked_durations": [
        ("hours not in known", "words not in article", "pieces of text"),
        (r"s?\b", "s?", "whole word"),
        ("[ -]", " ", "hyphen"),
    ],
    "tokens_billed": [
        ("read += written + results", "read += written", "results too"),
        ("read += written + results", "read = prompt + written + results", "all the earlier"),
        ("bill += read + written", "bill += read + written + results", "free"),
    ],
    "cheap_first": [
        ("intent.accepted and ", "", "Look at `accepted`"),
        (' and intent.value != "other"', "", "only hands off"),
        ("return by_loop", "by_loop", "what `by_loop` returns"),
    ],
    "run_call": [
        (' or "customer" in given', "", ""),
        ("not isinstance(given, dict)", "not given", "empty dict"),
        ("except Exception", "except TypeError", "Whatever a tool raises"),
    ],
    "fix_first": [("explained <", "explained <=", "exactly"), (".most_common()", ".items()", "most common")],
    "rules_to_drop": [
        ("after - before", "after - 1", "Subtract"),
        ("< 0", "<= 0", "as many as it breaks"),
        ("sorted(", "list(", "Sort"),
    ],
    "true_share": [("min(1, ", "min(9, ", "above 1"), (" <= false_passes", " < false_passes", "passes everything")],
    "failing_turn": [
        ("0 if correct else in_a_row + 1", "wrong", "ends a run"),
        (">= 0.8", "> 0.8", "exactly"),
        ("wrong == 4 or ", "", "fourth"),
    ],
    "pick_reply": [
        (" and draft not in history", "", "history"),
        ("STAGES[STAGES.index(stage) + 1 :]", "set(STAGES) - {stage}", "earlier stage"),
        ("return drafts[0]", "return drafts[-1]", "no draft fits"),
        (" + 1 :]", " :]", ""),
    ],
    "find_cheats": [
        (">= 2", ">= 1", "one stage"),
        ("-len(cheat[1])", "len(cheat[1])", "most stages"),
        ("-len(cheat[1])", "(-len(cheat[1]), cheat[0])", "tie"),
    ],
    "returns": [
        ("backwards[::-1]", "backwards", "order of the turns"),
        ("reward + discount * later", "discount * (reward + later)", "own reward"),
    ],
    "new_value": [
        (" - old)", ")", "difference"),
        ("max(", "sum(", "not the sum"),
        ("reward + discount * later", "reward + later", "Discount the later"),
    ],
    "exploring_chances": [
        (" / sum(best)", "", "tie"),
        ("explore / len(scores) +", "(not is_best) * explore / (len(scores) - 1) +", "its part"),
    ],
    "who_approves": [("<= limit", "< limit", "Exactly"), ("sum(waived)", "max(waived, default=0)", "Add all")],
    "lost_card_route": [
        ('== "in the post"', "is None", "before you write"),
        ("except Refused", "except KeyError", "Catch `Refused`"),
        (", str(refusal))", ")", ""),
    ],
    "rehearse_renewal": [
        ("dict(loan)", "loan", "has changed"),
        ("dict(loan)", '{**loan, "reserved": False}', "reserved"),
    ],
    "break_even": [("1 - handoff / wrong", "handoff / wrong", "mistakes"), ("wrong > handoff", "wrong", "below 0")],
}
