"""The edits that the search tries, and where it gets the idea of each.

A move takes a draft and gives another, whose counts still describe derivations of the same examples; or None.
"""

import itertools
import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from meta.grammar.learning.mdl import chart
from meta.grammar.learning.mdl.draft import Derivations, Draft, unpack

NEW = "\uffff"
"""Stands for a new symbol until the move is made."""
_MAX_RULES_COMPARED = 70
_MAX_RULES_WRITTEN_OUT = 24


class Move(NamedTuple):
    edit: Callable[..., Draft | None]
    arguments: tuple[Any, ...]

    def __call__(self, draft: Draft) -> Draft | None:
        return self.edit(draft, *self.arguments)


def add(draft: Draft, *rules: str) -> Draft | None:
    """Add rules, and let them take over from those that they make needless."""
    added = [rule.replace(NEW, draft.spare) for rule in dict.fromkeys(rules)]
    counts = np.concatenate([draft.counts, np.zeros(len(added))])
    return Draft(draft.start, draft.rules + added, counts).absorbing(known=len(draft.rules))


def substitute(draft: Draft, *definitions: str) -> Draft | None:
    """Add rules for a symbol, and put that symbol wherever one of their bodies stands."""
    symbol, bodies = definitions[0][0], [rule[1:] for rule in definitions]
    rewritten = []
    for rule in draft.rules:
        if any(body in rule for body in bodies) and rule not in definitions:
            reduced = rule[0] + _reduced(rule[1:], symbol, bodies)
            if reduced != rule and reduced != 2 * symbol:
                rewritten.append(reduced)
    return add(draft, *(rule for rule in definitions if rule not in draft.rules), *rewritten)


def _reduced(form: str, symbol: str, bodies: list[str]) -> str:
    """Recursive bodies go first, and work outwards from the base case, so that a whole list becomes one symbol."""
    bodies = sorted(bodies, key=lambda body: (symbol not in body, -len(body)))
    find = str.rfind if bodies[0].endswith(symbol) else str.find
    while body := next((body for body in bodies if body in form), None):
        at = find(form, body)
        form = form[:at] + symbol + form[at + len(body) :]
    return form


def merge(draft: Draft, kept: str, dropped: str) -> Draft | None:
    return draft.renamed({dropped: kept}).absorbing() if kept in draft.bodies and dropped in draft.bodies else None


def inline(draft: Draft, symbol: str) -> Draft | None:
    bodies = draft.bodies.get(symbol)
    if not bodies or any(symbol in body for body in bodies):
        return None
    written = sum(len(bodies) ** rule.count(symbol) for rule in draft.rules if symbol in rule[1:])
    return draft.inlined(symbol).absorbing() if written <= _MAX_RULES_WRITTEN_OUT else None


def shift(draft: Draft, symbol: str, outwards: bool, way: int) -> Draft | None:
    """Move a symbol that begins all of a nonterminal's bodies out to its uses, or one before all its uses in.

    With a `way` of -1 it is the symbol at the end. The language stays the same.
    """
    rules = [(rule[0], rule[1:][::way]) for rule in draft.rules]
    # A body that begins with its own head begins with the shared symbol by recursion.
    opening = [body for head, body in rules if head == symbol != body[0]]
    preceding = {
        body[at - 1 : at]
        for head, body in rules
        for at, used in enumerate(body)
        if used == symbol and (at or head != used)
    }
    shared = {body[0] if len(body) > 1 else "" for body in opening} if outwards else preceding
    if len(shared) != 1 or shared & {"", symbol}:
        return None
    moved, shifted = shared.pop(), []
    for head, body in rules:
        if outwards:
            body = body.replace(symbol, moved + symbol)[head == symbol :]
        else:
            body = (moved * (head == symbol) + body).replace(moved + symbol, symbol)
        shifted.append(head + body[::way])
    return Draft(draft.start, shifted, draft.counts).absorbing()


