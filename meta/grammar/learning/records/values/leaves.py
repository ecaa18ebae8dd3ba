"""Descriptions of some texts that do not cut them up: a list of them, a well-known form, or a run of characters.

Costs are in bits. A few examples never show everything, so a list or a length is believed only on ample evidence.
"""

import math
import re
import string
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from meta.grammar.learning.records import stamps
from meta.grammar.learning.records.field_types import IPV4, escaped
from meta.grammar.learning.records.values.nodes import Leaf, Node, literal, quantifier

NODE_BITS, CHARACTER_BITS = 8.0, 6.0
_SIGN_BITS, _UNSTRUCTURED_BITS, _NEW_WORD_BITS, _KNOWN_DIGIT_BITS = 30.0, 5.0, 8.0, 1.5
_SHORTEST_KEY, _FEWEST_TO_FIX, _FEWEST_OF_A_CODE = 11, 40, 8
_OF_WORDS = ("a-z", "A-Za-z", r"\w", "")
_FEWEST_OF_A_WORD, _FEWEST_OF_A_NUMBER, _USES_OF_AN_OPTION, _MOST_OPTIONS = 3, 5, 6, 40

_SIGNS = "-", "/", r"\."
_YEAR = "(?:19|20)[0-9]{2}"
_ZONE = f"(?:Z|[-+][01][0-9]:{stamps.MINUTE})"
_FORMS = [
    IPV4,
    *(f"{stamps.YEAR}{sign}{stamps.MONTH}{sign}{stamps.DAY}" for sign in _SIGNS),
    f"{_YEAR}{stamps.MONTH}{stamps.DAY}",
    f"{_YEAR}-{stamps.MONTH}",
    *(f"{stamps.DAY}{sign}{stamps.MONTH}{sign}{stamps.YEAR}" for sign in _SIGNS),
    *(f"{stamps.MONTH}{sign}{stamps.DAY}{sign}{stamps.YEAR}" for sign in _SIGNS),
    f"{stamps.HOUR}:{stamps.MINUTE}:{stamps.MINUTE}",
    f"{stamps.HOUR}:{stamps.MINUTE}",
    _ZONE,
    rf"(?:\.[0-9]+)?{_ZONE}",
    _YEAR,
    stamps.SHORT_MONTH,
    stamps.MONTH_NAME,
    stamps.SHORT_MONTH.upper(),
    stamps.WEEKDAY,
    stamps.WEEKDAY_NAME,
]
_KNOWN = [re.compile(form) for form in _FORMS]
_ALPHABETS = {
    "0-9": string.digits,
    "0-9a-f": string.digits + "abcdef",
    "0-9A-F": string.digits + "ABCDEF",
    "0-9A-Fa-f": string.hexdigits,
    "a-z": string.ascii_lowercase,
    "A-Z": string.ascii_uppercase,
    "0-9a-z": string.digits + string.ascii_lowercase,
    "0-9A-Z": string.digits + string.ascii_uppercase,
    "A-Za-z": string.ascii_letters,
    "0-9A-Za-z": string.digits + string.ascii_letters,
}
"""The smaller come first."""
_SETS = {name: frozenset(characters) for name, characters in _ALPHABETS.items()}


class Description(NamedTuple):
    bits: float
    node: Node


def choice_bits(counts: Iterable[int]) -> float:
    """Of choices that are made so often, with the estimator of Krichevsky and Trofimov."""
    counts = list(counts)
    half = len(counts) / 2
    ways = sum(math.lgamma(count + 0.5) - math.lgamma(0.5) for count in counts)
    return (math.lgamma(sum(counts) + half) - math.lgamma(half) - ways) / math.log(2)


class Leaves:
    """The leaves for the parts of one column."""

    def __init__(self, values: Sequence[str], secrets: str) -> None:
        self._secrets = set(secrets.splitlines())
        """No part of these is written into a pattern."""
        self._forms = _KNOWN + [_grouped(sign) for sign in ",. '" if _groups_digits(sign, values)]

    def best(self, texts: Sequence[str]) -> Description:
        """No text is empty."""
        if known := self._known(texts):
            return known
        run = _run(texts)
        listed = _listed(texts)
        if not listed or any(map(self._is_secret, set(texts))):
            return run
        return Description(min(run.bits, listed.bits), listed.node)

    def _is_secret(self, text: str) -> bool:
        return any(map(str.isalnum, text)) and any(secret in text or text in secret for secret in self._secrets)

    def _known(self, texts: Sequence[str]) -> Description | None:
        forms = [form for form in self._forms if form.fullmatch(texts[0]) and all(map(form.fullmatch, texts))]
        is_number = all(map(str.isdecimal, texts))
        if (
            not forms
            or set(texts) == {"Z"}
            or (is_number and (len(texts) < _FEWEST_OF_A_WORD or forms[0] not in _KNOWN))
        ):
            return None
        # Both orders of day and month stay possible until a day is past the twelfth.
        patterns = [form.pattern for form in forms[: 1 + (stamps.DAY in forms[0].pattern)]]
        bits = sum(2 + _KNOWN_DIGIT_BITS * sum(map(str.isdecimal, text)) for text in texts)
        return Description(NODE_BITS + bits, Leaf(f"(?:{'|'.join(patterns)})" if patterns[1:] else patterns[0]))


def _grouped(sign: str) -> re.Pattern[str]:
    return re.compile(f"[0-9]{{1,3}}(?:{escaped(sign)}[0-9]{{3}})*")


