"""Examples to learn from, or to test on."""

from collections.abc import Iterable, Sequence

from meta.core.errors import InputError, MetaError, excerpt
from meta.core.files import PathLike
from meta.core.tokenizer import CharacterTokenizer, Tokenizer, WordTokenizer, tokenizers
from meta.grammar.model.sample_files import Example, read_examples
from meta.grammar.model.sentence import EMPTY, Sentence, SentenceLike


class Sample:
    """Sentences that are in a language, and perhaps some that are not. Each keeps its raw text.

    `tokens` is a tokeniser, its name, or `auto`. `brackets` is a pair of tokens, such as `"[]"`, that marks phrases
    in the examples and is no part of them.
    """

    def __init__(
        self,
        positive: Iterable[SentenceLike],
        negative: Iterable[SentenceLike] = (),
        *,
        tokens: str | Tokenizer = "auto",
        brackets: Sequence[str] | None = None,
    ) -> None:
        if isinstance(positive, str) or isinstance(negative, str):
            raise MetaError("a sample takes lists of sentences", "For a file, call Sample.read.")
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
        encoding: str | None = None,
    ) -> "Sample":
        """Read positive or labelled sentences, and perhaps a file of negative ones.

        `format` is `sentences` or `labelled`; by default the content decides.
        """
        examples = read_examples(path, True, format, encoding)
        if not examples:
            raise InputError(path, None, "there are no sentences in it", "Write one example on each line.")
        if negative is not None:
            examples += read_examples(negative, False, "sentences" if format == "sentences" else None, encoding)
        sample = cls.__new__(cls)
        sample._fill(examples, tokens, brackets)
        return sample

    def _fill(self, examples: list[Example], tokens: str | Tokenizer, brackets: Sequence[str] | None) -> None:
        self.tokenizer = choose_tokenizer(examples) if tokens == "auto" else tokenizers.get(tokens)
        labelled: dict[bool, list[Sentence]] = {True: [], False: []}
        first: dict[Sentence, Example] = {}
        for example in examples:
            sentence = Sentence.of(example.sentence, self.tokenizer)
            if brackets is not None:
                sentence = _unbracketed(sentence, brackets, self.tokenizer, example)
            earlier = first.setdefault(sentence, example)
            if earlier.positive != example.positive:
                place = f" (see also {earlier.source}, line {earlier.line})" if earlier.line else ""
                problem = f"{excerpt(str(sentence) or EMPTY)} is labelled both positive and negative{place}"
                raise InputError(example.source, example.line, problem, "Remove the one that is wrong.")
            labelled[example.positive].append(sentence)
        self.positive = tuple(labelled[True])
        self.negative = tuple(labelled[False])

    def __len__(self) -> int:
        return len(self.positive) + len(self.negative)

    def __repr__(self) -> str:
        return f"<Sample of {len(self.positive)} positive and {len(self.negative)} negative sentences>"


def choose_tokenizer(examples: Sequence[Example]) -> Tokenizer:
    """Words, or characters where no line has a space."""
    spaced = any(not isinstance(example.sentence, str) or len(example.sentence.split()) > 1 for example in examples)
    return WordTokenizer() if spaced else CharacterTokenizer()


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
