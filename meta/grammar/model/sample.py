"""Examples to learn from, or to test on."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, cast

from meta.core.arguments import public
from meta.core.errors import InputError, MetaError, excerpt
from meta.core.files import PathLike
from meta.core.sequences import thinned
from meta.core.tokenizer import CharacterTokenizer, Tokenizer, WordTokenizer, tokenizers
from meta.grammar.model.raw_text import commented_tokenizer_for, is_raw
from meta.grammar.model.sample_files import Example, read_examples
from meta.grammar.model.sentence import EMPTY, Sentence, SentenceLike

if TYPE_CHECKING:
    from meta.core.documents.corpus import Corpus

_CHARACTERS_TO_JUDGE_BY = 300_000
_FILES_TO_JUDGE_BY = 300


@public
class Sample:
    """Sentences that are in a language, and perhaps some that are not. Each keeps its raw text. A corpus
    stands for its sentences, and its filters become the tokeniser.

    `tokens` is a tokeniser, its name, or `auto`: code for raw text such as log lines, else words, or characters
    if no text has a space. `brackets` is a pair of tokens, such as `"[]"`, that marks phrases
    in the examples and is no part of them.
    """

    def __init__(
        self,
        positive: "Iterable[SentenceLike] | Corpus",
        negative: "Iterable[SentenceLike] | Corpus" = (),
        *,
        tokens: str | Tokenizer = "auto",
        brackets: Sequence[str] | None = None,
    ) -> None:
        if isinstance(positive, str) or isinstance(negative, str):
            raise MetaError("a sample takes lists of sentences", "For a file, call Sample.read.")
        positive, negative = (side.sentences() if hasattr(side, "sentences") else side for side in (positive, negative))
        examples = [Example(given, True) for given in positive] + [Example(given, False) for given in negative]
        self._fill(examples, tokens, brackets)

    @classmethod
    def read(
        cls,
        path: PathLike,
        negative: PathLike | None = None,
        *,
        tokens: str | Tokenizer = "auto",
        brackets: Sequence[str] | None = None,
        format: str | None = None,
        separator: str | None = None,
        encoding: str | None = None,
    ) -> "Sample":
        """Read positive or labelled sentences, and perhaps a file of negative ones.

        `format` is `sentences` or `labelled`, and `separator` is a table's `tab`, `semicolon` or `comma`. By default
        the content decides.
        """
        examples = read_examples(path, True, format, encoding, separator)
        if not examples:
            raise InputError(path, None, "there are no sentences in it", "Write one example on each line.")
        if negative is not None:
            wrong = read_examples(negative, False, "sentences" if format == "sentences" else None, encoding, separator)
            if Path(path).is_dir():  # the negatives may be kept inside it
                theirs = set(map(os.path.realpath, {example.source for example in wrong}))
                examples = [example for example in examples if os.path.realpath(example.source) not in theirs]
            examples += wrong
        sample = cls.__new__(cls)
        sample._fill(examples, tokens, brackets)
        return sample

    def _fill(self, examples: list[Example], tokens: str | Tokenizer, brackets: Sequence[str] | None) -> None:
        self.tokenizer = _tokenizer(examples, tokens, marked=brackets is not None)
        self.is_tokenizer_guessed = tokens in ("auto", "code")
        self.is_plain_text = tokens == "auto" and all(isinstance(example.sentence, str) for example in examples)
        """Whether nobody said how to cut the texts, so that a learner may choose another tokeniser."""
        labelled: dict[bool, list[Sentence]] = {True: [], False: []}
        first: dict[Sentence, Example] = {}
        for example in examples:
            sentence = Sentence.of(example.sentence, self.tokenizer)
            if brackets is not None:
                sentence = _unbracketed(sentence, brackets, self.tokenizer, example)
            if example.source and example.line is None:
                sentence.source = os.fspath(example.source)
            earlier = first.setdefault(sentence, example)
            if earlier.positive != example.positive:
                line = f", line {earlier.line}" if earlier.line else ""
                place = f" (see also {earlier.source}{line})" if earlier.source else ""
                problem = f"{excerpt(str(sentence) or EMPTY)} is labelled both positive and negative{place}"
                raise InputError(example.source, example.line, problem, "Remove the one that is wrong.")
            labelled[example.positive].append(sentence)
        self.positive = tuple(labelled[True])
        self.negative = tuple(labelled[False])

    def recut(self, tokenizer: Tokenizer) -> "Sample":
        """The same texts, cut by another tokeniser."""
        if tokenizer == self.tokenizer:
            return self
        other = Sample((), tokens=tokenizer)
        other.positive, other.negative = (
            tuple(_recut(sentence, tokenizer) for sentence in side) for side in (self.positive, self.negative)
        )
        return other

    def __len__(self) -> int:
        return len(self.positive) + len(self.negative)

    def __repr__(self) -> str:
        return f"<Sample of {len(self.positive)} positive and {len(self.negative)} negative sentences>"


def _recut(sentence: Sentence, tokenizer: Tokenizer) -> Sentence:
    other = Sentence.of(sentence.text, tokenizer)
    other.source = sentence.source
    return other


def _tokenizer(examples: Sequence[Example], tokens: str | Tokenizer, marked: bool) -> Tokenizer:
    if tokens not in ("auto", "code"):
        return tokenizers.get(tokens)
    # Wrong examples may be wrong in their spacing or quotes too, so they have no say in how raw text is cut.
    texts = [example.sentence for example in examples if isinstance(example.sentence, str)]
    right = [example.sentence for example in examples if isinstance(example.sentence, str) and example.positive]
    if tokens == "auto" and len(texts) < len(examples):
        filters = getattr(examples[0].sentence, "filters", None)  # of the corpus that it came from
        return WordTokenizer() if filters is None else cast(Tokenizer, tokenizers.load("filters").of(filters))
    judged = _beginnings(right or texts)
    if tokens == "code" or (not marked and is_raw(judged)):
        code = commented_tokenizer_for(judged, has_negatives=len(right) < len(texts))
        if "\r" not in code.skip and any("\r\n" in text for text in judged):  # either kind of line end will do
            return code.model_copy(update={"skip": code.skip + "\r"})
        return code
    if any(len(text.split(maxsplit=1)) > 1 for text in texts):
        return WordTokenizer()
    # A stray space, or the last line end of a file, is no letter of the alphabet.
    return tokenizers.get("letters") if any(text != text.strip() for text in texts) else CharacterTokenizer()


def _beginnings(texts: Sequence[str]) -> Sequence[str]:
    """Of many or large files, the first lines of some show how they are written."""
    if sum(len(text) for text in texts if "\n" in text) <= _CHARACTERS_TO_JUDGE_BY:
        return texts
    some = thinned(texts, _FILES_TO_JUDGE_BY)
    share = _CHARACTERS_TO_JUDGE_BY // len(some)
    return [text if len(text) <= share else text[: text.rfind("\n", 0, share) + 1 or share] for text in some]


def _unbracketed(marked: Sentence, brackets: Sequence[str], tokenizer: Tokenizer, example: Example) -> Sentence:
    if len(brackets) != 2 or brackets[0] == brackets[1]:
        raise MetaError(f"brackets are two different tokens, such as [], not {brackets!r}")
    tokens: list[str] = []
    opened: list[int] = []
    spans = set()
    for token in marked:
        if token == brackets[0]:
            opened.append(len(tokens))
        elif token != brackets[1]:
            tokens.append(token)
        elif opened:
            spans.add((opened.pop(), len(tokens)))
        else:
            raise InputError(example.source, example.line, f"a {token} closes nothing in {excerpt(str(marked))}")
    if opened:
        raise InputError(example.source, example.line, f"a {brackets[0]} is not closed in {excerpt(str(marked))}")
    sentence = Sentence(tokens, tokenizer.join(tokens))
    sentence.brackets = frozenset(spans)
    return sentence
