"""Edits of a skeleton, after the merging and chunking of Stolcke (1994).

An edit need not keep the language or remove what it makes needless: the sample is parsed again with the result.
"""

import functools
import itertools
import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

from meta.grammar.learning.sentences.skeleton import BETWEEN, CodedSample, Rules, is_optional, optional, plain, renamed

Move: TypeAlias = tuple[Callable[..., list[str]], *tuple[Any, ...]]
"""A function of the rules and a new symbol, and its further arguments."""

_LONGEST_CHUNK = 5
_MOST_OF_A_KIND = 40
_MOST_COVERED = 81
_REPLACED = "\ufffe"


def applied(move: Move, rules: Rules, examples: CodedSample) -> list[str]:
    edit, *arguments = move
    given = examples.given
    return [*given, *edit(rules[len(given) :], unused_symbol(rules, examples.start), *arguments)]


@functools.lru_cache(maxsize=8)
def unused_symbol(rules: Rules, start: str) -> str:
    """The first after `start` and all others."""
    return chr((ord(max(start + "".join(rules))) | 1) + 1)


def candidates(rules: Rules, start: str) -> list[Move]:
    phrasal = [rule for rule in rules if len(rule) > 2 or rule[1] >= start]
    kinds = _chunks(phrasal), _alignments(rules), _merges(rules, phrasal, start), _local_edits(rules, phrasal, start)
    return list(dict.fromkeys(itertools.chain(*kinds)))


# Edits


def merge(rules: Rules, new: str, start: str, one: str, other: str) -> list[str]:
    """One symbol in place of two. A word becomes a member of it."""
    kept = min((symbol for symbol in (one, other) if symbol >= start), default=new)
    edited = list(rules)
    for symbol in sorted({one, other} - {kept}):
        edited = renamed(edited, symbol, kept)
        if symbol < start:
            edited.append(kept + symbol)
    return _without(edited, kept + kept)


def gather(rules: Rules, new: str, head: str, bodies: Sequence[str], left: str = "", right: str = "") -> list[str]:
    """Put a symbol, old or new, for each of these bodies wherever it stands between `left` and `right`."""
    head = head or new
    own = [head + body for body in bodies]
    edited = _substituted(rules, bodies, left, right, head)
    if len(bodies) == 1 and len(bodies[0]) == 1 and not left + right:
        edited = renamed(edited, optional(bodies[0]), optional(head))
    return own + _without(edited, head + head)


def recur(rules: Rules, new: str, base: str, longer: str) -> list[str]:
    """A symbol for `base` with any number of what `longer` adds to it."""
    step = longer.replace(base, new, 1) if longer.startswith(base) else longer[: -len(base)] + new
    heads, text = _apart(rules)
    text = text.replace(base, new)
    for _ in range(_LONGEST_CHUNK):
        text = text.replace(step, new)
    return [new + step, new + base, *map(operator.add, heads, text.split(BETWEEN))]


def make_optional(rules: Rules, new: str, part: str, left: str, right: str) -> list[str]:
    """Between `left` and `right`, the part may stand or not."""
    symbol = optional(part if len(part) == 1 else new)
    edited = _substituted(rules, (part, symbol, "") if left + right else (part,), left, right, symbol)
    return edited if len(part) == 1 else [*edited, new + part]


def replace(rules: Rules, new: str, old: Sequence[str], added: Sequence[str]) -> list[str]:
    """In the added rules, code 0 stands for a new symbol, and code 1 for the same where it is optional."""
    return [*renamed(added, "\0", new), *(rule for rule in rules if rule not in old)]


def split(rules: Rules, new: str, rule: str, at: int) -> list[str]:
    """Give one place a copy of its symbol, of which the rules that it never uses will fall away."""
    symbol = plain(rule[at])
    edited = rule[:at] + (optional(new) if is_optional(rule[at]) else new) + rule[at + 1 :]
    others = [edited if other == rule else other for other in rules]
    return others + [new + other[1:] for other in others if other[0] == symbol]


def split_deeply(rules: Rules, new: str, rule: str, at: int, inner: str) -> list[str]:
    """Split a place, and within the copy a symbol too."""
    edited = tuple(split(rules, new, rule, at))
    second = unused_symbol(edited, new)
    copies = renamed((other for other in edited if other[0] in (new, inner)), inner, second)
    return [other for other in edited if other[0] != new] + copies


