"""Which tokens are keywords and which belong to open classes, as far as examples alone can tell."""

import functools
import re
import string
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from meta.core.code_tokenizer import WORD, shape
from meta.grammar.learning.lexical.patterns import (
    QUOTES,
    Spelling,
    either,
    group_of,
    numbers_between,
    one_of,
    repeated,
    token_class,
)
from meta.grammar.model.symbols import Terminal, TokenClass

Context = tuple[str, str]
_NUMBER = re.compile(r"(-?)([0-9]+)(\.[0-9]+)?")
_NUMBERED = re.compile(r"([A-Za-z_]+)[0-9]+")
TAG = TokenClass("TAG", r"\w+")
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
_TRUTH_VALUES = ("true", "false"), ("True", "False"), ("TRUE", "FALSE")
_FEWEST_OF_A_CLASS = 4
_COINCIDENCE = 0.003
_MAX_EXAMPLES = 6


class Vocabulary:
    """A word is open if it mostly stands where many different words do, and few of them often."""

    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        self._counts = Counter(token for sentence in sentences for token in sentence)
        self._classes: dict[str, TokenClass] = {}
        closed = [
            s[at] for s in sentences for at in range(2, len(s)) if s[at - 2 : at] == ("<", "/") and WORD.match(s[at])
        ]
        opened = (s[at] for s in sentences for at in range(1, len(s)) if s[at - 1] == "<" and WORD.match(s[at]))
        self.tags = list(dict.fromkeys([*closed, *opened])) if closed else []
        """The names of the elements, if the text is markup. In a tag, `TAG` stands for them all."""
        self._given_up: set[Terminal] = set()
        self._prefixes = _prefixes(self._counts)
        places: dict[tuple[str, Context], list[str]] = defaultdict(list)
        for sentence in sentences:
            for token, context in zip(sentence, self._contexts(sentence), strict=True):
                if not self._is_tag(token, context):
                    places[self._family(token), context].append(token)
        self._narrow: dict[tuple[str, Context], Terminal] = {}
        families: dict[str, dict[Context, list[str]]] = defaultdict(dict)
        for (family, context), tokens in places.items():
            families[family][context] = tokens
        self._places_of_numbers = set(families["0"])
        for family, by_context in families.items():
            if family and by_context:
                self._classify(family, by_context)
        for pair in _TRUTH_VALUES:
            if seen := [word for word in pair if word in self._counts]:
                self._classes |= dict.fromkeys(seen, TokenClass("BOOLEAN", either(pair), pair))
        self._kinds = list(dict.fromkeys(self._classes.values()))

    def terminals(self, sentence: Sequence[str]) -> list[Terminal]:
        """A token that the examples lack is taken for a member of the first class that it fits."""
        found = []
        for token, context in zip(sentence, self._contexts(sentence), strict=True):
            narrow = TAG if self._is_tag(token, context) else self._narrow.get((self._family(token), context))
            unseen = (kind for kind in (() if token in self._counts else self._kinds) if kind.matches(token))
            wide = self._classes.get(token) or next(unseen, None)
            terminal = narrow if narrow and narrow.matches(token) else wide
            found.append(terminal if terminal and terminal not in self._given_up else Terminal(token))
        return found

    def give_up(self, kind: Terminal) -> None:
        """From now on, the tokens of that class stand for themselves."""
        self._given_up.add(kind)

    def _is_tag(self, token: str, context: Context) -> bool:
        return context[0] == "<" and token in self.tags

    def _family(self, token: str) -> str:
        numbered = _NUMBERED.fullmatch(token)
        return f"#{numbered[1]}" if numbered and numbered[1] in self._prefixes else _family(token)

    def _contexts(self, sentence: Sequence[str]) -> Iterator[Context]:
        """The neighbours on both sides, spaces aside. Rare ones count by their family."""
        looks = [
            t if not _family(t) or (t.isalpha() and len(t) > 1 and self._counts[t] > 3) else _family(t)
            for t in sentence
        ]
        looks = ["", "", *looks, "", ""]
        for at in range(2, len(looks) - 2):
            left = looks[at - 2] if looks[at - 1].startswith(" ") or looks[at - 2 : at] == ["<", "/"] else looks[at - 1]
            yield left, " " + looks[at + 2] if looks[at + 1].startswith(" ") else looks[at + 1]

    def _classify(self, family: str, by_context: dict[Context, list[str]]) -> None:
        every = [token for tokens in by_context.values() for token in tokens]
        members = list(dict.fromkeys(every)) if family[0] in "0 #" else self._open_words(by_context)
        if family[0] == "#":
            numbers = [
                token.removeprefix(p) for token in self._counts if (p := self._family(token)[1:]) in self._prefixes
            ]
            self._classes |= dict.fromkeys(
                members, token_class(family[1:] + _run_pattern(numbers), members[:_MAX_EXAMPLES])
            )
            return
        if len(members) < 2:
            return
        kind = token_class(pattern_of(members), members[:_MAX_EXAMPLES])
        self._classes |= dict.fromkeys(members, kind)
        some = every[:: len(every) // 500 + 1]
        for context, tokens in by_context.items():
            counts = Counter(token for token in tokens if self._classes.get(token) is kind)
            own = list(counts)
            if len(tokens) >= 2 * _FEWEST_OF_A_CLASS and own and family != " ":
                # A few values that all recur, such as status codes, are taken to be all that there are.
                is_list = len(tokens) >= 4 * len(own) and all(len(t) > 1 and counts[t] > 1 for t in own)
                pattern = either(map(re.escape, sorted(own))) if is_list else pattern_of(own)
                narrow = Terminal(own[0]) if len(own) == 1 else token_class(pattern, own[:_MAX_EXAMPLES])
                is_attribute = self.tags and context[1] == "=" and len(own) > 1
                if is_attribute or (sum(map(narrow.matches, some)) / len(some)) ** len(tokens) < _COINCIDENCE:
                    self._narrow[family, context] = narrow

    def _open_words(self, by_context: dict[Context, list[str]]) -> list[str]:
        # Functions come from a fixed stock, however seldom each is seen, unless their names also serve elsewhere.
        fixed = {token for (_, right), tokens in by_context.items() for token in tokens if right == "("}
        by_context = {context: tokens for context, tokens in by_context.items() if context[1] != "("}
        sides: dict[tuple[int, str], list[str]] = defaultdict(list)
        for context, tokens in by_context.items():
            for side in enumerate(context):
                sides[side] += tokens
        words = list(dict.fromkeys(token for tokens in by_context.values() for token in tokens))
        open_sides = {side for side, tokens in sides.items() if _is_open(tokens)}
        in_the_open: Counter[str] = Counter()
        for context, tokens in by_context.items():
            if _is_open(tokens) or open_sides.issuperset(enumerate(context)):
                in_the_open.update(tokens)
        members = [word for word in words if 2 * in_the_open[word] >= self._counts[word]]
        letters = [word for word in words if len(word) == 1]
        if len(letters) >= 3 * _FEWEST_OF_A_CLASS and len(members) < 1.3 * len(letters):
            return letters
        numbered = [word for word in words if word[-1].isdecimal() or word[0] in QUOTES]
        members = members or [word for word in numbered if len(numbered) >= 3 and self._counts[word] <= 2]
        if not members:
            return []
        # One that is far more frequent than the others, and alone in its length, is a keyword in a like place.
        usual = sorted(self._counts[word] for word in members)[len(members) // 2]
        rare = [word for word in members if self._counts[word] <= 2 * usual + 1]
        fits = re.compile(pattern_of(rare)).fullmatch
        as_values = Counter(token for c in by_context.keys() & self._places_of_numbers for token in by_context[c])
        valued = {word for word in words if 2 * as_values[word] >= self._counts[word]}
        members += [
            word
            for word in words
            if word not in fixed and (self._counts[word] <= usual or len(word) == 1 or word in valued)
        ]
        members = list(filter(fits, dict.fromkeys(members)))
        also_values = len(fixed.intersection(members)) > 1
        return members + [word for word in sorted(fixed) if also_values and fits(word)]


@functools.lru_cache(1 << 16)
def _family(token: str) -> str:
    """Tokens of different families are never of one class. Signs have none."""
    if len(token) > 1 and token[0] in QUOTES:
        return token[0]
    if token[0] == " " or _NUMBER.fullmatch(token):
        return " " if token[0] == " " else "0"
    if token[0].isdecimal() or (len(token) > 1 and shape(token)[1:] == "a"):
        return "0" + shape(token)
    return "" if not WORD.fullmatch(token) else "A" if token[0].isupper() else "a"


def _prefixes(tokens: Iterable[str]) -> set[str]:
    """The v and f of v12 and f3, if numbered names have only a few beginnings."""
    counts = Counter(numbered[1] for token in tokens if (numbered := _NUMBERED.fullmatch(token)))
    return set(counts) if len(counts) <= 8 and counts.total() >= 2.5 * len(counts) else set()


def _is_open(tokens: Collection[str]) -> bool:
    """By Good and Turing, the share of words seen once is the chance that the next is new."""
    counts = Counter(tokens)
    once = sum(count == 1 for count in counts.values())
    varied = (
        once >= max(3, len(tokens) / 8) or len(counts) >= 15 or (len(counts) >= 6 and 3 * len(counts) >= len(tokens))
    )
    return len(counts) >= _FEWEST_OF_A_CLASS and varied


def pattern_of(tokens: Sequence[str]) -> str:
    """Of tokens that are of one family."""
    first = tokens[0]
    if first[0] == " ":
        return " +"
    if first[0] in QUOTES:
        texts = [token[1:-1] for token in tokens]
        signs = Counter(re.findall(r"[^\w ]", "".join(texts)))
        if len(signs) <= 1 and "\\" not in signs and min(signs.values(), default=3) >= 3 and any(texts):
            return first[0] + repeated(one_of(_alphabet("".join(texts))), *_lengths(texts, 1)) + first[0]
        return rf"{first[0]}(?:[^{first[0]}\\\x00-\x1f]|\\[{first[0]}\\nt]){'+' if all(texts) else '*'}{first[0]}"
    if numbers := [number for token in tokens if (number := _NUMBER.fullmatch(token))]:
        return _number_pattern(numbers)
    if known := well_known(tokens):
        return known
    runs = zip(*(WORD.findall(token) for token in tokens), strict=True)
    between = WORD.split(first)
    return "".join(re.escape(sign) + _run_pattern(run) for sign, run in zip(between, runs, strict=False)) + re.escape(
        between[-1]
    )


def well_known(tokens: Collection[str]) -> str | None:
    """The pattern of dates, times or addresses, if they are such."""
    return next((known for known in _WELL_KNOWN if all(re.fullmatch(known, token) for token in tokens)), None)


def _number_pattern(numbers: Sequence[re.Match[str]]) -> str:
    whole = [number[2] for number in numbers]
    fractions = [number[3][1:] for number in numbers if number[3]]
    pattern = _run_pattern(whole)
    if any(number[1] for number in numbers):
        # Some languages forbid a minus before a zero.
        zero = any(number[1] and not number[3] and not int(number[2]) for number in numbers)
        pattern = "-?" + pattern if zero or "|0" not in pattern else pattern.replace("(?:", "(?:-?", 1)
    if not fractions:
        return pattern
    fraction = r"\." + repeated("[0-9]", *_lengths(fractions, 1))
    pattern += fraction if len(fractions) == len(numbers) else f"(?:{fraction})?"
    return either([pattern, "-0" + fraction]) if any(number[0].startswith("-0.") for number in numbers) else pattern


def _run_pattern(runs: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(runs))
    if all(run.isascii() and run.isdecimal() for run in runs):
        least, most = _lengths(runs, 1)
        if most == 1 or any(run[0] == "0" != run for run in runs):
            return repeated("[0-9]", least, most)
        return "[1-9]" + repeated("[0-9]", least - 1, least - 1) if most else "(?:[1-9][0-9]*|0)"
    if len(pieces := {re.sub(r"[0-9]+", "0", run) for run in runs}) == 1 and "0" in (form := pieces.pop()):
        numbers = zip(*(re.findall(r"[0-9]+", run) for run in runs), strict=True)
        return "".join(_run_pattern(next(numbers)) if part == "0" else part for part in form)
    longer = [run for run in distinct if len(run) > 1]
    first, within, last = ("".join(run[part] for run in longer) for part in (slice(1), slice(1, -1), slice(-1, None)))
    first = _alphabet(first + "".join(run for run in distinct if len(run) == 1))
    # An end that shows less than the middle does may do so by chance.
    seen_last = _alphabet(last)
    missing = sum(character not in seen_last for character in within) / max(len(within), 1)
    rest = _alphabet(within + last)
    ending = seen_last if (1 - missing) ** len(last) < 0.02 else rest
    return Spelling(first, first, rest, ending, *_lengths(distinct, 2)).pattern()


def _lengths(texts: Sequence[str], least: int) -> tuple[int, int | None]:
    """Lengths are fixed unless they are seen to vary."""
    lengths = set(map(len, texts))
    return (min(least, *lengths), None) if len(lengths) > 1 else (max(lengths), max(lengths))


def _alphabet(characters: Iterable[str]) -> str:
    """The whole group of each character, unless a few of the group recur and no other is seen."""
    by_group: dict[str, Counter[str]] = defaultdict(Counter)
    for character in characters:
        by_group[string.digits if character in string.digits else group_of(character)][character] += 1

    def closed(group: str, counts: Counter[str]) -> bool:
        share = len(counts) / len(group)
        return min(counts.values()) > 1 and share <= 0.5 and share ** (counts.total() - len(counts)) < 1e-4

    return "".join("".join(counts) if closed(group, counts) else group for group, counts in by_group.items())
