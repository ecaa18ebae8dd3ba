"""From a sketch to the grammar that a person would write."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeVar

from meta.core.tokenizer import Tokenizer
from meta.grammar.learning.hypotheses.alphabet import Alphabet
from meta.grammar.learning.hypotheses.hypothesis import Hypothesis
from meta.grammar.learning.presentation.rules import named_rules
from meta.grammar.learning.raw.sketch import ROOT, Sketch
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.sample import Sample
from meta.grammar.model.symbols import NonTerminal, Terminal, TokenClass

Key = TypeVar("Key")

_MAX_LENGTHS = 200
_NESTED_LENGTH = 100
_OPENING_BRACKETS = set(map(Terminal, "([{<"))


def list_the_rest(sketch: Sketch, seeds: Sequence[str], tokenizer: Tokenizer) -> int:
    """Give a rule to each example that the sketch lacks."""
    verdicts = grammar_of(sketch, tokenizer, False).accepts_many(seeds)
    missed = [tuple(tokenizer.split(seed)) for seed, accepted in zip(seeds, verdicts, strict=True) if not accepted]
    for tokens in dict.fromkeys(filter(None, missed)):
        sketch.link(ROOT, sketch.phrase(list(map(Terminal, tokens))))
    return sum(map(bool, missed))


def grammar_of(sketch: Sketch, tokenizer: Tokenizer, accepts_empty: bool) -> Grammar[Any]:
    if not sketch.members[ROOT]:
        return Grammar([ProductionRule(NonTerminal("S"), ())], tokenizer=tokenizer)
    view = sketch.view
    terminals = distinctly_named({p: terminal for p, terminal in sketch.terminals.items() if p in view.home})
    alphabet = Alphabet(terminals.values())
    sets = {group: frozenset(sketch.members[group]) for group in view.groups.values()}
    for phrases in _shared_sets(sketch, list(sets.values())):
        sets[-len(sets)] = phrases
    codes = {group: chr(ord(alphabet.start) + at) for at, group in enumerate(sets)}
    rules = []
    for group, phrases in sets.items():
        left = set(phrases)
        for other in sorted(sets, key=lambda other: -len(sets[other])):
            if sets[other] < phrases and len(sets[other] & left) > (not sets[other] & sketch.bodies.keys()):
                rules.append(codes[group] + codes[other])
                left -= sets[other]
        for phrase in sorted(left):
            body = [codes[view.groups[slot]] for slot in sketch.bodies.get(phrase, ())]
            rules.append(codes[group] + ("".join(body) or alphabet.codes[terminals[phrase]]))
    hypothesis = Hypothesis.of(alphabet.start, dict.fromkeys(rules, 1)).simplified()
    return Grammar(named_rules(hypothesis, alphabet, accepts_empty, None).values(), tokenizer=tokenizer)


def _shared_sets(sketch: Sketch, sets: list[frozenset[int]]) -> list[frozenset[int]]:
    """Phrases that always come together, where they would otherwise be listed several times."""
    together: dict[frozenset[int], set[int]] = {}
    for phrase in sketch.view.home:
        together.setdefault(frozenset(at for at, held in enumerate(sets) if phrase in held), set()).add(phrase)
    return [frozenset(some) for held, some in together.items() if len(held) > 1 and len(some) > 2 and some not in sets]


def usual_lengths(grammar: Grammar[Any], sample: Sample) -> list[int]:
    """How many tokens generated sentences should have. Where brackets nest, short examples are no measure of that."""
    some = sample.positive[:: len(sample.positive) // _MAX_LENGTHS + 1]
    lengths = sorted(len(grammar.sentence(sentence.text)) for sentence in some)
    if lengths[-1] < _NESTED_LENGTH // 3 and _nests(grammar):
        lengths += [lengths[-1] + at * _NESTED_LENGTH // (2 * len(some)) for at in range(2 * len(some))]
    return lengths


def _nests(grammar: Grammar[Any]) -> bool:
    """Whether a rule with a bracket can come within itself."""
    for rule in grammar.rules:
        within = set(rule.tail) if _OPENING_BRACKETS.intersection(rule.tail) else set()
        while more := {symbol for other in grammar.rules if other.left in within for symbol in other.tail} - within:
            within |= more
        if rule.left in within:
            return True
    return False


def distinctly_named(terminals: dict[Key, Terminal]) -> dict[Key, Terminal]:
    counts: Counter[str] = Counter()
    renamed = dict(terminals)
    for phrase, kind in terminals.items():
        if isinstance(kind, TokenClass):
            counts[stem := kind.name.rstrip("0123456789")] += 1
            name = stem + (str(counts[stem]) if counts[stem] > 1 else "")
            renamed[phrase] = TokenClass(name, kind.pattern, kind.examples)
    return renamed
