"""Random sentences of a grammar."""

import contextlib
import itertools
import math
from bisect import bisect, bisect_left
from collections.abc import Iterator, Sequence
from random import Random
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

from meta.core.arguments import public
from meta.core.errors import MetaError, UndecidedError, excerpt
from meta.core.sequences import grouped
from meta.core.tokenizer import CharacterTokenizer, Tokenizer, WordTokenizer
from meta.grammar.analysis.listing import all_sentences
from meta.grammar.analysis.outline import MAX_GROWN, MAX_LENGTH, Outline
from meta.grammar.analysis.tokens import Leaf, LexedSentence, TokenSource, without_unwritable
from meta.grammar.lexing.text_tokenizer import TextTokenizer
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.sentence import Sentence

if TYPE_CHECKING:
    from meta.grammar.analysis.lengths import LengthTable

Mode: TypeAlias = Literal["probability", "variety", "uniform"]
Length: TypeAlias = int | tuple[int, int] | None

USUAL_LONGEST = 20
_PATIENCE = 300
"""So many repeats in a row mean that chance will bring little that is new."""
_MAX_REMEMBERED = 100_000
_SHORT, _SMALL = 100, 3000
"""Up to this length, in a grammar of up to this size, a table of lengths is cheap. Beyond, sentences are grown."""
_USUAL_WORK = 5e8
"""What lengths that nobody asked for may cost: a few seconds."""


class NoSentenceError(MetaError):
    """The language is empty, or has no sentence of the length asked for."""

    exit_code = 1


@public
def generate(
    grammar: Grammar[Any],
    count: int = 10,
    seed: int = 0,
    *,
    length: Length = None,
    by: Mode | None = None,
    distinct: bool = False,
) -> list[Sentence]:
    """`count` random sentences; fewer only if they are to be `distinct` and no more are found.

    `length` is a number of tokens, or the least and the most. `by` is one of:

    - `probability`, the default if the grammar has probabilities;
    - `variety`, the default otherwise: the first sentences use every rule between them, repeats are avoided, and
      lengths are like those of the examples that the grammar was learned from, or else up to about 20;
    - `uniform`: each length is equally likely, and then each derivation of that length.
    """
    if count < 0:
        raise MetaError(f"the number of sentences cannot be {count}")
    return list(itertools.islice(random_sentences(grammar, seed, length=length, by=by, distinct=distinct), count))


def random_sentences(
    grammar: Grammar[Any], seed: int = 0, *, length: Length = None, by: Mode | None = None, distinct: bool = False
) -> Iterator[Sentence]:
    """The stream of which `generate` takes the beginning."""
    by = by or ("probability" if grammar.is_probabilistic else "variety")
    if by not in get_args(Mode):
        raise MetaError(f"there is no way to generate by {by!r}", f"Choose from: {', '.join(get_args(Mode))}.")
    if by == "probability" and not grammar.is_probabilistic:
        raise MetaError("the grammar has no probabilities", "Generate by variety, or give it some by training.")
    allowed = _allowed_lengths(length, MAX_GROWN if by == "variety" else MAX_LENGTH)
    random = Random(seed)
    if not grammar.is_context_free:
        return _from_search(grammar, allowed, random, distinct)
    grammar = grammar.derived(without_unwritable)
    least = grammar.derived(Outline).least_length
    if least is None:
        raise no_sentence()
    if least > MAX_LENGTH:
        raise MetaError(f"even the shortest sentence has more tokens than the limit of {MAX_LENGTH}")
    spelt = TokenSource(grammar, random).sentence
    sentences: Iterator[Sentence]
    if by == "probability" and allowed is None:
        sentences = map(spelt, _by_probability(grammar, random))
    elif by == "probability" and allowed:
        sentences = map(spelt, _by_probability_within(grammar, allowed, random))
    else:
        sentences = map(spelt, _by_length(grammar, allowed, random, varied=by == "variety"))
    if by == "variety" and _is_grown(grammar, allowed):
        sentences = itertools.chain(_grown(grammar, allowed, random), sentences)
    if isinstance(grammar.tokenizer, TextTokenizer):
        sentences = _accepted(sentences, grammar, grammar.tokenizer)
    elif not isinstance(grammar.tokenizer, WordTokenizer | CharacterTokenizer):
        sentences = _legible(sentences, grammar.tokenizer)
    if distinct:
        return _distinct(sentences, grammar, allowed)
    return _seldom_repeating(sentences) if by == "variety" else sentences


def _allowed_lengths(length: Length, limit: int) -> range | None:
    if length is None:
        return None
    least, most = length if isinstance(length, Sequence) else (length, length)
    if not 0 <= least <= most <= limit:
        raise MetaError(f"a length is from 0 to {limit:,} tokens, the least first, not {length}")
    return range(least, most + 1)


