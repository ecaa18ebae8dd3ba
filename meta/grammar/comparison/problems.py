"""What learners are compared on: something to learn from, and something to be judged by."""

import os
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import meta_corpora
from meta.core.arguments import public
from meta.core.errors import InputError, MetaError
from meta.core.files import PathLike, extension, file_and_sheet
from meta.grammar.analysis.misses import near_misses
from meta.grammar.analysis.scoring import spread
from meta.grammar.model.format import formats
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.sample import Sample
from meta.grammar.model.sentence import Sentence

Source: TypeAlias = Grammar[Any] | Sample

_HELD_OUT = 0.2


@public
@dataclass(frozen=True)
class Problem:
    """`train` is a sample, or a grammar to draw one from. `test` is a target grammar, or labelled sentences.

    Without `test`, a grammar is its own target, and a fifth of a sample is held out.
    """

    name: str
    train: Source
    test: Source | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.train, Grammar | Sample) or not isinstance(self.test, Grammar | Sample | None):
            raise MetaError("a problem is made of grammars and samples", "For files, call Problem.read.")
        if isinstance(self.train, Sample) and self.test is None:
            counts = len(set(self.train.positive)), len(set(self.train.negative))
            if min(counts) < 2:
                problem = "{} positive and {} negative sentences are too few to hold some out".format(*counts)
                remedy = "Give a labelled file, a grammar that ends in .cfg or .xml, or two files with --pair."
                raise InputError(self.name, None, problem, remedy)

    @classmethod
    def read(
        cls,
        train: PathLike,
        test: PathLike | None = None,
        *,
        tokens: str = "auto",
        encoding: str | None = None,
        **form: Any,
    ) -> "Problem":
        """From grammar files, files of examples, or the names of bundled ones. Other keywords are `Sample.read`'s."""
        name = Path(os.fspath(train).removesuffix(".gz")).stem
        learned_from = _read(train, tokens, encoding, form)
        same_tokens = learned_from.tokenizer if isinstance(learned_from, Sample) else tokens
        return cls(name, learned_from, None if test is None else _read(test, same_tokens, encoding, form))

    def teacher(self) -> Grammar[Any]:
        """The grammar that can serve as an oracle."""
        for source in self.test, self.train:
            if isinstance(source, Grammar):
                return source
        raise InputError(self.name, None, "only a grammar can answer as an oracle", "Give a target with --pair.")

    def split(self, seed: int, size: int, max_length: int, positive_only: bool) -> tuple[Sample, Source]:
        """The sample for one seed, and what judges the result. The size and length are for drawing from a grammar."""
        train, test = self.train, self.test
        if isinstance(train, Grammar):
            if not (positive := spread(train, size, max_length, seed)):
                raise InputError(self.name, None, "the grammar has no sentence")
            negative = near_misses(train, size, seed, sentences=positive, jobs=1)
            test = train if test is None else test
        elif test is None:
            rng = random.Random(seed)
            (positive, yes), (negative, no) = (_held_out(group, rng) for group in (train.positive, train.negative))
            test = Sample(yes, no, tokens=train.tokenizer)
        else:
            positive, negative = list(train.positive), list(train.negative)
        return Sample(positive, () if positive_only else negative, tokens=train.tokenizer), test


def _held_out(sentences: tuple[Sentence, ...], rng: random.Random) -> tuple[list[Sentence], list[Sentence]]:
    """Those to learn from, and those to test on. Copies of a sentence stay together."""
    distinct = list(dict.fromkeys(sentences))
    test = rng.sample(distinct, max(1, round(_HELD_OUT * len(distinct))))
    unseen = set(test)
    return [sentence for sentence in sentences if sentence not in unseen], test


def _read(path: PathLike, tokens: Any, encoding: str | None, form: dict[str, Any]) -> Source:
    if not Path(file_and_sheet(path)[0]).exists() and os.fspath(path) != "-":
        try:
            path = meta_corpora.path(os.fspath(path))
        except LookupError:
            remedy = "Check the path, or choose a name from `meta examples`."
            raise InputError(path, None, "there is no such file, and no such example", remedy) from None
    if (kind := extension(path).removeprefix(".")) in formats.names() and kind != "txt":
        return Grammar.load(path, encoding=encoding)
    return Sample.read(path, tokens=tokens, encoding=encoding, **form)
