"""How raw text is cut, found by asking where white space, and what between quotes, may change."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence

from meta.core.code_tokenizer import CodeTokenizer, shape
from meta.grammar.learning.lexical.patterns import QUOTES
from meta.grammar.learning.oracle.membership import MembershipOracle
from meta.grammar.model.raw_text import code_tokenizer_for

_MAX_READ = 200
_MAX_PLACES = 120
_COMMENT_MARKS = "#", "//", "--", "%", ";"
_NUMERALS = "-7", "7.5", "-7.5", "7e5", "7E5", "7e-5", "7e+5", "7.5e5", "7.5E5", "7.5e-5", "7.5e+5"
_HYPHEN = re.compile(r"[^\W\d]-[^\W\d]")
_NUMERAL = re.compile(r"(?<![\w.:\"'/-])\d+(?![\w.:\"'/-])")


def _unquoted(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    matches = pattern.finditer(text)
    return next((m for m in matches if not any(text.count(quote, 0, m.start()) % 2 for quote in QUOTES)), None)


def other_numerals(seeds: Sequence[str], ask: MembershipOracle) -> list[str]:
    """Valid texts with signs, fractions and exponents, which a few examples may happen to lack."""
    for seed in seeds[:_MAX_READ]:
        if number := _unquoted(_NUMERAL, seed):
            before, after = seed[: number.start()], seed[number.end() :]
            if any(ask.each(f"{before}7x{sign}7y{after}" for sign in "-.")):  # anything goes there
                continue
            found = [numeral for numeral in _NUMERALS[:4] if ask(before + numeral + after)]
            if "7e5" in found and not ask(f"{before}7q5{after}"):
                rest = [sign + numeral for sign in ("", "-") for numeral in _NUMERALS[3:]]
                found += [numeral for numeral in rest if ask(before + numeral + after)]
            return [before + numeral + after for numeral in dict.fromkeys(found)]
    return []


def longer_names(seeds: Sequence[str], ask: MembershipOracle) -> list[str]:
    """Valid texts with names of more parts, like `a-b-c`, if a hyphen joins two that a space may not part."""
    for seed in seeds[:_MAX_READ]:
        if name := _unquoted(_HYPHEN, seed):
            before, after = seed[: name.start() + 2], seed[name.start() + 2 :]
            if ask(f"{before} {after}") or not ask(seed.replace(" ", "  ")) or " " not in seed:
                return []
            return list(filter(ask, (before + "q-" * more + after for more in range(1, 5))))
    return []


def tokenizer_for(seeds: Sequence[str], negatives: Sequence[str], ask: MembershipOracle) -> CodeTokenizer:
    """The seeds come shortest first."""
    seeds = seeds[:_MAX_READ]
    guess = code_tokenizer_for(seeds)
    quotes = "".join(quote for quote in guess.quotes if _hides_its_text(quote, seeds, guess, ask))
    comments = tuple(mark for mark in _COMMENT_MARKS if _begins_comments(mark, seeds, quotes, ask))
    plain = CodeTokenizer(skip="", quotes=quotes, comments=comments)
    lines = [plain.split(seed) for seed in seeds]
    free = _freely_spaced(lines, plain, ask)
    if free and not {tuple(free.split(text)) for text in seeds} & {tuple(free.split(text)) for text in negatives}:
        return free
    return plain.model_copy(update={"compounds": guess.compounds})


def _hides_its_text(quote: str, seeds: Sequence[str], tokenizer: CodeTokenizer, ask: MembershipOracle) -> bool:
    """Whether strings take any word, or hold one word only. Otherwise what is in them has a grammar."""
    trials = [
        "".join([*line[:at], f"{quote}q{quote}", *line[at + 1 :]])
        for line in map(tokenizer.model_copy(update={"skip": ""}).split, seeds)
        for at, token in enumerate(line)
        if token[0] == quote and not re.fullmatch(r"\w*", token[1:-1]) and len(token) > 1
    ][:12]
    return sum(ask.each(trials)) >= 0.75 * len(trials)


def _begins_comments(mark: str, seeds: Sequence[str], quotes: str, ask: MembershipOracle) -> bool:
    cut = CodeTokenizer(skip="", quotes=quotes, comments=(mark,)).split
    trials = [
        "".join([*line[:at], f'{mark} ) ] }} "q = ( [ ,', *line[at + 1 :]])
        for line in map(cut, seeds)
        for at, token in enumerate(line)
        if token.startswith(mark)
    ][:4]
    return bool(trials) and all(ask.each(trials))


def _freely_spaced(lines: list[list[str]], plain: CodeTokenizer, ask: MembershipOracle) -> CodeTokenizer | None:
    """A tokeniser that skips spaces, if they may be put between most tokens. Those that they may not part are one."""
    places: dict[tuple[str, str], tuple[list[str], int]] = {}
    for line in lines:
        for at in range(1, len(line)):
            if not line[at - 1].isspace() and line[at] != "\n":
                places.setdefault((_look(line[at - 1]), _look(line[at])), (line, at))

    def takes(space: str, line: Sequence[str], at: int) -> bool:
        return ask("".join([*line[:at], space, *line[at:]]))

    tried = dict(itertools.islice(places.items(), _MAX_PLACES))
    loose = [pair for pair, place in tried.items() if takes(" ", *place)]
    if len(loose) <= len(tried) / 2:
        return None
    skip = " " + "".join(space for space in "\t\r\n" if all(takes(space, *tried[pair]) for pair in loose[:12]))
    compounds: set[str] = set()
    for _ in range(_MAX_PLACES // 6):
        tokenizer = plain.model_copy(update={"skip": skip, "compounds": tuple(sorted(compounds))})
        spaced = [tokenizer.join(tokenizer.split("".join(line))) for line in lines[:40]]
        failing = next((line for line, valid in zip(lines, ask.each(spaced), strict=False) if not valid), None)
        if failing is None:
            return tokenizer
        found = set(_unpartable(failing, lambda at: takes(" ", failing, at))) - compounds  # noqa: B023
        if not found or any(set(compound) & set(QUOTES) for compound in found):
            return None
        compounds |= found
    return None


def _unpartable(line: Sequence[str], parts: Callable[[int], bool]) -> Iterator[str]:
    start = 0
    for at in range(1, len(line) + 1):
        if at == len(line) or line[at].isspace() or line[at - 1].isspace() or parts(at):
            if at - start > 1:
                yield shape("".join(line[start:at]))
            start = at


def _look(token: str) -> str:
    return token[0] if token[0] in QUOTES + " " else shape(token)[:3]
