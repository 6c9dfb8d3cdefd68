"""Bytes to text, whichever encoding the program that saved them chose."""

import chardet

from support_kit.base import BadInput, log

# Given every encoding it knows, chardet takes some plain ASCII for HZ or EBCDIC, and a short German text for HP Roman.
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_WESTERN = ("cp1252", "iso8859-1", "mac-roman", "cp850")  # what Excel writes on Windows, on a Mac and as "MS-DOS"
_ELSEWHERE = (*(f"cp{page}" for page in (1250, 1251, *range(1253, 1258), 874, 932, 949, 950)), "gb18030")


def decode(data: bytes, where: object) -> str:
    encoding = chardet.detect(
        data,
        max_bytes=len(data) + 1,  # the only accent may be in the last row
        include_encodings=_UNICODE + _WESTERN + _ELSEWHERE,
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    try:
        text = data.decode(encoding) if encoding else ""
    except UnicodeDecodeError:
        raise BadInput(f"{where}: its text is damaged or cut short. Export it again.") from None
    if encoding is None or ("\0" in text and encoding.endswith(("-le", "-be"))):  # binary can pass for unmarked UTF-16
        raise BadInput(f"{where}: not text in an encoding that can be recognised. Save it as UTF-8 with a BOM.")
    if encoding not in _UNICODE and not data.isascii():
        log.warning("%s: read as %s, which is a guess. If its text looks wrong, save it as UTF-8.", where, encoding)
    return text.lstrip("\ufeff")
