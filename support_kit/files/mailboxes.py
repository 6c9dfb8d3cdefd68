"""Saved mail as a table: one .eml file, a folder of them, or an mbox."""

import mailbox
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from email import message_from_bytes, policy
from pathlib import Path
from typing import Any

from support_kit.base import BadInput
from support_kit.files.rows import Row, Table, numbered
from support_kit.files.storage import decode, read_bytes

MBOX_START = re.compile(rb"From \S[^\n]*\d\d:\d\d[^\n]*\n[\w-]+:")
_COLUMNS = ("id", "from", "reply-to", "subject", "body", "date", "sender type", "thread")


def read_folder(folder: Path) -> Table:
    files = [path for path in sorted(folder.rglob("[!.]*")) if path.suffix.lower() == ".eml"]
    if not files:
        raise BadInput(f"{folder}: this folder holds no .eml file. Name a file of tickets, or a folder of mails.")
    return read_mails(((path.relative_to(folder).as_posix(), read_bytes(path)) for path in files), str(folder))


def read_mbox(path: Path) -> Table:
    with closing(mailbox.mbox(path, create=False)) as box:
        mails = (re.sub(rb"(?m)^>(?=>*From )", b"", box.get_bytes(key)) for key in box.iterkeys())
        return read_mails((("", mail) for mail in mails), str(path))


def read_mails(mails: Iterable[tuple[str, bytes]], where: str) -> Table:
    """Mails that answer one another share a thread. Each comes with its file's name, if it has a file."""
    rows, begun_by = [], dict[str, str]()
    for number, (name, data) in numbered(mails, where):
        try:
            rows.append(Row(number, {"id": name[:-4], **_cells(data, name or where)}))
        except Exception as error:  # a damaged header or body fails in the email package in many ways
            rows.append(Row(number, {"chain": []}, f"{name or 'it'} is not a readable mail ({str(error)[:80]})."))
    for chain in sorted((row.cells["chain"] for row in rows), key=len):
        first = next((begun_by[one] for one in chain if one in begun_by), chain[0] if chain else "")
        begun_by |= dict.fromkeys(chain, first)
    threads = [begun_by[row.cells["chain"][0]] if row.cells["chain"] else None for row in rows]
    sizes = Counter(threads)
    marked = [{"thread": thread if sizes[thread] > 1 else None} for thread in threads]
    return Table(where, _COLUMNS, [r._replace(cells={**r.cells, **m}) for r, m in zip(rows, marked, strict=True)])


def _cells(data: bytes, where: str) -> dict[str, Any]:
    mail = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default)
    if mail["from"] is None:
        raise ValueError("it has no From line")
    text = ""
    for part in filter(None, (mail.get_body([kind]) for kind in ("plain", "html"))):
        if not text.strip() and isinstance(body := part.get_payload(decode=True), bytes) and body:
            text = part.get_content() if part.get_content_charset() else decode(body, where)
    automatic = "auto-replied" in mail.get("auto-submitted", "").lower() or mail.get_content_subtype() == "report"
    links = " ".join(str(mail.get(name, "")) for name in ("references", "in-reply-to", "message-id"))
    return {
        "from": ", ".join(one.addr_spec for one in mail["from"].addresses),
        "replyto": str(mail.get("reply-to", "")),
        "subject": str(mail.get("subject", "")),
        "body": text,
        "date": mail["date"] and mail["date"].datetime,
        "sendertype": "automatic" if automatic else None,
        "chain": re.findall(r"<([^<>\s]+)>", links),
    }
