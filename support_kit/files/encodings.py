"""Bytes to text, whichever encoding the program that saved them chose."""

import codecs
import re

from support_kit.base import BadInput, log

# UTF-32 comes first because its little-endian mark begins with that of UTF-16.
_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}
_SAMPLE_BYTES = 200_000
_WESTERN_ENCODINGS = ("cp1252", "mac_roman", "cp850")  # what Excel writes on Windows, on a Mac and as "MS-DOS"
_CODE_PAGES = [f"cp{page}" for page in (*range(1250, 1258), 874, 932, 949, 950)] + ["gb18030"]  # Windows elsewhere
_WESTERN_LETTERS = "àáâãäåæçèéêëìíîïñòóôõöøùúûüœß"
_WESTERN = set(_WESTERN_LETTERS + _WESTERN_LETTERS.upper() + "¿¡€£¥¢§©®™°ºª²½×·•«»‘’‚“”„–—…´\xa0")
_FOREIGN_WORD = re.compile(r"[^\x00-\x7f]{4}")
_MISPLACED = re.compile(r"(?<=[a-z])(?:[À-Þ]|[£¥¢§©«‚„¿¡](?=[a-z]))")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_UTF8_LETTER = re.compile("[\xa0-\xff\u2010-\u20ac]")


def decode(data: bytes, where: object) -> str:
    if encoding := _wide_encoding(data):
        try:
            return data.decode(encoding, "surrogatepass").lstrip("\ufeff")
        except UnicodeDecodeError:
            raise BadInput(f"{where}: its {encoding.upper()} text is damaged or cut short. Export it again.") from None
    try:
        return data.decode("utf-8").lstrip("\ufeff")
    except UnicodeDecodeError:
        text = None if b"\0" in data else _mixed(data) or _legacy(data, where)
    if text is None:
        raise BadInput(f"{where}: not text in an encoding that can be recognised. Save it as UTF-8.")
    return text.lstrip("\ufeff")


def _wide_encoding(data: bytes) -> str | None:
    for encoding, marks in _MARKS.items():
        if data.startswith(marks):
            return encoding
    head = data[:200]
    if head.count(0) > len(head) / 4:  # without a mark, UTF-16 shows as a zero beside every ASCII letter
        return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    return None


def _mixed(data: bytes) -> str | None:
    """UTF-8 with some Windows-1252 pasted in."""
    text = data.decode("utf-8", errors="surrogateescape")
    if not data.startswith(codecs.BOM_UTF8) and len(_UTF8_LETTER.findall(text)) * 10 < len(_STRAY_BYTE.findall(text)):
        return None
    return text.translate({0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)})


def _legacy(data: bytes, where: object) -> str | None:
    sample = b"\n".join(re.findall(rb"[^\n]{0,20}[\x80-\xff][^\n]{0,80}", data[: _SAMPLE_BYTES * 10]))[:_SAMPLE_BYTES]
    # A detector has too little to go on in a short file, and reads a lone ü as Baltic or Chinese.
    encoding = min(_WESTERN_ENCODINGS, key=lambda name: _oddities(sample.decode(name, "replace")))
    if _oddities(sample.decode(encoding, "replace")) <= 1 + sum(byte > 127 for byte in sample) / 10:
        return data.decode(encoding, "replace")
    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=_CODE_PAGES).best()
    if best is None:
        return None
    log.warning("%s: read as %s, which is a guess. If its text looks wrong, save it as UTF-8.", where, best.encoding)
    return str(best)


def _oddities(text: str) -> int:
    unusual = sum(not letter.isascii() and letter not in _WESTERN for letter in text)
    return unusual + len(_MISPLACED.findall(text)) + 4 * len(_FOREIGN_WORD.findall(text))
