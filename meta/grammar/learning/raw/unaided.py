"""One whole run on raw text without an oracle: tokens become classes, and the sample decides the method."""

import dataclasses
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from meta.grammar.learning.mdl.initializers import all_restarts
from meta.grammar.learning.mdl.search import Search
from meta.grammar.learning.raw.analogy import Analogy
from meta.grammar.learning.raw.levels import Levels
from meta.grammar.learning.raw.records import learn_records
from meta.grammar.learning.raw.vocabulary import TAG, Vocabulary
from meta.grammar.learning.raw.writing import distinctly_named, grammar_of
from meta.grammar.learning.scoring.grammars import description_length
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.run import Run
from meta.grammar.model.sample import Sample
from meta.grammar.model.symbols import Terminal

_LETTERS, _SIGNS = 0x4E00, 0xE000
"""Where characters are taken from to stand for words, and for signs."""
_MAX_FOR_ANALOGY, _MAX_OF_MARKUP = 600, 20_000
"""Tokens in all the distinct examples, once classes stand for their tokens."""
_LONGEST_FOR_ANALOGY = 300
_CLEAR_WIN = 0.94
"""Records have the better patterns for their fields, which the description length does not show."""
_PATIENCE_OF_A_RIVAL = 0.25
_NESTED = re.compile(r"[([{][^)\]}]*[([{]")


def learn_unaided(sample: Sample, run: Run, patience: float) -> Iterator[Grammar[Any]]:
    notes = run.account.setdefault("notes", [])
    notes.append("Without an oracle the grammar is a guess. Check what it generates, or give --oracle.")
    vocabulary, sentences = _classed(sample)
    survey = None if vocabulary.tags or run.noise else learn_records(sample, run.deadline.part(0.5))
    if survey:
        yield survey.grammar
    if not survey or any(survey.grammar.accepts_many(sample.negative)):
        yield from _phrase_grammars(sample, vocabulary, sentences, run, patience)
    elif not survey.is_plain:
        bits = _CLEAR_WIN * description_length(survey.grammar, sample.positive)
        for rival in _phrase_grammars(sample, vocabulary, sentences, run, patience * _PATIENCE_OF_A_RIVAL):
            yield rival if description_length(rival, sample.positive) < bits else survey.grammar


def _phrase_grammars(
    sample: Sample, vocabulary: Vocabulary, sentences: list[list[Sequence[Terminal]]], run: Run, patience: float
) -> Iterator[Grammar[Any]]:
    codes = _codes(itertools.chain(*sentences[0], *sentences[1]))
    positive, negative = (["".join(map(codes.__getitem__, sentence)) for sentence in side] for side in sentences)
    meanings = distinctly_named({code: terminal for terminal, code in codes.items()})
    if _suits_analogy(set(positive), is_markup=bool(vocabulary.tags)) and not run.noise:
        sketch = Analogy(Counter(map(tuple, filter(None, positive))), codes.get(TAG)).sketch
        sketch.terminals = {phrase: meanings[terminal.name] for phrase, terminal in sketch.terminals.items()}
        yield (grammar := _with_tags(grammar_of(sketch, sample.tokenizer, "" in positive), vocabulary.tags))
        if not any(grammar.accepts_many(sample.negative)):
            return
    # What is wrong with a negative example cannot be told level by level.
    levels = Levels(positive, nested=not negative and not run.noise)
    rows, refused = ([row for text in side for row in levels.examples(text)] for side in (positive, negative))
    # The search's own account would speak of the parts, not of the examples.
    quiet = dataclasses.replace(run, account={}, deadline=run.deadline.part(0.95))
    for found in Search(Sample(rows, sorted(set(refused) - set(rows)), tokens="words"), quiet, all_restarts, patience):
        yield _with_tags(levels.assembled(found, dict.fromkeys(rows), meanings), vocabulary.tags)


def _suits_analogy(texts: Collection[str], is_markup: bool) -> bool:
    """Statistics need examples that show how phrases nest. They cannot tell that a tag is closed by its own name."""
    size, nested = sum(map(len, texts)), sum(bool(_NESTED.search(text)) for text in texts)
    is_small = size <= _MAX_OF_MARKUP if is_markup else size <= _MAX_FOR_ANALOGY and nested < 3
    return is_small and max(map(len, texts)) <= _LONGEST_FOR_ANALOGY


def _classed(sample: Sample) -> tuple[Vocabulary, list[list[Sequence[Terminal]]]]:
    """A class that hides the difference between a positive and a negative example is given up."""
    vocabulary = Vocabulary(sample.positive)
    while True:
        sides = [[tuple(vocabulary.terminals(s)) for s in side] for side in (sample.positive, sample.negative)]
        models = dict(zip(sides[0], sample.positive, strict=True))
        clashes = (
            terminal
            for terminals, tokens in zip(sides[1], sample.negative, strict=True)
            if terminals in models
            for terminal, token, other in zip(terminals, tokens, models[terminals], strict=True)
            if token != other
        )
        if not (counts := Counter(clashes)):
            return vocabulary, [list(side) for side in sides]
        vocabulary.give_up(counts.most_common(1)[0][0])


def _codes(terminals: Iterable[Terminal]) -> Mapping[Terminal, str]:
    """A character for each terminal: a letter for a word or a class, and for a sign itself or another sign."""
    codes: dict[Terminal, str] = {}
    for at, terminal in enumerate(dict.fromkeys(terminals)):
        name = terminal.name
        if terminal.matches(" "):
            codes[terminal] = " " if " " not in codes.values() else chr(_SIGNS + at)
        elif len(name) == 1 and name.isascii():
            codes[terminal] = name
        else:
            codes[terminal] = chr((_LETTERS if any(map(str.isalnum, name)) else _SIGNS) + at)
    return codes


def _with_tags(grammar: Grammar[Any], tags: Sequence[str]) -> Grammar[Any]:
    """A copy of each rule about tags for each name, so that a tag is closed by its own name."""
    rules = [
        ProductionRule(rule.head, (Terminal(tag) if symbol == TAG else symbol for symbol in rule.tail))
        for rule in grammar.rules
        for tag in (tags if TAG in rule.tail else [""])
    ]
    return grammar.replace(rules=rules)
