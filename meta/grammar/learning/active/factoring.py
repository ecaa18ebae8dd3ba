"""Shorter rules for the same language: choices and options get symbols, and symbols that save nothing go."""

from collections import Counter, defaultdict

from meta.core.graphs import reachable
from meta.core.sequences import set_bits
from meta.grammar.learning.active.nonterminals import Body, Rules

_ROUNDS = 3
_NAME = 3
"""What another name costs the reader, in symbols."""
_SLIGHT = 7
_CANDIDATES = 20
_AT_ONCE = 3


def factored(rules: Rules) -> Rules:
    rules = _inlined(rules)
    for _ in range(_ROUNDS):
        _share(rules)
        for head in list(rules):
            while _merge(rules, head):
                pass
        rules = _inlined(_with_empty_lists(_without_repeats(rules)))
    return rules


def _with_empty_lists(rules: Rules) -> Rules:
    """A list that may be left out wherever it stands may be empty instead: the Kleene star."""
    for head in list(rules)[1:]:
        items = [body for body in rules[head] if head not in body]
        longer = [(head, *item) for item in items]
        if set(rules[head]) != {*items, *longer}:
            continue
        uses = [(user, body) for user in rules if user != head for body in rules[user] if head in body]
        twins = [(user, _replaced(body, head, ())) for user, body in uses]
        if all(body.count(head) == 1 for _, body in uses) and all(twin in rules[user] for user, twin in twins):
            rules[head] = [(), *longer]
            for user, twin in twins:
                rules[user] = [body for body in rules[user] if body != twin]
    return rules


def _without_repeats(rules: Rules) -> Rules:
    """Without the alternatives that another one of the same nonterminal derives, by rules of one symbol."""

    def units(symbol: str | int) -> list[str | int]:
        return [body[0] for body in rules[symbol] if len(body) == 1] if isinstance(symbol, int) else []

    below: dict[str | int, set[str | int]] = {head: {head, *reachable(units(head), units)} for head in rules}

    def covers(wide: Body, narrow: Body) -> bool:
        return len(wide) == len(narrow) and all(b in below.get(a, {a}) for a, b in zip(wide, narrow, strict=True))

    def offers(body: Body) -> list[Body]:
        heads = [symbol for symbol in below.get(body[0], ()) if isinstance(symbol, int)] if len(body) == 1 else []
        return [body, *(own for symbol in heads for own in rules[symbol] if len(own) != 1)]

    for head, bodies in rules.items():
        for body in list(bodies):
            others = (
                other for other in bodies if other != body and not (len(other) == 1 and head in below.get(other[0], ()))
            )
            if any(covers(offer, body) for other in others for offer in offers(other)):
                bodies.remove(body)
    return rules


def _size(bodies: list[Body]) -> int:
    return sum(len(body) + 1 for body in bodies)


def _symbol_for(rules: Rules, bodies: list[Body]) -> int:
    """A nonterminal with just these alternatives."""
    head = next((head for head, own in rules.items() if set(own) == set(bodies)), max(rules) + 1)
    rules.setdefault(head, bodies)
    return head


def _share(rules: Rules) -> None:
    """Alternatives that several nonterminals list together get a symbol: Re-Pair (Larsson and Moffat 2000) on sets."""
    while True:
        heads_of: dict[Body, int] = defaultdict(int)
        heads = list(rules)
        for at, head in enumerate(heads):
            for body in rules[head]:
                heads_of[body] |= bool(body) << at
        sizes: Counter[int] = Counter()
        for body, users in heads_of.items():
            sizes[users] += (len(body) + 1) * (users.bit_count() > 1)
        common = sorted(+sizes, key=lambda users: -sizes[users] * users.bit_count())[:_CANDIDATES]
        savings = {users: _saving(users, sizes) for users in {a & b for a in common for b in common}}
        best = [users for users in sorted(savings, key=lambda users: (-savings[users], users)) if savings[users] > 0]
        if not best:
            return
        for users in best[:_AT_ONCE]:
            listing = [heads[at] for at in set_bits(users)]
            shared = [body for body in rules[listing[0]] if body and all(body in rules[head] for head in listing)]
            if (len(listing) - 1) * _size(shared) > 2 * len(listing) + _NAME:
                symbol = _symbol_for(rules, shared)
                for head in (head for head in listing if head != symbol):
                    rules[head] = [(symbol,), *(body for body in rules[head] if body not in shared)]


def _saving(users: int, sizes: Counter[int]) -> int:
    shared = sum(size for others, size in sizes.items() if others & users == users)
    return (users.bit_count() - 1) * shared - 2 * users.bit_count() - _NAME


def _merge(rules: Rules, head: int) -> bool:
    """Make one of the alternatives that differ in one place only. True if that was worth it for any."""
    choices: dict[tuple[Body, Body], dict[Body, None]] = defaultdict(dict)
    for body in rules[head]:
        for start in range(len(body) + 1):
            for end in range(start, len(body) + 1):
                if end - start < len(body):
                    choices[body[:start], body[end:]][body[start:end]] = None

    def saving(frame: tuple[Body, Body]) -> int:
        middles, around = list(choices[frame]), len(frame[0]) + len(frame[1])
        if not _is_choice(middles):
            return 0
        is_known = any(set(own) == set(middles) for own in rules.values())
        return (len(middles) - 1) * around - 2 + (_size(middles) if is_known else 0)

    frames = [frame for frame, middles in choices.items() if len(middles) > 1]
    best = max(frames, key=saving, default=None)
    if best is None or saving(best) <= 0:
        return False
    before, after = best
    merged = {before + middle + after for middle in choices[best]}
    symbol = _symbol_for(rules, list(choices[best]))
    rules[head] = [*(body for body in rules[head] if body not in merged), (*before, symbol, *after)]
    return True


def _is_choice(middles: list[Body]) -> bool:
    """Between single symbols, or between one part and nothing."""
    return all(len(middle) <= 1 for middle in middles) or (len(middles) == 2 and () in middles)


def _inlined(rules: Rules) -> Rules:
    """Without the symbols that have one short or once used alternative, or whose one use is a whole alternative."""
    start = next(iter(rules))
    rules = _reachable(rules)
    for head in list(rules)[1:]:
        own = rules[head]
        uses = Counter(len(body) > 1 for bodies in rules.values() for body in bodies for part in body if part == head)
        is_single = len(own) == 1 and (len(own[0]) <= 1 or uses.total() == 1)
        is_slight = uses[False] or (len(own) == 2 and () not in own and _size(own) <= _SLIGHT)
        if any(head in body for body in own) or not (is_single or (uses.total() == 1 and is_slight)):
            continue
        del rules[head]
        for other, bodies in rules.items():
            if any(head in body for body in bodies):
                replaced = (_replaced(body, head, part) for body in bodies for part in own)
                rules[other] = [body for body in dict.fromkeys(replaced) if body != (other,)]
    return {start: rules[start]} | rules


def _replaced(body: Body, head: int, replacement: Body) -> Body:
    return tuple(symbol for part in body for symbol in (replacement if part == head else (part,)))


def _reachable(rules: Rules) -> Rules:
    heads = reachable(list(rules)[:1], lambda head: (p for body in rules[head] for p in body if isinstance(p, int)))
    return {head: rules[head] for head in heads}
