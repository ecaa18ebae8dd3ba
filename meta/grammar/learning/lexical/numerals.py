"""Numbers, found by trying the usual forms in the place of a whole number."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from meta.grammar.learning.lexical.patterns import Form, either, one_of
from meta.grammar.learning.lexical.places import Oracle, Place, Scan

_HEX = "[0-9A-Fa-f]"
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
    def is_one(*parts: str) -> bool:
        """Whether the parts fit, and only when they touch."""
        return place.fits("".join(parts)) and not place.fits(" ".join(parts))

    signs = "" if place.fits("7-7") else "".join(sign for sign in "-+" if is_one(sign, "7"))
    sign = one_of(signs) + "?" if signs else ""
    takes_letters = place.fits("7zq")
    grouped = not takes_letters and place.fits("1_000")

    def digits(digit: str) -> str:
        return f"{digit}+(?:_{digit}+)*" if grouped else f"{digit}+"

    def suffixes(number: str, among: Sequence[str]) -> list[str]:
        if takes_letters:
            return []
        short = place.fitting(
            number + case for suffix in among if len(suffix) == 1 for case in (suffix, suffix.upper())
        )
        found = [token.removeprefix(number) for token in short]
        longer = (suffix for suffix in among if len(suffix) > 1 and set(suffix) <= set(found))
        tokens = place.fitting(number + case for suffix in longer for case in (suffix, suffix.upper()))
        return found + [token.removeprefix(number) for token in tokens]

    run = digits("[0-9]")
    positive = "[1-9][0-9]*" + "(?:_[0-9]+)*" * grouped
    decimal = run if place.fits("09") else either([positive, *["0"] * place.fits("0")])
    signed = sign + decimal if not signs or place.fits(signs[0] + "0") else f"(?:{sign}{positive}|0)"
    others = [Form("07", "0[0-7]+", "0" + digits("[0-7]"))] if decimal != run and place.fits("07") else []
    others += [Form("00", "00", "0+")] if decimal != run and not others and place.fits("00") else []
    for letter, specimen, digit in () if takes_letters else _BASES:
        if letters := [token[1] for token in place.fitting(f"0{case}{specimen}" for case in (letter, letter.upper()))]:
            start = "0" + one_of(letters)
            others.append(Form(f"0{letters[0]}{specimen}", f"{start}{digit}{{1,4}}", start + digits(digit)))
    ending = _optional(suffixes("7", _WHOLE_SUFFIXES))
    # Where there are so many forms, large numbers are seldom allowed everywhere.
    whole = [Form("7", sign + "[1-9][0-9]{0,3}" if others or grouped else signed + ending, signed + ending)]
    whole += [form._replace(accepted=form.accepted + ending) for form in others]

    head = sign + (run if decimal == run or place.fits("09.5") else decimal)
    points = [rf"{head}\.{run}"] if is_one("7", ".", "5") or (place.fits("7.5") and place.fits(".5")) else []
    if points and signs and not place.fits(signs[0] + "0.5"):
        points = [rf"{signed}\.{run}"]
    bare_end, bare_start = bool(points) and place.fits("7."), bool(points) and place.fits(".5")
    points += [rf"{head}\."] * bare_end + [rf"{sign}\.{run}"] * bare_start
    letters = [token[1] for token in place.fitting(["7e-5", "7E-5"]) if not takes_letters or place.fits("7.5e+5")]
    plus = "[-+]" if letters and place.fits(f"7{letters[0]}+5") else "-"
    exponent = f"{one_of(letters)}{plus}?[0-9]+" if letters else ""
    reals = [either(points) + _optional([exponent] if exponent else [])] if points else []
    reals += [head + exponent] if exponent else []
    endings = suffixes("7.5", _REAL_SUFFIXES) if points else []
    real = [Form("7.5" if points else "7e5", *[either(reals) + _optional(endings)] * 2)] if reals else []
    if alone := [end for end in endings if not re.fullmatch(ending, end) and place.fits("7" + end)]:
        real.append(Form("7" + alone[0], *[decimal + either(alone)] * 2))
    cuts = []
    if points and any(form.specimen[1] in "xX" for form in others) and place.fits("0x1.8p1"):
        hexadecimal = rf"0[xX](?:{_HEX}*\.{_HEX}*(?:[pP][-+]?[0-9]+)?|{_HEX}+[pP][-+]?[0-9]+)"
        real.append(Form("0x1.8p1", r"0x[1-9]\.[0-9a-f]p[0-9]", hexadecimal + _optional(endings)))
        cuts.append(hexadecimal)
    # The cut is wider than the classes, so that a faulty number is one token, and is refused.
    numerals = r"\d[\d_]*"
    fraction = rf"\.(?!\.)(?:{numerals})?" if bare_end else rf"\.{numerals}"
    mantissa = either([numerals + f"(?:{fraction})?" * bool(points), *[rf"\.{numerals}"] * bare_start])
    cuts.append(mantissa + r"(?:[eE][-+]\d)?" * bool(exponent))
    return Numerals(sign + either(cuts) + r"\w*", whole, real)


def _optional(patterns: Sequence[str]) -> str:
    if patterns and all(len(pattern) == 1 for pattern in patterns):
        return one_of(patterns) + "?"
    return f"(?:{'|'.join(patterns)})?" if patterns else ""
