"""Strings, found by asking between which marks junk may stand, and which characters and escapes they take."""

import itertools
import re
import string
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from meta.core.program_tokenizer import ProgramTokenizer
from meta.grammar.learning.lexical.delimiters import INTERPOLATIONS, LONG, Delimiters, character, quoted
from meta.grammar.learning.lexical.patterns import QUOTES, Form, either, one_of
from meta.grammar.learning.lexical.places import JUNK, Fits, Oracle, Place, Scan, places_of, scans, sift

_PLAIN = "[a-z0-9 ]"
_HEX = "[0-9A-Fa-f]"
_CONTROLS = "".join(map(chr, range(32)))
_SIMPLE_ESCAPES = "\\\"nrtbf'av/?ez$`"
_CODED_ESCAPES = (
    (r"\x41", r"\\x[4-7][1-9]", rf"\\x{_HEX}{{2}}"),
    (r"\u0041", r"\\u00[4-7][1-9]", rf"\\u{_HEX}{{4}}"),
    (r"\U00000041", "", rf"\\U00[01]{_HEX}{{5}}"),
    (r"\u{41}", r"\\u\{[4-7][1-9]\}", rf"\\u\{{{_HEX}+\}}"),
    (r"\101", r"\\1[01][0-7]", r"\\[0-7]"),
    (r"\0", "", r"\\0"),
    (r"\99", "", r"\\[89]"),
    (r"\N{DIGIT ONE}", "", r"\\N\{[-\w ]+\}"),
    ("\\\n", "", r"\\\r?\n"),
)
"""A specimen, what is safe to generate, and what to accept."""
_SKIPS_SPACE = r"\\z\s*\n"
_PREFIXES = "r", "b", "f", "u", "e", "x", "n", "l", "rb", "br", "fr", "rf", "u8", "u&", "@", "$"
_OTHER_NAMES = {
    '"': "DOUBLE_QUOTED",
    "'": "SINGLE_QUOTED",
    "`": "BACKQUOTED",
    **dict.fromkeys(["b'", 'b"', "x'"], "BYTES"),
    **dict.fromkeys(['"""', "'''", "[[", "$$"], "LONG_STRING"),
}
_PREFIX = re.compile("[A-Za-z][A-Za-z0-9]?")
_PLACES = 10
_HOSTS = 3


class StringKind(NamedTuple):
    """A kind of string that the language has."""

    delimiters: Delimiters
    form: Form
    home: Place


