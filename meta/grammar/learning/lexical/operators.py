"""Tokens of several parts, found by asking which parts a space may not come between."""

import itertools
import re
from collections.abc import Iterator, Sequence

from meta.core.code_tokenizer import shape
from meta.core.program_tokenizer import ProgramTokenizer
from meta.grammar.learning.lexical.layout import is_sign
from meta.grammar.learning.lexical.patterns import QUOTES
from meta.grammar.learning.lexical.places import Oracle, Scan, look, places_of, sift

_BINARY = "== != <= >= <> ~= && || << >> >>> ** // .. ... -> => <- := :: === !== <=> =~ !~ ?? ?: |> ++ &^"
_SINGLE = "+ - * / % & | ^ ~ < >"
_ASSIGNING = "+= -= *= /= %= &= |= ^= <<= >>= >>>= **= //= @= ||= &&= ??= .= ..= &^= :="
_PLACES = 3
_MAX_RUNS = 150
_MAX_COMPOUNDS = 40
_RUNS = {"0": r"\d\w*", "e": r"\d+[eE]"}


def seen_operators(hosts: Sequence[Scan], ask: Oracle) -> list[str]:
    """The examples' runs of signs, cut wherever a space may stand."""
    runs: dict[str, tuple[Scan, range]] = {}
    for host in hosts:
        for run in _runs(host, [at for at in _touching(host) if all(map(is_sign, host.tokens[at - 1 : at + 1]))]):
            runs.setdefault("".join(host.tokens[run.start : run.stop]), (host, run))
    found: list[str] = []
    for host, run in itertools.islice(runs.values(), _MAX_RUNS):
        bound = [at for at in run[1:] if not ask(host.with_gaps({at: " "}))]
        found += ["".join(host.tokens[part.start : part.stop]) for part in _runs(host, bound)]
    return list(dict.fromkeys(found))


def unseen_operators(known: Sequence[str], hosts: Sequence[Scan], ask: Oracle) -> list[str]:
    """The usual operators that may stand for one of the examples', and that no space may part."""
    found = list(known)
    for models, candidates in (("+", "==", "<", "*"), f"{_BINARY} {_SINGLE}"), (("=", "+="), _ASSIGNING):
        places = itertools.islice(places_of(models.__contains__, hosts, ask), 4 * _PLACES)
        witnesses = [sign for sign in candidates.split() if sign in known][:1] or candidates.split()[:1]
        place = next((place for place in places if place.fits(f" {witnesses[0]} ")), None)
        if place is None or place.fits(" <~=> "):
            continue
        for spaced in place.fitting(f" {sign} " for sign in candidates.split() if sign not in found):
            sign = spaced.strip()
            if not any(place.fits(f" {sign[:at]} {sign[at:]} ") for at in range(1, len(sign))):
                found.append(sign)
    return found[len(known) :]


def with_compounds(tokenizer: ProgramTokenizer, text: str, ask: Oracle) -> ProgramTokenizer:
    """A tokeniser that also keeps together whatever a space may not part in this text."""
    host = Scan(text, tokenizer)
    touching = [at for at in _touching(host) if (host.tokens[at - 1], host.tokens[at]) not in tokenizer.tight]
    by_pair: dict[tuple[str, str], list[int]] = {}
    for at in touching:
        by_pair.setdefault((look(host.tokens[at - 1]), look(host.tokens[at])), []).append(at)

    def partable(groups: Sequence[Sequence[int]]) -> bool:
        return ask(host.with_gaps(dict.fromkeys(itertools.chain(*groups), " ")))

    loose = set(itertools.chain(*sift(list(by_pair.values()), partable)))
    doubtful = [[at] for at in touching if at not in loose][: 2 * _MAX_COMPOUNDS]
    parted = sift(doubtful, partable)
    operators, compounds, tight = list(tokenizer.operators), list(tokenizer.compounds), list(tokenizer.tight)
    for run in _runs(host, [gap[0] for gap in doubtful if gap not in parted]):
        parts = host.tokens[run.start : run.stop]
        if any(part in "()[]{}" or part[-1] in QUOTES for part in parts):
            tight += itertools.pairwise(parts)
        elif all(map(is_sign, parts)):
            operators.append("".join(parts))
        elif len(compounds) < _MAX_COMPOUNDS:
            compounds.append("".join(_compound_part(part, tokenizer) for part in parts))
    return tokenizer.replace(
        operators=tuple(dict.fromkeys(operators)),
        compounds=tuple(sorted(set(compounds), key=lambda pattern: (-len(pattern), pattern))),
        tight=tuple(dict.fromkeys(tight)),
    )


def _compound_part(token: str, tokenizer: ProgramTokenizer) -> str:
    if re.fullmatch(tokenizer.word, token) and not token[0].isdecimal():
        return rf"(?!\d){tokenizer.word}"
    return "".join(_RUNS.get(part) or (r"[^\W\d]\w*" if part == "a" else re.escape(part)) for part in shape(token))


def _touching(host: Scan) -> list[int]:
    return [at for at in range(1, len(host.tokens)) if not host.gaps[at]]


def _runs(host: Scan, gaps: Sequence[int]) -> Iterator[range]:
    """The runs of tokens that these gaps bind together."""
    for _, group in itertools.groupby(enumerate(gaps), lambda pair: pair[1] - pair[0]):
        run = [at for _, at in group]
        yield range(run[0] - 1, run[-1] + 1)
