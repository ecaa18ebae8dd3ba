"""Tokens of several signs, found by asking which signs a space may not come between."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from meta.grammar.learning.lexical.patterns import Form, one_of
from meta.grammar.learning.lexical.places import Fits, Oracle, Place, Scan, is_sign, places_of, sift

_BINARY = "== != <= >= <> ~= && || << >> >>> ** // .. ... -> => <- := :: === !== <=> =~ !~ ?? ?: |> ++ &^"
_SINGLE = "+ - * / % & | ^ ~ < >"
_ASSIGNING = "+= -= *= /= %= &= |= ^= <<= >>= >>>= **= //= @= ||= &&= ??= .= ..= &^= :="
_PREFIX = "!", "~", "#", "+", "-"
_POSTFIX = "++", "--"
_PLACES = 8
_MAX_RUNS = 150
_ODD_RUN = "<~=>"


class Operators:
    """What the examples' runs of signs show, and which other operators the language has."""

    def __init__(self, hosts: Sequence[Scan], ask: Oracle) -> None:
        self._hosts, self._ask = hosts, ask
        self.seen: list[str] = []
        self.unseen: list[str] = []
        self.tight: list[tuple[str, str]] = []
        self.open: Form | None = None
        """Where programs make up their own operators, any run of some signs is one."""
        self._closes_twice = False

    def find(self) -> None:
        runs: dict[str, list[tuple[Scan, range]]] = defaultdict(list)
        for host in self._hosts:
            between_signs = [at for at in host.touching() if all(map(is_sign, host.tokens[at - 1 : at + 1]))]
            for run in bound_runs(between_signs):
                runs["".join(host.tokens[run.start : run.stop])].append((host, run))
        for signs in sorted(runs, key=len)[:_MAX_RUNS]:
            if not (self.open and re.fullmatch(self.open.accepted, signs)):
                self._cut(signs, runs[signs])
        if not self.open:
            self._find_unseen()
        if self._closes_twice:
            shifts = [sign for sign in (*self.seen, *self.unseen) if sign in (">>", ">>>")]
            self.tight += [(">", ">")] * bool(shifts)
            self.seen = [sign for sign in self.seen if sign not in shifts]
            self.unseen = [sign for sign in self.unseen if sign not in shifts]

    def _cut(self, signs: str, places: Sequence[tuple[Scan, range]]) -> None:
        """A run is cut wherever a space may stand, unless its authors set it apart as one of the usual operators."""
        spaced = [(host, run) for host, run in places if host.gaps[run.start] and host.gaps[run.stop]]
        by_context = {(host.context(run[0])[0], host.context(run[-1])[1]): (host, run) for host, run in places[::-1]}
        for host, run in [*spaced[:1], *list(by_context.values())[-2:]]:
            bound = [at for at in run[1:] if not self._ask(host.with_gaps({at: " "}))]
            self.seen += ["".join(host.tokens[part.start : part.stop]) for part in bound_runs(bound)]
            if len(bound) == len(run) - 1:
                self.open = self.open or _open_operators(host.place(run.start, self._ask, len(run)))
                break
        if signs.startswith(">>") and any(_closes_two(host, run.start) for host, run in places):
            self._closes_twice = True
        elif signs in _BINARY.split() and len(spaced) > len(places) / 2:
            self.seen.append(signs)
        self.seen = list(dict.fromkeys(self.seen))

    def _find_unseen(self) -> None:
        values = self._places(lambda token: token.isdecimal())
        if value := next((place for place in values if place.fits("7 + 7") and not place.fits("7 <~=> 7")), None):
            left, right = ("( zq ", " zq )") if value.fits("( zq + zq )") else ("7 ", " 7")
            self._try(f"{_BINARY} {_SINGLE}".split(), Place(value.before + left, right + value.after, self._ask))
            self._try(["..."], value)
            self._try(_PREFIX, value._replace(after=" 7" + value.after))
            self._try(_POSTFIX, value._replace(before=value.before + "zq "))
        assignments = (place for place in self._places(("=", "+=").__contains__) if place.fits("+="))
        if (place := next(assignments, None)) and not place.fits(_ODD_RUN):
            self._try(_ASSIGNING.split(), place)

    def _places(self, wanted: Fits) -> Iterator[Place]:
        return itertools.islice(places_of(wanted, self._hosts, self._ask), _PLACES)

    def _try(self, candidates: Sequence[str], place: Place) -> None:
        known = {*self.seen, *self.unseen}
        for sign in place.fitting(sign for sign in candidates if sign not in known):
            if not any(place.fits(f"{sign[:at]} {sign[at:]}") for at in range(1, len(sign))):
                self.unseen.append(sign)


def bound_runs(gaps: Sequence[int]) -> Iterator[range]:
    """The runs of tokens that these gaps bind together."""
    for _, group in itertools.groupby(enumerate(gaps), lambda pair: pair[1] - pair[0]):
        run = [at for _, at in group]
        yield range(run[0] - 1, run[-1] + 1)


def _closes_two(host: Scan, at: int) -> bool:
    """As in `List<List<T>>`."""
    recent = list(itertools.takewhile(lambda token: token not in ";=(){}", reversed(host.tokens[max(at - 30, 0) : at])))
    return recent.count("<") - recent.count(">") >= 2 and "<<" not in "".join(recent)


def _open_operators(place: Place) -> Form | None:
    place = Place(place.before + " ", " " + place.after, place.ask)
    if not place.fits("<<<<~=>>>>") or place.fits(" ".join(_ODD_RUN)) or place.fits("zq"):
        return None
    signs = one_of(sift("+-*/<>=~!@#%^&|?:.$\\", lambda some: place.fits(f"<{'~'.join(some)}>")))
    # Comments begin anywhere, and `=-1` is a sign and a negative number.
    pattern = rf"(?![-+*/<>=]+[-+](?!{signs}))(?:(?!--|/\*){signs}){{2,}}"
    return Form(_ODD_RUN, "<[~=]~?>", pattern)