def no_sentence(lengths: range | None = None) -> NoSentenceError:
    if not lengths:
        return NoSentenceError("the language is empty: no derivation ends", "See `meta grammar check`.")
    span = f"{lengths[0]} to {lengths[-1]}" if len(lengths) > 1 else lengths[0]
    return NoSentenceError(f"there is no sentence of length {span}", "Ask for another length.")


class _Choice:
    """A nonterminal's tails, reversed, and the upper end of each one's share of the numbers from 0 to 1."""

    __slots__ = ("bounds", "tails")

    def fill(self, tails: list[list["_Choice | Leaf"]], weights: list[float]) -> None:
        ends = list(itertools.accumulate(weights))
        self.tails, self.bounds = tails, [end / ends[-1] for end in ends]


def _choices(grammar: Grammar[Any]) -> _Choice:
    """The top of the grammar as a graph. Chance may lead it into a symbol that yields nothing: that one loops."""
    outline = grammar.derived(Outline)
    nodes: list[Any] = [outline.leaves.get(symbol, _Choice()) for symbol in range(len(outline.symbols))]
    for node in nodes:
        if isinstance(node, _Choice):
            node.fill([[node]], [1])
    for head, own in grouped(range(len(outline.heads)), outline.heads.__getitem__).items():
        if head in outline.shortest:
            tails = [[nodes[symbol] for symbol in reversed(outline.tails[rule])] for rule in own]
            nodes[head].fill(tails, [grammar.rules[rule].probability for rule in own])
    top = _Choice()
    top.fill([[node] for node in nodes[: len(grammar.starts)]], list(grammar.starts.values()))
    return top


def _by_probability(grammar: Grammar[Any], random: Random) -> Iterator[list[Leaf]]:
    """Top down, giving up on derivations that do not end. Where many do not, lengths are drawn first instead."""
    top, uniform = grammar.derived(_choices), random.random
    credit = 3.0
    while credit > 0:
        leaves: list[Leaf] = []
        pending: list[Any] = [top]
        for _ in range(10 * MAX_LENGTH):
            node = pending.pop()
            if node.__class__ is _Choice:
                pending += node.tails[bisect(node.bounds, uniform())]
            else:
                leaves.append(node)
            if not pending:
                break
        if pending or len(leaves) > MAX_LENGTH:
            credit -= 1
        else:
            credit += 0.05
            yield leaves
    yield from _by_weight(grammar, None, random)


