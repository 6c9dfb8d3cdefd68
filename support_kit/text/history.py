"""Where today's words end, and quoted or forwarded mail begins."""

import re

from quotequail import quote

from support_kit.text.markup import FORM_TEXT

LONGEST_HEADER = 250

_FROM = r"(?:from|von|de|van|da)"
_FIELD = r"(?:sent|date|to|cc|subject|gesendet|datum|an|betreff|enviado(?: el)?|fecha|para|asunto|envoyé|à|objet)"
_LABEL = re.compile(rf"[*\s]*({_FROM}|{_FIELD}|reply-to|importance|verzonden|aan|inviato) ?:", re.IGNORECASE)
_ABOVE_THIS_LINE = re.compile(
    r"(reply|respond|write|type)\b.{0,40}(above|below) this line|(encima|arriba|debajo|sobre) (de )?esta l[ií]nea"
    r"|(über|oberhalb|unterhalb) dieser (zeile|linie)",
    re.IGNORECASE,
)
_TITLE = re.compile(  # "---- Original message ----"
    r"[-_=*—]{2,}.{0,30}\b(original|forward|previous|repl[yi]|ursprüngl|weitergel|reenviad|anterior).{0,40}[-_=*—]{2}$",
    re.IGNORECASE,
)
_WROTE = re.compile(r"\b(wrote|writes|replied|commented|quoting|(ge)?schrieb(en)?|zitat von|escribi[oó])\b", re.I)
_NAME_WROTE = re.compile(r"([A-ZÀ-Ý][\w.'-]+ ){1,4}(wrote|schrieb|escribió):")
_TIME_AND_NAME = re.compile(r"(On|Am|El) .{0,40}\d:\d\d( ?[AP]M| Uhr)?,( [A-ZÀ-Ý][\w.'-]+){1,4}:")
_TIME = re.compile(r"\b\d\d?:\d\d\b")
_DATE = re.compile(r"\b20\d\d\b|\b\d\d?[./]\d\d?[./]\d\d\b")
_RULE = re.compile(r"[-_=*—\s]*")
# Some exports put a whole mail on one line.
_RUN_ON = re.compile(
    rf"(?<=\S) +(?=(?:From|Von|De): [^:\n]{{1,120}} (?i:{_FIELD}): |-{{4,9}} ?\w|##-"
    r"|(?:On|Am|El) [\w ,.]{0,20}\d[^\n]{0,120}(?:wrote|escribió|schrieb [^:\n]{1,80}):)"
)
_ONE_LINE = re.compile(
    rf"{_FROM}: [^:]{{1,120}} {_FIELD}: .{{1,120}} {_FIELD}: "
    r"|(on|am|el) .{0,20}\d.{0,120}(wrote|escribió|schrieb .{1,80}): ",
    re.IGNORECASE,
)


def split_history(message: str) -> tuple[list[str], list[str]]:
    """Today's lines, and the history's. Where history is marked with ">", replies may stand between and below it."""
    lines = [piece for line in message.split("\n") for piece in (_RUN_ON.split(line) if _runs_on(line) else [line])]
    old: list[str] = []
    # A contact form's mail may open with From, Subject and Date too. Its message follows under a label.
    row = next((row for row, line in enumerate(lines[:8]) if FORM_TEXT.match(line) and _LABEL.match(lines[0])), 0)
    new: list[str] = lines[:row]
    while row < len(lines):
        coming = [line.strip()[:LONGEST_HEADER] for line in lines[row : row + 8]]
        size = 1 if _is_marked(coming[0]) else _introduction(coming)
        if size and not _is_marked(coming[0]) and not _is_marked(next(filter(None, coming[size:]), "")):
            while new and (_RULE.fullmatch(new[-1]) or _TITLE.match(new[-1])):
                new.pop()
            return new, old + lines[row:]
        (old if size else new).extend(lines[row : row + (size or 1)])
        row += size or 1
    return new, old


def _runs_on(line: str) -> bool:
    return not _is_marked(line.lstrip()) and ":" in line


def _is_marked(line: str) -> bool:
    return line.startswith(">")


def _introduction(lines: list[str]) -> int:
    """How many of these lines introduce an earlier mail: none, one, or two if a mail program has wrapped them."""
    first = lines[0]
    if not first:
        return 0
    if _ABOVE_THIS_LINE.search(first) or _TITLE.match(first) or _ONE_LINE.match(first) or _is_header_block(lines):
        return 1
    if _names_a_writer(first, lines[1:]):
        return 1
    wrapped = len(lines) > 1 and re.match(r"(On|Am|El|Le|Op|Il|Em) .{0,20}\d", first) and not _is_marked(lines[1])
    return (
        2 if wrapped and not first.endswith((".", "?", "!")) and _names_a_writer(" ".join(lines[:2]), lines[2:]) else 0
    )


def _is_header_block(lines: list[str]) -> bool:
    """Outlook's From, Sent, To and Subject, in any order. "From: Berlin, To: Bonn" and a contact form have fewer."""
    if not (first := _LABEL.match(lines[0])):
        return False
    fields = {found[1].lower(): line for line in lines if (found := _LABEL.match(line))}
    if first[1].lower() not in ("from", "von", "de") and fields[first[1].lower()] != lines[0]:
        return False  # a header has each field once, so this is the customer's own "Date:" above it
    sender = next((line for label, line in fields.items() if re.fullmatch(_FROM, label)), None)
    return bool(sender and (len(fields) > 2 or any(map(_TIME.search, fields.values()))))


def _names_a_writer(line: str, below: list[str]) -> bool:
    """ "On Monday, Jo wrote:", or with no verb, "2026-11-16 9:12 Jo <jo@example.com>:"."""
    if not line.endswith((":", "--", ">")):
        return False
    dated, addressed = _DATE.search(line), "@" in line
    if (dated and addressed and (_TIME.search(line) or line.endswith(">:"))) or _NAME_WROTE.fullmatch(line):
        return True
    if dated and _TIME_AND_NAME.fullmatch(line):
        return True
    quoted = _is_marked(next(filter(None, below), ""))
    if _WROTE.search(line):  # but not "On the form I wrote:"
        return bool(quoted or addressed or dated or _TIME.search(line))
    # The library knows the wordings of many mail programs and languages. It gets one line, as it is slow on many.
    return len(quote(f".\n{line}\n.", quote_intro_line=True)) > 1
