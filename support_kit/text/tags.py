"""A message as tags, by two word lists: "die Kerze für 18 Euro" holds ("goods", "candle") and ("price", "18")."""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from itertools import product

from text_to_num import alpha2digit

from support_kit.text.words import WORDS, lines_of

Tag = tuple[str, str]  # a kind and a value

LONGEST = 6  # words in a listed phrase


def values(tags: list[Tag], kind: str) -> list[str]:
    return [value for its_kind, value in tags if its_kind == kind]


def plain(text: str) -> str:
    """Spaced words without case, accents or a plural's s; numbers as 1299 and 16.5; each stop as a full stop."""
    text = re.sub(r"[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", text.casefold()))
    text = re.sub(r"(?<=\d)[.,](?=\d{3}\b)|(?<=[a-z]{2}[a-rt-z])s\b|(?<!\d)0(?=\d)", "", text)
    words = re.findall(r"\d{1,9}(?:[.,/-]\d+)*|[a-z]+|[$€£.,;:!?\n]", text.replace("&", " and "))
    return " ".join(re.sub(r"[,;:!?\n/-]", ".", word) for word in words)


def tags_in(text: str, known: str = "") -> list[Tag]:
    """The tags of the longest listed phrases, in order. A typo may also be of one of the `known` words."""
    for language in ("en", "es", "de"):
        text = alpha2digit(text, language)
    words = ["<", *(part for word in plain(text).strip(". ").split() for part in _respelled(word, known)), ">"]
    shapes = [re.sub(r"^\d\d?$", "N", re.sub(r"^\d{3,}$", "NNN", re.sub(r"^\d+\..+", "N.N", word))) for word in words]
    tags: list[Tag] = [("break", "")]
    at = 0
    while at < len(words):
        size = next((size for size in range(LONGEST, 0, -1) if " ".join(shapes[at : at + size]) in _meanings()), 1)
        phrase = " ".join(shapes[at : at + size])
        found = _meanings().get(phrase, [("word", phrase)] if phrase.islower() else [])
        if phrase in _ordinary() and values(found, "word"):  # "my watch" is goods, and "er hat" is not
            is_noun = tags[-1][0] in ("word", "noun") or tags[-1][1] in ("article", "not") or len(words) == 3
            is_noun = is_noun or f"{phrase} {words[at + 1]}" in plain(known)
            found = [*(tag for tag in found if tag[0] == "goods"), ("noun", phrase)] if is_noun else [("idle", "")]
        number = next((word for word in words[at : at + size] if word[0].isdigit()), "")
        tags += [(kind, value.replace("N.N", number).replace("N", number.split(".")[0])) for kind, value in found]
        at += size
    return tags


@lru_cache(maxsize=4096)
def _respelled(word: str, known: str) -> list[str]:
    """An unknown word as the goods that it nearly spells, or as the two halves of a German compound."""
    if not 3 < len(word) < 40 or word in _ordinary() or word in _listed() or not word.isalpha():
        return [word]
    for noun in (*plain(known).split(), *_nouns()):  # the customer's own goods first
        if noun[0] == word[0] and (noun == word or (len(noun) > 3 and _slips(noun) & _slips(word))):
            return [noun]
    for cut, ending in product(range(3, len(word) - 3), ("", "e", "n", "en")):
        if (last := word[cut:].removesuffix(ending)) in _german():
            return [*_respelled(word[:cut], known), last]
    return [word]


def _slips(word: str) -> set[str]:
    """Two words share one of these if a letter was added, dropped, changed or moved."""
    return {word[:at] + word[at + 1 :] for at in range(len(word) + 1)}


def _rows(name: str) -> list[list[str]]:
    return [line.split("|") for line in lines_of(WORDS["orders"][name])]


def _phrases(*columns: str) -> list[str]:
    """ "last/latest one, newest" is three phrases. N, < and > stand for a number, the start and the end."""
    spelled = cache(lambda word: word if word in ("N", "NNN", "N.N", "<", ">") else plain(word))
    listed = (phrase.split() for phrase in ",".join(columns).split(",") if phrase.strip())
    return [" ".join(map(spelled, words)) for phrase in listed for words in product(*(w.split("/") for w in phrase))]


@cache
def _meanings() -> dict[str, list[Tag]]:
    names: dict[str, list[str]] = defaultdict(list)
    for row in _rows("goods"):
        for phrase in _phrases(*row):
            for spelling in {phrase, phrase.replace(" ", "")}:  # "waterbottle"
                names[spelling] += _phrases(row[0])
    meanings = {said: [("goods", ",".join(names[said])), *(("word", w) for w in said.split())] for said in names}
    for meaning, *columns in _rows("pointers"):
        tags = [(kind, value) for kind, _, value in (tag.partition(":") for tag in meaning.split())]
        meanings |= dict.fromkeys(_phrases(*columns), tags)
    return meanings


@cache
def _listed() -> set[str]:
    return {word for phrase in _meanings() for word in phrase.split()}


@cache
def _nouns() -> list[str]:
    return [word for word, tags in _meanings().items() if values(tags, "word") and len(word) > 4 and " " not in word]


@cache
def _german() -> set[str]:
    return {noun for row in _rows("goods") for noun in _phrases(row[2]) if len(noun) > 3} - _ordinary()


@cache
def _ordinary() -> set[str]:
    return {word for (line,) in _rows("ordinary") for word in plain(line).split()}
