"""Numbers, found by trying the usual forms in the place of a whole number."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from meta.grammar.learning.lexical.patterns import Form, either, one_of
from meta.grammar.learning.lexical.places import Oracle, Place, Scan

_HEX = "[0-9A-Fa-f]"
_HEXADECIMAL_REAL = rf"0[xX](?:{_HEX}*\.{_HEX}*(?:[pP][-+]?[0-9]+)?|{_HEX}+[pP][-+]?[0-9]+)"
_SMALL = "[1-9][0-9]{0,3}"
_BASES = ("x", "1F", _HEX), ("b", "10", "[01]"), ("o", "17", "[0-7]")
_WHOLE_SUFFIXES = "l", "u", "n", "ul", "ll", "lu", "ull", "llu"
_REAL_SUFFIXES = "f", "d", "j", "i", "l", "m", "r"
_PLACES = 5
_STANDS_ALONE = re.compile(r"(?<![-+.])(?<!\d:)\d++(?![.:]|-\d+-)")


class Numerals(NamedTuple):
    pattern: str
    """Cuts a number out of a text."""
    whole: list[Form]
    real: list[Form]


def find_numerals(hosts: Sequence[Scan], ask: Oracle) -> Numerals | None:
    """None if numbers are bounded, or are no more than words. They are then probed where they stand."""
    places: dict[tuple[str, str], Place] = {}
    for host in hosts:
        for at, token in enumerate(host.tokens):
            if (
                token.isdecimal()
                and _STANDS_ALONE.match(host.text, host.spans[at][0])
                and host.context(at) not in places
            ):
                places[host.context(at)] = host.place(at, ask)
    # Where a fraction may stand, the other forms may too.
    some = list(itertools.islice(places.values(), _PLACES))
    for place in itertools.chain((place for place in some if place.fits("7.5")), some):
        if takes_numbers(place):
            return numerals_at(place)
    return None


def takes_numbers(place: Place) -> bool:
    return place.fits("7") and place.fits("9876543210987") and not place.fits("7zq.7zq")


def numerals_at(place: Place) -> Numerals:
    probe = _NumberProbe(place)
    whole, real = probe.whole(), probe.real()
    return Numerals(probe.cut(), whole, real)


class _NumberProbe:
    """Where a language has many forms of number, its large and odd ones are accepted but not generated."""

    def __init__(self, place: Place) -> None:
        self._place = place
        fits = self._fits = place.fits
        self._signs = "" if fits("7-7") else "".join(sign for sign in "-+" if self._is_one(sign, "7"))
        self._sign = one_of(self._signs) + "?" if self._signs else ""
        self._minus = "-?" * ("-" in self._signs)
        self._takes_letters = fits("7zq")
        self._is_grouped = not self._takes_letters and fits("1_000")
        self._takes_zeros = fits("09")
        self._bases = [] if self._takes_letters else list(self._other_bases())
        self._suffixes = _optional(self._endings("7", _WHOLE_SUFFIXES))
        self._has_point = self._is_one("7", ".", "5") or (fits("7.5") and fits(".5"))
        self._exponent = self._exponent_pattern()
        self._has_hexadecimal_point = self._has_point and fits("0x1.8p1") and not self._takes_letters

    def whole(self) -> list[Form]:
        accepted = self._signed() + self._suffixes
        drawn = self._minus + _SMALL if self._bases or self._is_grouped else accepted
        others = [form._replace(accepted=form.accepted + self._suffixes) for form in self._bases]
        return [Form("7", drawn, accepted), *others]

    def real(self) -> list[Form]:
        fits, digits, exponent = self._fits, self._digits("[0-9]"), self._exponent
        head = self._sign + (digits if self._takes_zeros or fits("09.5") else self._decimal())
        if not self._has_point:
            return [Form("7e5", head + exponent, head + exponent)] if exponent else []
        if self._signs and not fits(self._signs[0] + "0.5"):
            head = self._signed()
        points = [rf"{head}\.{digits}", *[rf"{head}\."] * fits("7."), *[rf"{self._sign}\.{digits}"] * fits(".5")]
        plain = either([f"{either(points)}(?:{exponent})?", head + exponent]) if exponent else either(points)
        endings = self._endings("7.5", _REAL_SUFFIXES)
        accepted = plain + _optional(endings)
        small = rf"{self._minus}{_SMALL}\.[0-9]{{1,3}}" + "(?:e-[1-9])?" * fits("7.5e-5")
        forms = [Form("7.5", small if self._bases or self._is_grouped else accepted, accepted)]
        if alone := [end for end in endings if not re.fullmatch(self._suffixes, end) and fits("7" + end)]:
            forms.append(Form("7" + alone[0], _SMALL + either(alone), head + either(alone)))
        if self._has_hexadecimal_point:
            forms.append(Form("0x1.8p1", r"0x[1-9]\.[0-9a-f]p[0-9]", _HEXADECIMAL_REAL + _optional(endings)))
        return forms

    def cut(self) -> str:
        """It is wider than the classes, so that a faulty number is one token, and is refused."""
        mantissa = digits = r"\d[\d_]*"
        if self._has_point:
            fraction = rf"\.(?!\.)(?:{digits})?" if self._fits("7.") else rf"\.{digits}"
            mantissa = either([f"{digits}(?:{fraction})?", *[rf"\.{digits}"] * self._fits(".5")])
        decimal = mantissa + r"(?:[eE][-+]\d)?" * bool(self._exponent)
        return self._sign + either([*[_HEXADECIMAL_REAL] * self._has_hexadecimal_point, decimal]) + r"\w*"

    def _is_one(self, *parts: str) -> bool:
        """Whether the parts fit, and only when they touch."""
        return self._fits("".join(parts)) and not self._fits(" ".join(parts))

    def _digits(self, digit: str) -> str:
        return f"{digit}+(?:_{digit}+)*" if self._is_grouped else f"{digit}+"

    def _positive(self) -> str:
        return "[1-9][0-9]*" + "(?:_[0-9]+)*" * self._is_grouped

    def _decimal(self) -> str:
        return self._digits("[0-9]") if self._takes_zeros else either([self._positive(), *["0"] * self._fits("0")])

    def _signed(self) -> str:
        if self._signs and not self._fits(self._signs[0] + "0"):
            return f"(?:{self._sign}{self._positive()}|0)"
        return self._sign + self._decimal()

    def _other_bases(self) -> Iterator[Form]:
        if not self._takes_zeros and self._fits("07"):
            yield Form("07", "0[0-7]{1,3}", "0" + self._digits("[0-7]"))
        elif not self._takes_zeros and self._fits("00"):
            yield Form("00", "00", "0+")
        for letter, specimen, digit in _BASES:
            if tokens := self._place.fitting(f"0{case}{specimen}" for case in (letter, letter.upper())):
                start = "0" + one_of(token[1] for token in tokens)
                yield Form(tokens[0], f"{start}{digit}{{1,4}}", start + self._digits(digit))

    def _exponent_pattern(self) -> str:
        if self._takes_letters and not self._fits("7.5e+5"):
            return ""
        letters = [token[1] for token in self._place.fitting(["7e-5", "7E-5"])]
        if not letters:
            return ""
        return one_of(letters) + ("[-+]" if self._fits(f"7{letters[0]}+5") else "-") + "?[0-9]+"

    def _endings(self, number: str, among: Sequence[str]) -> list[str]:
        """A suffix of several letters is tried only if each of them is one."""
        found: list[str] = []
        for suffix in () if self._takes_letters else among:
            if len(suffix) == 1 or set(suffix) <= set(found):
                found += [case for case in (suffix, suffix.upper()) if self._fits(number + case)]
        return found


def _optional(patterns: Sequence[str]) -> str:
    if patterns and all(len(pattern) == 1 for pattern in patterns):
        return one_of(patterns) + "?"
    return f"(?:{'|'.join(patterns)})?" if patterns else ""
