"""Where two grammars disagree. Beyond regular ones equivalence is undecidable, so agreement holds up to a length."""

import contextlib
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from meta.core.arguments import public
from meta.core.errors import MetaError, UndecidedError
from meta.core.tokenizer import tokenizers
from meta.grammar.analysis.listing import all_sentences, never_shortens
from meta.grammar.analysis.outline import MAX_LENGTH, Outline
from meta.grammar.analysis.scoring import probes, same_tokens, spread
from meta.grammar.analysis.slices import Automata
from meta.grammar.analysis.tokens import TokenSource, without_unwritable
from meta.grammar.formats.regular import TokenAutomaton, is_of_characters, self_embedding
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.sentence import EMPTY, Sentence
from meta.grammar.model.symbols import Symbol, Terminal, TokenClass
from meta.grammar.parsing.traits import reads_text

USUAL_BOUND = 20
QUICK_BUDGET, FULL_BUDGET = 2_000_000, 20_000_000
_MAX_LISTED = 5000
_SAMPLED = 300
_DRAWN_TOKENS = 2000
_MAX_NAMED = 5


@dataclass(frozen=True)
class Difference:
    """What comparing two grammars showed. It is true if they differ."""

    sentence: Sentence | None
    """A sentence that only one of them accepts. It is a shortest one if its length is `agree_up_to` + 1."""
    in_first: bool | None
    agree_up_to: int
    """They agree on every string of at most so many tokens; -1 if not even that is known of the empty one."""
    equivalent: bool = False
    """Whether they are known to agree on every string."""

    def __bool__(self) -> bool:
        return self.sentence is not None

    def describe(self, first: str = "the first grammar", second: str = "the second grammar") -> str:
        agreement = f"They agree on every sentence up to length {self.agree_up_to}."
        if self.equivalent:
            return "They have the same language."
        if self.sentence is None:
            return agreement if self.agree_up_to >= 0 else "No difference was found among the sentences tried."
        verdict = f"Only {first if self.in_first else second} accepts: {str(self.sentence) or EMPTY}"
        if len(self.sentence) <= self.agree_up_to + 1:
            return verdict
        return f"{verdict}\n{agreement if self.agree_up_to >= 0 else 'A shorter difference may exist.'}"

    def __str__(self) -> str:
        return self.describe()


@public
def diff(first: Grammar[Any], second: Grammar[Any], max_length: int | None = None) -> Difference:
    """The shortest sentence on which two grammars disagree, or the length up to which they agree.

    Two regular grammars are compared at every length. For others:

    With `max_length`, raises `UndecidedError` if that length is out of reach and no difference is found. Without, it
    goes up to 20 tokens or for a few seconds, and then tries longer sentences at random and through every rule.
    """
    check_bound(max_length)
    first, second = _spelt_alike(first, second)
    if first == second:
        return Difference(None, None, USUAL_BOUND if max_length is None else max_length, equivalent=True)
    bound, budget = (USUAL_BOUND, QUICK_BUDGET) if max_length is None else (max_length, FULL_BUDGET)
    if (exact := _of_regular(first, second, bound)) is not None:
        return exact
    if first.is_context_free and second.is_context_free and same_tokens(first, second):
        result = _by_automata(first, second, bound, budget)
        if not _holds(result, first, second):
            result = Difference(None, None, result.agree_up_to)
    else:
        result = _by_listing(first, second, bound)
    if result or result.equivalent or result.agree_up_to == max_length:
        return result
    longer = [[] if not g.is_context_free else _samples(g, max_length) for g in (first, second)]
    if found := _cross_check(first, second, longer, result.agree_up_to):
        return found
    if max_length is not None:
        raise UndecidedError(f"length {max_length} is out of reach", str(result))
    return result


def _of_regular(first: Grammar[Any], second: Grammar[Any], bound: int) -> Difference | None:
    """For regular grammars the answer is exact, at any length. None for others, and past the automaton's limit."""
    both = first, second
    if any(map(self_embedding, both)) or not (same_tokens(*both) or all(map(is_of_characters, both))):
        return None
    try:
        automaton = TokenAutomaton.of(both)
    except MetaError:
        return None
    words = {mark: word for mark, word in automaton.dfa.shortest_words().items() if mark in ((0,), (1,))}
    if not words:
        return Difference(None, None, bound, equivalent=True)
    mark = next(iter(words))
    sentence = both[mark != (0,)].sentence(list(map(automaton.token, words[mark])))
    found = Difference(sentence, mark == (0,), len(sentence) - 1)
    return found if _holds(found, first, second) else None


def _holds(found: Difference, first: Grammar[Any], second: Grammar[Any]) -> bool:
    """Tokens that tell two grammars apart need not do so once they are a text."""
    if found.sentence is None:
        return True
    return (first.accepts(found.sentence), second.accepts(found.sentence)) == (found.in_first, not found.in_first)


def _spelt_alike(first: Grammar[Any], second: Grammar[Any]) -> tuple[Grammar[Any], Grammar[Any]]:
    """Beside a grammar of letters, which takes no heed of spaces, a word such as `id` stands for its letters."""
    if {tokenizers.name_of(grammar.tokenizer) for grammar in (first, second)} != {"letters", "words"}:
        return first, second
    terminals = first.terminals + second.terminals
    if any(isinstance(t, TokenClass) for t in terminals) or all(len(t.name) == 1 for t in terminals):
        return first, second

    def letters(side: Sequence[Symbol]) -> list[Symbol]:
        return [part for s in side for part in (map(Terminal, s.name) if isinstance(s, Terminal) else [s])]

    first, second = (
        Grammar([ProductionRule(letters(r.head), letters(r.tail)) for r in g.rules], g.starts, tokenizer="letters")
        for g in (first, second)
    )
    return first, second