def narrow(draft: Draft, places: frozenset[int], subset: frozenset[int], passing: float) -> Draft:
    """Give a subset of a symbol's rules to a new symbol, and use that at some positions of the draft's text.

    The old symbol keeps the subset through a unit rule, which the examples use `passing` times.
    """
    symbol, text = draft.rules[min(subset)][0], draft.text.copy()
    text[[place for place in places if place]] = ord(draft.spare)
    rules = [draft.spare + rule[1:] if index in subset else rule for index, rule in enumerate(unpack(text))]
    narrowed = Draft(draft.start, [*rules, symbol + draft.spare], np.append(draft.counts, passing))
    return (narrowed.renamed({symbol: draft.spare, draft.spare: symbol}) if 0 in places else narrowed).tidied()


def usage(draft: Draft, derivations: Derivations) -> dict[str, dict[int, dict[int, int]]]:
    """For each nonterminal and each position where it stands, how often each of its rules rewrites it there."""
    pairs, counts = np.unique(derivations.steps.astype(np.int64) @ [1, len(draft.rules)], return_counts=True)
    table: dict[str, dict[int, dict[int, int]]] = defaultdict(lambda: defaultdict(dict))
    for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
        place, rule = divmod(pair, len(draft.rules))
        table[draft.rules[rule][0]][place][rule] = count
    return table


