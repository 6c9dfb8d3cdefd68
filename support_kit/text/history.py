"""Where today's words end, and quoted or forwarded mail begins."""

import re

from quotequail import quote

from support_kit.text.words import in_mail

LONGEST_HEADER = 250

_WRAPPED = re.compile(r"^((?:On|Am|El) .{0,40}\d:\d\d.{0,80}[^.?!:\n])\n(?=.{0,80}:$)", re.MULTILINE)
# Some exports put a whole mail on one line.
_RUN_ON = r" (?=<from>: [^:\n]{1,120} <field>: .{1,120} <field>: |(on|am|el) .{0,40}\d:\d\d.{0,80}<wrote>.{0,80}: )"
_NAME = r"(?-i:[A-ZÀ-Ý][\w.'-]+ ?)"


def split_history(message: str) -> tuple[list[str], list[str]]:
    """Today's lines, and the history's. Where history is marked with ">", replies may stand between and below it."""
    lines = in_mail(_RUN_ON).sub("\n> ", _WRAPPED.sub(r"\1 ", message)).split("\n")
    # A contact form's mail may open with From, Subject and Date too. Its message follows under a label.
    form = in_mail(r"<from> ?:(.*\n){1,7}?(?=<form text> ?:)").match(message)
    start = form[0].count("\n") if form else 0
    new, old = lines[:start], []
    for row in range(start, len(lines)):
        line, *below = (each.strip()[:LONGEST_HEADER] for each in lines[row : row + 8])
        is_quoted = line.startswith(">")
        if not (is_quoted or _introduces(line, below)):
            new.append(lines[row])
        elif is_quoted or next(filter(None, below), "").startswith(">"):
            old.append(lines[row])
        else:
            while new and not new[-1].strip("-_=*— "):
                new.pop()
            return new, old + lines[row:]
    return new, old


def _introduces(line: str, below: list[str]) -> bool:
    """A divider, a block of headers, "On Monday, Jo wrote:" or, with no verb, "2026-11-16 9:12 Jo:"."""
    if in_mail("<divider>").search(line) or _opens_headers(line, below):
        return True
    if not line.endswith((":", "--")):
        return False
    dated, timed = re.search(r"\b20\d\d\b|\b\d\d?[./]\d\d?[./]\d\d\b", line), re.search(r"\d:\d\d\b", line)
    if in_mail("<wrote>").search(line):  # but not "On the form I wrote:"
        is_named = in_mail(rf"(?>{_NAME}){{1,4}}<wrote>:").fullmatch(line)
        return bool(dated or timed or is_named or "@" in line or next(filter(None, below), "").startswith(">"))
    if dated and ("@" in line or (timed and re.search(rf"\d( ?[AP]M| Uhr)?, {_NAME}", line))):
        return True
    # The library knows the wordings of many mail programs and languages. It gets one line, as it is slow on many.
    return len(quote(f".\n{line}\n.", quote_intro_line=True)) > 1


def _opens_headers(line: str, below: list[str]) -> bool:
    """Outlook's From, Sent, To and Subject, in any order. "From: Berlin, To: Bonn" has too few."""
    label = in_mail(r"[*\s]*(<from>|<field>) ?:")
    if not label.match(line):
        return False
    first, *others = (found[1].lower() for each in (line, *below) if (found := label.match(each)))
    is_sender = in_mail("<from>").fullmatch
    # A header has each field once, so a repeated "Date:" is the customer's own, above it.
    return len(set(others)) > 1 and bool(is_sender(first) or (first not in others and any(map(is_sender, others))))
