"""The pattern of a token class, from its members alone. It is as narrow as the size principle warrants."""

import math
import re
import string
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from meta.core.code_tokenizer import WORD
from meta.core.sequences import thinned
from meta.grammar.learning.lexical.patterns import (
    QUOTES,
    CharacterRun,
    either,
    group_of,
    numbers_between,
    one_of,
    repeated,
    token_class,
)
from meta.grammar.learning.lexical.vocabulary import NUMBER, family
from meta.grammar.learning.scoring import weights
from meta.grammar.model.symbols import Terminal, TokenClass

_MINUTE = "[0-5][0-9]"
_DATE, _TIME = "[12][0-9]{3}%s(?:0[1-9]|1[0-2])%s(?:0[1-9]|[12][0-9]|3[01])", f"(?:[01][0-9]|2[0-3]):{_MINUTE}"
_STAMP = f"{_DATE % ('-', '-')}T{_TIME}:{_MINUTE}"
_BYTE = numbers_between(0, 255)
_WELL_KNOWN = (
    *(_DATE % (sign, sign) for sign in "-/"),
    _TIME,
    f"[12][0-9]{{3}}:{_TIME}:{_MINUTE}",  # as web servers log it
    *(base + end for base in (f"{_TIME}:{_MINUTE}", _STAMP) for end in ("", "Z", r"\.[0-9]+", r"\.[0-9]+Z")),
    rf"{_BYTE}(?:\.{_BYTE}){{3}}",
)
_STRETCH = re.compile(r"[0-9]+|[A-Z]+|[^\W0-9A-Z_]+|_+")
_MAX_EXAMPLES = 6
_MAX_COMPARED = 500


def class_of(tokens: Sequence[str]) -> TokenClass:
    """Of tokens that are of one family."""
    distinct = list(dict.fromkeys(tokens))
    return token_class(_pattern(distinct), distinct[:_MAX_EXAMPLES])


def narrowed(seen: Sequence[str], members: Sequence[str]) -> Terminal:
    """The terminal for a place where those of a class's members were seen.

    It is narrower than the class if chance would hardly have kept to it.
    """
    counts = Counter(seen)
    some = thinned(members, _MAX_COMPARED)
    choices: list[Terminal] = [class_of(seen)] if seen else []
    if seen and min(counts.values()) > 1 and len(seen) >= weights.USES_OF_A_LISTED_VALUE * len(counts):
        choices.insert(0, listing(seen))
    for choice in choices:
        share = sum(map(choice.matches, some)) / len(some)
        # A pattern is fitted to the first few tokens, so those are no evidence for it.
        if share ** max(len(seen) - min(len(counts), 2), 0) < weights.COINCIDENCE:
            return choice
    return class_of(members)


def listing(tokens: Sequence[str]) -> Terminal:
    words = sorted(set(tokens), key=lambda word: (-len(word), word))
    return Terminal(*words) if len(words) == 1 else token_class(either(map(re.escape, words)), words[:_MAX_EXAMPLES])


def is_spelt_apart(words: set[str], others: set[str]) -> bool:
    """Whether a code for the vowels, consonants and lengths of each set is shorter than one for both."""

    def cost(some: set[str]) -> float:
        characters = Counter(map(_sound, "".join(some)))
        lengths = Counter(min(len(word), 4) for word in some)
        return _adaptive_cost(characters, 4) + _adaptive_cost(lengths, 4)

    if not words or not others or words & others:
        return False
    return cost(words | others) - cost(words) - cost(others) > -math.log(weights.COINCIDENCE)


def _sound(character: str) -> str:
    return (
        "vowel"
        if character in "aeiouAEIOU"
        else "consonant"
        if character.isalpha()
        else "_"
        if character == "_"
        else "0"
    )


def _adaptive_cost(counts: Counter[str] | Counter[int], choices: int) -> float:
    """In nats, by Laplace's rule."""
    alike = sum(math.lgamma(count + 1) for count in counts.values())
    return math.lgamma(counts.total() + choices) - math.lgamma(choices) - alike


def _pattern(tokens: Sequence[str]) -> str:
    """Of tokens that are of one family."""
    first = tokens[0]
    if first[0] in QUOTES:
        texts = [token[1:-1] for token in tokens]
        signs = Counter(re.findall(r"[^\w ]", "".join(texts)))
        if len(signs) <= 1 and "\\" not in signs and min(signs.values(), default=3) >= 3 and any(texts):
            lengths = _lengths(texts, 1) if len(texts) >= weights.HABIT else (int(all(texts)), None)
            return first[0] + repeated(one_of(_alphabet("".join(texts))), *lengths) + first[0]
        return rf"{first[0]}(?:[^{first[0]}\\\x00-\x1f]|\\[{first[0]}\\nt]){'+' if all(texts) else '*'}{first[0]}"
    if known := well_known(tokens):
        return known
    if family(first) == "0":
        return _number_pattern(list(filter(None, map(NUMBER.fullmatch, tokens))))
    runs = zip(*(WORD.findall(token) for token in tokens), strict=True)
    between = WORD.split(first)
    return "".join(re.escape(sign) + _run_pattern(run) for sign, run in zip(between, runs, strict=False)) + re.escape(
        between[-1]
    )