def likely_slips(reference: Grammar[Any], grammar: Grammar[Any]) -> list[str]:
    """Signs that a grammar differs from a reference by its notation rather than by its author's idea."""
    slips = []
    reference, grammar = _spelt_alike(reference, grammar)
    defined = {symbol for rule in grammar.rules for symbol in rule.head}
    if undefined := [str(symbol) for symbol in grammar.nonterminals if symbol not in defined]:
        slips.append(f"has no rule for {' '.join(undefined[:_MAX_NAMED])}")
    literal = not any(isinstance(terminal, TokenClass) for terminal in reference.terminals + grammar.terminals)
    if literal and (foreign := sorted(map(str, set(grammar.terminals) - set(reference.terminals)))):
        slips.append(f"has other terminals: {' '.join(foreign[:_MAX_NAMED])}{' …' * (len(foreign) > _MAX_NAMED)}")
    if grammar.starts.keys().isdisjoint(reference.starts) and set(reference.starts) <= set(grammar.nonterminals):
        slips.append(f"starts at {' '.join(map(str, grammar.starts))}")
    return slips


def check_bound(max_length: int | None) -> None:
    if not 0 <= (max_length or 0) <= MAX_LENGTH:
        raise MetaError(f"a length is from 0 to {MAX_LENGTH} tokens, not {max_length}")


def alphabet(*grammars: Grammar[Any]) -> list[str]:
    """Every literal, and for each token class its examples and some tokens drawn from it."""
    tokens = []
    for grammar in grammars:
        source = TokenSource(grammar, Random(0))
        tokens += [terminal.name for terminal in grammar.terminals if not isinstance(terminal, TokenClass)]
        leaves = grammar.derived(without_unwritable).derived(Outline).leaves.values()
        draws = range(_DRAWN_TOKENS // max(sum(not isinstance(leaf, str) for leaf in leaves), 10) + 1)
        for leaf in leaves:
            tokens += [leaf] if isinstance(leaf, str) else [*leaf.examples, *(source.token(leaf) for _ in draws)]
    return tokens


def _by_automata(first: Grammar[Any], second: Grammar[Any], bound: int, budget: int) -> Difference:
    outlines = [grammar.derived(Outline) for grammar in (first, second)]
    longest = max(outline.longest() for outline in outlines)
    automata = Automata([first, second], alphabet(first, second), budget)
    agreed, reach = -1, int(min(bound, longest))
    with contextlib.suppress(UndecidedError):
        for ours, theirs in zip(automata.slices(0, reach), automata.slices(1, reach), strict=True):
            if ours != theirs:
                tokens, in_first = automata.first_difference(ours, theirs)
                return Difference((first if in_first else second).sentence(tokens), in_first, agreed)
            agreed += 1
        literal = all(isinstance(leaf, str) for outline in outlines for leaf in outline.leaves.values())
        return Difference(None, None, bound, equivalent=literal and longest <= bound)
    return Difference(None, None, agreed)


def _by_listing(first: Grammar[Any], second: Grammar[Any], bound: int) -> Difference:
    """Each grammar judges the shortest sentences of the other."""
    lists: list[list[Sentence]] = []
    complete = bound
    for grammar in first, second:
        lists.append(listed := list[Sentence]())
        whole = False
        with contextlib.suppress(UndecidedError):
            listed.extend(itertools.islice(all_sentences(grammar, bound), _MAX_LISTED))
            whole = len(listed) < _MAX_LISTED
        if not whole:
            in_order = grammar.is_context_free or never_shortens(grammar)
            complete = min(complete, len(listed[-1]) - 1 if listed and in_order else -1)
    if not same_tokens(first, second):
        complete = -1  # lengths in tokens do not compare
    return _cross_check(first, second, lists, complete)


def _samples(grammar: Grammar[Any], max_length: int | None) -> list[Sentence]:
    longest = 2 * USUAL_BOUND if max_length is None else max_length
    drawn = probes(grammar, _SAMPLED, longest, 0) + spread(grammar, _SAMPLED, min(longest, 200), 0)
    return [sentence for sentence in drawn if max_length is None or len(sentence) <= max_length]


def _cross_check(first: Grammar[Any], second: Grammar[Any], lists: list[list[Sentence]], agreed: int) -> Difference:
    """Each grammar judges a list of the other's sentences. `agreed` is the agreement if they accept them all."""
    as_text = not same_tokens(first, second)
    shared = set() if as_text else set(lists[0]) & set(lists[1])
    doubtful = [(s, in_first) for in_first in (True, False) for s in lists[not in_first] if s not in shared]
    for sentence, in_first in sorted(doubtful, key=lambda pair: len(pair[0])):
        try:
            own, other = (first, second) if in_first else (second, first)
            if not other.accepts(str(sentence) if as_text else sentence) and (
                not reads_text(own) or own.accepts(sentence)
            ):
                return Difference(sentence, in_first, min(agreed, len(sentence) - 1))
        except UndecidedError:
            return Difference(None, None, min(agreed, len(sentence) - 1))
    return Difference(None, None, agreed)
