"""Strings, found by asking between which marks junk may stand, and which characters and escapes they take."""

import itertools
import re
import string
from collections.abc import Callable, Sequence
from typing import NamedTuple

from meta.core.program_tokenizer import ProgramTokenizer
from meta.grammar.learning.lexical.patterns import QUOTES, Form, either, one_of
from meta.grammar.learning.lexical.places import JUNK, Fits, Oracle, Place, Scan, places_of, scans, sift

_PLAIN = "[a-z0-9 ]"
_HEX = "[0-9A-Fa-f]"
_CONTROLS = "".join(map(chr, range(32))) + "\x7f"
_SIMPLE_ESCAPES = "\\\"nrtbf'av/?ez$`"
_CODED_ESCAPES = (
    (r"\x41", rf"\\x[2-7]{_HEX}", rf"\\x{_HEX}{{2}}"),
    (r"\u0041", r"\\u00[4-7][1-9]", rf"\\u{_HEX}{{4}}"),
    (r"\U00000041", r"\\U000000[4-7][1-9]", rf"\\U00[01]{_HEX}{{5}}"),
    (r"\u{41}", r"\\u\{[4-7][1-9]\}", rf"\\u\{{{_HEX}+\}}"),
    (r"\101", r"\\1[01][0-7]", r"\\[0-7]"),
    (r"\99", "", r"\\[89]"),
    (r"\N{DIGIT ONE}", "", r"\\N\{[-\w ]+\}"),
    ("\\\n", "", r"\\\r?\n"),
)
"""A specimen, what is safe to generate, and what to accept."""
_PREFIXES = "r", "b", "f", "u", "e", "x", "n", "l", "rb", "br", "fr", "rf", "u8", "u&", "@", "$"
_PREFIXED = re.compile(rf"(?<![\w\\])([A-Za-z][A-Za-z0-9]?)[{QUOTES}]")
_PLACES = 6


class Delimiters(NamedTuple):
    """How a kind of string is cut out of a text."""

    opening: str
    closing: str
    pattern: str


def _long(opening: str, closing: str) -> Delimiters:
    return Delimiters(opening, closing, rf"{re.escape(opening)}[\s\S]*?{re.escape(closing)}")


_LONG = (
    *(_long(quote * 3, quote * 3) for quote in "\"'"),
    Delimiters("[[", "]]", r"\[(?P<level>=*)\[[\s\S]*?\](?P=level)\]"),
    Delimiters("$$", "$$", r"\$(?P<tag>(?:[^\W\d]\w*)?)\$[\s\S]*?\$(?P=tag)\$"),
    Delimiters('r#"', '"#', r'r(?P<fence>#+)"[\s\S]*?"(?P=fence)'),
    Delimiters('R"(', ')"', r'R"(?P<mark>\w*)\([\s\S]*?\)(?P=mark)"'),
    _long("<![CDATA[", "]]>"),
)


def _quoted(quote: str, escapes: bool = True, doubles: bool = False, lines: bool = False) -> Delimiters:
    plain = one_of(quote + "\\" * escapes + "\n" * (not lines), negated=True)
    units = [plain, *[r"\\[\s\S]"] * escapes, *[quote * 2] * doubles]
    return Delimiters(quote, quote, f"{quote}{either(units)}*{quote}")