def well_known(tokens: Collection[str]) -> str | None:
    """The pattern of dates, times or addresses, if they are such."""
    return next((known for known in _WELL_KNOWN if all(re.fullmatch(known, token) for token in tokens)), None)


def _number_pattern(numbers: Sequence[re.Match[str]]) -> str:
    pattern = _run_pattern([number[2] for number in numbers])
    signed = [number for number in numbers if number[1]]
    minus = one_of(number[1] for number in signed) if signed else ""
    minus = minus.replace("\\-", "-") if len(minus) == 2 else minus
    if signed:
        # Some languages forbid a minus before a zero.
        has_zero = any(not number[3] and not number[2].strip("0") for number in signed)
        is_apart = "|0" in pattern and not has_zero
        pattern = pattern.replace("(?:", f"(?:{minus}?", 1) if is_apart else f"{minus}?{pattern}"
    fractions = [number[3] for number in numbers if number[3]]
    if not fractions:
        return pattern
    digits = repeated("[0-9]", *_lengths([fraction[1:] for fraction in fractions], 1))
    fraction = one_of(fraction[0] for fraction in fractions) + digits
    pattern += fraction if len(fractions) == len(numbers) else f"(?:{fraction})?"
    below_one = any(number[2] == "0" and number[3] for number in signed)
    return either([pattern, f"{minus}0{fraction}"]) if below_one else pattern


def _run_pattern(runs: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(runs))
    if all(run[0] == "_" != run for run in runs):
        return "_" + _run_pattern([run[1:] for run in runs])
    if all(run.isascii() and run.isdecimal() for run in runs):
        least, most = _lengths(runs, 1)
        if most == 1 or any(run[0] == "0" != run for run in runs):
            return repeated("[0-9]", least, most)
        return "[1-9]" + repeated("[0-9]", least - 1, least - 1) if most else "(?:[1-9][0-9]*|0)"
    if pattern := _stretches_pattern(distinct):
        return pattern
    longer = [run for run in distinct if len(run) > 1]
    first, within, last = ("".join(run[part] for run in longer) for part in (slice(1), slice(1, -1), slice(-1, None)))
    first = _alphabet(first + "".join(run for run in distinct if len(run) == 1))
    # An end that shows less than the middle does may do so by chance.
    seen_last = _alphabet(last)
    missing = sum(character not in seen_last for character in within) / max(len(within), 1)
    rest = _alphabet(within + last)
    ending = seen_last if (1 - missing) ** len(last) < 0.02 else rest
    return CharacterRun(first, first, rest, ending, *_lengths(distinct, 2)).pattern()


def _stretches_pattern(words: Sequence[str]) -> str | None:
    """Of words that all have capitals, small letters and digits in one order, or that may also end in digits."""
    rows = [_STRETCH.findall(word) for word in words]
    forms = Counter(tuple(map(_kind, row)) for row in rows)
    longest = max(forms, key=len)
    has_optional_end = forms.keys() == {longest, longest[:-1]} and longest[-1] == "0" and forms[longest] > 2
    if len(longest) == 1 or "0" not in longest or not (len(forms) == 1 or has_optional_end):
        return None
    pattern = ""
    for at in range(len(longest)):
        column = [row[at] if at < len(row) else "" for row in rows]
        letters = string.digits if longest[at] == "0" else _alphabet("".join(column))
        least, most = _lengths(column, 1)
        sizes = Counter(map(len, column))
        if longest[at] == "0" and sizes[max(sizes)] >= weights.HABIT:
            most = max(sizes)
        pattern += repeated(one_of(letters), least, most)
    return pattern


def _kind(stretch: str) -> str:
    return "0" if stretch.isdecimal() else "A" if stretch.isupper() else "a" if stretch.isalpha() else "_"


def _lengths(texts: Sequence[str], least: int) -> tuple[int, int | None]:
    """Lengths are fixed unless they are seen to vary."""
    lengths = Counter(map(len, texts))
    longest = max(lengths)
    if len(lengths) == 1:
        return longest, longest
    return min(least, *lengths), None


def _alphabet(characters: Iterable[str]) -> str:
    """The whole group of each character, unless a few of the group recur and no other is seen."""
    by_group: dict[str, Counter[str]] = defaultdict(Counter)
    for character in characters:
        by_group[string.digits if character in string.digits else group_of(character)][character] += 1

    def closed(group: str, counts: Counter[str]) -> bool:
        share = len(counts) / len(group)
        return min(counts.values()) > 1 and share <= 0.5 and share ** (counts.total() - len(counts)) < 1e-4

    return "".join("".join(counts) if closed(group, counts) else group for group, counts in by_group.items())