class Strings:
    """The kinds of string of one language."""

    def __init__(self, ask: Oracle) -> None:
        self._ask = ask
        self._kinds: list[StringKind] = []
        self._narrow: list[Delimiters] = []
        """Quotes that make one token, but take so little that their content is probed as a word is."""

    def patterns(self, candidates: Sequence[Delimiters] = ()) -> tuple[str, ...]:
        every = [*(kind.delimiters for kind in self._kinds), *self._narrow, *candidates]
        return tuple(dict.fromkeys(marks.pattern for marks in sorted(every, key=lambda marks: -len(marks.opening))))

    def find(self, texts: Sequence[str], tokenizer: ProgramTokenizer) -> None:
        """A mark may stand inside another kind of string, so the text is scanned anew whenever one is settled."""
        usual = *LONG, *map(quoted, QUOTES), character("'")
        candidates = seen = [marks for marks in usual if any(re.search(marks.pattern, text) for text in texts)]
        while True:
            hosts = scans(texts, tokenizer.replace(strings=self.patterns(candidates)))
            tokens = (token for host in hosts for token in host.tokens if len(token) > 1)
            marks = next((marks for token in tokens for marks in candidates if marks.matches(token)), None)
            if marks is None:
                break
            places = self._places(marks, hosts)
            if not any(self._try(marks, place) for place in places) and _holds_one_word(marks, hosts, places):
                self._narrow.append(marks)
            candidates = [other for other in candidates if other != marks and other.opening not in self._openings()]
        if self._kinds:
            places = [self._kinds[0].home, *self._places(self._kinds[0].delimiters, hosts)]
            self.explore(next((place for place in places if place.fits("7")), places[0]))
            for place in [place for place in places if place.after.startswith("\n")][:1]:
                self._try_each([marks for marks in seen if marks.name == "HERE_DOCUMENT"], place)
            hosts = scans(texts, tokenizer.replace(strings=self.patterns()))
            self._admit(hosts)
            self._add_prefixes(hosts)

    def explore(self, place: Place) -> None:
        """Try the kinds that the examples lack."""
        self._try_each([*map(quoted, QUOTES), *(marks for marks in LONG if marks.name != "HERE_DOCUMENT")], place)

    def _try_each(self, candidates: Sequence[Delimiters], place: Place) -> None:
        for marks in candidates:
            if marks.opening not in self._openings():
                self._try(marks, place)

    def classes(self, hosts: Sequence[Scan]) -> Iterator[tuple[str, list[Form]]]:
        """Kinds share a class if each may stand where the other does."""
        groups: list[list[StringKind]] = []
        for kind in sorted(self._kinds, key=lambda kind: len(kind.form.specimen) + ("`" in kind.form.specimen)):
            group = next((group for group in groups if self._are_alike(group[0], kind, hosts)), None)
            if group is None:
                groups.append([kind])
            else:
                group.append(kind)
        names: set[str] = set()
        for group in groups:
            marks = group[0].delimiters
            name = _OTHER_NAMES.get(marks.opening, marks.name) if marks.name in names else marks.name
            names.add(name)
            yield name, [kind.form for kind in group]

    def _openings(self) -> set[str]:
        return {marks.opening for marks in (*(kind.delimiters for kind in self._kinds), *self._narrow)}

    def _places(self, marks: Delimiters, hosts: Sequence[Scan]) -> list[Place]:
        """What may be a prefix is dropped, as it changes what the string can hold. Such places come last."""
        places = itertools.islice(places_of(marks.matches, hosts, self._ask), 2 * _PLACES)
        best = sorted(places, key=lambda place: place.before[-1:].isalnum())[:_PLACES]
        return [place._replace(before=re.sub(rf"\b{_PREFIX.pattern}\Z", "", place.before)) for place in best]

    def _try(self, marks: Delimiters, place: Place) -> bool:
        def fits(text: str) -> bool:
            return place.fits(marks.opening + text + marks.closing)

        found = _long_string(marks, fits) if marks.junk else _short_string(marks.opening, fits)
        if found is None or place.fits(found[1].specimen + JUNK):
            return False
        self._kinds.append(StringKind(*found, place))
        return True

    def _admit(self, hosts: Sequence[Scan]) -> None:
        """If an example has a string that the questions did not foresee, any string of its kind is accepted."""
        for at, kind in enumerate(self._kinds):
            tokens = {token for host in hosts for token in host.tokens if kind.delimiters.matches(token)}
            if not all(map(re.compile(kind.form.accepted).fullmatch, tokens)):
                self._kinds[at] = kind._replace(form=kind.form._replace(accepted=kind.delimiters.pattern))

    def _add_prefixes(self, hosts: Sequence[Scan]) -> None:
        """A prefix is tried where a name may not stand before the string."""
        seen = sorted({prefix.lower() for host in hosts for prefix in _glued_prefixes(host)})
        found: list[str] = []
        for kind in [kind for kind in self._kinds if not kind.delimiters.junk]:
            quote = kind.delimiters.opening
            specimen = f"{quote}1{'0' * (kind.delimiters.name != 'CHARACTER')}{quote}"
            places = (kind.home, *self._places(kind.delimiters, hosts))
            place = next((place for place in places if not place.fits("zq" + specimen)), None)
            if place is None:
                continue
            place = place._replace(before=place.before + " " * place.before[-1:].isalnum())
            tried = found if found and place.fits(found[0] + specimen) else [*_PREFIXES, *seen[:8]]
            found = []
            for prefix in dict.fromkeys(tried):
                cases = [case for case in dict.fromkeys([prefix, prefix.upper()]) if place.fits(case + specimen)]
                if cases and not place.fits(f"{cases[0]} {specimen}"):
                    found.append(prefix)
                    self._kinds.append(self._prefixed(cases, specimen, kind, place))

    def _prefixed(self, cases: Sequence[str], specimen: str, plain: StringKind, place: Place) -> StringKind:
        """Its content may have a syntax of its own, so any is accepted, and only the plainest is generated."""
        quote, prefix, own = plain.delimiters.opening, cases[0], plain.delimiters.pattern
        escapes = place.fits(f"{prefix}{quote})\\{quote}({quote}")
        if plain.delimiters.name != "CHARACTER" and escapes != bool(re.fullmatch(own, f"{quote}\\{quote}{quote}")):
            own = quoted(quote, escapes, doubles=True, lines=True).pattern
        longer = [kind.delimiters.pattern for kind in self._kinds if kind.delimiters.opening == quote * 3]
        mark = re.escape(prefix) if len(cases) == 1 else "".join(one_of({c, c.upper()}) for c in prefix)
        wide = mark + either([*longer, own])
        content = f"{quote}{_PLAIN}+{quote}" if place.fits(f"{prefix}{quote}q z{quote}") else specimen
        marks = plain.delimiters._replace(opening=prefix + quote, pattern=wide)
        return StringKind(marks, Form(prefix + specimen, re.escape(prefix) + content, wide), place)

    def _are_alike(self, one: StringKind, other: StringKind, hosts: Sequence[Scan]) -> bool:
        first, second = one.form.specimen, other.form.specimen
        if one.delimiters.name != other.delimiters.name or not one.home.fits(second):
            return False
        if one.home.fits(f"{first} {first}") and not one.home.fits(f"{first} {second}"):
            return False
        if second.startswith("["):  # so that `a["b"]` does not become `a[[[b]]]`
            second = f" {second} "
        trials = itertools.chain(_replaced(one.form, second, hosts), _replaced(other.form, first, hosts))
        return all(self._ask.each(trials))


