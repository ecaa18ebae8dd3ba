"""The class of a token, found by asking which other spellings may take its place."""

import itertools
import random
import re
import string
from collections.abc import Callable, Iterable, Sequence

from meta.core.code_tokenizer import WORD, CodeTokenizer
from meta.core.tokenizer import Tokenizer
from meta.grammar.learning.lexical.patterns import (
    GROUPS,
    IDENTIFIER,
    NONZERO,
    QUOTES,
    CharacterRun,
    drawn,
    either,
    group_of,
    numbers_between,
    one_of,
    repeated,
    token_class,
)
from meta.grammar.learning.lexical.places import Fits
from meta.grammar.lexing.text_tokenizer import is_token
from meta.grammar.model.symbols import TokenClass

_NUMERAL = re.compile(r"-?([0-9]+)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_FAR_LONGER = 11
_CHECKS = 6
_FEW = 4
_ESCAPES = "\"'\\/bfnrt"
_CONTROLS = "".join(map(chr, range(32))) + "\x7f"


class Probe:
    """`fits` says whether a text may stand where the token does. What it said is kept in `accepted` and `refused`."""

    def __init__(self, fits: Fits, tokenizer: Tokenizer, rng: random.Random) -> None:
        self._judge, self._tokenizer, self._rng = fits, tokenizer, rng
        self.accepted: list[str] = []
        self.refused: list[str] = []

    def _fits(self, token: str) -> bool:
        if not is_token(token, self._tokenizer):
            return False
        verdict = self._judge(token)
        (self.accepted if verdict else self.refused).append(token)
        return verdict

    def token_class(self, token: str) -> TokenClass | None:
        """None if the token stands for itself alone."""
        for pattern in self._guesses(token):
            if pattern != re.escape(token) and re.fullmatch(pattern, token):
                trials = drawn(pattern, self._tokenizer, self._rng, 5 * _CHECKS)
                if len(set(trials)) <= _FEW and not token.isdecimal():
                    return None  # so few may each have a role of its own, as the names of tags do
                # One may hit on a reserved word.
                if len(list(itertools.islice(itertools.filterfalse(self._fits, trials[:_CHECKS]), 2))) < 2:
                    plain = [other for other in self.accepted if other != token and re.fullmatch(pattern, other)]
                    return token_class(pattern, sorted(plain or [token], key=lambda t: _oddness(t, token))[:8])
        return None

    def _guesses(self, token: str) -> Iterable[str]:
        """The boldest first."""
        comments = self._tokenizer.comments if isinstance(self._tokenizer, CodeTokenizer) else ()
        marks = [mark for mark in comments if token.startswith(mark)]
        if marks:
            return [self._free_text(marks[0], token[len(marks[0]) :], "")]
        if len(token) > 1 and token[0] == token[-1] in QUOTES:
            return [self._free_text(token[0], token[1:-1], token[0])]
        if token.isspace():
            return [" +"] if self._fits(token + " ") and self._fits(" ") else []
        cuts = WORD, re.compile(r"\d+|[^\W\d]+")
        numeral = _NUMERAL.fullmatch(token)
        usual = self._numerals(numeral[1]) if numeral else self._with_names(token)
        return itertools.chain(usual, (self._by_runs(token, cut) for cut in cuts))

    def _with_names(self, token: str) -> list[str]:
        """Most words are the usual identifiers, which few questions can confirm."""
        runs = WORD.findall(token)
        if not runs or not all(map(str.isidentifier, runs)):
            return []
        if not all(self._fits(WORD.sub(name, token)) for name in ("q", "Q", "_q", "zq_9Z" * 4)):
            return []
        return [] if self._fits(WORD.sub("9q", token)) else [IDENTIFIER.join(map(re.escape, WORD.split(token)))]

    def _numerals(self, digits: str) -> list[str]:
        """Whole numbers of any size, with the signs, fractions and exponents that they may have."""
        fits = self._fits
        whole = _run_pattern(digits, fits) if fits(digits) else ""
        if whole not in ("[0-9]+", "(?:[1-9][0-9]*|0)"):
            return []
        fraction = r"\.[0-9]+" * (fits("7.5") and fits("7.050"))
        letters = "".join(letter for letter in "eE" if fits(f"7{letter}5"))
        signs = "".join(sign for sign in "+-" if letters and fits(f"7{letters[0]}{sign}5"))
        exponent = f"{one_of(letters)}{_optional(one_of(signs), True) if signs else ''}[0-9]+" if letters else ""
        rest = "".join(_optional(part, True) for part in (fraction, exponent) if part)
        if not fits("-7"):
            return [whole + rest]
        if whole == "[0-9]+" or fits("-0"):
            return [f"-?{whole}{rest}"]
        return [either([f"(?:-?[1-9][0-9]*|0){rest}", *[f"-0{fraction}"] * fits("-0.5")])]

    def _by_runs(self, token: str, run: re.Pattern[str]) -> str:
        parts, done = [], 0
        for match in run.finditer(token):
            before, after = token[: match.start()], token[match.end() :]
            pattern = _run_pattern(match[0], lambda text: self._fits(before + text + after))  # noqa: B023
            parts += [re.escape(token[done : match.start()]), pattern]
            done = match.end()
        return "".join(parts) + re.escape(token[done:])

    def _free_text(self, opening: str, text: str, closing: str) -> str:
        """Between quotes, or in a comment."""

        def fits(inner: str) -> bool:
            return self._fits(opening + inner + closing)

        base = next((base for base in ("q", "Q", "7") if fits(base) and fits(base * 3)), None)
        if base is None:
            return self._by_runs(opening + text + closing, WORD)
        if WORD.fullmatch(text) and not any(fits(base + sign + base) for sign in " .-"):
            return re.escape(opening) + _optional(_run_pattern(text, fits), fits("")) + re.escape(closing)
        signs = [sign for sign in string.punctuation + " \t" if not closing or sign not in closing + "\\"]

        def within(units: Sequence[str]) -> bool:
            return fits(base + base.join(units) + base)

        allowed = "".join(group for group in GROUPS[:4] if within([group[0], group[-1]])) + "".join(
            _allowed(signs, within)
        )
        if within(["é", "中"]):
            unit = one_of(set(string.printable + _CONTROLS) - set(allowed), negated=True)
        else:
            unit = one_of(allowed + "".join(c for c in text if c not in closing + "\\"))
        if closing and (escapes := _allowed(["\\" + letter for letter in _ESCAPES], within)):
            coded = [r"\\u00[2-7][0-9A-Fa-f]"] * within([r"\u0041"])
            if coded and within([r"\u4e2D"]):  # not the surrogates, which stand for no character
                coded = [r"\\u[0-9A-CEFa-cef][0-9A-Fa-f]{3}", *[r"\\u[Dd][0-9A-Fa-f]{3}"] * within([r"\ud83d"])]
            anything = r"\\." if "\\" + closing in escapes else rf"\\[^{closing}\n]"
            known = [anything] if within([r"\q"]) else [r"\\" + one_of(escape[1] for escape in escapes), *coded]
            unit = either([unit, *known])
        return re.escape(opening) + repeated(unit, int(not fits("")), None) + re.escape(closing)


def variants(token: str) -> list[str]:
    """The token with its last letter or digit changed, and with its first. If neither fits, it needs no probe."""
    if token.isspace():
        return [token + " "]
    places = [match.start() for match in re.finditer(r"[^\W_]", token)]
    if not places:
        return [token[0] + "q" + token[1:]]
    changed = []
    for at in places[-1:] if token.isalpha() else dict.fromkeys([places[-1], places[0]]):
        group = string.digits if token[at].isdecimal() else group_of(token[at])
        index = group.find(token[at])
        changed.append(token[:at] + group[index - 1 if index > 1 else (index + 1) % len(group)] + token[at + 1 :])
    return changed


def _oddness(token: str, model: str) -> tuple[bool, bool, int]:
    """The tokens that stand for a class in questions should be valid wherever any of its tokens is."""
    return bool(re.search(r"(?<![\w.:])0|\\", token)), group_of(token[0]) != group_of(model[0]), len(token)


def _optional(pattern: str, optional: bool) -> str:
    if optional and re.fullmatch(r"\[[^]]*\]\+", pattern):
        return pattern[:-1] + "*"
    if optional and re.fullmatch(r"\[[^]]*\]|\\.", pattern):
        return pattern + "?"
    return f"(?:{pattern})?" if optional else pattern


def _allowed(units: Sequence[str], fit: Callable[[Sequence[str]], bool]) -> list[str]:
    """All at once, then by halves."""
    if fit(units):
        return list(units)
    if len(units) <= 4:
        return [unit for unit in units if fit([unit])]
    return _allowed(units[: len(units) // 2], fit) + _allowed(units[len(units) // 2 :], fit)


def _run_pattern(run: str, fits: Fits) -> str:
    """A run of word characters may begin or end with some that never change."""

    def varies(at: int) -> bool:
        group = string.digits if run[at].isdecimal() else group_of(run[at])
        group = "_a" if group == "_" else group
        place = group.find(run[at])
        others = dict.fromkeys(group[(place + step) % len(group)] for step in (1, -1))
        return any(fits(run[:at] + other + run[at + 1 :]) for other in others if other != run[at])

    inner_digits = (at for at in range(1, len(run) - 1) if run[at].isdecimal())
    if not any(map(varies, [len(run) - 1, 0, *inner_digits])):
        return re.escape(run)
    if run.isascii() and run.isdecimal():
        return _bounded_number(run, fits) or _spelling(run, fits).pattern()
    start = next(at for at in range(len(run)) if varies(at))
    end = next(at for at in range(len(run), 0, -1) if varies(at - 1))
    if (start, end) == (0, len(run)):
        if run[0].isdecimal() and not all(varies(at) for at in range(len(run)) if run[at].isalpha()):
            return re.escape(run)  # a letter between numbers, as in 1e5
        if re.fullmatch(r"[^\W\d]+\d+", run) and not fits(run + run[0] + run[-1]) and fits(run[0] + run):
            return re.escape(run)  # letters and then digits, which are learned apart
        return _spelling(run, fits).pattern()
    core = _run_pattern(run[start:end], lambda text: fits(run[:start] + text + run[end:]))
    return re.escape(run[:start]) + core + re.escape(run[end:])


def _bounded_number(run: str, fits: Fits) -> str | None:
    """The pattern of a range, such as that of months or ports, if the numbers that fit have an end."""
    if fits("9" * (len(run) + _FAR_LONGER)):
        return None
    value = int(run)
    padded = len(run) > 1 and not fits(str(value) if run[0] == "0" else run[0])
    width = len(run) if padded else 1

    def furthest(good: int, bad: int) -> int:
        # Round limits are the most common, so the end of the range is tried first.
        middle = bad - (1 if bad > good else -1)
        while abs(bad - good) > 1:
            good, bad = (middle, bad) if fits(str(middle).zfill(width)) else (good, middle)
            middle = (good + bad) // 2
        return good

    digits = next(n for n in itertools.count(len(run)) if n > len(run) + _FAR_LONGER or not fits(str(10**n)))
    low, high = furthest(value, -1), furthest(value, 10**digits)
    if (low, high) == (0, 10**digits - 1) and not padded and digits > 1 and fits("01"):
        return repeated("[0-9]", 1, digits)
    return repeated("[0-9]", width, width) if (low, high) == (0, 10**width - 1) else numbers_between(low, high, width)


def _spelling(run: str, fits: Fits) -> CharacterRun:
    if run[0] == "0" and fits("1" + run[1:]):
        run = "1" + run[1:]

    if not fits(run + run[-1]):
        run += next((more for more in "aA1" if fits(run + more) and fits(run + more + more)), "")

    def sized(length: int) -> str:
        return run[0] if length == 1 else (run[:-1] + run[-1] * length)[: length - 1] + run[-1]

    most = None
    if not fits(sized(len(run) + _FAR_LONGER)):
        most = next(n for n in itertools.count(len(run)) if n >= len(run) + _FAR_LONGER or not fits(sized(n + 1)))
    least = next((n for n in (1, 2) if n < len(run) and fits(sized(n))), len(run))
    while least > 3 and fits(sized(least - 1)):
        least -= 1
    base = sized(min(max(least, 3), most or 1000))
    if not fits(base):
        base = run
    numeric = run.isdecimal()

    def characters(word: str, at: int, among: Sequence[str]) -> str:
        def fit(character: str) -> bool:
            return fits(word[:at] + character + word[at + 1 :])

        found = word[at]
        for group in dict.fromkeys([*among, *(group_of(c) for c in run if not c.isascii())]):
            if fit(group[0]) and fit(group[-1]):
                found += group
            elif len(group) <= 26 and (word[at] in group or fit(group[0])):
                found += "".join(filter(fit, group))
        return found

    groups = GROUPS if not numeric or (len(base) > 1 and fits(base[:-1] + "a")) else (NONZERO, "0")
    first, last = (characters(base, at, groups) if len(base) > 1 else "" for at in (0, len(base) - 1))
    # Where a name may stand, so may a number, but that is another class.
    kindred = [group for group in groups if group.isdecimal() == run[0].isdecimal() or group[0] in first]
    alone = characters(run[0], 0, kindred) if least == 1 else ""
    return CharacterRun(alone, first, characters(base, 1, groups) if len(base) > 2 else "", last, least, most)
