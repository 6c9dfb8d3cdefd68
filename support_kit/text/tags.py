"""A message as tags: "die Kerze für 18 Euro" holds ("goods", "candle") and ("price", "18").

The section [orders] of scenarios/words.toml lists the phrases, and says what each tag means.
"""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from itertools import product

from text_to_num import alpha2digit

from support_kit.text.words import WORDS, lines_of

Tag = tuple[str, str]  # a kind and a value

LONGEST = 6  # words in a listed phrase
SHAPES = {r"\d\d?": "N", r"\d+": "NNN", r"\d+\..+": "N.N"}  # how the lists write a number


def values(tags: list[Tag], kind: str) -> list[str]:
    return [value for its_kind, value in tags if its_kind == kind]


def tags_in(text: str, known: str = "") -> list[Tag]:
    """The tags of the longest listed phrases, in order. `known` holds the names of the customer's own goods."""
    meanings, words = vocabulary().meanings, ["<", *_words(text, known), ">"]
    shapes = [_shape(word) for word in words]
    tags: list[Tag] = [("break", "")]
    at = 0
    while at < len(words):
        size = next((size for size in range(LONGEST, 0, -1) if " ".join(shapes[at : at + size]) in meanings), 1)
        phrase = " ".join(shapes[at : at + size])
        found = meanings.get(phrase, [("word", phrase)] if phrase.islower() else [])
        if phrase in vocabulary().ordinary and values(found, "word"):  # "my watch" is goods, and "watch out" is not
            kind, value = tags[-1]
            is_noun = kind in ("word", "noun") or value in ("article", "not") or words == ["<", phrase, ">"]
            is_noun = is_noun or f"{phrase} {words[at + 1]}" in plain(known)
            found = [*(tag for tag in found if tag[0] == "goods"), ("noun", phrase)] if is_noun else [("idle", "")]
        number = next((word for word in words[at : at + size] if word[0].isdigit()), "")
        tags += [(kind, value.replace("N.N", number).replace("N", number.split(".")[0])) for kind, value in found]
        at += size
    return tags


def plain(text: str) -> str:
    """Spaced words without case, accents or a plural's s; numbers as 1299 and 16.5; each stop as a full stop."""
    text = re.sub(r"[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", text.casefold()))
    text = re.sub(r"(?<=\d)[.,](?=\d{3}\b)|(?<=[a-z]{2}[a-rt-z])s\b|(?<!\d)0(?=\d)", "", text)
    words = re.findall(r"\d{1,9}(?:[.,/-]\d+)*|[a-z]+|[$€£.,;:!?\n]", text.replace("&", " and "))
    return " ".join(re.sub(r"[,;:!?\n/-]", ".", word) for word in words)


def _words(text: str, known: str) -> list[str]:
    for language in ("en", "es", "de"):
        text = alpha2digit(text, language)
    return [part for word in plain(text).strip(". ").split() for part in _respelled(word, known)]


def _shape(word: str) -> str:
    return next((shape for pattern, shape in SHAPES.items() if re.fullmatch(pattern, word)), word)


@lru_cache(maxsize=4096)
def _respelled(word: str, known: str) -> list[str]:
    """An unknown word as the goods that it nearly spells, or as the two halves of a German compound."""
    if not 3 < len(word) < 40 or word in vocabulary().words or not word.isalpha():
        return [word]
    for noun in (*plain(known).split(), *vocabulary().nouns):  # the customer's own goods first
        if len(noun) > 3 and noun[0] == word[0] and _slips(noun) & _slips(word):
            return [noun]
    for cut, ending in product(range(3, len(word) - 3), ("", "e", "n", "en")):
        if (last := word[cut:].removesuffix(ending)) in vocabulary().german:
            return [*_respelled(word[:cut], known), last]
    return [word]


def _slips(word: str) -> set[str]:
    """Two words share one of these if a letter was added, dropped, changed or moved."""
    return {word[:at] + word[at + 1 :] for at in range(len(word) + 1)}


class Vocabulary:
    """The three lists, ready for looking up. A row's columns are English, Spanish and German."""

    def __init__(self) -> None:
        goods, pointers = _rows("goods"), _rows("pointers")
        english: dict[str, list[str]] = defaultdict(list)
        for row in goods:
            for name in _phrases(*row):
                for spelling in {name, name.replace(" ", "")}:  # "waterbottle"
                    english[spelling] += _phrases(row[0])
        self.meanings: dict[str, list[Tag]] = {}
        for name, names in english.items():
            self.meanings[name] = [("goods", ",".join(names)), *(("word", word) for word in name.split())]
        for meaning, *columns in pointers:
            tags = [(kind, value) for kind, _, value in (tag.partition(":") for tag in meaning.split())]
            self.meanings |= dict.fromkeys(_phrases(*columns), tags)

        self.ordinary = {word for (line,) in _rows("ordinary") for word in plain(line).split()}
        self.words = self.ordinary | {word for phrase in self.meanings for word in phrase.split()}
        names = [name for name, tags in self.meanings.items() if values(tags, "word")]
        self.nouns = [name for name in names if len(name) > 4 and " " not in name]  # a typo may be of one of these
        self.german = {noun for row in goods for noun in _phrases(row[2]) if len(noun) > 3} - self.ordinary


vocabulary = cache(Vocabulary)


def _rows(name: str) -> list[list[str]]:
    return [line.split("|") for line in lines_of(WORDS["orders"][name])]


def _phrases(*columns: str) -> list[str]:
    """ "last/latest one, newest" is three phrases. N, < and > stand for a number, the start and the end."""
    spelled = cache(lambda word: word if word in (*SHAPES.values(), "<", ">") else plain(word))
    listed = (phrase.split() for phrase in ",".join(columns).split(",") if phrase.strip())
    return [" ".join(map(spelled, words)) for phrase in listed for words in product(*(w.split("/") for w in phrase))]
