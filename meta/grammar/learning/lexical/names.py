"""Which signs may stand in a name, as in `font-size` or `null?`."""

import re
from collections import Counter
from collections.abc import Sequence

from meta.grammar.learning.lexical.patterns import one_of
from meta.grammar.learning.lexical.places import Oracle, Scan, is_sign, sift

_HOSTS = 3
_NAMES = 24
_FAIR_SIZE = 600


def word_pattern(hosts: Sequence[Scan], ask: Oracle) -> str:
    """A sign belongs to names if it may stand both within and at the end of all of them, as no operator may."""
    spread = Counter(token for host in hosts for token in set(host.tokens))
    fair = [host for host in hosts if len(host.tokens) <= _FAIR_SIZE] or hosts[:1]
    places = [(host, _names(host, spread, ask)) for host in fair[:: -(len(fair) // _HOSTS + 1)]]
    places = [(host, names) for host, names in places if names]

    def all_take(form: str) -> bool:
        trials = (host.with_tokens({at: form.format(at) for at in names}) for host, names in places)
        return bool(places) and all(map(ask, trials))

    beside_words = {sign for host in hosts for at in host.touching() for sign in _beside_a_word(host, at)}
    signs = [sign for sign in sorted({"$", *beside_words}) if all_take("zq{}" + sign) and all_take("zq{}" + sign + "q")]
    leading = [sign for sign in signs if all_take(sign + "zq{}")]
    if not signs:
        return r"\w+"
    within = re.sub(r"^\[|(?<=.)(?<!\\)\]$", "", one_of(signs))
    return (one_of(leading) + "*" if leading else "") + rf"\w[\w{within}]*"


def _names(host: Scan, spread: Counter[str], ask: Oracle) -> list[int]:
    """Words that few examples have, and that another word may replace."""
    words = [at for at, token in enumerate(host.tokens) if token.isidentifier()]
    rare = [at for at in words if spread[host.tokens[at]] <= max(1, min(spread[host.tokens[at]] for at in words))]
    some = list({host.context(at): at for at in rare}.values())[:_NAMES]
    return sift(some, lambda names: ask(host.with_tokens({at: f"zq{at}" for at in names})))


def _beside_a_word(host: Scan, at: int) -> list[str]:
    pair = host.tokens[at - 1 : at + 1]
    return [token for token in pair if len(token) == 1 and is_sign(token) and any(map(str.isidentifier, pair))]