def _groups_digits(sign: str, values: Sequence[str]) -> bool:
    """Whether the sign, wherever it joins digits, parts thousands."""
    numbers = [n for value in values for n in re.findall(f"[0-9]+(?:{escaped(sign)}[0-9]+)+", value)]
    sizes = {number.count(sign) for number in numbers}
    is_fraction = sign == "." and sizes == {1} and not any("," in value for value in values)
    fewest = 10 if any(re.search("[0-9]-[0-9]", value) for value in values) else 2  # or they may be ranges
    return len(numbers) >= fewest and not is_fraction and all(map(_grouped(sign).fullmatch, numbers))


def _listed(texts: Sequence[str]) -> Description | None:
    counts = Counter(texts)
    joined = "".join(counts)
    if not any(map(str.isalnum, joined)):
        is_closed = len(joined) <= 3 * len(counts)
    elif len(counts) == 1:
        is_closed = len(texts) >= (_FEWEST_OF_A_NUMBER if any(map(str.isdecimal, joined)) else _FEWEST_OF_A_WORD)
    else:
        are_codes = all(text.isdecimal() and len(text) == 3 for text in counts)
        are_words = all(text.replace("_", "").isalpha() for text in counts)
        is_ample = len(texts) >= _USES_OF_AN_OPTION * len(counts) and min(counts.values()) > 1
        is_closed = (are_words or are_codes) and is_ample
    if not is_closed or len(counts) > _MOST_OPTIONS:
        return None
    node = literal(texts[0]) if len(counts) == 1 else Leaf(f"(?:{'|'.join(map(escaped, sorted(counts)))})")
    return Description(NODE_BITS + CHARACTER_BITS * len(joined) + choice_bits(counts.values()), node)


def _run(texts: Sequence[str]) -> Description:
    characters = set("".join(texts))
    signs = sorted(character for character in characters if not character.isalnum())
    others = characters.difference(signs)
    name, size = _alphabet(others, sum(map(len, texts)))
    # Keys in base 64 have two signs as digits.
    digits = [pair for pair in ("+/", "-_") if signs and set(signs) <= set(pair) and name == "0-9A-Za-z"]
    if is_key := bool(digits) and len(set(map(len, texts))) == 1 and len(texts[0]) >= _SHORTEST_KEY:
        signs = list(digits[0])
    spelt = "".join("\\" * (sign in "\\]^-[&~|") + sign for sign in signs)
    alphabet = f"[{name}{spelt}]"
    sizes = Counter(map(len, texts))
    bits = sum(map(len, texts)) * math.log2(size + len(signs)) + choice_bits(sizes.values()) + 2 * len(sizes)
    if not signs and not others & _SETS["0-9"]:  # a word that recurs need not be spelt again
        words = Counter(texts)
        spelling = bits * sum(map(len, words)) / sum(map(len, texts))
        bits = min(bits, spelling + choice_bits(words.values()) + _NEW_WORD_BITS * len(words))
    bits += NODE_BITS
    if signs and not is_key:
        bits += len(signs) * _SIGN_BITS + len(texts) * _UNSTRUCTURED_BITS
    kind = "" if signs and not is_key else name
    if len(sizes) == 2 and max(sizes) - min(sizes) > 1 and min(sizes.values()) > 2 and kind not in _OF_WORDS:
        options = "|".join(alphabet + quantifier(length, length) for length in sorted(sizes))
        return Description(bits, Leaf(f"(?:{options})"))
    least, most = _digits(texts, sizes) if kind == "0-9" else _lengths(texts, sizes, kind)
    by_chance = kind == "0-9" and least > 1 and len(texts) < _FEWEST_TO_FIX and all(text[0] != "0" for text in texts)
    shorter = (alphabet + quantifier(1, most)) * by_chance
    is_even = kind == "0-9" and len(sizes) == 1 and len(texts) >= _FEWEST_OF_A_CODE
    fixed = (alphabet + quantifier(*sizes, *sizes)) if is_even else ""
    return Description(bits, Leaf(alphabet + quantifier(least, most), alphabet, shorter, fixed))


def _alphabet(characters: set[str], count: int) -> tuple[str, int]:
    if not characters:
        return "", 1
    names = [name for name, members in _SETS.items() if characters <= members]
    if not (characters & _SETS["0-9"] and count >= 8):
        names = [name for name in names if "f" not in name.lower()]  # words happen to be hexadecimal
    return (names[0], len(_ALPHABETS[names[0]])) if names else (r"\w", 200)


def _digits(texts: Sequence[str], sizes: Counter[int]) -> tuple[int, int | None]:
    """Nine numbers in ten have as many digits as the largest, so only a leading zero shows that two are a must."""
    shortest, longest = min(sizes), max(sizes)
    is_padded = any(text[0] == "0" != text for text in texts)
    if shortest == longest and len(texts) >= {1: 14, 2: 10 if is_padded else _FEWEST_TO_FIX}.get(longest, 3):
        return longest, longest
    is_bounded = longest > 1 and (sizes[longest] >= max(5, len(texts) / 3) or (is_padded and shortest == longest))
    return shortest if shortest > 3 and sizes[shortest] >= 3 else 1, longest if is_bounded else None


def _lengths(texts: Sequence[str], sizes: Counter[int], kind: str) -> tuple[int, int | None]:
    shortest, longest = min(sizes), max(sizes)
    if shortest == longest == 1:
        return (1, 1) if len(texts) >= 5 else (1, None)
    if kind in _OF_WORDS:
        is_fixed = len(set(texts)) >= (8 if longest < 4 or longest > 11 else 15)
    else:
        is_fixed = len(set(texts)) >= 3 or len(texts) >= 8
    if shortest == longest and is_fixed:
        return longest, longest
    if kind == "A-Z" and longest - shortest == 1 and min(sizes.values()) >= 3:
        return shortest, longest
    return 1, None