def dissolve(rules: Rules, new: str, symbol: str) -> list[str]:
    """Write a symbol's rules out wherever it stands. Where it is optional or within itself, it stays."""
    bodies = [rule[1:] for rule in rules if rule[0] == symbol]
    edited = []
    for rule in rules:
        if rule[0] == symbol or rule.count(symbol) > 2:
            edited.append(rule)
        else:
            edited += map("".join, itertools.product(*(bodies if part == symbol else [part] for part in rule)))
    return edited


def absorb(rules: Rules, new: str, symbol: str, left: str, right: str) -> list[str]:
    """Move what stands beside a symbol into its rules."""
    edited = _substituted(rules, (left + symbol + right,), "", "", new)
    return edited + [new + left + rule[1:] + right for rule in edited if rule[0] == symbol]


def _without(rules: list[str], rule: str) -> list[str]:
    return list(filter(rule.__ne__, rules)) if rule in rules else rules


def _substituted(rules: Rules, bodies: Sequence[str], left: str, right: str, symbol: str) -> list[str]:
    """With the symbol for whatever one of the bodies covers, so that `a b? c` also replaces `a c`."""
    heads, text = _apart(rules)
    for body in _covered(bodies):
        text = text.replace(left + body + right, _REPLACED)
    return list(map(operator.add, heads, text.replace(_REPLACED, left + symbol + right).split(BETWEEN)))


@functools.lru_cache(maxsize=8)
def _apart(rules: Rules) -> tuple[str, str]:
    return "".join(rule[0] for rule in rules), BETWEEN.join(rule[1:] for rule in rules)


@functools.lru_cache(maxsize=4096)
def _covered(bodies: Sequence[str]) -> list[str]:
    """The longest first."""
    found: set[str] = set()
    for body in bodies:
        ways = ((s, plain(s), "") if is_optional(s) and len(body) > 1 else (s,) for s in body)
        found.update(map("".join, itertools.islice(itertools.product(*ways), _MOST_COVERED)))
    return sorted(found, key=lambda body: (-len(body), body))


# Which edits are worth trying


def _is_phrase(body: str) -> bool:
    return not all(map(is_optional, body))


def _chunks(phrasal: Sequence[str]) -> Iterator[Move]:
    counts = Counter(
        rule[at : at + size]
        for rule in phrasal
        for size in range(2, _LONGEST_CHUNK + 1)
        for at in range(1, len(rule) - size + 1)
    )
    ranked = sorted(filter(_is_phrase, counts), key=lambda chunk: (1 - counts[chunk]) * (len(chunk) - 1))
    for chunk in ranked[:_MOST_OF_A_KIND]:
        if counts[chunk] > 1 or any(map(is_optional, chunk)):
            yield gather, "", (chunk,)
    for rule in phrasal:
        if counts[rule[1:]] > 1 or not _is_phrase(rule[1:]) or any(map(is_optional, rule)) or len(rule) == 2:
            yield gather, rule[0], (rule[1:],)


def _alignments(rules: Rules) -> Iterator[Move]:
    """Two rules of a symbol that differ in one stretch show that the two fillings are of a kind."""
    found: dict[tuple[str, str], list[tuple[str, str, str]]] = defaultdict(list)
    for one, other in itertools.combinations(sorted(rules, key=len), 2):
        if one[0] == other[0] and len(other) > 2 and (one[1] == other[1] or one[-1] == other[-1]):
            left, right = _common_ends(one[1:], other[1:])
            short, long = (rule[1 + len(left) : len(rule) - len(right)] for rule in (one, other))
            if _is_phrase(long) and (not short or _is_phrase(short)):
                found[short, long].append((one[0], left, right))

    def promise(pair: tuple[str, str]) -> float:
        return len(pair[0] + pair[1]) / 2 - sum(len(left + right) for _, left, right in found[pair])

    heads = {rule[0] for rule in rules}
    for short, long in sorted(found, key=promise)[:_MOST_OF_A_KIND]:
        head, left, right = found[short, long][0]
        old = head + left + short + right, head + left + long + right
        if short:
            yield from _alternatives(short, long, left, right, heads)
            yield replace, old, (head + left + "\0" + right, "\0" + short, "\0" + long)
            continue
        if len(long) == 1:
            yield replace, old, (head + left + optional(long) + right,)
        else:
            yield replace, old, (head + left + "\1" + right, "\0" + long)
        for context in sorted({("", ""), (left[-1:], ""), ("", right[:1]), (left[-1:], right[:1])}):
            yield make_optional, long, *context
        if left and not is_optional(left[-1]):
            yield from _alternatives(left[-1], left[-1] + long, "", "", heads)
        if right and not is_optional(right[0]):
            yield from _alternatives(right[0], long + right[0], "", "", heads)


