"""Saved mail as rows: one .eml file, a folder of them, or an mbox."""

import mailbox
import re
from contextlib import closing
from email import message_from_bytes, policy
from pathlib import Path
from typing import Any

from support_kit.base import BadInput
from support_kit.files.rich_text import plain_text
from support_kit.files.storage import PathLike, decode, read_bytes

MBOX_START = re.compile(rb"From \S[^\n]{0,200}\d\d:\d\d[^\n]{0,40}\n[\w-]+:")


def read_mails(path: PathLike) -> list[dict[str, Any]]:
    """Mails that answer one another share a thread, in which the mail that began it stands first."""
    from scipy.cluster.hierarchy import DisjointSet

    mails = []
    for number, (name, data) in enumerate(_saved(Path(path)), start=1):
        try:
            mails.append({"id": name[:-4], **_cells(data, name or path)})
        except Exception as error:  # a damaged header or body fails in the email package in many ways
            raise BadInput(f"{path}: {name or f'mail {number}'} is not a readable mail ({str(error)[:80]}).") from None
    mails.sort(key=lambda mail: len(mail["links"]))
    linked = DisjointSet(link for mail in mails for link in mail["links"])
    for mail in mails:
        for link in mail["links"]:
            linked.merge(mail["links"][0], link)
    names: dict[str, str] = {}
    for mail in mails:
        mail["thread"] = names.setdefault(linked[mail["links"][0]], mail["links"][0]) if mail["links"] else None
    return mails


def _saved(path: Path) -> list[tuple[str, bytes]]:
    """Each mail with its file's name, if it has a file of its own."""
    if path.is_dir():
        files = [file for file in sorted(path.rglob("[!.]*")) if file.suffix.lower() == ".eml"]
        if not files:
            raise BadInput(f"{path}: this folder holds no .eml file. Name a file of tickets, or a folder of mails.")
        return [(file.relative_to(path).as_posix(), read_bytes(file)) for file in files]
    if not MBOX_START.match(data := read_bytes(path)):
        return [(path.name, data)]
    with closing(mailbox.mbox(path, create=False)) as box:
        return [("", re.sub(rb"(?m)^>(?=>*From )", b"", box.get_bytes(key))) for key in box.iterkeys()]


def _cells(data: bytes, where: object) -> dict[str, Any]:
    mail = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default)
    if mail["from"] is None:
        raise ValueError("it has no From line")
    sender = ", ".join(one.addr_spec for one in mail["from"].addresses)
    notes = [f"Attached, and not read: {part.get_filename()}" for part in mail.walk() if part.get_filename()]
    if forged := _failed_authentication(mail):
        notes.append(f"The mail says that it is from {sender}, but its authentication failed.")
    links = " ".join(str(mail.get(name, "")) for name in ("references", "in-reply-to", "message-id"))
    return {
        "from": "" if forged else sender,
        "reply-to": "" if forged else str(mail.get("reply-to", "")),
        "subject": str(mail.get("subject", "")),
        "body": _text(mail, where),
        "sender type": "automatic" if _is_automatic(mail, sender) else None,
        "context": "\n".join(notes),
        "plain": mail.get_content_type() == "text/plain",
        "links": re.findall(r"<([^<>\s]+)>", links),
    }


def _text(part: Any, where: object) -> str:
    """What the reader of a mail saw: the text around its pictures, and of two versions the plain one."""
    if part.is_attachment() or part.get_content_maintype() == "message":
        return ""
    if part.is_multipart():
        texts = [text for each in part.iter_parts() if (text := _text(each, where))]
        if part.get_content_subtype() != "alternative" or not texts:
            return "\n\n".join(texts)
        # The plain version may only say "use a program that shows HTML", and it cannot show struck-out words.
        plain, rich = (set(re.findall(r"\w+", text.lower())) for text in (texts[0], texts[-1]))
        return texts[0] if len(plain & rich) > len(rich) / 2 and "~~" not in texts[-1] else texts[-1]
    if part.get_content_type() not in ("text/plain", "text/html") or not (body := part.get_payload(decode=True)):
        return ""
    return plain_text(part.get_content() if part.get_content_charset() else decode(body, where)).strip()


def _failed_authentication(mail: Any) -> bool:
    """Forwarding breaks SPF or DKIM of honest mail too. DMARC weighs both, so its pass is the last word."""
    results = [*mail.get_all("authentication-results", []), *(f"spf={one}" for one in mail.get_all("received-spf", []))]
    found = set(re.findall(r"\b(dmarc|spf|dkim|compauth)\s*=\s*(?:soft|hard)?(pass|fail)", " ".join(results).lower()))
    first_says_pass = bool(results) and "dmarc=pass" in results[0].lower()  # those below may be the sender's own
    return not first_says_pass and any(result == "fail" for _, result in found)


def _is_automatic(mail: Any, sender: str) -> bool:
    """A contact form's mail is generated too, but it has a person to reply to."""
    marks = f"{mail.get('auto-submitted', '')} {mail.get('precedence', '')}".lower()
    if re.search("auto.repl", marks) or mail["x-autoreply"] or mail["x-autorespond"]:
        return True
    return mail.get_content_subtype() == "report" or ("auto-" in marks and sender in mail.get("reply-to", sender))