def _replaced(form: Form, specimen: str, hosts: Sequence[Scan]) -> Iterator[str]:
    """The hosts in which such strings have the most different neighbours, with strings like the specimen for them."""
    matches = re.compile(form.accepted).fullmatch
    places = [
        {at: tuple(host.tokens[at - 1 : at + 2 : 2]) for at, t in enumerate(host.tokens) if matches(t)}
        for host in hosts
    ]
    covered: set[tuple[str, ...]] = set()
    for _ in range(_HOSTS if hosts else 0):
        host, own = max(zip(hosts, places, strict=True), key=lambda pair: len(set(pair[1].values()) - covered))
        if covered.issuperset(own.values()):
            return
        covered.update(own.values())
        yield host.with_tokens({at: specimen.replace("zq", f"q{at}") for at in own})


def _short_string(quote: str, fits: Fits) -> tuple[Delimiters, Form] | None:
    if not fits(")"):
        return None
    escapes = fits(f"\\{quote}") and not fits("\\")
    if not fits(JUNK):
        if fits("zqzqzqzq"):  # this place takes only some strings
            return None
        escaped = [r"\\n"] if escapes and fits(r"\n") else []
        marks = character(quote)
        return marks, Form(f"{quote}q{quote}", f"{quote}{either([_PLAIN, *escaped])}{quote}", marks.pattern)
    doubles = not escapes and fits(f"){quote}{quote}(")
    lines = fits(")\n(")
    is_inert = fits("${ #{ $( {$")
    nested = (marks for marks in INTERPOLATIONS if not is_inert and fits(f"{marks[:2]}{quote}]{quote}{marks[2]}"))
    interpolations = tuple(nested)
    marks = quoted(quote, escapes, doubles, lines, interpolations)
    drawn, accepted = _characters(quote, escapes, is_inert, lambda units: fits("q" + "q ".join(units) + "q"))
    if escapes and not lines and fits("\\z\n\n"):
        marks = marks._replace(pattern=marks.pattern.replace(r"\\[\s\S]", _SKIPS_SPACE + r"|\\[\s\S]"))
        accepted.append(_SKIPS_SPACE)
    accepted += [quote * 2] * doubles + [r"[\r\n]"] * lines
    times = "*" if fits("") else "+"
    exact = f"{quote}{either(accepted)}{times}{quote}"
    safe = f"{quote}{either(drawn)}{times}{quote}"
    return marks, Form(f"{quote}zq{quote}", safe, marks.pattern if interpolations else exact)