def _common_ends(short: str, long: str) -> tuple[str, str]:
    before = after = 0
    while before < len(short) and short[before] == long[before]:
        before += 1
    while after < len(short) - before and short[-1 - after] == long[-1 - after]:
        after += 1
    return short[:before], short[len(short) - after :]


def _alternatives(short: str, long: str, left: str, right: str, heads: set[str]) -> Iterator[Move]:
    for context in sorted({("", ""), (left[-1:], ""), ("", right[:1])}):
        yield gather, "", (short, long), *context
        for symbol, body in (short, long), (long, short):
            if symbol in heads:
                yield gather, symbol, (body,), *context
    if len(long) > len(short) and (long.startswith(short) or long.endswith(short)):
        yield recur, short, long


def _merges(rules: Rules, phrasal: Sequence[str], start: str) -> Iterator[Move]:
    """Symbols that have a neighbour or a member in common."""
    sharing: dict[tuple[str, str], set[str]] = defaultdict(set)
    for rule in phrasal:
        body = "".join(map(plain, rule[1:]))
        for before, symbol, after in zip(rule[0] + body, body, body[1:] + rule[0], strict=False):
            sharing["after", before].add(symbol)
            sharing["before", after].add(symbol)
    for rule in rules:
        sharing["begins", rule[1]].add(rule[0])
        sharing["ends", rule[-1]].add(rule[0])
    counts = Counter(pair for group in sharing.values() for pair in itertools.combinations(sorted(group), 2))
    for pair, _ in counts.most_common(_MOST_OF_A_KIND):
        yield merge, start, *pair


def _local_edits(rules: Rules, phrasal: Sequence[str], start: str) -> Iterator[Move]:
    """Edits of one place. They wait until few rules are left."""
    if len(phrasal) > _MOST_OF_A_KIND:
        return
    wider, members = defaultdict(list), defaultdict(set)
    for rule in rules:
        members[rule[0]].add(rule[1:])
        if len(rule) == 2:
            wider[rule[1]].append(rule[0])
    for one, other in itertools.permutations(members, 2):
        if members[one] & members[other]:
            wider[one].append(other)
            yield replace, tuple(other + body for body in sorted(members[one] & members[other])), (other + one,)
    mentions = Counter(plain(symbol) for rule in phrasal for symbol in rule[1:])
    for rule in phrasal:
        yield replace, (rule,), ()
        for at, symbol in enumerate(map(plain, rule)):
            if not at:
                continue
            if symbol >= start and mentions[symbol] > 1:
                yield split, rule, at
                for inner in sorted({plain(part) for body in members[symbol] for part in body} - {symbol}):
                    if inner > start:
                        yield split_deeply, rule, at, inner
            for head in wider[symbol] if len(rule) > 2 else ():
                yield replace, (rule,), (rule[:at] + (optional(head) if rule[at] != symbol else head) + rule[at + 1 :],)
            if rule[at] != symbol:
                yield replace, (rule,), (rule[:at] + symbol + rule[at + 1 :], rule[:at] + rule[at + 1 :])
            elif symbol > start and any(len(body) > 1 for body in members[symbol]):
                if at > 1:
                    yield absorb, symbol, rule[at - 1], ""
                if at < len(rule) - 1:
                    yield absorb, symbol, "", rule[at + 1]
    for symbol in members:
        if symbol != start and len(members[symbol]) <= 3:
            yield dissolve, symbol


def dissolutions(rules: Rules, start: str) -> list[Move]:
    sizes = Counter(rule[0] for rule in rules)
    phrases = {rule[0] for rule in rules if len(rule) > 2}
    return [(dissolve, head) for head in sizes if head != start and sizes[head] <= (8 if head in phrases else 3)]


def folds(rules: Rules, start: str) -> list[Move]:
    """Rules of one shape may be copies for different values of a feature."""
    found: list[Move] = []
    for one, other in itertools.combinations([rule for rule in rules if len(rule) > 2], 2):
        if len(one) == len(other):
            pairs = tuple({(plain(a), plain(b)): 0 for a, b in zip(one, other, strict=True) if plain(a) != plain(b)})
            if len(pairs) <= 4 and all(a == b or start not in (a, b) for a, b in pairs):
                found.append((merge_all, start, pairs))
    return found


def merge_all(rules: Rules, new: str, start: str, pairs: Sequence[tuple[str, str]]) -> list[str]:
    for pair in pairs:
        rules = tuple(merge(rules, unused_symbol(rules, new), start, *pair))
    return list(rules)
