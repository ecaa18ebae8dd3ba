"""What else a space may not part: a sign and a word, the fields of a date, a name and its bracket."""

import itertools
import re
from collections.abc import Sequence

from meta.core.program_tokenizer import ProgramTokenizer, look
from meta.core.sequences import grouped
from meta.grammar.learning.lexical.operators import bound_runs
from meta.grammar.learning.lexical.places import Oracle, Scan, is_sign, scans, sift

_MAX_COMPOUNDS = 30
_HOSTS = 3
_MAX_READ = 60


def mended(tokenizer: ProgramTokenizer, text: str, others: Sequence[str], ask: Oracle) -> ProgramTokenizer:
    """A tokeniser that keeps together what must touch in this text, as far as that spoils none of the others."""
    host = Scan(text, tokenizer)
    hosts = scans(others[:_MAX_READ], tokenizer)
    for run in bound_runs(_bound_gaps(host, tokenizer, ask)):
        parts = host.tokens[run.start : run.stop]
        for changed in _remedies(parts, tokenizer, hosts):
            if changed != tokenizer and _spoils_none(tokenizer, changed, hosts, ask):
                tokenizer = changed
                break
    return tokenizer


def _bound_gaps(host: Scan, tokenizer: ProgramTokenizer, ask: Oracle) -> list[int]:
    """Gaps between like tokens are tried together, and of those that fail, the first few alone."""
    by_pair = grouped(host.touching(), host.looks)

    def partable(groups: Sequence[Sequence[int]]) -> bool:
        return ask(host.with_gaps(dict.fromkeys(itertools.chain(*groups), " ")))

    groups = [gaps for pair, gaps in by_pair.items() if pair not in tokenizer.tight]
    loose = sift(groups, partable)
    bound: set[int] = set()
    for gaps in (gaps for gaps in groups if gaps not in loose):
        while len(gaps) > 1:
            half = len(gaps) // 2
            gaps = gaps[half:] if partable([gaps[:half]]) else gaps[:half]
        bound.update(gaps)
    touching = set(host.touching())
    for at, step in itertools.product(sorted(bound), (-1, 1)):
        while (at := at + step) in touching and at not in bound and not partable([[at]]):
            bound.add(at)
    return sorted(bound)


def _remedies(parts: Sequence[str], tokenizer: ProgramTokenizer, hosts: Sequence[Scan]) -> list[ProgramTokenizer]:
    """The best first. Parts that also stand apart in the examples had better stay tokens of their own."""
    pairs = list(itertools.pairwise(map(look, parts)))
    tokenizer = _with_clinging(parts[0], tokenizer, hosts)
    tight = tokenizer.replace(tight=tuple(dict.fromkeys([*tokenizer.tight, *pairs])))
    if all(map(is_sign, parts)):
        return [tokenizer.replace(operators=tuple(dict.fromkeys([*tokenizer.operators, "".join(parts)]))), tight]
    if not all(is_sign(part) or look(part) == "a" for part in parts) or len(tokenizer.compounds) >= _MAX_COMPOUNDS:
        return [tight]
    pieces = [piece for part in parts for piece in _shape(part, tokenizer)]
    shape = _chained(pieces, rf"(?!\d){tokenizer.word}")
    if shape is None:
        return [tight]
    shapes = sorted({*tokenizer.compounds, shape}, key=lambda pattern: (-len(pattern), pattern))
    compound = tokenizer.replace(compounds=tuple(shapes))
    apart = any(pair in pairs for host in hosts for pair in host.spaced_pairs())
    return [tight, compound] if apart and len(parts) == 2 and is_sign(parts[1]) else [compound, tight]


def _with_clinging(sign: str, tokenizer: ProgramTokenizer, hosts: Sequence[Scan]) -> ProgramTokenizer:
    """A sign that the examples never put a space behind is written against all that follows it there."""
    places = [(host, at) for host in hosts for at in range(1, len(host.tokens)) if host.tokens[at - 1] == sign]
    if sign not in ("$", "@", "\\", "#") or any(host.gaps[at] for host, at in places):
        return tokenizer
    pairs = sorted({(sign, look(host.tokens[at])) for host, at in places if not host.tokens[at].isidentifier()})
    return tokenizer.replace(tight=tuple(dict.fromkeys([*tokenizer.tight, *pairs])))


def _chained(pieces: Sequence[str], word: str) -> str | None:
    """Names that one sign joins may be any number. None if so many names and signs can hardly be one token."""
    start = pieces.index(word) if word in pieces else len(pieces)
    chain = pieces[start:]
    if len(chain) >= 3 and len(chain) % 2 and set(chain[::2]) == {word} and len(set(chain[1::2])) == 1:
        return f"{''.join(pieces[:start])}{word}(?:{chain[1]}{word})+"
    return "".join(pieces) if pieces.count(word) <= 2 else None


def _shape(token: str, tokenizer: ProgramTokenizer) -> list[str]:
    word = rf"(?!\d){tokenizer.word}"
    if not token[0].isdecimal() and re.fullmatch(tokenizer.word, token):
        return [word]
    runs = re.findall(r"\w+|\W", token)
    return [r"\d\w*" if run[0].isdecimal() else word if look(run) == "a" else re.escape(run) for run in runs]


def _spoils_none(old: ProgramTokenizer, new: ProgramTokenizer, hosts: Sequence[Scan], ask: Oracle) -> bool:
    rewritten = ((old.join(old.split(host.text)), new.join(new.split(host.text))) for host in hosts)
    changed = itertools.islice(((before, after) for before, after in rewritten if before != after), _HOSTS)
    return all(ask(after) or not ask(before) for before, after in changed)
