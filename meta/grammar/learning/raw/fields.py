"""What may stand in one field of a record, judging by the values that it has in the examples."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from meta.core.code_tokenizer import WORD, shape
from meta.grammar.learning.lexical.patterns import (
    QUOTES,
    either,
    group_of,
    numbers_between,
    one_of,
    repeated,
    token_class,
)
from meta.grammar.learning.raw.vocabulary import pattern_of, well_known
from meta.grammar.model.symbols import Terminal, TokenClass

_STOCKS = {
    "MONTH": "January February March April May June July August September October November December",
    "WEEKDAY": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "BOOLEAN": "True False",
}
"""Words that come with all their fellows."""
_STOCK_NAMES = {
    either(case(word[:end]) for word in words.split()): name
    for name, words in _STOCKS.items()
    for end in ([None] if name == "BOOLEAN" else [3, None])
    for case in (str.title, str.lower, str.upper)
}
_YEAR = "[12][0-9]{3}"
_RUN = re.compile(r"[0-9]+|[^\W0-9]+|\W")
_FEWEST_TO_FIX = 8
"""So many values must agree before their length or their range is believed."""
_FEWEST_OF_A_KEYWORD = 3
_COINCIDENCE = 0.05
_JOINERS = set("./-+#~")
_MAX_EXAMPLES = 4


def family_of(token: str) -> str:
    """Empty for a sign."""
    if len(token) > 1 and token[0] in QUOTES:
        return token[0]
    if not WORD.search(token):
        return ""
    if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", token):
        return "number"
    if not WORD.fullmatch(token):
        return well_known([token]) or shape(token)
    return "amount" if token[0].isdecimal() else "word"


def look_of(token: str) -> str:
    """A finer family, which helps to tell fields apart."""
    family = family_of(token)
    return family + "A" * token[0].isupper() + "0" * bool(re.search(r"\D\d", token)) if family else ""


class Fields:
    """A field with too few values to show a pattern of its own takes that of all the rare values."""

    def __init__(self, records: Iterable[Sequence[str]]) -> None:
        pairs = [pair for record in records for pair in itertools.pairwise(("", *record))]
        counts = Counter(token for _, token in pairs)
        rare = sorted(token for token, count in counts.items() if count < _FEWEST_OF_A_KEYWORD and not _stock([token]))
        self._pools = {family: [t for t in rare if family_of(t) == family] for family in ("word", "number")}
        self._parts = {token for before, token in pairs if before in _JOINERS}.intersection(rare)
        """Rare parts of paths and names. A rare word of a message is more likely a keyword."""

    def terminals(self, values: Sequence[str]) -> list[Terminal]:
        """Literals, or a class for each family of the values."""
        if _is_hexadecimal(values):
            return [TokenClass("HEX", pattern_for(values), _examples(values))]
        families: dict[str, list[str]] = {}
        for value in values:
            families.setdefault(family_of(value), []).append(value)
        terminals: list[Terminal] = []
        for family, own in families.items():
            is_stray = len(own) == 1 < len(values) or self._parts.issuperset(own)
            if family in ("word", *QUOTES) and _is_listed(own) and not is_stray and not _stock(own):
                terminals += map(Terminal, sorted(set(own)))
            else:
                terminals.append(self._class(own, self._pools.get(family, [])))
        return terminals

    def _class(self, values: Sequence[str], pool: Sequence[str]) -> TokenClass:
        pattern, examples = pattern_for(values), _examples(values)
        if name := "YEAR" if pattern == _YEAR else _STOCK_NAMES.get(pattern):
            return TokenClass(name, pattern, examples)
        share = sum(map(bool, map(re.compile(pattern).fullmatch, pool))) / max(len(pool), 1)
        if len(pool) > len(values) and (len(values) == 1 or share ** len(values) > _COINCIDENCE):
            wide = pattern_for(pool)
            pattern = wide if all(re.fullmatch(wide, value) for value in values) else pattern
        return token_class(pattern, examples)


def _examples(values: Sequence[str]) -> tuple[str, ...]:
    """Exports need one of each way to begin."""
    distinct = sorted(set(values))
    beginnings = {value[0].isdecimal(): value for value in distinct}
    return tuple(dict.fromkeys([*distinct[:: len(distinct) // _MAX_EXAMPLES + 1], *beginnings.values()]))


def pattern_for(values: Sequence[str]) -> str:
    distinct = sorted(set(values))
    if values[0][0] in QUOTES and len(values[0]) > 1:
        return _phrases(values) or pattern_of(values)
    if known := well_known(distinct) or _stock(distinct):
        return known
    if all(value.isascii() and value.isdecimal() for value in distinct):
        return _digits(values)
    if _is_hexadecimal(values):
        return repeated("[0-9a-f]" if "".join(values).islower() else "[0-9A-F]", *_lengths(distinct))
    if all(family_of(value) == "number" for value in distinct):
        return pattern_of(values)
    if _is_listed(values) and not any(value[0].isdecimal() for value in distinct):
        return either(map(re.escape, distinct))
    runs = [_RUN.findall(value) for value in values]
    forms = {tuple("0" if run.isdecimal() else "a" if WORD.match(run) else run for run in own) for own in runs}
    if len(forms) == 1 and len(runs[0]) > 1:
        return "".join(map(pattern_for, zip(*runs, strict=True)))
    if all(map(WORD.fullmatch, distinct)):
        return _letters(distinct)
    return pattern_of(values)


def _phrases(strings: Sequence[str]) -> str | None:
    """For quoted strings such as "GET /a HTTP/1.1", that have the same few words in some place."""
    quote, rows = strings[0][0], [string[1:-1].split(" ") for string in strings]
    if len(rows) < _FEWEST_TO_FIX or len(set(map(len, rows))) > 1 or len(rows[0]) < 2 or not all(map(all, rows)):
        return None
    columns = list(zip(*rows, strict=True))
    if not any(map(_is_listed, columns)):
        return None

    def pattern(words: Sequence[str]) -> str:
        if _is_listed(words):
            return either(map(re.escape, sorted(set(words))))
        signed = len({word[0] for word in words}) == 1 and not words[0][0].isalnum()
        return re.escape(words[0][0]) + rf"[^\s{quote}]*" if signed else rf"[^\s{quote}]+"

    return quote + " ".join(map(pattern, columns)) + quote


def _is_listed(values: Sequence[str]) -> bool:
    """Whether they are taken to be all that there are. By Good and Turing, those seen once tell the chance of more."""
    counts = Counter(values)
    once = sum(count == 1 for count in counts.values())
    return len(counts) == 1 or (len(values) >= 3 * len(counts) and once <= len(values) / 40 and len(counts) <= 12)


def _stock(distinct: Sequence[str]) -> str | None:
    return next((stock for stock in _STOCK_NAMES if all(re.fullmatch(stock, word) for word in distinct)), None)


def _is_hexadecimal(values: Sequence[str]) -> bool:
    text = "".join(set(values))
    digits = sum(map(str.isdecimal, text))
    return len(text) >= 16 and 0.4 < digits / len(text) < 0.85 and bool(re.fullmatch("[0-9a-f]+|[0-9A-F]+", text))


def _lengths(distinct: Sequence[str]) -> tuple[int, int | None]:
    sizes = set(map(len, distinct))
    return (max(sizes), max(sizes)) if len(sizes) == 1 and len(distinct) >= _FEWEST_TO_FIX / 2 else (1, None)


def _digits(values: Sequence[str]) -> str:
    """A number that never changes may yet do so tomorrow, so only codes of three digits are listed."""
    sizes, numbers = set(map(len, values)), {int(value[-9:]) for value in values}
    padded = any(value[0] == "0" != value for value in values)
    if sizes == {4} and 1900 <= min(numbers) <= max(numbers) < 2100:
        return _YEAR
    if sizes == {3} and len(numbers) > 1 and _is_listed(values):
        return either(sorted(set(values)))
    if sizes == {2} and padded and len(numbers) >= _FEWEST_TO_FIX and min(numbers) > 0:
        for least, most in (12, 12), (24, 31):
            if least <= max(numbers) <= most:
                return numbers_between(1, most, width=2)
    if len(sizes) == 1 and (padded or (min(sizes) > 2 and len(numbers) >= 2 * _FEWEST_TO_FIX)):
        return repeated("[0-9]", *sizes, *sizes)
    return "[0-9]+" if padded else "(?:[1-9][0-9]*|0)"


def _letters(distinct: Sequence[str]) -> str:
    def groups(characters: str) -> str:
        return one_of("".join("0123456789" if c.isdecimal() else group_of(c) for c in set(characters)) + characters)

    least, most = _lengths(distinct)
    first = groups("".join(value[0] for value in distinct))
    if most == 1:
        return first
    rest = groups("".join(value[1:] or value for value in distinct))
    return repeated(rest, least, most) if first == rest else first + repeated(rest, least - 1, most and most - 1)