class Strings:
    """The kinds of string of one language. `patterns` cut them out, and `forms` say which of them are valid."""

    def __init__(self) -> None:
        self.patterns: list[str] = []
        self.forms: list[Form] = []
        self._found: list[tuple[Delimiters, Place]] = []

    def find(self, texts: Sequence[str], tokenizer: ProgramTokenizer, ask: Oracle) -> None:
        """A mark may stand inside another kind of string, so the text is scanned anew whenever one is ruled out."""
        candidates = [kind for kind in (*_LONG, *map(_quoted, QUOTES)) if any(kind.opening in text for text in texts)]
        while candidates:
            cut = tokenizer.replace(strings=(*self._longest_first(candidates),))
            hosts = scans(texts, cut)
            tokens = (token for host in hosts for token in host.tokens)
            kind = next((kind for token in tokens for kind in candidates if _is_one(kind, token)), None)
            if kind is None:
                break
            candidates.remove(kind)
            places = _places(kind, hosts, ask)
            if not any(self._try(kind, place) for place in places[:3]) and _holds_one_word(kind, hosts, places):
                self.patterns.append(kind.pattern)
        if self._found:
            hosts = scans(texts, tokenizer.replace(strings=tuple(self.patterns)))
            self.explore(self._found[0][1])
            self._add_prefixes(hosts, ask)
            self._admit(hosts)

    def explore(self, place: Place) -> None:
        """Try the kinds that the examples lack."""
        known = {kind.opening for kind, _ in self._found}
        for kind in (*map(_quoted, QUOTES), *_LONG):
            if kind.opening not in known and kind.pattern not in self.patterns:
                self._try(kind, place)

    def _longest_first(self, candidates: Sequence[Delimiters]) -> list[str]:
        kinds = sorted([*(kind for kind, _ in self._found), *candidates], key=lambda kind: -len(kind.opening))
        return list(dict.fromkeys([*(kind.pattern for kind in kinds), *self.patterns]))

    def _try(self, kind: Delimiters, place: Place) -> bool:
        def fits(text: str) -> bool:
            return place.fits(kind.opening + text + kind.closing)

        found = self._short(kind.opening, fits) if len(kind.opening) == 1 else _long_form(kind, fits)
        if found is None or place.fits(found[1].specimen + JUNK):
            return False
        self._found.append((found[0], place))
        self.forms.append(found[1])
        self.patterns = self._longest_first([])
        return True

    def _short(self, quote: str, fits: Fits) -> tuple[Delimiters, Form] | None:
        if not fits(")"):
            return None
        escapes = fits(f"\\{quote}") and not fits("\\")
        if not fits(JUNK):
            unit = character_form(quote, escapes, lambda units: all(map(fits, units[:: len(units) // 3 + 1])))
            wide = rf"{quote}(?:[^{quote}\\\n]|\\.[^{quote}\n]{{0,9}}){quote}"
            return Delimiters(quote, quote, wide), Form(f"{quote}q{quote}", quote + unit.drawn + quote, wide)
        doubles = not escapes and fits(f"){quote}{quote}(")
        lines = fits(")\n(")
        unit = character_form(quote, escapes, lambda units: fits("q" + "q ".join(units) + "q"))
        accepted = either([unit.accepted, *[quote * 2] * doubles, *[r"[\r\n]"] * lines])
        times = "*" if fits("") else "+"
        form = Form(f"{quote}q{quote}", f"{quote}{unit.drawn}{times}{quote}", f"{quote}{accepted}{times}{quote}")
        return _quoted(quote, escapes, doubles, lines), form

    def _add_prefixes(self, hosts: Sequence[Scan], ask: Oracle) -> None:
        """A prefix is tried where a name may not stand before the string."""
        short = [(kind, place) for kind, place in self._found if len(kind.opening) == 1]
        seen = {prefix.lower() for host in hosts for prefix in _glued_prefixes(host)}
        prefixes: list[str] = []
        for kind, home in short:
            specimen = f"{kind.opening}10{kind.closing}"
            strict = (place for place in (home, *_places(kind, hosts, ask)) if not place.fits("zq" + specimen))
            if (place := next(strict, None)) is None:
                continue
            place = place._replace(before=place.before + " " * place.before[-1:].isalnum())
            tried = prefixes if prefixes and place.fits(prefixes[0] + specimen) else [*_PREFIXES, *sorted(seen)[:8]]
            prefixes = []
            for prefix in dict.fromkeys(tried):
                spellings = [case for case in dict.fromkeys([prefix, prefix.upper()]) if place.fits(case + specimen)]
                if spellings and not place.fits(f"{spellings[0]} {specimen}"):
                    prefixes.append(prefix)
                    self._add_prefixed(spellings, kind, place)

    def _add_prefixed(self, spellings: Sequence[str], kind: Delimiters, place: Place) -> None:
        quote, prefix = kind.opening, spellings[0]
        mark = re.escape(prefix) if len(spellings) == 1 else "".join(one_of({c, c.upper()}) for c in prefix)
        escapes = place.fits(f"{prefix}{quote})\\{quote}({quote}")
        own = kind.pattern
        if escapes != (r"\\[" in own) and "{0,9}" not in own:
            own = _quoted(quote, escapes, doubles=True, lines=True).pattern
        longer = [other.pattern for other, _ in self._found if other.opening == quote * 3]
        wide = mark + either([*longer, own])
        content = f"{_PLAIN}*" if place.fits(f"{prefix}{quote}q z{quote}") else "10"
        self.patterns.insert(0, wide)
        self.forms.append(Form(f"{prefix}{quote}10{quote}", f"{re.escape(prefix)}{quote}{content}{quote}", wide))

    def _admit(self, hosts: Sequence[Scan]) -> None:
        """If an example has a string that the questions did not foresee, any string of its kind is accepted."""
        for at, (kind, _) in enumerate(self._found):
            tokens = {token for host in hosts for token in host.tokens if _is_one(kind, token)}
            if any(not any(re.fullmatch(form.accepted, token) for form in self.forms) for token in tokens):
                self.forms[at] = self.forms[at]._replace(accepted=kind.pattern)


def character_form(quote: str, escapes: bool, fit: Callable[[Sequence[str]], bool]) -> Form:
    """One character of a string, or one escape. `fit` says whether all of some may stand in it."""
    signs = [sign for sign in string.punctuation + " " if sign not in quote + "\\" * escapes]
    allowed = string.ascii_letters + string.digits + "".join(sift(signs, fit))
    controls = "".join(sift(["\t", "\x0c\x1b"], fit)).replace("\x1b", _CONTROLS.replace("\n", "").replace("\t", ""))
    refused = set(string.printable + _CONTROLS) - set(allowed + controls)
    accepted = [one_of(refused, negated=True) if fit(["é"]) else one_of(allowed + controls)]
    # A sign that is refused alone may open something, as in "${name}" or "&amp;".
    special = [sign for sign in signs if sign not in allowed]
    if not special and set(signs) >= set("$#") and not fit(["${", "#{", "$("]):
        allowed = allowed.replace("$", "").replace("#", "")
    drawn = [one_of(allowed)]
    if escapes:
        takes_any = fit([r"\q"])
        letters = f"\\{quote}nt" if takes_any else _SIMPLE_ESCAPES
        simple = "".join(escape[1] for escape in sift(["\\" + letter for letter in letters], fit))
        drawn += [r"\\" + one_of(simple)] if simple else []
        accepted += drawn[1:]
        if takes_any:
            needy = "".join(set("xuUN") - {escape[1] for escape in sift([r"\x", r"\u", r"\U", r"\N"], fit)})
            accepted.append(r"\\" + one_of(needy + "\n", negated=True))
        for specimen, safe, pattern in _CODED_ESCAPES:
            if not re.fullmatch(either(accepted) + "+", specimen) and fit([specimen]):
                drawn += [safe] if safe else []
                accepted.append(pattern)
    return Form("q", either(drawn), either(accepted))


def _long_form(kind: Delimiters, fits: Fits) -> tuple[Delimiters, Form] | None:
    """The junk holds one character of the closing mark, so that short strings in a row do not pass for a long one."""
    junk = f"{JUNK}{min(kind.closing)}{JUNK}"
    start = next((start for start in ("", "\n")[: 1 + (kind.opening == '"""')] if fits(start + junk)), None)
    if start is None:
        return None
    if kind.opening[0] in QUOTES and fits(f"{start}\\{kind.closing}{JUNK}"):
        kind = kind._replace(pattern=rf"{kind.opening}(?:[^\\]|\\[\s\S])*?{kind.closing}")
    drawn = f"{re.escape(kind.opening + start)}{_PLAIN}+{re.escape(kind.closing)}"
    return kind, Form(f"{kind.opening}{start}q{kind.closing}", drawn, kind.pattern)


def _places(kind: Delimiters, hosts: Sequence[Scan], ask: Oracle) -> list[Place]:
    """Those behind a letter come last: it may be a prefix, which changes what the string can hold."""
    places = itertools.islice(places_of(lambda token: _is_one(kind, token), hosts, ask), 2 * _PLACES)
    return sorted(places, key=lambda place: place.before[-1:].isalnum())[:_PLACES]


def _is_one(kind: Delimiters, token: str) -> bool:
    if len(kind.opening) == 1 and token.startswith(kind.opening * 3):
        return False
    return token[0] == kind.opening[0] and re.fullmatch(kind.pattern, token) is not None


def _holds_one_word(kind: Delimiters, hosts: Sequence[Scan], places: Sequence[Place]) -> bool:
    """Whether quotes that hide no junk still make one token. Otherwise what is between them has a grammar."""
    if len(kind.opening) > 1 or any(kind.opening in host.tokens for host in hosts):
        return False
    if all(re.fullmatch(r"\w*", token[1:-1]) for host in hosts for token in host.tokens if _is_one(kind, token)):
        return True
    return sum(place.fits(f"{kind.opening}q{kind.closing}") for place in places) >= 0.75 * len(places)


def _glued_prefixes(host: Scan) -> list[str]:
    pairs = zip(host.tokens, host.gaps[1:], host.tokens[1:], strict=False)
    return [word for word, gap, following in pairs if not gap and _PREFIXED.fullmatch(word + following[0])]
