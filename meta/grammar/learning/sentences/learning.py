"""One run of the learner: cross-validation, the search on the whole sample, and the account."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from meta.core.sentence_tokenizer import SentenceTokenizer
from meta.core.tokenizer import Tokenizer
from meta.grammar.formats.building import with_one_start
from meta.grammar.formats.fcfg import SOURCE, feature_text, folded
from meta.grammar.learning.sentences.agreement import FeaturedSkeleton
from meta.grammar.learning.sentences.chart import LONGEST
from meta.grammar.learning.sentences.knowledge import Knowledge
from meta.grammar.learning.sentences.lexicon import read_lexicon
from meta.grammar.learning.sentences.search import SkeletonSearch
from meta.grammar.learning.sentences.skeleton import letter
from meta.grammar.learning.sentences.vocabulary import Vocabulary
from meta.grammar.learning.sentences.writing import Writer
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import GrammaticalRule, ProductionRule
from meta.grammar.model.run import Run
from meta.grammar.model.sample import Sample
from meta.grammar.model.symbols import Symbol, Terminal
from meta.grammar.transforms.features import Category, expanded

Sentences = list[tuple[int, ...]]

_FOLDS = 4
_FEWEST_TO_FOLD = 12
_READ_AT_ONCE = 150
"""Of a larger sample the search reads so many sentences, and then those that its result gets wrong."""
_RETRIES = 2
_SHARE_OF_TIME = 0.85
"""The rest is for taking in the sentences that were not read, and for writing the grammar."""
_DOUBTFUL = 0.6
_FEW = 30


class Learning:
    def __init__(self, sample: Sample, run: Run, lexicon: str | None, patience: float) -> None:
        self._run, self._patience = run, patience
        given: list[GrammaticalRule] = []
        start = None
        if run.start:
            start, given = with_one_start(folded(run.start))
        given += read_lexicon(lexicon) if lexicon else []
        terminals = [symbol for rule in given for symbol in rule.tail if isinstance(symbol, Terminal)]
        self._tokenizer = _tokenizer(sample, terminals, run.start)
        self._sample = sample.recut(self._tokenizer)
        self._is_settled = not lexicon and run.start is not None and self._fits(run.start)
        self._vocabulary = Vocabulary(self._sample.positive, terminals)
        if set(self._numbered(self._sample.positive)) & set(self._numbered(self._sample.negative)):
            self._note("Numbers are not a class, since a negative differs from a positive only in its number.")
            self._vocabulary = Vocabulary(self._sample.positive, terminals, with_classes=False)
        self._knowledge = Knowledge(given, start, self._vocabulary)
        self._positive, self._negative = self._numbered(self._sample.positive), self._numbered(self._sample.negative)

    def grammars(self) -> Iterator[Grammar[Any]]:
        run = self._run
        if run.start and self._is_settled:
            run.account[SOURCE] = feature_text(folded(run.start).replace(tokenizer=self._tokenizer))
            self._note("The given grammar fits the sample, and is unchanged.")
            yield run.start.replace(tokenizer=self._tokenizer)
            return
        positive, negative = self._positive[:_READ_AT_ONCE], self._negative[:_READ_AT_ONCE]
        deadline = run.deadline.part(_SHARE_OF_TIME)
        if len(positive) < _FEW:
            self._note(
                "So few sentences may not show which words agree. Give 40 or more, some negatives, or --lexicon."
            )
        # A small sample has more grammars that are nearly as short, and each try is quicker.
        patience = self._patience * (2 if len(positive) < 2 * _FEW else 1)
        seeds = self._cross_validate(positive, negative)
        while True:
            search = self._search(positive, negative)
            search.run(deadline, patience, seeds)
            search.polish()
            for retry in range(_RETRIES):
                if not run.expired and search.insist(harder=retry > 0):
                    search.run(deadline, patience / 2)
            seeds = search.ranking()[:1]
            if not seeds:
                return
            rejected, admitted = self._errors(seeds[0], self._positive, self._negative)
            admitted = [sentence for sentence in admitted if sentence not in negative]
            if not (rejected or admitted) or run.expired or set(rejected) & set(positive):
                break
            run.progress(f"{len(rejected) + len(admitted)} examples are still wrong")
            most = len(rejected) if deadline.expired else _READ_AT_ONCE // 3
            positive, negative = positive + rejected[:most], negative + admitted[: _READ_AT_ONCE // 3]
        if deadline.expired:
            run.account["ending"] = "time limit"
        # The search looks at one tree of each negative, but a parser looks at all.
        fitting = (
            a
            for a in search.ranking()[: 1 if run.expired else 20]
            if not any(self._errors(a, self._positive, self._negative))
        )
        grammar = self._with_names(self._written(next(fitting, seeds[0])))
        run.account[SOURCE] = feature_text(grammar)
        yield expanded(grammar)

    def _note(self, text: str) -> None:
        self._run.account.setdefault("notes", []).append(text)

    def _fits(self, grammar: Grammar[Any]) -> bool:
        return all(grammar.accepts_many(self._sample.positive)) and not any(grammar.accepts_many(self._sample.negative))

    def _numbered(self, sentences: Sequence[Sequence[str]]) -> Sentences:
        """Each once, in an order that does not depend on the file's. Negatives with new words are out already."""
        numbered = map(self._vocabulary.numbered, set(sentences))
        found = sorted(sentence for sentence in numbered if sentence and len(sentence) <= LONGEST)
        random.Random(self._run.seed).shuffle(found)
        return found

    def _search(self, positive: Sentences, negative: Sentences) -> SkeletonSearch:
        words = [terminal.name for terminal in self._vocabulary.terminals]
        return SkeletonSearch(words, positive, negative, self._knowledge, self._run.seed)

    def _cross_validate(self, positive: Sentences, negative: Sentences) -> list[FeaturedSkeleton]:
        """Short searches that each lack a share of the sample. What they find is a start for the real one."""
        if len(positive) < _FEWEST_TO_FOLD:
            return []
        found, deadline = [], self._run.deadline.part(0.4)
        score = Counter(
            positives=len(positive), accepted=len(positive), negatives=len(negative), rejected=len(negative)
        )
        for fold in range(_FOLDS):
            self._run.progress(f"cross-validation, fold {fold + 1} of {_FOLDS}")
            search = self._search(
                *([s for at, s in enumerate(side) if at % _FOLDS != fold] for side in (positive, negative))
            )
            search.run(deadline, patience=0)
            found += search.ranking()[:1]
            if deadline.expired or len(found) <= fold:
                return found
            rejected, admitted = self._errors(found[-1], positive[fold::_FOLDS], negative[fold::_FOLDS])
            score.subtract({"accepted": len(rejected), "rejected": len(admitted)})
        self._run.account["held out"] = {**score, "folds": _FOLDS}
        if score["accepted"] < _DOUBTFUL * len(positive):
            self._note("Some new sentences will be rejected. Give more, with each word and construction in several.")
        return found

    def _errors(
        self, analysis: FeaturedSkeleton, positive: Sentences, negative: Sentences
    ) -> tuple[Sentences, Sentences]:
        grammar = expanded(self._written(analysis))
        tokens = ["", *(next(iter(getattr(t, "examples", ())), t.name) for t in self._vocabulary.terminals)]
        verdicts = grammar.accepts_many([[tokens[word] for word in s] for s in positive + negative], jobs=1)
        rejected = [sentence for sentence, accepted in zip(positive, verdicts, strict=False) if not accepted]
        return rejected, [s for s, accepted in zip(negative, verdicts[len(positive) :], strict=True) if accepted]

    def _written(self, analysis: FeaturedSkeleton) -> Grammar[Any]:
        start = letter(len(self._vocabulary.terminals) + 1)
        return Writer(analysis, self._knowledge, start).grammar().replace(tokenizer=self._tokenizer)

    def _with_names(self, grammar: Grammar[Any]) -> Grammar[Any]:
        """A word that was only seen to begin sentences keeps its capital if most words of its class have one."""
        if not isinstance(self._tokenizer, SentenceTokenizer):
            return grammar
        names = set(self._tokenizer.names)
        seen_small = {word for sentence in self._sample.positive for word in sentence.text.split()}
        seen_small |= {word for sentence in self._sample.positive for word in sentence[1:]}
        classes: dict[Symbol, list[str]] = {}
        for rule in grammar.rules:
            if len(rule.tail) == 1 and type(rule.tail[0]) is Terminal:
                classes.setdefault(Category.of(rule.left).symbol, []).append(rule.tail[0].name)
        given = {symbol.name for rule in self._knowledge.rules for s in rule if (symbol := self._knowledge.symbols[s])}
        unsure = {word for words in classes.values() for word in words} - seen_small - names - given
        raised: dict[Symbol, Symbol] = {
            Terminal(word): Terminal(word[0].upper() + word[1:])
            for words in classes.values()
            for word in unsure.intersection(words)
            if len(names.intersection(words)) > len(seen_small.intersection(words) - names)
        }
        tokenizer = self._tokenizer.model_copy(
            update={"names": tuple(sorted(names | {t.name for t in raised.values()}))}
        )
        rules = [ProductionRule(rule.head, [raised.get(s, s) for s in rule.tail]) for rule in grammar.rules]
        return grammar.replace(rules=rules, tokenizer=tokenizer)


def _tokenizer(sample: Sample, given: Sequence[Terminal], start: Grammar[Any] | None) -> Tokenizer:
    """The sample's own, if that was asked for, or a given grammar has words such as `runs.`."""
    fitted = SentenceTokenizer.fitted(sentence.text for sentence in sample.positive)
    words = {terminal.name for terminal in given}
    names = {word for word in words if word[:1].isupper() and word[0].lower() + word[1:] not in words}
    fitted = fitted.model_copy(update={"names": tuple(sorted(names.union(fitted.names)))})
    if start and not isinstance(sample.tokenizer, SentenceTokenizer):
        known = [
            sum(word in words for s in sample.recut(cut).positive for word in s) for cut in (sample.tokenizer, fitted)
        ]
        is_whole = all(len(fitted.split(word)) == 1 for word in words)
        return fitted if is_whole and known[1] > known[0] else sample.tokenizer
    return fitted if sample.is_plain_text or isinstance(sample.tokenizer, SentenceTokenizer) else sample.tokenizer
