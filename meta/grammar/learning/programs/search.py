"""One whole run: classes, a parser, its trees, sorts and a grammar. Negatives and noise go to the general search."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from meta.core.code_tokenizer import CodeTokenizer
from meta.core.sequences import thinned
from meta.grammar.learning.fit import Fit, allowed_errors
from meta.grammar.learning.lexical.marks import with_number_marks
from meta.grammar.learning.lexical.vocabulary import family
from meta.grammar.learning.presentation.rules import presented
from meta.grammar.learning.programs.annealing import best_parsers
from meta.grammar.learning.programs.rows import Rows, Word
from meta.grammar.learning.programs.settings import grammar_of_lines
from meta.grammar.learning.programs.skeleton import CodedExample, TokenCoder
from meta.grammar.learning.programs.trees import Treebank
from meta.grammar.learning.programs.writing import grammar_of
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.raw_text import SETTING_MARKS
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.run import Run
from meta.grammar.model.sample import Sample
from meta.grammar.model.symbols import NonTerminal, TokenClass

_TOKENS_TO_ANNEAL = 2500
_TIME_TO_ANNEAL = 0.9
_SHORT, _NESTED = 33, 100
_MAX_LENGTHS = 200
_GUESS = "Without an oracle the grammar is a guess. Check what it generates, or give --oracle."


def search(sample: Sample, run: Run, patience: float) -> Iterator[Grammar[Any]]:
    assert isinstance(sample.tokenizer, CodeTokenizer)
    are_settings = not set(SETTING_MARKS).isdisjoint(sample.tokenizer.comments)
    sample = sample.recut(with_number_marks(sample.tokenizer, sample.positive))
    lexicon = _lexicon(sample, allowed_errors(sample, run))
    examples = list(map(lexicon.skeleton, sample.positive))
    if not any(example.tokens for example in examples):
        yield Grammar([ProductionRule(NonTerminal("S"), ())], tokenizer=sample.tokenizer)
        return
    if are_settings:
        grammar = grammar_of_lines(sample.positive, lexicon).replace(tokenizer=sample.tokenizer)
        run.account["notes"] = ["Read as files of settings, in which a value is any text to the end of its line."]
        yield grammar
        return
    numbers: dict[Word, int] = {}
    Rows(examples, numbers)
    rows = Rows(_most_telling(examples), numbers)
    goes_on = bool(sample.negative or run.noise)
    deadline = run.deadline.part(_TIME_TO_ANNEAL / 2 if goes_on else _TIME_TO_ANNEAL)
    for parser in best_parsers(rows, replace(run, deadline=deadline), patience):
        grammar = presented(grammar_of(Treebank(examples, numbers, parser))).replace(tokenizer=sample.tokenizer)
        run.account["notes"] = [_about_tokens(grammar), _GUESS]
        run.account["lengths"] = _usual_lengths(sample, examples)
        yield grammar
    if deadline.expired:
        run.account["ending"] = "time limit"
    if run.noise or (goes_on and Fit.of(grammar, sample, run).errors):
        yield from _corrected(grammar, sample, run, patience)


def _corrected(grammar: Grammar[Any], sample: Sample, run: Run, patience: float) -> Iterator[Grammar[Any]]:
    from meta.grammar.learning.listing import terminals_of
    from meta.grammar.learning.mdl.initializers import all_restarts
    from meta.grammar.learning.mdl.search import Search, objection

    # Tokens of any number may come, since classes stand for them.
    if objection(Sample([max(sample.positive + sample.negative, key=len)])):
        return
    for found in Search(sample, run, all_restarts, patience, terminals_of(grammar), [grammar]):
        yield found.replace(tokenizer=sample.tokenizer)


def _lexicon(sample: Sample, wrong_labels: int) -> TokenCoder:
    """A class that hides the difference between a positive and a negative example is given up.

    It stays if there are no more such negatives than labels may be wrong.
    """
    assert isinstance(sample.tokenizer, CodeTokenizer)
    literal = frozenset[str]()
    while True:
        lexicon = TokenCoder(sample.positive, literal, sample.tokenizer.comments)
        positives = map(lexicon.skeleton, sample.positive if sample.negative else ())
        alike = {(example.terminals, example.gaps): example.tokens for example in positives}
        clashes, clashing = Counter[str](), 0
        for example in map(lexicon.skeleton, sample.negative):
            pairs = zip(example.tokens, alike.get((example.terminals, example.gaps), ()), strict=False)
            clashes.update(family(token) for token, other in pairs if token != other)
            clashing += (example.terminals, example.gaps) in alike
        if clashing <= wrong_labels or not clashes.keys() - literal:
            return lexicon
        literal |= {max(sorted(clashes.keys() - literal), key=clashes.__getitem__)}


def _most_telling(examples: Sequence[CodedExample]) -> list[CodedExample]:
    """Of a large sample: first the shortest that show new neighbours, then the shortest of the rest."""
    distinct = {example.terminals: example for example in examples if example.tokens}
    seen: set[object] = set()
    new, others = list[CodedExample](), list[CodedExample]()
    for terminals in sorted(distinct, key=len):
        pairs = set(itertools.pairwise((None, *terminals, None)))
        (others if pairs <= seen else new).append(distinct[terminals])
        seen |= pairs
    before = itertools.accumulate((len(example.tokens) for example in new + others), initial=0)
    return [example for example, tokens in zip(new + others, before, strict=False) if tokens < _TOKENS_TO_ANNEAL]


def _usual_lengths(sample: Sample, examples: Sequence[CodedExample]) -> list[int]:
    """How many tokens generated sentences should have. Where brackets nest, short examples are no measure of that."""
    lengths = sorted(map(len, thinned(sample.positive, _MAX_LENGTHS)))
    has_groups = any(len(example.tree.children) < len(example.tokens) for example in examples)
    if lengths[-1] < _SHORT and has_groups:
        count = 2 * len(lengths)
        lengths += [lengths[-1] + at * _NESTED // count for at in range(count)]
    return lengths


def _about_tokens(grammar: Grammar[Any]) -> str:
    assert isinstance(grammar.tokenizer, CodeTokenizer)
    skip = grammar.tokenizer.skip
    spaces = "White space is skipped." if "\n" in skip else "Spaces, but not line ends, are skipped."
    if not skip:
        spaces = "White space is kept, since it may matter."
    classes = sorted(terminal.name for terminal in grammar.terminals if isinstance(terminal, TokenClass))
    return f"Read as raw text. {spaces} Token classes: {', '.join(classes) or 'none'}."
