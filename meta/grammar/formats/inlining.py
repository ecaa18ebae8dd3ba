"""Rules that stand for regular languages, as patterns without calls."""

from collections.abc import Mapping

from meta.core.graphs import components
from meta.grammar.formats.lowering import calls_in
from meta.grammar.lexing.errors import TooComplexError
from meta.grammar.lexing.patterns import Call, Pattern, size_of, with_leaves

_MAX_PIECES = 300_000


def inlined(rules: Mapping[str, Pattern]) -> dict[str, Pattern]:
    """The rules with every call replaced by its rule, unless that is recursive or missing."""
    calls = {name: calls_in(pattern) for name, pattern in rules.items()}
    done: dict[str, Pattern] = {}
    plain: dict[str, Pattern] = {}
    sizes: dict[str, int] = {}
    for group in components(calls):
        for name in group:
            sizes[name] = size_of(rules[name]) + sum(sizes[c] for c in calls[name] if c in plain)
            if sizes[name] > _MAX_PIECES:
                raise TooComplexError(f"the rule {name}, written out, has more than {_MAX_PIECES:,} parts")
            done[name] = substituted(rules[name], plain)
        if len(group) == 1 and name not in calls[name]:
            plain[name] = done[name]
    return {name: done[name] for name in rules}


def substituted(pattern: Pattern, rules: Mapping[str, Pattern]) -> Pattern:
    """With each call of one of the rules replaced, once."""
    return with_leaves(pattern, lambda leaf: rules.get(leaf.name, leaf) if isinstance(leaf, Call) else leaf)