def _by_probability_within(grammar: Grammar[Any], allowed: range, random: Random) -> Iterator[list[Leaf]]:
    """For a few sentences of a large grammar, throwing away those of other lengths is quicker than a table."""
    attempts = itertools.islice(_by_probability(grammar, random), len(grammar.rules) // 10)
    yield from (leaves for leaves in attempts if len(leaves) in allowed)
    yield from _by_weight(grammar, allowed, random)


def _by_weight(grammar: Grammar[Any], allowed: range | None, random: Random) -> Iterator[list[Leaf]]:
    """By probability, given that the length is allowed or, by default, within 200 tokens of the least."""
    from meta.grammar.analysis.lengths import LengthTable

    table = grammar.derived(LengthTable)
    least = grammar.derived(Outline).least_length or 0
    allowed = allowed or range(max(least, min(least + 200, table.reach(_USUAL_WORK))) + 1)
    weights = table.log_weights(allowed)
    if (top := max(weights)) == -math.inf:
        raise no_sentence(allowed)
    ends = list(itertools.accumulate(math.exp(weight - top) for weight in weights))
    while True:
        yield table.draw(allowed[bisect(ends, random.random() * ends[-1])], random)


def _counting_table(grammar: Grammar[Any]) -> "LengthTable":
    from meta.grammar.analysis.lengths import LengthTable, without_probabilities

    return LengthTable(without_probabilities(grammar))


def _by_length(grammar: Grammar[Any], allowed: range | None, random: Random, varied: bool) -> Iterator[list[Leaf]]:
    wanted = allowed or _usual_lengths(grammar)
    outline, table = grammar.derived(Outline), grammar.derived(_counting_table)
    candidates = allowed or range(max(min(max(wanted), table.reach(_USUAL_WORK)), outline.least_length or 0) + 1)
    lengths = [n for n, weight in zip(candidates, table.log_weights(candidates), strict=True) if weight > -math.inf]
    if not lengths:
        raise no_sentence(candidates)
    if not isinstance(wanted, range):
        lengths = [lengths[min(bisect_left(lengths, length), len(lengths) - 1)] for length in wanted]
    if varied and allowed is None:
        yield from outline.covering(lengths, random)
    while True:
        # Even rules bring out rare constructions, and even derivations the bulk of the language.
        yield table.draw(random.choice(lengths), random, even=varied and random.random() < 0.5)


def _is_grown(grammar: Grammar[Any], allowed: range | None) -> bool:
    longest = allowed[-1] if allowed else max(_usual_lengths(grammar))
    return longest > _SHORT or grammar.size > _SMALL or isinstance(grammar.tokenizer, TextTokenizer)


def _grown(grammar: Grammar[Any], allowed: range | None, random: Random) -> Iterator[Sentence]:
    """Growth only aims at a length, so this ends where it keeps missing those that are allowed."""
    from meta.grammar.analysis.growth import grown_sentences

    missed = 0
    for sentence in grown_sentences(grammar, allowed or _usual_lengths(grammar), random):
        if allowed is None or len(sentence) in allowed:
            missed = 0
            yield sentence
        elif (missed := missed + 1 + allowed[-1] // MAX_LENGTH) >= _PATIENCE:
            return


def _usual_lengths(grammar: Grammar[Any]) -> Sequence[int]:
    seen = grammar.origin.account.get("lengths") if grammar.origin else None
    if isinstance(seen, list | tuple) and seen and all(isinstance(n, int) and n >= 0 for n in seen):
        return [min(n, MAX_GROWN) for n in seen]
    least = grammar.derived(Outline).least_length or 0
    return range(min(MAX_LENGTH, max(USUAL_LONGEST, 2 * least)) + 1)


def _legible(sentences: Iterator[Sentence], tokenizer: Tokenizer) -> Iterator[Sentence]:
    """Passes over sentences whose tokens run together when written down, unless they all seem to."""
    failures = 0
    for sentence in sentences:
        if tokenizer.split(sentence.text) == list(sentence):
            failures = 0
            yield sentence
        elif (failures := failures + 1) >= _PATIENCE:
            yield sentence


def _accepted(sentences: Iterator[Sentence], grammar: Grammar[Any], tokenizer: TextTokenizer) -> Iterator[Sentence]:
    """A lexer may read a text otherwise than it was meant, so each is parsed before it is given out."""
    failures = 0
    for sentence in sentences:
        if isinstance(sentence, LexedSentence):
            failures = 0
            yield sentence
            continue
        texts = itertools.chain([sentence.text], tokenizer.other_joins(sentence))
        if (text := next(filter(grammar.accepts, texts), None)) is not None:
            failures = 0
            yield sentence if text is sentence.text else Sentence(sentence, text)
        elif (failures := failures + 1) >= _PATIENCE:
            problem = f"the lexer cuts the tokens of {failures} sentences in a row otherwise than they were meant"
            raise NoSentenceError(f"{problem}, as in {excerpt(sentence.text)}", "Ask for shorter ones.")


def _seldom_repeating(sentences: Iterator[Sentence]) -> Iterator[Sentence]:
    seen: set[Sentence] = set()
    passed_over = 0
    repeats = 0
    for sentence in sentences:
        if len(sentence) > _SHORT:  # it will hardly come again
            yield sentence
            continue
        if sentence in seen and passed_over < 5:
            passed_over += 1
            continue
        yield sentence
        repeats += sentence in seen
        passed_over = 0
        seen.add(sentence)
        if repeats == _PATIENCE or len(seen) == _MAX_REMEMBERED:
            yield from sentences


def _distinct(sentences: Iterator[Sentence], grammar: Grammar[Any], allowed: range | None) -> Iterator[Sentence]:
    seen: set[Sentence] = set()
    repeats = 0
    for sentence in sentences:
        if sentence not in seen:
            seen.add(sentence)
            repeats = 0
            yield sentence
        elif (repeats := repeats + 1) == _PATIENCE:
            break
    with contextlib.suppress(UndecidedError):
        listed = all_sentences(grammar, allowed[-1], allowed[0]) if allowed else all_sentences(grammar)
        yield from (sentence for sentence in listed if sentence not in seen)


def _from_search(grammar: Grammar[Any], allowed: range | None, random: Random, distinct: bool) -> Iterator[Sentence]:
    """Beyond context-free grammars, random derivations mostly get stuck, so draw among the shortest sentences."""
    found: list[Sentence] = []
    listed = all_sentences(grammar, allowed[-1], allowed[0]) if allowed else all_sentences(grammar)
    try:
        for sentence in itertools.islice(listed, 1000):
            found.append(sentence)
            if not allowed and len(sentence) >= USUAL_LONGEST:
                break
    except UndecidedError:
        if not found:
            raise
    if not found:
        raise no_sentence(allowed)
    yield from random.sample(found, len(found))
    if distinct:
        with contextlib.suppress(UndecidedError):
            yield from listed
    while not distinct:
        yield random.choice(found)