def _characters(
    quote: str, escapes: bool, is_inert: bool, fit: Callable[[Sequence[str]], bool]
) -> tuple[list[str], list[str]]:
    """The patterns of a string's characters and escapes: those to generate, and those to accept."""
    signs = [sign for sign in string.punctuation + " " if sign not in quote + "\\" * escapes]
    allowed = string.ascii_letters + string.digits + "".join(sift(signs, fit))
    others = "".join(sift(["\t", "\x7f", "\x1b"], fit)).replace("\x1b", re.sub("[\t\n\r]", "", _CONTROLS))
    refused = set(string.printable + _CONTROLS + "\x7f") - set(allowed + others)
    accepted = [one_of(refused, negated=True) if fit(["é"]) else one_of(allowed + others)]
    drawn = [one_of(allowed if is_inert else set(allowed) - set("$#{}`"))]
    if "&" not in allowed and fit(["&amp;"]):
        accepted.append(r"&#?\w+;")
    if not escapes:
        return drawn, accepted
    takes_any = fit([r"\q"])
    letters = f"\\{quote}nt" if takes_any else _SIMPLE_ESCAPES
    if simple := [escape[1] for escape in sift(["\\" + letter for letter in letters], fit)]:
        drawn.append(r"\\" + one_of(simple))
    if takes_any:
        needy = set("xuUN") - {escape[1] for escape in sift([r"\x", r"\u", r"\U", r"\N"], fit)}
        accepted.append(r"\\" + one_of({*needy, "\n"}, negated=True))
    else:
        accepted += drawn[1:]
    for specimen, safe, pattern in _CODED_ESCAPES:
        if not re.fullmatch(either(accepted) + "+", specimen) and fit([specimen]):
            drawn += [safe] if safe else []
            accepted.append(pattern)
    return drawn, accepted


def _long_string(marks: Delimiters, fits: Fits) -> tuple[Delimiters, Form] | None:
    starts = ("", "\n") if marks.opening == '"""' else ("",)
    start = next((start for start in starts if fits(start + marks.junk)), None)
    if start is None:
        return None
    if marks.opening[0] in QUOTES and fits(f"{start}\\{marks.closing}{JUNK}"):
        marks = marks._replace(pattern=rf"{marks.opening}(?:[^\\]|\\[\s\S])*?{marks.closing}")
    drawn = f"{re.escape(marks.opening + start)}[a-z][a-z0-9]*{re.escape(marks.closing)}"
    return marks, Form(f"{marks.opening}{start}zq{marks.closing}", drawn, marks.pattern)


def _holds_one_word(marks: Delimiters, hosts: Sequence[Scan], places: Sequence[Place]) -> bool:
    """Whether quotes that hide no junk still make one token. Otherwise what is between them has a grammar."""
    if marks.junk or any(marks.opening in host.tokens for host in hosts):
        return False
    if all(re.fullmatch(r"\w*", token[1:-1]) for host in hosts for token in host.tokens if marks.matches(token)):
        return True
    return sum(place.fits(f"{marks.opening}q{marks.closing}") for place in places) >= 0.75 * len(places)


def _glued_prefixes(host: Scan) -> list[str]:
    triples = zip(host.tokens, host.gaps[1:], host.tokens[1:], strict=False)
    return [word for word, gap, following in triples if not gap and following[0] in QUOTES and _PREFIX.fullmatch(word)]