def narrowings(draft: Draft, derivations: Derivations) -> list[tuple[tuple[Any, ...], Move]]:
    """Where a symbol never uses some of its rules, it may stand for less there. The most telling come first.

    Each move comes with a name that outlasts changes to other rules.
    """
    found, counts = [], draft.counts.tolist()
    for places in usage(draft, derivations).values():
        every = frozenset().union(*places.values())
        totals = {place: sum(used.values()) for place, used in places.items()}
        busiest = sorted(places, key=totals.__getitem__, reverse=True)
        for subset in dict.fromkeys([*map(frozenset, places.values()), *(every - {rule} for rule in sorted(every))]):
            inside = [place for place in busiest if places[place].keys() <= subset]
            if not inside or subset == every:
                continue
            within, name = sum(counts[rule] for rule in subset), frozenset(draft.rules[rule] for rule in subset)
            surprise = math.log(sum(totals.values()) / within)
            # A place that is seldom used may avoid the other rules by chance, so those are taken last.
            for count in sorted({1, (len(inside) + 1) // 2, len(inside)}):
                uses = sum(totals[place] for place in inside[:count])
                move = Move(narrow, (frozenset(inside[:count]), subset, within - uses))
                found.append((uses * surprise / (1 + (len(subset) > 1)), (name, count), move))
    return [(name, move) for _, name, move in sorted(found, key=lambda entry: -entry[0])]


def relocations(draft: Draft) -> Iterator[tuple[int, str]]:
    """Rules that might do the work of the rule with that number, although they do not derive it.

    A suffix may belong to a phrase that its head ends in, or that ends in its head; a prefix likewise. And a narrower
    symbol may do where the examples can be parsed in another way.
    """
    opening, closing, chained = (_below(draft, part) for part in (slice(1), slice(-1, None), slice(None)))
    for index, rule in enumerate(draft.rules):
        head, body, found = rule[0], rule[1:], []
        for other in draft.bodies if len(body) > 1 else ():
            if body[0] == head and (other in closing[head] or head in closing[other]):
                found.append(other + other + body[1:])
            if body[-1] == head and (other in opening[head] or head in opening[other]):
                found.append(other + body[:-1] + other)
            if other in chained[head] or head in chained[other]:
                found += [rule.replace(head, other)] * (head in body or head in chained[other])
            found += [
                rule[:at] + other + rule[at + 1 :] for at, old in enumerate(body, 1) if other in chained.get(old, ())
            ]
        yield from ((index, new) for new in dict.fromkeys(found) if new not in draft.rules)


def _below(draft: Draft, part: slice) -> dict[str, set[str]]:
    """For each nonterminal, those that it leads to by way of that part of the bodies."""
    below = {head: {body[part] for body in bodies} & draft.bodies.keys() for head, bodies in draft.bodies.items()}
    for middle in below:
        for reached in below.values():
            reached |= below[middle] if middle in reached else set()
    return below


def generalisations(draft: Draft, chance: random.Random) -> list[Iterator[Move]]:
    """Moves that may shorten the draft, by kind, the most promising of each kind first."""
    symbols = sorted(draft.bodies)
    restructurings = [Move(inline, (symbol,)) for symbol in symbols[1:]]
    restructurings += [Move(shift, options) for options in itertools.product(symbols[1:], (True, False), (1, -1))]
    kinds = _replacements(draft, chance), _alternations(draft), _merges(draft), _substitutions(draft)
    ranked = (sorted(kind, key=lambda move: -kind[move] * (1 + 0.3 * chance.random())) for kind in kinds)
    return [iter(moves) for moves in (*ranked, restructurings)]


def _replacements(draft: Draft, chance: random.Random) -> dict[Move, float]:
    """A rule is as promising as the rules that it would replace are long."""
    noise = np.array([chance.random() for _ in range(31)])
    proposed, replaced = chart.replacements(draft.text, ord(draft.start), noise)
    saved: dict[str, float] = defaultdict(float)
    for rule, index in dict.fromkeys(zip(unpack(proposed), replaced.tolist(), strict=True)):
        saved[rule] += len(draft.rules[index])
    known = set(draft.rules)
    return {Move(add, (rule,)): size - len(rule) + 0.5 for rule, size in saved.items() if rule not in known}


def _substitutions(draft: Draft) -> dict[Move, float]:
    everything = "\0".join(rule[1:] for rule in draft.rules)
    uses = {rule: everything.count(rule[1:]) - 1 for rule in draft.rules}
    return {Move(substitute, (rule,)): count * (len(rule) - 1.5) for rule, count in uses.items() if count}


def _merges(draft: Draft) -> dict[Move, float]:
    """Symbols are alike if they share bodies or neighbours, or one rewrites to the other."""
    traits: dict[str, set[str]] = {symbol: {symbol, *bodies} for symbol, bodies in draft.bodies.items()}
    for rule in draft.rules:
        for at, symbol in enumerate(rule[1:], 1):
            if symbol in traits:
                traits[symbol] |= {"\0" + rule[at - 1], rule[at + 1 : at + 2] + "\0"}
    pairs = itertools.combinations(sorted(traits), 2)
    return {Move(merge, pair): len(traits[pair[0]] & traits[pair[1]]) + 0.5 for pair in pairs}


def _alternations(draft: Draft) -> dict[Move, float]:
    """Two bodies of one head that differ in the middle suggest a symbol for the two middles."""
    saved = Counter[tuple[str, str]]()
    frames: dict[tuple[str, str], list[str]] = defaultdict(list)
    for head, bodies in draft.bodies.items():
        for short, long in itertools.combinations(sorted(bodies, key=len)[:_MAX_RULES_COMPARED], 2):
            if short[0] != long[0] and short[-1] != long[-1]:
                continue
            for before, after in _shared_ends(short, long):
                one, other = short[before : len(short) - after], long[before : len(long) - after]
                frame = head + short[:before] + NEW + short[len(short) - after :]
                for pair in _definitions(one, other):
                    saved[pair] += before + after + (len(one) if NEW in pair[1] else 0)
                    frames[pair].append(frame)
    moves = {}
    for pair, size in saved.most_common(150):
        definitions = NEW + pair[0], NEW + pair[1]
        moves[Move(substitute, definitions)] = moves[Move(add, (*definitions, *frames[pair]))] = size / len(pair[1])
    return moves


def _shared_ends(short: str, long: str) -> set[tuple[int, int]]:
    """Lengths of a shared beginning and end that leave some of the shorter body between them."""
    before, after = _shared_start(short, long), _shared_start(short[::-1], long[::-1])
    if before + after < len(short):
        return {(before, after)}
    # The longer body is the shorter with something put in. That may belong with what is on either side of it.
    widths = {1, 2, len(long) - len(short) - 1, len(long) - len(short)} - {0}
    starts = {before - width for width in widths} | {before - 1, before, len(short) - after, len(short) - after - 1}
    ends = {(at, len(short) - at - width) for width in widths for at in starts}
    return {(left, right) for left, right in ends if 0 <= left <= before and 0 <= right <= after and left + right}


def _shared_start(short: str, long: str) -> int:
    return next((at for at, symbol in enumerate(short) if symbol != long[at]), len(short))


def _definitions(one: str, other: str) -> Iterator[tuple[str, str]]:
    yield (one, other) if (len(one), one) < (len(other), other) else (other, one)
    for at in dict.fromkeys((other.find(one), other.rfind(one))):
        if at >= 0:
            yield one, other[:at] + NEW + other[at + len(one) :]
